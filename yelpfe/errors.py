"""Failures that a user can act on. Each message gives the cause and the remedy."""


class YelpfeError(Exception):
    """The job can't be done as asked. The command line prints the message and exits with 1."""


class UsageError(YelpfeError, ValueError):
    """An option or argument is wrong in itself, whatever the data. The command line exits with 2."""


class SetbackError(YelpfeError):
    """The machines failed, not the input. What was finished is kept, and the same command resumes."""
