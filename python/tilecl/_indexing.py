"""x[index] and x[index] = value."""

from __future__ import annotations

import operator
from functools import partialmethod
from typing import TYPE_CHECKING, Any

import numpy

from tilecl import _conversion, _core
from tilecl._aliasing import check_writeable, layout_of, made_view, owner_of, write, write_part
from tilecl._layout import is_same_place

if TYPE_CHECKING:
    from tilecl._array import ndarray

_BASIC = {int, slice, type(None), type(...)}


def _parsed(x: ndarray, index: Any) -> tuple[tuple[Any, ...], bool]:
    """The index as integers, slices, None, ... and tilecl's arrays, and whether NumPy gives a view for it."""
    items = index if isinstance(index, tuple) else (index,)
    if _BASIC.issuperset(map(type, items)):
        return items, True
    parsed = tuple(item if type(item) in _BASIC else _parsed_item(x, item) for item in items)
    # An array without axes makes a copy too, although it is only an integer. A scalar does not.
    arrays = [item for item in items if not getattr(item, "_is_scalar", False)]
    return parsed, not any(isinstance(item, _core.Array | numpy.ndarray) for item in (*arrays, *parsed))


def _parsed_item(x: ndarray, item: Any) -> Any:
    is_truth = isinstance(item, bool) or getattr(item, "dtype", None) == numpy.dtype(bool)
    if not is_truth and not isinstance(item, list | tuple | range) and getattr(item, "ndim", 0) == 0:
        try:
            return operator.index(item)
        except TypeError:
            raise IndexError(f"an index holds integers, slices, ..., None and arrays, not {item!r}") from None
    return item if isinstance(item, _core.Array) else _conversion.asarray(item, device=x.device)


def _lone_truth(index: Any) -> bool | None:
    """The value of an index that is one bool, which adds an axis of one item or of none."""
    item = index[0] if isinstance(index, tuple) and len(index) == 1 else index
    if isinstance(item, bool) or (getattr(item, "shape", None) == () and item.dtype == bool):
        return bool(item)
    return None


def get_items(x: ndarray, index: Any) -> ndarray:
    items, is_basic = ((index,), True) if type(index) in _BASIC else _parsed(x, index)
    if not is_basic:
        truth = _lone_truth(index)
        return x._pick(items) if truth is None else x._pick((None,))._pick((slice(int(truth)),))
    with x.device._writing:
        part = x._pick(items)
        return part if part.ndim == 0 and ... not in items else made_view(part, x, layout_of(x)[items])


def assignable(x: ndarray, value: Any) -> Any:
    """A plain number that NumPy would assign to x, or one of tilecl's arrays."""
    if isinstance(value, _core.Array):
        return value
    if isinstance(value, int | float | complex | numpy.generic):
        item = numpy.empty(1, x.dtype)
        item[0] = value
        return item.item()
    return _conversion.asarray(value, x.dtype, device=x.device, copy=True)


def set_items(x: ndarray, index: Any, value: Any) -> None:
    check_writeable(x)
    items, is_basic = _parsed(x, index)
    value = assignable(x, value)
    if is_basic:
        return _set_basic(x, items, value)
    truth = _lone_truth(index)
    if truth is not None:
        return write(x, value) if truth else None
    with x.device._writing:
        if x.base is None:
            return x._assign(items, value)
        changed = x._copy()
        changed._assign(items, value)
        write(x, changed)


def _set_basic(x: ndarray, items: tuple[Any, ...], value: Any) -> None:
    layout = layout_of(x)[items if ... in items else (*items, ...)]
    # `x[i] += 1` has written through a view, which it then assigns to itself.
    is_own = isinstance(value, _core.Array) and value.base is owner_of(x) and value._type_name == x._type_name
    if not (is_own and is_same_place(layout_of(value), layout)):
        write_part(x, layout, value)


class FlatIterator:
    """x.flat: the items in C order, to iterate over, index and assign."""

    def __init__(self, x: ndarray) -> None:
        self.base = x

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Any:
        return iter(self.base.ravel())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.base.ravel().__array__(dtype, copy)

    def _compared(self, comparison: Any, other: Any) -> Any:
        return comparison(self.base.ravel(), other.base.ravel() if isinstance(other, FlatIterator) else other)

    __eq__ = partialmethod(_compared, operator.eq)
    __ne__ = partialmethod(_compared, operator.ne)
    __lt__ = partialmethod(_compared, operator.lt)
    __le__ = partialmethod(_compared, operator.le)
    __gt__ = partialmethod(_compared, operator.gt)
    __ge__ = partialmethod(_compared, operator.ge)

    def __getitem__(self, index: Any) -> ndarray:
        return get_items(self.base.ravel(), index)._copy()

    def __setitem__(self, index: Any, value: Any) -> None:
        with self.base.device._writing:
            line = self.base.ravel()
            set_items(line, index, value)
            if line.base is None:
                write(self.base, line.reshape(self.base.shape))
