"""The exceptions, whose messages are the program's own."""

import traceback


class Error(Exception):
    """Any failure that ringdrift reports."""

    def _render_traceback_(self) -> list[str]:
        """For IPython: the caller's lines and the message, without this module's insides."""
        frames = [(frame, line) for frame, line in traceback.walk_tb(self.__traceback__)
                  if not frame.f_globals.get("__name__", "").startswith(("ringdrift.", "IPython."))]
        lines = [f"line {each.lineno}, in {each.name}: {each.line}"
                 for each in traceback.StackSummary.extract(iter(frames))]
        return [*lines, f"{type(self).__name__}: {self}"]


class InputError(Error, ValueError):
    """A bad scenario, table or argument, for which the program's exit status is 2."""


class SimulationError(Error, RuntimeError):
    """A run that cannot finish, as when a link never comes up or a controller runs away."""


class OutputError(Error, OSError):
    """A result's folder could not be written."""
