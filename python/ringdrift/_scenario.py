"""Scenarios: loading, changing and running them."""

import ctypes
import json
import math
import os
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from . import _inputs, _library
from ._controller import CFunction, ControlFunction, Controller, InitialState
from ._errors import Error, InputError
from ._inputs import Tables
from ._library import Handle, call
from ._result import Result
from ._running import ProgressFunction, Task

Settings = Mapping[str, object]

_KIND = "photonics.tuner.kind"


def _read(source: str | None) -> Handle:
    loaded = Handle("rdr_release_scenario")
    call("rdr_load", source, loaded.out)
    return loaded


def _derive(base: Handle, text: str, name: str, folder: str | None = None) -> Handle:
    derived = Handle("rdr_release_scenario")
    call("rdr_derive", base, text, name, folder, derived.out)
    return derived


def _choose_tuner(base: Handle, kind: object) -> Handle:
    return _derive(base, json.dumps({_KIND: kind}), "--set")


def _register(base: Handle, controller: _library.Controller, kind: object) -> Handle:
    """The scenario keeps its `kind` of tuner, which may have been set since the controller."""
    own = _derive(base, "{}", "--set")
    call("rdr_set_controller", own.out, ctypes.byref(controller))
    return _choose_tuner(own, kind)


class _Text(str):
    """A notebook shows it as lines, and not as a quoted string."""

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.rstrip())


