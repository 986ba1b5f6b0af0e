"""tilecl.ndarray. Its shape, its arithmetic and the raw reads and writes come from the binding."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy

import tilecl
from tilecl import _aliasing, _conversion, _core, _dlpack, _indexing, _namespaces, _printing, _sources, _views
from tilecl._aliasing import call, layout_of, store_result, write
from tilecl._conversion import asarray, asnumpy
from tilecl._dtypes import DTYPES, can_cast, is_bfloat16, numpy_dtype, type_name
from tilecl._layout import Layout, is_dense, with_writeable
from tilecl._table import function_of


class Flags:
    """x.flags, of which `writeable` can be set."""

    def __init__(self, x: ndarray) -> None:
        self._array = x
        self.c_contiguous = self.contiguous = is_dense(layout_of(x), x.itemsize)
        self.owndata = x.base is None

    @property
    def f_contiguous(self) -> bool:
        return is_dense(layout_of(self._array).T, self._array.itemsize)

    @property
    def writeable(self) -> bool:
        return bool(layout_of(self._array).flags.writeable)

    @writeable.setter
    def writeable(self, value: bool) -> None:
        x = self._array
        if value and not self.writeable and (x.base is not None or x._is_locked):
            raise ValueError("this array cannot be made writeable; write to a copy")
        self._array._layout = with_writeable(layout_of(self._array), bool(value))

    def __getitem__(self, name: str) -> bool:
        return bool(getattr(self, {"C": "c_contiguous", "F": "f_contiguous"}.get(name, name.lower())))


def _in_place(operation: Callable[[Any, Any], Any]) -> Callable[[ndarray, Any], ndarray]:
    def method(self: ndarray, other: Any) -> ndarray:
        with self.device._writing:
            # A write takes a source's present items.
            is_source = not isinstance(other, ndarray | int | float) and _sources.is_source(other)
            result: ndarray = operation(
                self,
                asarray(other, device=self.device, copy=True) if is_source and self._takes_operand(other) else other,
            )
            if result is NotImplemented or self._is_scalar:
                return result
            if self.base is not None or result.shape != self.shape or result._type_name != self._type_name:
                store_result(self, result)
            else:
                _aliasing.check_writeable(self)
                self._replace(result)
            return self

    return method


class ndarray(_core.Array):
    """An array on tilecl's devices, used as NumPy's is. Work on it is put off until its items are needed, and fused.

    A result without axes stands for one of NumPy's scalars, but stays on the device until it is read.
    """

    __module__ = "tilecl"
    __array_priority__ = 100.0

    # An owner gets its layout when that is first needed, and a scalar never does.
    _layout: Layout | None = None
    _view_dtype: numpy.dtype[Any] | None = None  # It is None if the base has the same type.

    _is_locked = False  # Whether it stands for items that a write would not reach.

    def __new__(cls, shape: Any, dtype: Any = None) -> Any:
        return function_of("np.empty")(shape, dtype)

    def __init__(self, shape: Any, dtype: Any = None) -> None:
        """As tilecl.empty()."""

    _refresh = _aliasing.refresh

    @property
    def _is_scalar(self) -> bool:
        return self._layout is None and self.ndim == 0

    def _takes_operand(self, other: Any) -> bool:
        # NumPy's subclasses, such as masked arrays, have arithmetic of their own.
        is_plain = type(other) in (numpy.ndarray, numpy.memmap) or isinstance(other, list | tuple | range)
        is_number = isinstance(other, int | float | complex | numpy.number | numpy.bool)
        is_number = is_number or is_bfloat16(type(other))
        return is_plain or is_number or (_sources.is_source(other) and not hasattr(other, "toarray"))

    @property
    def dtype(self) -> numpy.dtype[Any]:
        return DTYPES[self._type_name]

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes, within the base, which lies in C order."""
        return layout_of(self).strides

    @property
    def flags(self) -> Flags:
        return Flags(self)

    @property
    def T(self) -> ndarray:
        with self.device._writing:
            return _aliasing.made_view(self._transposed(), self, layout_of(self).T)

    @property
    def mT(self) -> Any:
        return _views.FUNCTIONS["np.matrix_transpose"](self)

    @property
    def real(self) -> Any:
        return _views.real(self)

    @real.setter
    def real(self, value: Any) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Any:
        return _views.imag(self)

    @imag.setter
    def imag(self, value: Any) -> None:
        self.imag[...] = value

    @property
    def flat(self) -> _indexing.FlatIterator:
        return _indexing.FlatIterator(self)

    @flat.setter
    def flat(self, value: Any) -> None:
        self.flat[:] = value

    __getitem__ = _indexing.get_items
    __setitem__ = _indexing.set_items

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[ndarray]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(call("any", self == value))

    def _special_operation(self, name: str, other: Any) -> Any:
        """What an operator gives for another kind of object, or None if that is to be taken as an array."""
        if name in ("__eq__", "__ne__") and (other is None or isinstance(other, str)):
            return call("np.full_like", self, name == "__ne__", "bool")
        if name in ("__mul__", "__rmul__") and isinstance(other, list | tuple) and self._is_scalar:
            return other * operator.index(self)
        return None if self._takes_operand(other) else NotImplemented

    def __pos__(self) -> ndarray:
        return self._copy()

    def __matmul__(self, other: Any) -> Any:
        is_operand = isinstance(other, ndarray) or self._takes_operand(other)
        return call("matmul", self, other) if is_operand else NotImplemented

    def __rmatmul__(self, other: Any) -> Any:
        return call("matmul", other, self) if self._takes_operand(other) else NotImplemented

    def __divmod__(self, other: Any) -> tuple[ndarray, ndarray]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[ndarray, ndarray]:
        return other // self, other % self

    __iadd__ = _in_place(_core.Array.__add__)
    __isub__ = _in_place(_core.Array.__sub__)
    __imul__ = _in_place(_core.Array.__mul__)
    __itruediv__ = _in_place(_core.Array.__truediv__)
    __ifloordiv__ = _in_place(_core.Array.__floordiv__)
    __imod__ = _in_place(_core.Array.__mod__)
    __ipow__ = _in_place(_core.Array.__pow__)
    __iand__ = _in_place(_core.Array.__and__)
    __ior__ = _in_place(_core.Array.__or__)
    __ixor__ = _in_place(_core.Array.__xor__)
    __ilshift__ = _in_place(_core.Array.__lshift__)
    __irshift__ = _in_place(_core.Array.__rshift__)
    __imatmul__ = _in_place(__matmul__)

    # These wait for the items, and bring them to the host.
    def _on_host_if_single(self) -> Any:
        """Otherwise it is a stand-in of the same shape, for which NumPy gives its usual error."""
        return asnumpy(self) if self.size == 1 else numpy.broadcast_to(self.dtype.type(), self.shape)

    def __bool__(self) -> bool:
        return bool(self._on_host_if_single())

    def __int__(self) -> int:
        return int(self._on_host_if_single())

    def __float__(self) -> float:
        return float(self._on_host_if_single())

    def __complex__(self) -> complex:
        return complex(self._on_host_if_single())

    def __index__(self) -> int:
        return operator.index(self._on_host_if_single())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self.item()) if ndigits is None else self.round(ndigits)

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'tilecl.ndarray'")
        return hash(self.item())

    def __format__(self, specification: str) -> str:
        return format(asnumpy(self), specification) if self.ndim == 0 else object.__format__(self, specification)

    def __repr__(self) -> str:
        return _printing.text_of(self, repr)

    def __str__(self) -> str:
        return _printing.text_of(self, str)

    def item(self, *args: Any) -> Any:
        """One item as a plain number: the only one, or that at a flat position or an index."""
        index = args[0] if len(args) == 1 else args
        chosen = self if not args else self[index] if isinstance(index, tuple) else self.flat[index]
        return chosen._on_host_if_single().item()

    def tolist(self) -> Any:
        """The items as nested lists of plain numbers."""
        return asnumpy(self).tolist()

    def tobytes(self, order: Any = "C") -> bytes:
        """The bytes of the items."""
        return asnumpy(self).tobytes("F" if order == "F" or (order == "A" and self.flags.f_contiguous) else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray[Any, Any]:
        if copy is False:
            raise ValueError("copy=False, but the items have to be copied from tilecl's device")
        return numpy.asarray(asnumpy(self), dtype)

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        """Exports a copy on the host, as DLPack's consumers cannot read OpenCL's buffers."""
        if copy is False:
            raise BufferError("copy=False, but the items have to be copied from tilecl's device")
        return _dlpack.exported(asnumpy(self), stream=stream, max_version=max_version, dl_device=dl_device, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.HOST

    def __reduce__(self) -> tuple[Any, ...]:
        return (operator.getitem, (asarray(self), ())) if self._is_scalar else (asarray, (asnumpy(self),))

    def __copy__(self) -> ndarray:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> ndarray:
        return self.copy("K")

    __array_ufunc__ = _namespaces.array_ufunc
    __array_function__ = _namespaces.array_function

    def __array_namespace__(self, *, api_version: str | None = None) -> Any:
        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12"):
            raise ValueError(f"tilecl does not have the version {api_version!r} of the array API")
        return tilecl

    def to_device(self, device: Any, /, *, stream: None = None) -> ndarray:
        """The array in that Context; a copy, unless it is there."""
        if stream is not None:
            raise ValueError("tilecl has no streams")
        return asarray(self, device=device)

    def copy(self, order: str = "C") -> ndarray:
        """An array with the same items, which later writes keep apart. Nothing is copied until one."""
        return self._copy() if self._is_scalar else _conversion.copy(self, order)

    def astype(
        self, dtype: Any, order: str = "K", casting: Any = "unsafe", subok: bool = True, copy: bool = True
    ) -> ndarray:
        """The items as another type. From float to integer it saturates, and NaN gives 0."""
        if casting != "unsafe" and not can_cast(self.dtype, dtype, casting):
            raise TypeError(f"cannot cast {self.dtype} to {numpy_dtype(dtype)} by the rule {casting!r}")
        if self.base is None and order == "K" and copy and self.ndim > 0 and numpy_dtype(dtype).isnative:
            cast: ndarray = call("astype", self, type_name(dtype))
            return cast
        return _conversion.in_order(_conversion.astype(self, dtype, copy=copy), order)

    def view(self, dtype: Any = None) -> ndarray:
        """A view of the same bytes, as items of that type."""
        return _views.reinterpreted(self, self.dtype if dtype is None else dtype)

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> ndarray:
        """As tilecl.reshape()."""
        return _views.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def transpose(self, *axes: Any) -> Any:
        """As tilecl.transpose()."""
        return _views.FUNCTIONS["np.transpose"](self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> ndarray:
        """A copy of the items as a line."""
        return _views.ravel(self, order)._copy()

    def conj(self) -> Any:
        """The complex conjugates."""
        return call("conj", self) if self.dtype.kind == "c" else self

    def fill(self, value: Any) -> None:
        """Writes the value to every item."""
        self[...] = value

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool | None = None) -> None:
        """Sorts in place."""
        write(self, call("np.sort", self, operator.index(axis), kind, stable=stable))

    def partition(self, kth: Any, axis: int = -1) -> None:
        """Partitions in place."""
        write(self, call("np.partition", self, kth, operator.index(axis)))

    conjugate = conj
    ravel = _views.ravel
    diagonal = _views.FUNCTIONS["np.diagonal"]
    squeeze = _views.FUNCTIONS["np.squeeze"]
    swapaxes = _views.FUNCTIONS["np.swapaxes"]
    clip = function_of("ndarray.clip")
    all = function_of("np.all")
    any = function_of("np.any")
    argmax = function_of("np.argmax")
    argmin = function_of("np.argmin")
    argpartition = function_of("np.argpartition")
    argsort = function_of("np.argsort")
    cumprod = function_of("np.cumprod")
    cumsum = function_of("np.cumsum")
    dot = function_of("np.dot")
    max = function_of("np.max")
    mean = function_of("np.mean")
    min = function_of("np.min")
    nonzero = function_of("np.nonzero")
    prod = function_of("np.prod")
    repeat = function_of("np.repeat")
    round = function_of("np.round")
    searchsorted = function_of("np.searchsorted")
    std = function_of("np.std")
    sum = function_of("np.sum")
    take = function_of("np.take")
    trace = function_of("np.trace")
    var = function_of("np.var")
