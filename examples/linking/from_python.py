"""Evaluates an expression on NumPy arrays, through tilecl's C interface."""

import sys
from ctypes import CDLL, byref, c_char_p, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np

tilecl = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libtilecl.so.0")
tilecl.tilecl_message.restype = tilecl.tilecl_value_dtype.restype = c_char_p
tilecl.tilecl_value_ndim.restype = c_size_t
tilecl.tilecl_value_extent.restype = c_int64


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(tilecl.tilecl_message().decode())


def evaluate(context: c_void_p, expression: str, **arrays: Any) -> Any:
    values = [c_void_p() for _ in arrays]
    result = c_void_p()
    try:
        for value, given in zip(values, arrays.values(), strict=True):
            x = np.asarray(given, dtype=np.asarray(given).dtype.newbyteorder("="), order="C")
            check(
                tilecl.tilecl_value_from_array(
                    context,
                    x.dtype.name.encode(),
                    c_size_t(x.ndim),
                    (c_int64 * x.ndim)(*x.shape),
                    c_void_p(x.ctypes.data),
                    byref(value),
                )
            )
        names = (c_char_p * len(arrays))(*(name.encode() for name in arrays))
        check(
            tilecl.tilecl_eval(
                context,
                f"array({expression})".encode(),
                c_size_t(len(arrays)),
                names,
                (c_void_p * len(values))(*values),
                byref(result),
            )
        )
        dtype = tilecl.tilecl_value_dtype(result)
        shape = [tilecl.tilecl_value_extent(result, c_size_t(axis)) for axis in range(tilecl.tilecl_value_ndim(result))]
        items = np.empty(shape, dtype.decode())
        check(tilecl.tilecl_value_read(result, dtype, c_void_p(items.ctypes.data), c_size_t(items.nbytes)))
        return items
    finally:
        for value in (*values, result):
            tilecl.tilecl_value_release(value)


def main() -> None:
    context = c_void_p()
    check(tilecl.tilecl_context_create(None, None, None, byref(context)))
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    print("sums", evaluate(context, "sum(x * y, axis=1)", x=x, y=x[::-1]))
    tilecl.tilecl_context_release(context)


if __name__ == "__main__":
    main()
