"""Other objects as tilecl's arrays, and those as NumPy's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from tilecl import _core, _dlpack, _sources
from tilecl._aliasing import call, layout_of, made_view, not_scalar
from tilecl._context import Context, checked_device, current_context
from tilecl._dtypes import DTYPES, numpy_dtype, type_name
from tilecl._layout import is_dense

if TYPE_CHECKING:
    from tilecl._array import ndarray

_PLAIN = {bool, int, float, complex}


def asnumpy(x: Any) -> numpy.ndarray[Any, Any]:
    """A copy of the items as a NumPy array. It waits for them."""
    if not isinstance(x, _core.Array):
        return numpy.asarray(x)
    items = numpy.empty(x.shape, DTYPES[x._type_name])
    x._read(items)
    return items


def _holds_arrays(given: Any) -> bool:
    if not isinstance(given, list | tuple):
        return isinstance(given, _core.Array)
    return not _PLAIN.issuperset(map(type, given)) and any(map(_holds_arrays, given))


def _in_fortran_order(reversed_axes: ndarray) -> ndarray:
    """Only views lie in another order than C's."""
    with reversed_axes.device._writing:
        return made_view(call("transpose", reversed_axes), reversed_axes, layout_of(reversed_axes).T)


def _lies_in_order(x: ndarray, order: str | None) -> bool:
    if order not in (None, "C", "F", "K", "A"):
        raise ValueError(f"the order has to be 'C', 'F', 'K' or 'A', not {order!r}")
    return order not in ("C", "F") or is_dense(layout_of(x).T if order == "F" else layout_of(x), x.itemsize)


def in_order(x: ndarray, order: str | None) -> ndarray:
    """x itself if it lies in that order, or else a copy."""
    if _lies_in_order(x, order):
        return x
    return _in_fortran_order(call("transpose", x)) if order == "F" else x._copy()


def _uploaded(items: numpy.ndarray[Any, Any], context: Context) -> ndarray:
    name = type_name(items.dtype)
    if items.ndim == 0:
        constant: ndarray = _core.call("full", ((), items.item(), name), {}, context, False)
        return constant
    if items.flags.f_contiguous and not items.flags.c_contiguous:
        return _in_fortran_order(_uploaded(items.T, context))
    return _core.upload(context, name, items.shape, numpy.ascontiguousarray(items, DTYPES[name]))


def _imported(given: Any, dtype: str | None, context: Context | None, copy: bool | None) -> ndarray:
    if isinstance(given, _core.Sparse) or hasattr(given, "tocsr"):
        raise TypeError("a sparse matrix is no array; use tilecl.sparse.csr_array(A), or A.toarray()")
    if _holds_arrays(given):
        stacked: ndarray = _core.call("array", (given, dtype), {}, context, False)
        return stacked if context in (None, stacked.device) else asarray(stacked, device=context)
    context = context or current_context()
    if _sources.is_source(given):
        lazy = _sources.on_demand(given, dtype or type_name(given.dtype), context)
        if copy:
            lazy = call("where", True, lazy, lazy)
            _core.compute([lazy])
        return lazy
    items = numpy.asarray(given, None if dtype is None else DTYPES[dtype])
    if dtype is None and not context._has_fp64 and not hasattr(given, "dtype") and items.dtype.kind in "fc":
        # tilecl gives the default type of such numbers, with its notice.
        items = items.astype(_core.call("full", ((), items.dtype.type().item()), {}, context, False).dtype)
    return _uploaded(items, context)


def asarray(
    a: Any, dtype: Any = None, order: str | None = None, *, device: Any = None, copy: bool | None = None
) -> ndarray:
    """`a` as one of tilecl's arrays; itself, if it is one of that type.

    NumPy's arrays are copied at the call. An np.memmap, an h5py dataset or a Zarr array is read on demand.
    """
    x: ndarray = a
    if dtype is order is device is copy is None and isinstance(a, _core.Array) and not x._is_scalar:
        return x
    name = None if dtype is None else type_name(dtype)
    context = checked_device(device)
    is_own = isinstance(a, _core.Array) and context in (None, a.device)
    is_ready = is_own and name in (None, x._type_name) and _lies_in_order(x, order)
    if is_ready and not copy and not x._is_scalar:
        return x
    if copy is False and not is_ready:
        raise ValueError("copy=False, but a copy is needed to bring the items to this device, type or order")
    if not is_own:
        x = _imported(asnumpy(a) if isinstance(a, _core.Array) else a, name, context, copy)
    else:
        order = "F" if order in (None, "K", "A") and not _lies_in_order(x, "C") and _lies_in_order(x, "F") else order
        x = call("astype", x, name or x._type_name)
    return not_scalar(in_order(x, order))


def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    ndmin: int = 0,
    device: Any = None,
) -> ndarray:
    """A new array with the items of any array or of nested lists."""
    x = asarray(object, dtype, order, device=device, copy=copy)
    return x[(None,) * (ndmin - x.ndim)] if ndmin > x.ndim else x


def ascontiguousarray(a: Any, dtype: Any = None) -> ndarray:
    """As asarray(), in C's order and with at least one axis."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: Any, dtype: Any = None) -> ndarray:
    """As asarray(), in Fortran's order and with at least one axis."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def copy(a: Any, order: str = "K") -> ndarray:
    """An array with the same items, which later writes keep apart. Nothing is copied until one."""
    return asarray(a, order=order, copy=True)


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> ndarray:
    """The items as another type. From float to integer it saturates, and NaN gives 0."""
    if not numpy_dtype(dtype).isnative:
        raise TypeError("tilecl's arrays have only the machine's own order of bytes")
    if getattr(x, "_is_scalar", False) and device is None:
        cast: ndarray = x if not copy and type_name(dtype) == x._type_name else call("astype", x, type_name(dtype))
        return cast
    return asarray(x, numpy_dtype(dtype), device=device, copy=copy or None)


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> ndarray:
    """The items of another library's array, which are copied through the host."""
    if isinstance(x, _core.Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("copy=False, but tilecl has to copy another library's items to its device")
    return asarray(_dlpack.imported(x), device=device)


def adapt(given: Any, context: Context, keeps_type: bool) -> Any:
    """An argument as something that the binding knows. With `keeps_type`, NumPy's scalars become arrays."""
    if isinstance(given, type | numpy.dtype):
        return type_name(given)
    if isinstance(given, numpy.ma.MaskedArray):
        raise TypeError("tilecl would lose the mask of a masked array; pass its filled() or its compressed()")
    if isinstance(given, numpy.generic):
        is_too_wide = not context._has_fp64 and given.dtype.name in ("float64", "complex128")
        return asarray(given, device=context) if keeps_type and not is_too_wide else given.item()
    if isinstance(given, int | float | complex):
        return numpy.asarray(given).item()
    return list(given) if isinstance(given, range) and not keeps_type else asarray(given, device=context)
