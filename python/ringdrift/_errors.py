"""The exceptions, whose messages are the program's own."""


class Error(Exception):
    """Any failure that ringdrift reports."""


class InputError(Error, ValueError):
    """A bad scenario, table or argument, for which the program's exit status is 2."""


class SimulationError(Error, RuntimeError):
    """A run that cannot finish, as when a link never comes up or a controller runs away."""


class OutputError(Error, OSError):
    """A result's folder could not be written."""
