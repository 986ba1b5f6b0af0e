"""The functions that give views. tilecl computes the items, and NumPy finds their place from the same arguments."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy

from tilecl import _core
from tilecl._aliasing import call, layout_of, made_view, owner_of, read_only
from tilecl._conversion import asarray
from tilecl._dtypes import DTYPES, type_name
from tilecl._layout import Layout, is_dense, layout_with, offset_of, overlap
from tilecl._table import Function, describe, function_of

if TYPE_CHECKING:
    from tilecl._array import ndarray

_REARRANGING = """transpose permute_dims matrix_transpose linalg.matrix_transpose moveaxis swapaxes expand_dims squeeze flip
    flipud fliplr broadcast_to diagonal linalg.diagonal split array_split unstack lib.stride_tricks.sliding_window_view"""


def _on_host(argument: Any) -> Any:
    return numpy.asarray(argument) if isinstance(argument, _core.Array) else argument


def _rearranging(name: str) -> Function:
    place: Any = functools.reduce(getattr, name.split("."), numpy)
    compute = function_of(f"np.{name}")
    first = compute.__text_signature__[1:].split(",")[0].rstrip(")")  # type: ignore[attr-defined]

    def function(*arguments: Any, **keywords: Any) -> Any:
        if not arguments and first in keywords:
            arguments = (keywords.pop(first),)
        if not arguments:
            raise TypeError(f"{name}() needs an array")
        x, rest = asarray(arguments[0]), [_on_host(argument) for argument in arguments[1:]]
        keywords = {word: _on_host(argument) for word, argument in keywords.items()}
        with x.device._writing:
            parts = compute(x, *rest, **keywords)
            layouts = place(layout_of(x), *rest, **keywords)
            if isinstance(parts, _core.Array):
                return _view_if_placed(parts, x, layouts)
            return type(layouts)(_view_if_placed(part, x, layout) for part, layout in zip(parts, layouts))

    return describe(function, f"np.{name}")


def _view_if_placed(part: Any, x: ndarray, layout: Any) -> ndarray:
    """Where NumPy gives a scalar, there is no view."""
    return made_view(part, x, layout) if isinstance(layout, numpy.ndarray) else part


def _in_order(x: ndarray, order: str | None) -> str:
    """The order 'C' or 'F' that one of NumPy's four means for this array."""
    if order not in ("A", "K"):
        return order or "C"
    layout = layout_of(x)
    return "F" if is_dense(layout.T, x.itemsize) and not is_dense(layout, x.itemsize) else "C"


def reshape(a: Any, /, shape: Any, order: Any = "C", *, copy: bool | None = None) -> ndarray:
    """The same items in another shape; one extent may be -1. It is a view wherever NumPy's is."""
    x = asarray(a)
    if order == "K":
        raise ValueError("reshape: 'order' must be 'C', 'F' or 'A', not 'K'")
    order = _in_order(x, order)
    try:
        layout = None if copy else layout_of(x).reshape(shape, order=order, copy=False)
    except ValueError:
        if copy is False:
            raise
        layout = None
    if layout is None:
        return asarray(call("np.reshape", x, shape, order), order=order)
    with x.device._writing:
        part = x._reshaped(layout.shape) if order == "C" else call("np.reshape", x, layout.shape, order)
        return made_view(part, x, layout)


def ravel(a: Any, order: str = "C") -> ndarray:
    """The items as a line. It is a view if they follow each other in that order."""
    x = asarray(a)
    if order == "K":
        # An axis that repeats its items keeps its place.
        strides = layout_of(x).strides
        moving = iter(sorted((axis for axis in range(x.ndim) if strides[axis]), key=lambda axis: -abs(strides[axis])))
        x, order = x.transpose([next(moving) if strides[axis] else axis for axis in range(x.ndim)]), "C"
    order = _in_order(x, order)
    return reshape(
        x, -1 if x.size else 0, order, copy=not is_dense(layout_of(x).T if order == "F" else layout_of(x), x.itemsize)
    )


def _retyped(part: ndarray, x: ndarray, layout: Layout) -> ndarray:
    made_view(part, x, layout)
    if part.base is not None:
        part._view_dtype = None if part.dtype == part.base.dtype else part.dtype
    return part


def _moved(layout: Layout, bytes_on: int) -> Layout:
    return layout_with(layout.shape, layout.strides, offset_of(layout) + bytes_on, layout.flags.writeable)


def real(val: Any) -> Any:
    """The real parts, as a view."""
    x = asarray(val) if not isinstance(val, _core.Array | int | float | complex | numpy.generic) else val
    if not isinstance(x, _core.Array):
        return x.real
    array: Any = x
    with x.device._writing:
        return _retyped(call("real", x), array, layout_of(array)) if array.dtype.kind == "c" else x


