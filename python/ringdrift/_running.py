"""Runs the library on a thread of its own, so that the caller's can show progress and be
interrupted."""

import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from . import _library

ProgressFunction = Callable[[str, float, float], object]

_POLL_S = 0.2
_FIRST_SHOWN_S = 1.0
# Some steps, such as building a thermal model, cannot stop. They end in the background.
_GRACE_S = 1.0


class Task:
    """One call of the library. A callback cannot raise into C, so it reports to `fail`."""

    def __init__(self) -> None:
        self.stopping = False
        self._failure: BaseException | None = None
        self._place = ("starting", 0.0, 0.0)
        self._ended = threading.Event()

    def fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        self.stopping = True

    def report(self, _context: object, stage: bytes, done: float, total: float) -> bool:
        self._place = (_library.decode(stage), done, total)
        return not self.stopping

    def run(self, work: Callable[[], None], progress: ProgressFunction | bool | None) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self.fail(error)
            self._ended.set()

        line = _Line(progress)
        show = progress if callable(progress) else line.show
        try:
            threading.Thread(target=guarded, name="ringdrift", daemon=True).start()
            while not self._ended.wait(_POLL_S):
                show(*self._place)
        finally:
            self.stopping = True
            self._ended.wait(_GRACE_S)
            line.clear()
        if self._failure:
            raise self._failure


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _Line:
    """A line of progress that rewrites itself, and is gone when the run ends."""

    def __init__(self, wanted: object) -> None:
        self._notebook = _in_notebook()
        watched = self._notebook or (sys.stderr is not None and sys.stderr.isatty())
        is_main = threading.current_thread() is threading.main_thread()
        self._shown = wanted is True or (wanted is None and watched and is_main)
        self._started_s = time.monotonic()
        self._text = ""
        self._display: Any = None

    def show(self, stage: str, done: float, total: float) -> None:
        elapsed_s = time.monotonic() - self._started_s
        if self._shown and elapsed_s >= _FIRST_SHOWN_S:
            share = f", {done / total:.0%}" if total > 0 else ""
            self._write(f"ringdrift: {stage}{share} ({elapsed_s:.0f} s so far)")

    def clear(self) -> None:
        self._write("")

    def _write(self, text: str) -> None:
        before, self._text = self._text, text
        if text == before:
            return
        if not self._notebook:
            print(f"\r{text:{len(before)}}\r", end="", file=sys.stderr, flush=True)
        elif self._display:
            self._display.update({"text/plain": text}, raw=True)
        else:
            self._display = sys.modules["IPython.display"].display(
                {"text/plain": text}, raw=True, display_id=True)
