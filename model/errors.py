class ModelError(Exception):
    """A fault in a model folder or a question, worded for the person who can fix it."""


class FileError(Exception):
    """A file of questions, labels or answers that cannot be read, with the cause and the cure."""
