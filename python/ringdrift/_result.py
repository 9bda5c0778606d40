"""A command's result, copied out of the library, and how it shows itself."""

import base64
import ctypes
import functools
import html
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy
import pandas

from . import _library
from ._errors import InputError, OutputError
from ._library import call, names

_Item = TypeVar("_Item")
_FORMATS = (".png", ".gif", ".svg", ".pdf")


@dataclass(frozen=True, repr=False)
class Plot:
    """One of a result's plots, as the program draws it. It shows itself in a notebook."""

    name: str
    title: str
    caption: str
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    """By the ending of their files: ".png", ".svg" and ".pdf", or ".gif" for one that moves."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture whose format the path's ending names."""
        Path(path).write_bytes(_pick("format", Path(path).suffix.lower(), self.pictures))

    def __repr__(self) -> str:
        return f"<ringdrift.Plot {self.name}: {self.title}>"

    def _repr_html_(self) -> str:
        kind = "gif" if ".gif" in self.pictures else "png"
        data = base64.b64encode(self.pictures[f".{kind}"]).decode()
        return (f'<figure style="margin:0;max-width:48em"><img style="width:100%" '
                f'alt="{html.escape(self.title)}" src="data:image/{kind};base64,{data}">'
                f"<figcaption><small><code>{html.escape(self.name)}</code> "
                f"{html.escape(self.caption)}</small></figcaption></figure>")


class _Table:
    """A table's cells. Most are never asked for, so their DataFrame waits."""

    def __init__(self, handle: _library.Handle, name: str) -> None:
        self._columns = list(names("rdr_list_column", handle, name))
        rows = ctypes.c_size_t()
        call("rdr_read_row_count", handle, name, ctypes.byref(rows))
        self._numbers = numpy.empty((rows.value, len(self._columns)))
        self._holds = numpy.empty(len(self._columns), numpy.intc)
        call("rdr_read_table", handle, name, self._numbers.ctypes, self._holds.ctypes)
        self._texts = {
            int(i): [_library.borrowed_text("rdr_read_cell_text", handle, name, self._columns[i],
                                            row) for row in range(rows.value)]
            for i in numpy.flatnonzero(self._holds & _library.HOLDS_TEXT)}

    def _column(self, index: int) -> object:
        numbers = self._numbers[:, index]
        if index in self._texts:
            return [text or number for text, number in zip(self._texts[index], numbers.tolist())]
        return numbers.astype(int) if self._holds[index] == _library.HOLDS_INTEGERS else numbers

    def frame(self) -> pandas.DataFrame:
        frame = pandas.DataFrame({i: self._column(i) for i in range(len(self._columns))}, copy=True)
        frame.columns = self._columns
        return frame


