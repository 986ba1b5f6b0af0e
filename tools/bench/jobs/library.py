"""As much of tilecl's C interface as it takes to time and to test work on data that is on the device already."""

import json
from ctypes import CDLL, byref, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

C = CDLL("libtilecl.so.0")
C.tilecl_message.restype = C.tilecl_context_device.restype = C.tilecl_value_dtype.restype = c_char_p
C.tilecl_value_extent.restype = c_int64


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(C.tilecl_message().decode())


class Handle:
    """What a function of the interface has made."""

    def __init__(self, kind: str, function: str, *arguments: Any) -> None:
        self.kind = kind
        self._as_parameter_ = c_void_p()
        check(getattr(C, f"tilecl_{function}")(*arguments, byref(self._as_parameter_)))

    def __del__(self) -> None:
        getattr(C, f"tilecl_{self.kind}_release")(self)


def named(values: dict[str, Handle]) -> tuple[Any, ...]:
    count = len(values)
    handles = (c_void_p * count)(*(value._as_parameter_ for value in values.values()))
    return c_size_t(count), (c_char_p * count)(*map(str.encode, values)), handles


class Context:
    def __init__(self, **options: str) -> None:
        self.handle = Handle("context", "context_create", json.dumps(options).encode(), None, None)

    def upload(self, items: Any) -> Handle:
        items = np.asarray(items, order="C")
        shape, address = (c_int64 * items.ndim)(*items.shape), c_void_p(items.ctypes.data)
        dtype = items.dtype.name.encode()
        return Handle("value", "value_from_array", self.handle, dtype, c_size_t(items.ndim), shape, address)

    def evaluate(self, expression: str, values: dict[str, Handle]) -> Handle:
        return Handle("value", "eval", self.handle, expression.encode(), *named(values))

    def parse(self, job: dict[str, Any], folder: Path) -> Handle:
        return Handle("job", "job_from_text", json.dumps(job).encode(), bytes(folder))

    def run(self, job: Handle, given: dict[str, Handle], wanted: list[str]) -> dict[str, Handle]:
        """Returns when the device has computed all the wanted results."""
        results = Handle("results", "job_run", job, self.handle, *named(given))
        values = {name: Handle("value", "results_get", results, name.encode()) for name in wanted}
        for value in values.values():
            check(C.tilecl_value_compute(value))
        check(C.tilecl_context_finish(self.handle))
        return values

    def device(self) -> str:
        return str(C.tilecl_context_device(self.handle).decode())

    def read(self, expression: str, values: dict[str, Handle]) -> Any:
        value = self.evaluate(expression, values)
        shape = [C.tilecl_value_extent(value, c_size_t(axis)) for axis in range(C.tilecl_value_ndim(value))]
        items = np.empty(shape, C.tilecl_value_dtype(value).decode())
        check(
            C.tilecl_value_read(value, items.dtype.name.encode(), c_void_p(items.ctypes.data), c_size_t(items.nbytes))
        )
        return items
