"""The functions that write their argument."""

from typing import Any

import numpy

from tilecl import _core
from tilecl._aliasing import call, store_result
from tilecl._conversion import asarray


def _operand(given: Any, model: Any) -> Any:
    if isinstance(given, _core.Array):
        return given
    return asarray(given, device=model.device if isinstance(model, _core.Array) else None, copy=True)


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    """Copies src, broadcast, into dst where `where` holds."""
    if type(src) in (bool, int, float, complex):
        src = numpy.asarray(src, numpy.result_type(dst.dtype, src))
    items = _operand(src, dst)
    while items.ndim > dst.ndim and items.shape[0] == 1:
        items = items[0]
    if where is not True and numpy.can_cast(items.dtype, dst.dtype, casting):
        items = call("where", where, items.astype(dst.dtype), dst)
    store_result(dst, items, casting)


def put(a: Any, ind: Any, v: Any) -> None:
    """a.flat[ind] = v, with one value or as many as there are indexes."""
    a.flat[_operand(ind, a).ravel().astype("int64", casting="same_kind")] = _operand(v, a).ravel()


def put_along_axis(arr: Any, indices: Any, values: Any, axis: int) -> None:
    """Writes the items that take_along_axis() would read."""
    positions = _core.call("arange", (arr.size,), {}, _operand(indices, arr).device, False).reshape(arr.shape)
    arr.flat[call("np.take_along_axis", positions, indices, axis)] = values


def fill_diagonal(a: Any, val: Any) -> None:
    """Writes one value, or one for each, to the items whose indexes are all equal."""
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ValueError(f"fill_diagonal takes a matrix or a cube, not the shape {a.shape}")
    corner = a[(slice(min(a.shape)),) * a.ndim]
    numpy.einsum("i" * a.ndim + "->i", corner)[...] = val


def nan_to_num(x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    """Replaces NaN and the infinities by finite numbers; with copy=False, in x itself."""
    result = call("np.nan_to_num", x, True, nan, posinf, neginf)
    return result if copy or not isinstance(x, _core.Array | numpy.ndarray) else store_result(x, result)