class Scenario:
    """What to simulate. It never changes: its methods return new ones. `load` makes the first."""

    def __init__(self, handle: Handle, recipe: str, tables: tuple[Tables, ...] = (),
                 controller: Controller | None = None) -> None:
        self._handle = handle
        self._recipe = recipe
        self._controller = controller
        held = [each for each in tables if each.folder]
        named = self.yaml() if held else ""
        self._tables = tuple(each for each in held if each.hide_folder(named) != named)

    def set(self, settings: Settings | str | bytes) -> "Scenario":
        """A new scenario with these settings, given as a dict or as the text of a YAML file.

        Keys may be dotted or nested. A quantity needs its unit, as in "0.25 K/ms", and None
        restores a default. A key that takes a table's path also takes a DataFrame, a NumPy array
        or a tuple of columns.
        """
        return self._with(settings, "--set", f"{self._recipe}.set({_brief(settings)})")

    def _with(self, settings: Settings | str | bytes, name: str, recipe: str) -> "Scenario":
        tables = Tables()
        if isinstance(settings, Mapping):
            text = _inputs.as_json(settings, tables)
        elif isinstance(settings, (str, bytes)):
            text = os.fsdecode(settings)
        else:
            raise InputError(f"expected a dict of settings, not a {type(settings).__name__}")
        return Scenario(_derive(self._handle, text, name), recipe, (*self._tables, tables),
                        self._controller)

    def with_controller(self, function: ControlFunction | CFunction, state: InitialState = {},
                        actuator: Literal["heater", "ferroelectric"] = "heater") -> "Scenario":
        """A new scenario whose tuner calls `function(time_s, monitor, state)` at every sample.

        The function returns the drive: the red shift in metres that the actuator should add to
        the one that it gave when the ring was locked. photonics.tuner.loop.sample_period is the
        time between samples.

        `state` names all that the function remembers, with its starting values, as in
        {"integral": 0.0}. Each ring bank has its own copy. Nothing may be remembered elsewhere,
        because the simulator looks ahead: calls come out of order, and more than once.
        """
        controller = Controller.of(function, state, actuator)
        name = getattr(function, "__name__", type(function).__name__)
        return Scenario(_choose_tuner(self._handle, _library.TUNERS[actuator]),
                        f"{self._recipe}.with_controller({name})", self._tables, controller)

    def run(self, command: str = "run", *files: object,
            folder: str | os.PathLike[str] | None = None, record: bool = True,
            threads: int | None = None, progress: ProgressFunction | bool | None = None) -> Result:
        """Runs one of `commands()`, such as "stalls" or "optimize placement". Ctrl-C stops it.

        files:    The paths or tables that "fit", "validate" and the like take.
        folder:   Where to write the program's files too, as with -o.
        record:   False keeps only the summary and the short tables, which is quicker and smaller.
        threads:  By default one for each core, or one in all with a controller in Python.
        progress: A function of (stage, done, total), or whether to show a line of progress. By
                  default that shows in a notebook and on a terminal.
        """
        task, tables = Task(), Tables()
        paths = [os.fsencode(_inputs.as_path(command, file, tables)) for file in files]
        if threads is None:
            threads = 1 if self._controller and self._controller.needs_gil else 0
        execution = _library.Execution(
            (ctypes.c_char_p * len(paths))(*paths), len(paths),
            None if folder is None else os.fsencode(folder), record, record, threads,
            _library.ProgressFunction(task.report))
        scenario = self._handle if folder is None else self._stored_in(Path(folder, "inputs"))
        controller = self._controller.bind(task) if self._controller else None
        if controller is not None:
            scenario = _register(scenario, controller, self[_KIND])
        found = Handle("rdr_release_result")

        def tidy(text: str) -> str:
            for each in (*self._tables, tables):
                text = each.hide_folder(text)
            return text

        # The thread holds all that the library borrows, since it may outlive an interrupted call.
        def execute(_borrowed: object = controller) -> None:
            try:
                call("rdr_execute_with", scenario, command, ctypes.byref(execution), found.out)
            except Error as error:
                task.fail(type(error)(tidy(str(error))))

        task.run(execute, progress)
        return Result(found, tidy, record)

    def __getitem__(self, key: str) -> int | float | bool | str | None:
        """A key's single value: a plain number or a flag as such, and any other as its text."""
        written, number = ctypes.c_char_p(), ctypes.c_double()
        call("rdr_read_setting", self._handle, key, ctypes.byref(written), ctypes.byref(number))
        if written.value is None:
            if self.yaml(key).partition(": ")[2] != "null\n":
                raise InputError(f'{key} holds more than one value; read it with yaml("{key}")')
            return None if math.isnan(number.value) else number.value
        text = _library.decode(written.value)
        try:
            value: int | float | bool = json.loads(text)
            return value
        except ValueError:
            return text

    def yaml(self, key: str = "") -> str:
        """Every key under `key` with its value, as in a result's scenario.yaml."""
        return _Text(_library.owned_text("rdr_read_yaml", self._handle, key))

    def _portable(self) -> tuple[str, dict[str, bytes]]:
        """The scenario's text, and the tables that it names by relative paths."""
        text, files = self.yaml(), {}
        for each in self._tables:
            text = each.hide_folder(text)
            files.update(each.files)
        return text, files

    def _stored_in(self, folder: Path) -> Handle:
        """A result's scenario.yaml must run again after the temporary tables have gone."""
        if not self._tables:
            return self._handle
        text, files = self._portable()
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
        return _derive(_read(None), text, "scenario", str(folder.absolute()))

    def __getstate__(self) -> tuple[str, dict[str, bytes], str, Controller | None]:
        return (*self._portable(), self._recipe, self._controller)

    def __setstate__(self, state: tuple[str, dict[str, bytes], str, Controller | None]) -> None:
        text, files, self._recipe, self._controller = state
        tables = Tables(files)
        self._tables = (tables,) if files else ()
        self._handle = _derive(_read(None), text, "scenario", tables.folder)

    def __repr__(self) -> str:
        return self._recipe


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxdict, self.maxstring = 12, 60

    def repr_instance(self, value: Any, level: int) -> str:
        shape = getattr(value, "shape", ())
        return f"<{type(value).__name__} {shape}>" if shape else super().repr_instance(value, level)


_brief = _Brief().repr


def load(source: str | os.PathLike[str] | Settings | None = None) -> Scenario:
    """A scenario from a preset's name, a YAML or JSON file or a dict; without any, the defaults."""
    if source is None:
        return Scenario(_read(None), "ringdrift.load()")
    if isinstance(source, (str, os.PathLike)):
        return Scenario(_read(os.fspath(source)), f"ringdrift.load({os.fspath(source)!r})")
    return load()._with(source, "scenario", f"ringdrift.load({_brief(source)})")


def fit(spectrum: object, settings: Settings = {}) -> Result:
    """Fits the resonances of a spectrum: a path, a DataFrame, an array or (wavelengths, powers).

    `scenario.set(result.attachment("ring.yaml"))` then gives a scenario the fitted ring.
    """
    return load(settings).run("fit", spectrum)


def presets() -> dict[str, str]:
    """The presets' names, each with a line on what it is."""
    return {name: _library.decode(_library.get("rdr_describe_preset", index))
            for index, name in enumerate(_library.names("rdr_list_preset"))}


def commands() -> list[str]:
    """The commands that `Scenario.run` takes."""
    return list(_library.names("rdr_list_command"))
