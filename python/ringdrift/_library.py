"""<ringdrift/ringdrift.h> for ctypes, which releases the GIL during every call."""

import ctypes
import os
import weakref
from collections.abc import Iterator
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from ._errors import Error, InputError, OutputError, SimulationError

STATE_VALUES = 32
HOLDS_INTEGERS, HOLDS_TEXT = 2, 4
# The tuner that calls a function, for each rdr_actuator in order.
TUNERS = {"heater": "custom", "ferroelectric": "ferroelectric-custom"}
_EXCEPTIONS: dict[int, type[Exception]] = {
    1: InputError, 2: OutputError, 3: MemoryError, 4: SimulationError, 5: SimulationError}

ProgressFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, c_char_p, c_double, c_double)


class _Failure(ctypes.Structure):
    _fields_ = [("message", ctypes.c_char * 1024), ("key", ctypes.c_char * 128)]


class Execution(ctypes.Structure):
    _fields_ = [("files", POINTER(c_char_p)), ("file_count", c_size_t), ("folder", c_char_p),
                ("records", c_bool), ("plots", c_bool), ("threads", c_int),
                ("progress", ProgressFunction), ("progress_context", c_void_p)]


class Controller(ctypes.Structure):
    _fields_ = [("function", c_void_p), ("context", c_void_p), ("actuator", c_int),
                ("initial_state", c_double * STATE_VALUES)]


library = ctypes.CDLL(str(Path(__file__).with_name("libringdrift.so")))
for _name in ("version", "list_command", "list_preset", "describe_preset", "list_table",
              "list_column", "list_attachment", "list_plot"):
    getattr(library, f"rdr_{_name}").restype = c_char_p


def decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def _argument(value: object) -> object:
    """Every whole number that the library takes as an argument is a size_t."""
    if isinstance(value, str):
        if "\0" in value:
            raise InputError(f"{value!r} holds a NUL character")
        return os.fsencode(value)
    return c_size_t(value) if isinstance(value, int) else value


def get(name: str, *arguments: object) -> Any:
    """Calls a function that cannot fail."""
    return getattr(library, name)(*map(_argument, arguments))


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a status, and raises its failure."""
    failure = _Failure()
    status = get(name, *arguments, byref(failure))
    if status:
        raise _EXCEPTIONS.get(status, Error)(decode(failure.message))


def names(name: str, *arguments: object) -> Iterator[str]:
    """The answers of one of the rdr_list functions."""
    answers = (get(name, *arguments, index) for index in count())
    return map(decode, takewhile(lambda answer: answer is not None, answers))


def borrowed_text(name: str, *arguments: object) -> str | None:
    text = c_char_p()
    call(name, *arguments, byref(text))
    return None if text.value is None else decode(text.value)


def owned_text(name: str, *arguments: object) -> str:
    text = c_char_p()
    call(name, *arguments, byref(text))
    copy = decode(text.value)
    library.free(text)
    return copy


class Handle:
    """Owns a scenario or a result. Pass `out` to the function that makes it."""

    def __init__(self, release: str) -> None:
        self._as_parameter_ = c_void_p()
        self.out = byref(self._as_parameter_)
        # A run that was interrupted may still be using it when Python exits.
        weakref.finalize(self, get, release, self._as_parameter_).atexit = False
