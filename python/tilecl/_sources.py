"""Arrays that are read on demand: an np.memmap, an h5py dataset, or anything with a shape, a type and slicing."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy

from tilecl import _core
from tilecl._dtypes import DTYPES
from tilecl._notices import warn

if TYPE_CHECKING:
    from tilecl._array import ndarray

# Up to this size, a memmap that can still change is copied like any other array of NumPy's.
_LARGEST_COPIED_BYTES = 1 << 28


def is_source(given: Any) -> bool:
    if isinstance(given, numpy.memmap):
        return given.mode == "r" or given.nbytes > _LARGEST_COPIED_BYTES
    # Those with these lie in memory, where they may change, or slice by labels.
    is_in_memory = any(hasattr(given, name) for name in ("__array_interface__", "__array_ufunc__", "__dlpack__"))
    return not is_in_memory and all(hasattr(given, name) for name in ("shape", "dtype", "__getitem__"))


def _boxes(shape: tuple[int, ...], first: int, count: int) -> Iterator[tuple[slice, ...]]:
    """The fewest slices that give so many items in C order, from the position `first` on."""
    steps = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    while count > 0:
        starts = [first // step % extent for step, extent in zip(steps, shape)]
        axis = next(axis for axis, step in enumerate(steps) if first % step == 0 and step <= count)
        rows = min(count // steps[axis], shape[axis] - starts[axis])
        extents = [1] * axis + [rows, *shape[axis + 1 :]]
        yield tuple(slice(start, start + extent) for start, extent in zip(starts, extents))
        first += rows * steps[axis]
        count -= rows * steps[axis]


def _read(source: Any, shape: tuple[int, ...], dtype: numpy.dtype[Any], first: int, count: int) -> object:
    boxes = _boxes(shape, first, count) if shape else [()]
    pieces = [numpy.asarray(source[box], dtype).ravel() for box in boxes]
    return pieces[0] if len(pieces) == 1 else numpy.concatenate(pieces)


def on_demand(source: Any, dtype: str, context: _core.Context) -> ndarray:
    if isinstance(source, numpy.memmap) and source.mode != "r":
        warn("a large np.memmap is read on demand, so it must not change while in use; open it with the mode 'r'")
    shape = tuple(map(operator.index, source.shape))
    return _core.on_demand(context, dtype, shape, functools.partial(_read, source, shape, DTYPES[dtype]))
