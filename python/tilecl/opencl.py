"""Buffers that are shared with PyOpenCL, in a `Context(queue=...)`. Neither side has to wait for the other."""

from typing import Any

from tilecl import _core
from tilecl._aliasing import read_only
from tilecl._array import ndarray
from tilecl._context import checked_device, current_context
from tilecl._conversion import asarray
from tilecl._dtypes import type_name

__all__ = ["borrow", "copy_to"]


def _handle(holder: Any) -> int:
    """That of a pyopencl.Buffer, or of the one in a pyopencl.array.Array."""
    if not hasattr(holder, "base_data"):
        return int(holder.int_ptr)
    if holder.offset != 0 or not holder.flags.c_contiguous:
        raise ValueError("a PyOpenCL array has to lie in C order from the start of its buffer; pass its copy()")
    return int(holder.base_data.int_ptr)


def borrow(buffer: Any, dtype: Any = None, shape: tuple[int, ...] | None = None, *, device: Any = None) -> ndarray:
    """A read-only array that reads a PyOpenCL array or buffer in place. A buffer needs the `dtype` and the `shape`.

    Work on it is lazy like any other. So before you change the buffer, compute() the arrays that you still need, and
    afterwards borrow it again.
    """
    if not hasattr(buffer, "base_data") and (dtype is None or shape is None):
        raise TypeError("borrow() needs the dtype and the shape of a plain buffer")
    name = type_name(buffer.dtype if dtype is None else dtype)
    context = checked_device(device) or current_context()
    return read_only(_core.borrow(context, name, buffer.shape if shape is None else shape, _handle(buffer)))


def copy_to(x: Any, buffer: Any) -> None:
    """Enqueues the work that puts x, in C order, into a PyOpenCL array of its shape and type, or into a buffer."""
    items = asarray(x)
    if hasattr(buffer, "base_data") and (buffer.shape, buffer.dtype) != (items.shape, items.dtype):
        raise ValueError(f"{items.dtype} of shape {items.shape} does not fit {buffer.dtype} of shape {buffer.shape}")
    _core.copy_to(items, _handle(buffer))
