"""The devices on which arrays live."""

import contextvars
import os
import random
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

from tilecl import _core
from tilecl._progress import Progress, listener_for


class DeviceInfo(NamedTuple):
    """A device, with the limits under which tilecl uses it."""

    number: int
    name: str
    vendor: str
    platform: str
    driver: str
    type: str
    compute_units: int
    memory_bytes: int
    alloc_bytes: int
    local_bytes: int
    max_group: int
    fp64: bool


class Statistics(NamedTuple):
    """Totals over a context's devices since it was made. `builds` counts the programs compiled from source."""

    launches: int
    builds: int
    uploaded_bytes: int
    downloaded_bytes: int
    peak_device_bytes: int
    kernel_bytes: int
    spilled_bytes: int
    sent_bytes: int
    waited_seconds: float
    build_seconds: float


class KernelTimes(NamedTuple):
    """The time on the device of all the enqueues of one kernel."""

    name: str
    launches: int
    least_seconds: float
    median_seconds: float
    total_seconds: float


def _settings_text(settings: str | Mapping[str, object]) -> str:
    if isinstance(settings, str):
        return settings
    words = {name: ("off", "on")[value] if isinstance(value, bool) else value for name, value in settings.items()}
    return ",".join(f"{name}={word}" for name, word in words.items())


class Context(_core.Context):
    """Devices with their memory and kernels. Within `with Context(...):`, new arrays are made there.

    device: a number from devices(), "gpu", "cpu", a part of a name, a list with commas, or "all".
    limits, tuning: such as "memory=2GiB,fp64=off", or the same as a dict.
    trace: whether to record every command for write_trace() and kernel_times().
    progress: whether long work shows its progress, by default on a terminal and in Jupyter; or a function that
        gets each Progress, on another thread.
    comm: an mpi4py communicator, whose ranks share the work. All of them have to make the same calls.
    queue: an in-order PyOpenCL queue to compute on, in place of a `device`.
    guard: whether to check each launch of your own kernels, and raise if it has written beside an array.
    """

    __module__ = "tilecl"

    def __init__(
        self,
        device: str | int = "",
        *,
        limits: str | Mapping[str, object] = "",
        tuning: str | Mapping[str, object] = "",
        trace: bool = False,
        progress: bool | Callable[[Progress], object] | None = None,
        comm: Any = None,
        queue: Any = None,
        guard: bool = False,
    ) -> None:
        self._listener = listener_for(progress)
        super().__init__(
            str(device),
            _settings_text(limits),
            _settings_text(tuning),
            bool(trace),
            None if self._listener is None else self._listener.number,
            None if comm is None else comm.py2f(),
            None if queue is None else queue.int_ptr,
            bool(guard),
        )
        self.devices = tuple(DeviceInfo(*row) for row in self._devices())
        self._has_fp64 = all(info.fp64 for info in self.devices)
        # Writes and the making of views take turns, so that no view misses a write.
        self._writing = threading.RLock()
        # Generators without a seed get theirs from here, so that the ranks draw the same numbers.
        self._seeds = random.Random(None if comm is None else comm.bcast(os.urandom(16)))
        _open[id(self)] = self

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *failure: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __repr__(self) -> str:
        return f"<tilecl.Context of {', '.join(info.name for info in self.devices)}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def make_default(self) -> None:
        """New arrays are made here from now on, on all threads, outside any `with` block."""
        global _default
        _default = self

    def synchronize(self) -> None:
        """Starts the reductions and sorts that this thread holds, and waits for all that has been started."""
        self._finish()

    def statistics(self) -> Statistics:
        return Statistics(*self._statistics())

    def kernel_times(self) -> list[KernelTimes]:
        """Finishes the work, and sums up what `trace=True` has recorded, the longest total first."""
        return [KernelTimes(*row) for row in self._kernel_times()]

    def write_trace(self, path: str | os.PathLike[str]) -> None:
        """Saves what `trace=True` has recorded, in the format that Perfetto opens."""
        self._write_trace(path)


_open: weakref.WeakValueDictionary[int, Context] = weakref.WeakValueDictionary()
_entered: contextvars.ContextVar[tuple[Context, ...]] = contextvars.ContextVar("tilecl", default=())
_default: Context | None = None
_opening_default = threading.RLock()


def current_context() -> Context:
    """That of the innermost `with` block, or else the default one, which is made on first use."""
    global _default
    if entered := _entered.get():
        return entered[-1]
    if _default is None:
        with _opening_default:
            _default = _default or Context()
    return _default


def checked_device(device: object) -> Context | None:
    if device is not None and not isinstance(device, Context):
        raise ValueError(f"a device is a tilecl.Context, as x.device gives one, not {device!r}")
    return device


def open_contexts() -> tuple[Context, ...]:
    current_context()
    return tuple(_open.values())


def devices() -> list[DeviceInfo]:
    """The usable devices of all OpenCL platforms. A warning says why a GPU is missing."""
    return [DeviceInfo(*row) for row in _core.devices()]


def synchronize() -> None:
    """As Context.synchronize(), for the current context."""
    current_context().synchronize()


def _renew_locks() -> None:
    """A thread that has not followed a fork may hold one, and the child is to get an error, not to hang."""
    global _opening_default
    _opening_default = threading.RLock()
    for context in _open.values():
        context._writing = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)
