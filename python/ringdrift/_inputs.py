"""Python's values as the text that the library reads: settings as JSON, and tables as CSV files.

So an array passes through the program's own reader, and gets its checks and messages.
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy
import pandas

from ._errors import InputError

SPECTRUM = "spectrum"
_TRACE_COLUMNS = {"power_trace": "gpu", "temperature_trace": "ring"}


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child shares its parent's files.
        shutil.rmtree(path, ignore_errors=True)


class Tables:
    """Tables in a temporary folder, which lasts as long as this object."""

    def __init__(self, files: Mapping[str, bytes] = {}) -> None:
        self.files: dict[str, bytes] = {}
        self.folder: str | None = None
        for name, data in files.items():
            self._write(name, data)

    def add(self, key: str, table: object) -> str:
        """Returns the path of a new file, which is named after `key` and its contents."""
        data = _as_csv(key, table).encode()
        stem = re.sub(r"[^\w.]", "_", key)
        return self._write(f"{stem}-{hashlib.sha256(data).hexdigest()[:12]}.csv", data)

    def _write(self, name: str, data: bytes) -> str:
        if self.folder is None:
            self.folder = os.path.realpath(tempfile.mkdtemp(prefix="ringdrift-"))
            weakref.finalize(self, _remove, self.folder, os.getpid())
        self.files[name] = data
        Path(self.folder, name).write_bytes(data)
        return os.path.join(self.folder, name)

    def hide_folder(self, text: str) -> str:
        return text.replace(f"{self.folder}/", "") if self.folder else text


def _is_table(value: object) -> bool:
    if isinstance(value, tuple):
        return len(value) > 1 and all(isinstance(column, (numpy.ndarray, pandas.Series))
                                      for column in value)
    if isinstance(value, numpy.ndarray):
        return value.ndim > 1 or value.dtype.names is not None
    return isinstance(value, (pandas.DataFrame, pandas.Series))


def _trace_column(key: str) -> str | None:
    return _TRACE_COLUMNS.get(key.rpartition(".")[2])


def _array_frame(key: str, array: Any) -> pandas.DataFrame:
    """The first column of a trace or a spectrum is its axis."""
    if array.ndim != 2:
        raise InputError(f"{key}: expected an array of rows and columns, not of shape "
                         f"{array.shape}")
    rows, columns = array.shape
    prefix = _trace_column(key)
    if not prefix:
        return pandas.DataFrame(array)
    if columns > 2 * rows and (numpy.diff(array[:1]) > 0).all():
        raise InputError(f"{key}: this array of shape {array.shape} seems to hold its times in a "
                         "row; transpose it, or name its columns in a DataFrame")
    return pandas.DataFrame(array).rename(columns=lambda i: f"{prefix}{i - 1}" if i else "time_s")


def _frame(key: str, table: Any) -> pandas.DataFrame:
    if isinstance(table, tuple):
        if len({len(column) for column in table}) > 1:
            raise InputError(f"{key}: the columns differ in length")
        return _array_frame(key, numpy.column_stack(table))
    if isinstance(table, numpy.ndarray):
        return pandas.DataFrame(table) if table.dtype.names else _array_frame(key, table)
    frame = pandas.DataFrame(table)
    index = frame.index
    has_axis = any(index.names) or index.dtype.kind in "fmM"
    if not _has_header(frame):
        if not has_axis:
            return _array_frame(key, frame.to_numpy())
        if index.dtype.kind == "f" and not index.name:
            return _array_frame(key, numpy.column_stack((index, frame)))
        frame = frame.rename(columns=lambda i: f"{_trace_column(key) or 'power'}{i}")
    if has_axis and not any(index.names):
        frame = frame.rename_axis("wavelength" if key == SPECTRUM else "time_s")
    already_held = all(name in frame.columns for name in frame.index.names)
    return frame.reset_index() if has_axis and not already_held else frame


def _has_header(frame: pandas.DataFrame) -> bool:
    return list(frame.columns) != list(range(frame.shape[1]))


def _as_csv(key: str, table: object) -> str:
    frame = _frame(key, table)
    for name in [name for name, dtype in frame.dtypes.items() if dtype.kind in "mM"]:
        times = frame[name]
        spans = times if times.dtype.kind == "m" else times - times.min()
        frame = frame.rename(columns={name: "time_s"}).assign(
            time_s=spans / pandas.Timedelta(seconds=1))
    return str(frame.to_csv(index=False, header=_has_header(frame), na_rep="NaN"))


def _plain(key: str, value: Any, tables: Tables) -> object:
    if _is_table(value):
        return tables.add(key, value)
    if isinstance(value, Mapping):
        return {str(name): _plain(f"{key}.{name}" if key else str(name), item, tables)
                for name, item in value.items()}
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        if _trace_column(key) and numpy.ndim(value) == 1:
            raise InputError(f"{key}: a trace needs its times too; give (times_s, values)")
        return _plain(key, value.tolist(), tables)
    if isinstance(value, (list, tuple, range)):
        return [_plain(key, item, tables) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    raise InputError(f"{key}: expected a number, a text, a list, a dict or a table, not a "
                     f"{type(value).__name__}")


def as_json(settings: Mapping[str, object], tables: Tables) -> str:
    return json.dumps(_plain("", settings, tables))


def as_path(command: str, file: object, tables: Tables) -> str:
    if _is_table(file):
        return tables.add(SPECTRUM if command == "fit" else "table", file)
    if isinstance(file, (str, os.PathLike)):
        return os.fsdecode(file)
    raise InputError(f"{command}: expected a path, a DataFrame, an array with two dimensions or a "
                     f"tuple of columns, not {type(file).__name__}")
