from model.confidence import UNJUDGED


def calibrate(*a):
    return UNJUDGED
