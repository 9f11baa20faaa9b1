"""The exceptions, whose messages are the command line's."""


class Error(Exception):
    """Something failed, such as a write to a full disk."""


class InputError(Error, ValueError):
    """A scenario, genome, name or path is wrong. The command line exits with status 2 for these."""
