"""Where a view's items lie within its base.

A layout is a NumPy array with the view's shape, and with its strides and offset in bytes. Its items have no bytes, so
it needs no memory and nothing is ever read. NumPy itself then says what a slice or a reshape of it is.
"""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy

Layout = numpy.ndarray[Any, Any]
Shape = tuple[int, ...]

# The address of a base's first item. NumPy would take 0 for a request to allocate.
_ORIGIN = 4096


def _placed(shape: Shape, strides: Shape, offset: int, writeable: bool, itemsize: int) -> Layout:
    interface = {"shape": shape, "strides": strides, "data": (_ORIGIN + offset, not writeable)}
    return numpy.asarray(SimpleNamespace(__array_interface__={"version": 3, "typestr": f"|V{itemsize}", **interface}))


def layout_with(shape: Shape, strides: Shape, offset: int = 0, writeable: bool = True) -> Layout:
    return _placed(shape, strides, offset, writeable, 0)


def dense_strides(shape: Shape, itemsize: int) -> Shape:
    strides = [itemsize] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * max(shape[axis], 1)
    return tuple(strides)


@functools.lru_cache(maxsize=256)
def dense_layout(shape: Shape, itemsize: int) -> Layout:
    """The result is shared, and must not be changed."""
    return layout_with(shape, dense_strides(shape, itemsize))


def offset_of(layout: Layout) -> int:
    return int(layout.__array_interface__["data"][0]) - _ORIGIN


def with_writeable(layout: Layout, writeable: bool) -> Layout:
    return layout_with(layout.shape, layout.strides, offset_of(layout), writeable)


def moving_strides(layout: Layout) -> Shape:
    """With 0 for an axis of one item, whose stride means nothing."""
    return tuple(stride if extent > 1 else 0 for extent, stride in zip(layout.shape, layout.strides))


def is_same_place(a: Layout, b: Layout) -> bool:
    return a.shape == b.shape and moving_strides(a) == moving_strides(b) and offset_of(a) == offset_of(b)


def is_dense(layout: Layout, itemsize: int) -> bool:
    """Whether the items follow each other in C order."""
    dense = dense_layout(layout.shape, itemsize)
    return layout.strides == dense.strides or layout.size == 0 or moving_strides(layout) == moving_strides(dense)


def overlap(a: tuple[Layout, int], b: tuple[Layout, int], test: Callable[..., Any]) -> bool:
    """Asks numpy.shares_memory() or its like, which look only at addresses, about two layouts with their item sizes."""
    return bool(test(*(_placed(at.shape, at.strides, offset_of(at), False, itemsize) for at, itemsize in (a, b))))
