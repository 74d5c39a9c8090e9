class ModelError(Exception):
    """A fault in a file, a model folder or a question, worded for the person who can fix it."""
