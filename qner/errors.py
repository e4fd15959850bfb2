"""Errors that a user can mend. Each message gives the bad value and the remedy."""


class QnerError(Exception):
    """The base of every error that qner raises on purpose."""


class DataError(QnerError):
    """A file of examples or names cannot be read or used."""


class UnknownModelError(QnerError):
    """No model has the given name or version."""


class ArtifactError(QnerError):
    """A stored model is damaged, or cannot be written."""