class Result:
    """What a command found. It holds no part of the simulator, and pickles whole."""

    summary: dict[str, Any]
    """What the program prints with --json."""

    def __init__(self, handle: _library.Handle, tidy: Callable[[str], str], recorded: bool) -> None:
        self.summary = json.loads(tidy(_library.owned_text("rdr_read_json", handle)))
        self._overview = tidy(_library.owned_text("rdr_read_overview", handle))
        self._recorded = recorded
        self._tables = {name: _Table(handle, name) for name in names("rdr_list_table", handle)}
        self._attachments = {name: _read_attachment(handle, name)
                             for name in names("rdr_list_attachment", handle)}
        self._plots = {name: _describe_plot(handle, index, name)
                       for index, name in enumerate(names("rdr_list_plot", handle))}
        self._plot_data = _read_plot_data(handle) if self._plots else b""

    @property
    def headline(self) -> str:
        """The answer in a sentence."""
        return str(self.summary.get("headline", ""))

    @property
    def notes(self) -> list[str]:
        """The warnings that the program prints."""
        return list(self.summary["notes"])

    @property
    def tables(self) -> list[str]:
        return list(self._tables)

    @property
    def attachments(self) -> list[str]:
        return list(self._attachments)

    @property
    def plots(self) -> list[str]:
        return list(self._plots)

    def table(self, name: str) -> pandas.DataFrame:
        """A new DataFrame with the rows and columns of the program's file NAME.csv."""
        return self._pick("table", name, self._tables).frame()

    def attachment(self, name: str) -> bytes:
        """Any other data file of the program's, such as "timeline.json" or "ring.yaml"."""
        return self._pick("attachment", name, self._attachments)

    def plot(self, name: str) -> Plot:
        """One plot. The first call draws them all, with gnuplot."""
        self._pick("plot", name, self._plots)
        drawn, failure = self._drawing
        if name not in drawn:
            raise OutputError(failure)
        return drawn[name]

    def _pick(self, kind: str, name: str, items: Mapping[str, _Item]) -> _Item:
        return _pick(kind, name, items, "" if self._recorded else ", since it ran without record")

    @functools.cached_property
    def _drawing(self) -> tuple[dict[str, Plot], str]:
        """The plots that gnuplot drew, and why it did not draw the others."""
        if not self._plots:
            return {}, ""
        with tempfile.TemporaryDirectory(prefix="ringdrift-") as folder:
            Path(folder, "report.bin").write_bytes(self._plot_data)
            summary = _library.owned_text("rdr_simulate", "plot", folder, None, 0, None)
            drawn = {}
            for name, plot in self._plots.items():
                files = [Path(folder, name + ending) for ending in _FORMATS]
                pictures = {file.suffix: file.read_bytes() for file in files if file.exists()}
                if pictures:
                    drawn[name] = Plot(name, plot.title, plot.caption, pictures)
        return drawn, " ".join(json.loads(summary)["notes"][len(self.notes):])

    def __repr__(self) -> str:
        return "\n".join([self._overview.rstrip(), *(f"note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        drawn, failure = self._drawing
        values = self._overview.partition("\n")[2].strip("\n")
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in [*self.notes, failure] if note)
        plots = "".join(f'<div style="break-inside:avoid;padding-bottom:1em">{plot._repr_html_()}'
                        "</div>" for plot in drawn.values())
        held = {"Tables": self.tables, "Attachments": self.attachments}
        contents = " ".join(f"{kind}: {', '.join(items)}." for kind, items in held.items() if items)
        # Jupyter would set text between two dollar signs as mathematics.
        return (f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(self.headline)}'
                f"</b></p><ul>{notes}</ul><details{'' if drawn else ' open'}>"
                '<summary style="display:list-item;cursor:pointer">The main figures</summary>'
                f"<pre>{html.escape(values)}</pre></details>"
                f'<div style="columns:24em 2">{plots}</div>'
                f"<p><small>{html.escape(contents)}</small></p></div>")


def _pick(kind: str, name: str, items: Mapping[str, _Item], reason: str = "") -> _Item:
    if name not in items:
        held = ", ".join(items) or "none"
        raise InputError(f'there is no {kind} "{name}"; it has {held}{reason}')
    return items[name]


def _read_attachment(handle: _library.Handle, name: str) -> bytes:
    data, size = ctypes.c_void_p(), ctypes.c_size_t()
    call("rdr_read_attachment", handle, name, ctypes.byref(data), ctypes.byref(size))
    return ctypes.string_at(data, size.value)


def _read_plot_data(handle: _library.Handle) -> bytes:
    data, size = ctypes.c_void_p(), ctypes.c_size_t()
    call("rdr_read_plot_data", handle, ctypes.byref(data), ctypes.byref(size))
    copy = ctypes.string_at(data, size.value)
    _library.library.free(data)
    return copy


def _describe_plot(handle: _library.Handle, index: int, name: str) -> Plot:
    title, caption = ctypes.c_char_p(), ctypes.c_char_p()
    _library.get("rdr_describe_plot", handle, index, ctypes.byref(title), ctypes.byref(caption))
    return Plot(name, _library.decode(title.value), _library.decode(caption.value))
