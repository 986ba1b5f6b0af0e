"""Shows the progress of long work, from a thread that waits for the reports of all contexts."""

import _thread
import atexit
import itertools
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from typing import NamedTuple

from tilecl import _core


class Progress(NamedTuple):
    """How far one long pass over the data has come."""

    task: str
    fraction: float
    seconds: float
    ended: bool


class StatusLine:
    """A line on standard error, which appears after a second and is wiped at the end."""

    def __init__(self) -> None:
        self._width = 0

    def __call__(self, report: Progress) -> None:
        is_shown = report.seconds >= 1 and not report.ended
        text = f"{report.task[:50] or 'tilecl'}: {report.fraction:.0%} in {report.seconds:.0f} s" if is_shown else ""
        if text or self._width:
            print(f"\r{text:{self._width}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self._width = len(text)


class Listener:
    """Gets the reports that carry its number, for as long as it lives."""

    def __init__(self, show: Callable[[Progress], object]) -> None:
        self.show = show
        self.number = next(_numbers)
        _listeners[self.number] = self
        if self.number == 0:
            # Python aborts if a thread is writing when the exit takes the streams apart.
            atexit.register(_showing.acquire, timeout=1)
            # Jupyter would send all that a threading.Thread prints to the cell that has started it.
            _thread.start_new_thread(_deliver_reports, ())


_numbers = itertools.count()
_listeners: weakref.WeakValueDictionary[int, Listener] = weakref.WeakValueDictionary()
_showing = threading.Lock()


def _deliver(number: int, report: Progress) -> None:
    if listener := _listeners.get(number):
        listener.show(report)


def _deliver_reports() -> None:
    while True:
        number, task, fraction, seconds, ended = _core.await_progress()
        with _showing:
            try:
                _deliver(number, Progress(task, fraction, seconds, ended))
            except Exception:  # noqa: BLE001 - The user's function has no caller to raise to.
                traceback.print_exc()


def listener_for(progress: bool | Callable[[Progress], object] | None) -> Listener | None:
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not progress:
        return None
    return Listener(StatusLine() if progress is True else progress)
