"""A user's control law, as a function that the library can call."""

import ctypes
import functools
import inspect
import math
import os
import struct
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _library
from ._errors import InputError
from ._running import Task


class Monitor(NamedTuple):
    """What the sensors of a ring bank read at one sample, and how it is driven. Units are SI."""

    error_m: float
    """The laser's wavelength less the ring's resonance: negative while the ring is too warm."""
    dithered_error_m: float
    """The error as a dither finds it, which fades off resonance."""
    drop: float
    """The power at the drop port, as a share of that on resonance."""
    drive_m: float
    """The last drive, as far as the actuator's range allowed it."""
    least_drive_m: float
    most_drive_m: float
    period_s: float


class State(ctypes.Structure):
    """What a controller remembers for one ring bank, as `state.name` or `state["name"]`."""

    __slots__ = ()

    if TYPE_CHECKING:
        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def __repr__(self) -> str:
        values = ((field[0], self[field[0]]) for field in self._fields_)
        return repr({name: value if isinstance(value, float) else value[:]
                     for name, value in values})


ControlFunction = Callable[[float, Monitor, State], float]
InitialState = Mapping[str, float | Iterable[float]]


@functools.cache
def _open(code: bytes) -> ctypes.CDLL:
    """The loader knows a library by its path, and would miss that it was compiled again."""
    with tempfile.NamedTemporaryFile(suffix=".so") as copy:
        copy.write(code)
        copy.flush()
        return ctypes.CDLL(copy.name)


class CFunction:
    """An rdr_control_function in a shared library, which runs at the simulator's own speed.

    The library is read now, and travels with the scenario when that is pickled.
    """

    def __init__(self, path: str | os.PathLike[str], name: str) -> None:
        self.__name__ = name
        try:
            self._code = Path(path).read_bytes()
            self.address()
        except AttributeError:
            raise InputError(f'{path} has no function "{name}"') from None
        except OSError as error:
            raise InputError(f"{path}: cannot load the library: {error}") from None

    def address(self) -> ctypes.c_void_p:
        return ctypes.cast(_open(self._code)[self.__name__], ctypes.c_void_p)


def _takes_three(function: Any) -> bool:
    try:
        inspect.signature(function).bind(0, 1, 2)
    except TypeError:
        return False
    except ValueError:  # A compiled function may not say what it takes.
        pass
    return True


@dataclass(frozen=True)
class Controller:
    function: ControlFunction | CFunction
    state: dict[str, float | tuple[float, ...]]
    actuator: str

    @classmethod
    def of(cls, function: ControlFunction | CFunction, state: InitialState,
           actuator: str) -> "Controller":
        if not isinstance(function, CFunction) and not _takes_three(function):
            raise InputError("a controller is a function that takes (time_s, monitor, state), or a "
                             f"CFunction; found {function!r}")
        if actuator not in _library.TUNERS:
            raise InputError(f'the actuator is "heater" or "ferroelectric", not {actuator!r}')
        try:
            made = cls(function, {name: tuple(map(float, value)) if isinstance(value, Iterable)
                                  else float(value) for name, value in state.items()}, actuator)
        except (AttributeError, TypeError, ValueError):
            raise InputError("a controller's state maps names to numbers or to lists of them, as "
                             f'in {{"integral": 0.0}}; found {state!r}') from None
        size = len(made._initial_values())
        if size > _library.STATE_VALUES:
            raise InputError(f"a controller's state holds at most {_library.STATE_VALUES} "
                             f"numbers, and this one has {size}")
        return made

    @property
    def needs_gil(self) -> bool:
        return not isinstance(self.function, CFunction)

    def _initial_values(self) -> list[float]:
        return [number for value in self.state.values()
                for number in (value if isinstance(value, tuple) else (value,))]

    def bind(self, task: Task) -> _library.Controller:
        """The rdr_controller for one run. It must be kept until that ends."""
        address = (self.function.address() if isinstance(self.function, CFunction)
                   else ctypes.cast(self._callback(self.function, task), ctypes.c_void_p))
        bound = _library.Controller(address, None, list(_library.TUNERS).index(self.actuator),
                                    tuple(self._initial_values()))
        bound.callback = address
        return bound

    def _callback(self, function: ControlFunction, task: Task) -> Any:
        fields = [(name, ctypes.c_double * len(value) if isinstance(value, tuple)
                   else ctypes.c_double) for name, value in self.state.items()]
        layout: Any = type("State", (State,), {"_fields_": fields, "__slots__": ()})
        readings = struct.Struct(f"{len(Monitor._fields)}d")
        unpack = readings.unpack

        # The function gets copies, since it or a traceback may keep them after the call.
        def sample(time_s: float, monitor: Any, stored: Any, _context: object) -> float:
            if task.stopping:
                return math.nan
            try:
                state = layout.from_buffer_copy(stored[0])
                drive = function(time_s, tuple.__new__(Monitor, unpack(monitor[0])), state)
                stored[0] = state
                if drive is None:
                    raise TypeError("the controller returned None; it must return its drive")
                return float(drive)
            except BaseException as error:
                task.fail(error)
                return math.nan

        return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double,
                                ctypes.POINTER(ctypes.c_ubyte * readings.size),
                                ctypes.POINTER(layout), ctypes.c_void_p)(sample)
