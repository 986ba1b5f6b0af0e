"""SciPy's csr_array. docs/algebra.md says what sparse matrices can do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

import numpy

from tilecl import _core
from tilecl._aliasing import call, read_only
from tilecl._array import ndarray
from tilecl._conversion import asarray, asnumpy
from tilecl._dtypes import DTYPES
from tilecl._table import function_of

__all__ = ["csr_array", "issparse", "permute", "rcm"]


def _entry_rows(indptr: Any) -> Any:
    starts = asarray(indptr)
    return call("repeat", _core.call("arange", (starts.size - 1,), {}, starts.device, False), call("diff", starts))


def _triplets(given: Any, shape: Any) -> tuple[Any, Any, Any, Any]:
    """The values, rows, columns and shape, from any of SciPy's forms."""
    if isinstance(given, csr_array):
        return given.data, *given._coordinates(), given.shape
    if hasattr(given, "tocoo"):
        entries = given.tocoo()
        return entries.data, entries.row, entries.col, entries.shape
    if not isinstance(given, tuple):
        dense = asarray(given)
        if dense.ndim != 2:
            raise ValueError(f"a csr_array has two axes, not the shape {dense.shape}")
        rows, columns = call("np.nonzero", dense)
        return dense[rows, columns], rows, columns, dense.shape
    if all(isinstance(extent, int | numpy.integer) for extent in given):
        return call("zeros", 0), call("arange", 0), call("arange", 0), given
    values, *places = given
    rows, columns = places[0] if len(places) == 1 else (_entry_rows(places[1]), places[0])
    if shape is None:
        height = int(call("max", rows)) + 1 if len(places) == 1 else len(places[1]) - 1
        shape = height, int(call("max", columns)) + 1
    return values, rows, columns, shape


def _operator(expression: str) -> Callable[[csr_array, Any], Any]:
    def method(self: csr_array, other: Any) -> Any:
        with self.device:
            return _core.evaluate(expression, {"a": self, "b": csr_array(other) if hasattr(other, "tocoo") else other})

    return method


class csr_array(_core.Sparse):
    """A sparse matrix in compressed rows, whose entries cannot be written one by one.

    It is made from (data, (rows, columns)), (data, indices, indptr), a dense matrix, a shape, or one of SciPy's.
    """

    # NumPy's operators then leave it to those below.
    __array_ufunc__ = None
    format = "csr"
    ndim = 2

    def __new__(cls, arg1: Any, shape: Any = None, dtype: Any = None, copy: bool = False) -> Any:
        values, rows, columns, own_shape = _triplets(arg1, shape)
        if shape is not None and tuple(shape) != tuple(own_shape):
            raise ValueError(f"the matrix has the shape {own_shape}, not {shape}")
        return call("sparse", asarray(values, dtype), rows, columns, own_shape)

    def __init__(self, arg1: Any, shape: Any = None, dtype: Any = None, copy: bool = False) -> None:
        """__new__() has made it."""

    def _part(self, name: str) -> ndarray:
        return read_only(_core.evaluate(f"a.{name}", {"a": self}))

    def _coordinates(self) -> tuple[ndarray, ndarray]:
        return _entry_rows(self.indptr), self.indices

    @property
    def data(self) -> ndarray:
        return self._part("data")

    @property
    def indices(self) -> ndarray:
        return self._part("indices")

    @property
    def indptr(self) -> ndarray:
        return self._part("indptr")

    @property
    def dtype(self) -> numpy.dtype[Any]:
        return DTYPES[self._type_name]

    @property
    def nnz(self) -> int:
        return self.data.size

    @property
    def T(self) -> Any:
        return self.transpose()

    def __getitem__(self, index: Any) -> Any:
        """The rows of a slice, or at an array of positions."""
        rows, *columns = index if isinstance(index, tuple) else (index,)
        chosen = _core.call("arange", (self.shape[0],), {}, self.device, False)[rows]
        if chosen.ndim != 1 or any(not isinstance(part, slice) or part != slice(None) for part in columns):
            raise NotImplementedError("a csr_array takes only rows as its index: write A[i:i + 1], or A.T[a:b].T")
        return _core.evaluate("a[rows]", {"a": self, "rows": chosen})

    def __neg__(self) -> Any:
        return self * numpy.array(-1).astype(self.dtype)

    __add__ = __radd__ = _operator("a + b")
    __sub__ = _operator("a - b")
    __rsub__ = _operator("b - a")
    __mul__ = __rmul__ = _operator("a * b")
    __truediv__ = _operator("a / b")
    __matmul__ = _operator("a @ b")
    __rmatmul__ = _operator("b @ a")

    def _scaled(self, result: csr_array) -> Self:
        if not numpy.can_cast(result.dtype, self.dtype, "same_kind"):
            raise TypeError(f"cannot cast a result of {result.dtype} to a matrix of {self.dtype}")
        self._replace(result.astype(self.dtype))
        return self

    def __imul__(self, other: Any) -> Self:
        return self._scaled(self * other)

    def __itruediv__(self, other: Any) -> Self:
        return self._scaled(self / other)

    def __eq__(self, other: object) -> bool:
        raise NotImplementedError("sparse matrices cannot be compared; subtract them, or compare their toarray()")

    def __repr__(self) -> str:
        return f"<csr_array of {self.dtype} with {self.nnz} entries and the shape {self.shape}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return csr_array, (self._on_host(), self.shape)

    def _on_host(self) -> tuple[Any, ...]:
        return asnumpy(self.data), asnumpy(self.indices), asnumpy(self.indptr)

    def to_scipy(self) -> Any:
        """A copy as SciPy's csr_array."""
        import scipy.sparse

        return scipy.sparse.csr_array(self._on_host(), self.shape)

    def copy(self) -> Any:
        return self.astype(self.dtype)

    def tocsr(self, copy: bool = False) -> Any:
        return self.copy() if copy else self

    astype = function_of("csr_array.astype")
    diagonal = function_of("csr_array.diagonal")
    dot = function_of("csr_array.dot")
    multiply = function_of("csr_array.multiply")
    sum = function_of("csr_array.sum")
    toarray = function_of("csr_array.toarray")
    todense = function_of("csr_array.todense")
    transpose = function_of("csr_array.transpose")


def issparse(x: Any) -> bool:
    """Whether it is one of tilecl's sparse matrices."""
    return isinstance(x, csr_array)


permute = function_of("permute")
rcm = function_of("rcm")