def imag(val: Any) -> Any:
    """The imaginary parts, as a view."""
    x = asarray(val) if not isinstance(val, _core.Array | int | float | complex | numpy.generic) else val
    if not isinstance(x, _core.Array):
        return x.imag
    array: Any = x
    if array.dtype.kind != "c":
        return call("imag", x) if array._is_scalar else read_only(call("zeros_like", x))
    with x.device._writing:
        return _retyped(call("imag", x), array, _moved(layout_of(array), array.itemsize // 2))


def reinterpreted(x: ndarray, dtype: Any) -> ndarray:
    """The same bytes as items of another type, as a view."""
    wanted, layout = DTYPES[type_name(dtype)], layout_of(x)
    if not numpy.dtype(dtype).isnative:
        raise TypeError("tilecl's arrays have only the machine's own order of bytes")
    with x.device._writing:
        part = call("ndarray.view", x, wanted)
        if wanted.itemsize != x.itemsize:
            if x.size > 0 and x.shape[-1] > 1 and layout.strides[-1] != x.itemsize:
                raise ValueError("to change to a type of another size, the last axis must be contiguous")
            strides = (*layout.strides[:-1], wanted.itemsize)
            layout = layout_with(part.shape, strides, offset_of(layout), layout.flags.writeable)
        return _retyped(part, x, layout)


def diag(v: Any, k: int = 0) -> Any:
    """A matrix's diagonal k, as a view that cannot be written; or the matrix with a line on that diagonal."""
    x = asarray(v)
    return x.diagonal(k) if x.ndim == 2 else call("np.diag", x, k)


def einsum(subscripts: str, *operands: Any, **keywords: Any) -> Any:
    if len(operands) != 1 or not isinstance(operands[0], _core.Array) or keywords.get("out") is not None:
        return function_of("np.einsum")(subscripts, *operands, **keywords)
    x: Any = operands[0]
    with x.device._writing:
        result = function_of("np.einsum")(subscripts, x, **keywords)
        try:
            layout = numpy.einsum(subscripts, layout_of(x))
        except TypeError:
            # NumPy would have to add items up, so its result is no view.
            return result
        return _view_if_placed(result, x, layout) if result.dtype == x.dtype else result


def broadcast_arrays(*args: Any) -> tuple[ndarray, ...]:
    """Views of the arrays in their common shape. Those that repeat items cannot be written."""
    context = next((x.device for x in args if isinstance(x, _core.Array)), None)
    arrays = [x if isinstance(x, _core.Array) else asarray(x, device=context) for x in args]
    shape = numpy.broadcast_shapes(*(x.shape for x in arrays))
    return tuple(asarray(x) if x.shape == shape else FUNCTIONS["np.broadcast_to"](x, shape) for x in arrays)


def _at_least(arrays: tuple[Any, ...], indexes: list[Any]) -> Any:
    """`indexes` has one for each count of axes that is too low."""
    views = tuple(x[indexes[x.ndim]] if x.ndim < len(indexes) else x for x in map(asarray, arrays))
    return views[0] if len(views) == 1 else views


def atleast_1d(*arys: Any) -> Any:
    """Each array with at least one axis."""
    return _at_least(arys, [None])


def atleast_2d(*arys: Any) -> Any:
    """Each array with at least two axes."""
    return _at_least(arys, [(None, None), None])


def atleast_3d(*arys: Any) -> Any:
    """Each array with at least three axes."""
    return _at_least(arys, [(None, None, None), (None, ..., None), (..., None)])


def _share(a: Any, b: Any, test: Any) -> bool:
    if not isinstance(a, _core.Array) or not isinstance(b, _core.Array):
        return not isinstance(a, _core.Array) and not isinstance(b, _core.Array) and bool(test(a, b))
    x, y = asarray(a), asarray(b)
    return owner_of(x) is owner_of(y) and overlap((layout_of(x), x.itemsize), (layout_of(y), y.itemsize), test)


def shares_memory(a: Any, b: Any, /) -> bool:
    """Whether a write to one can show in the other."""
    return _share(a, b, numpy.shares_memory)


def may_share_memory(a: Any, b: Any, /) -> bool:
    """Whether they show overlapping ranges of one array."""
    return _share(a, b, numpy.may_share_memory)


FUNCTIONS: dict[str, Function] = {
    **{f"np.{name}": _rearranging(name) for name in _REARRANGING.split()},
    "np.einsum": describe(einsum, "np.einsum"),
}
