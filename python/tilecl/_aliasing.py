"""NumPy's views and writes, over tilecl's arrays, which are values.

An array that owns its items holds their value, and a write replaces that. A view holds its base, a layout, and until
the next write its own part of the base's value. A lazy result keeps the values that it was made from.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from tilecl import _core
from tilecl._layout import Layout, dense_layout, is_same_place, moving_strides, offset_of, with_writeable

if TYPE_CHECKING:
    from tilecl._array import ndarray


def call(name: str, *arguments: Any, **keywords: Any) -> Any:
    """A function of tilecl's table, whose results alias nothing."""
    return _core.call(name, arguments, keywords, None, False)


def owner_of(x: ndarray) -> ndarray:
    base = x.base
    return x if base is None else base


def layout_of(x: ndarray) -> Layout:
    layout = x._layout
    if layout is None:
        layout = dense_layout(x.shape, x.itemsize)
        if layout.ndim > 0:
            x._layout = layout
    return layout


def made_view(part: ndarray, source: ndarray, layout: Layout) -> ndarray:
    """Makes `part`, which has just been computed from `source`, its view. Hold the context's lock for both steps.

    The layout comes from layout_of(source). A scalar has no views.
    """
    if source._layout is None:
        return part
    part._layout = layout
    if source._view_dtype is not None:
        part._view_dtype = source._view_dtype
    part._view(source)
    return part


def read_only(x: ndarray) -> ndarray:
    x._layout = with_writeable(layout_of(x), False)
    x._is_locked = True
    return x


def not_scalar(x: ndarray) -> ndarray:
    """Marks a result without axes as an array, which `+=` writes, where it would replace a scalar."""
    if x._layout is None and x.ndim == 0:
        x._layout = dense_layout((), x.itemsize)
    return x


def check_writeable(x: ndarray) -> None:
    if x._is_scalar:
        raise TypeError("a scalar cannot be written; for a view of one item, write x[i, ...]")
    if x._layout is not None and not x._layout.flags.writeable:
        raise ValueError("assignment destination is read-only")


def _positions(layout: Layout, unit: int) -> _core.Positions:
    return layout.shape, tuple(stride // unit for stride in moving_strides(layout)), offset_of(layout) // unit


def _as_words(base: ndarray, layout: Layout, dtype: numpy.dtype[Any]) -> tuple[ndarray, _core.Positions]:
    """For a view of another type: the base as a line of unsigned words, and each item's words along a new axis."""
    unit = math.gcd(8, base.itemsize, dtype.itemsize, offset_of(layout), *moving_strides(layout))
    shape, strides, offset = _positions(layout, unit)
    words = call("ndarray.view", call("np.ravel", base), f"uint{8 * unit}")
    return words, ((*shape, dtype.itemsize // unit), (*strides, 1), offset)


def refresh(x: ndarray) -> None:
    """Waits for any write, and gives a view its part of the new items."""
    with x.device._writing:
        if x._has_value:
            return
        base, layout, dtype = owner_of(x), layout_of(x), x._view_dtype
        if dtype is None:
            x._renew(base._pick_strided(_positions(layout, base.itemsize)))
        else:
            words, positions = _as_words(base, layout, dtype)
            x._renew(call("ndarray.view", words._pick_strided(positions), dtype)._pick((..., 0)))


def _spread(value: Any, shape: tuple[int, ...], dtype: numpy.dtype[Any], model: ndarray) -> ndarray:
    """The value as an assignment broadcasts and casts it, in the context of `model`."""
    while isinstance(value, _core.Array) and value.ndim > len(shape) and value.shape[0] == 1:
        value = value._pick((0,))
    spread: ndarray = _core.call("full", (shape, value, dtype), {}, model.device, False)
    return spread


def write_part(x: ndarray, layout: Layout, value: Any) -> None:
    """Stores a number or one of tilecl's arrays in the items of x that the layout selects."""
    base, dtype = owner_of(x), x._view_dtype
    with x.device._writing:
        if dtype is not None:
            words, positions = _as_words(base, layout, dtype)
            items = _spread(value, layout.shape, dtype, base)._pick((..., None))
            words._assign_strided(positions, call("ndarray.view", items, words.dtype))
            base._replace(call("reshape", call("ndarray.view", words, base.dtype), base.shape))
        elif is_same_place(layout, layout_of(base)):
            base._replace(_spread(value, base.shape, base.dtype, base))
        else:
            base._assign_strided(_positions(layout, base.itemsize), value)


def write(x: ndarray, value: Any) -> None:
    """Stores a number or one of tilecl's arrays in all of x."""
    check_writeable(x)
    if x.base is not None:
        return write_part(x, layout_of(x), value)
    is_ready = isinstance(value, _core.Array) and value.shape == x.shape and value._type_name == x._type_name
    with x.device._writing:
        x._replace(value if is_ready and value.device is x.device else _spread(value, x.shape, x.dtype, x))


def store_result(out: Any, result: Any, casting: Any = "same_kind") -> Any:
    """Puts a function's result into its argument `out`, which may also be NumPy's, and returns that."""
    if not isinstance(out, _core.Array | numpy.ndarray):
        raise TypeError(f"the output has to be an array, not a {type(out).__name__}")
    target: Any = out
    if result.shape != target.shape and numpy.broadcast_shapes(result.shape, target.shape) != target.shape:
        raise ValueError(f"a result of shape {result.shape} does not fit an output of shape {target.shape}")
    if result.dtype != target.dtype and not numpy.can_cast(result.dtype, target.dtype, casting):
        raise TypeError(
            f"cannot cast a result of {result.dtype} to an output of {target.dtype} by the rule {casting!r}"
        )
    if isinstance(target, numpy.ndarray):
        target[...] = result
    else:
        write(target, result)
    return out
