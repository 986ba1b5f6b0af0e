"""What the package tells the binding, and the names that it has beside NumPy's functions."""

from typing import Any

import numpy

from tilecl import _core
from tilecl._array import ndarray
from tilecl._context import current_context
from tilecl._conversion import adapt, asarray
from tilecl._dtypes import SCALAR_TYPES
from tilecl._notices import warn
from tilecl._table import function_of, named_tuple
from tilecl.sparse import csr_array

_OWN_FUNCTIONS = """cummax cummin reduce scan segment_max segment_mean segment_min segment_sort segment_sum skew
    sort_by_key top_k"""
_TYPE_ALIASES = {
    "bool_": "bool",
    "int_": "int64",
    "intp": "int64",
    "half": "float16",
    "single": "float32",
    "double": "float64",
}


def isscalar(element: Any) -> Any:
    """Whether it is a plain number, or a result that stands for one of NumPy's scalars."""
    return element._is_scalar if isinstance(element, ndarray) else numpy.isscalar(element)


def explain_missing(name: str) -> Any:
    hint = (
        f"; numpy.{name} is there for the host, where tilecl.asnumpy() brings an array" if name in numpy.__all__ else ""
    )
    raise AttributeError(f"module 'tilecl' has no attribute {name!r}{hint}")


OTHERS: dict[str, Any] = {
    **SCALAR_TYPES,
    **{alias: SCALAR_TYPES[name] for alias, name in _TYPE_ALIASES.items()},
    **{name: function_of(name) for name in _OWN_FUNCTIONS.split()},
    "asanyarray": asarray,
    "isscalar": isscalar,
}


def connect() -> None:
    # Pickles name this function, so it must not be known by the private module that it may leave.
    asarray.__module__ = "tilecl"
    _core.connect(
        array_type=ndarray,
        sparse_type=csr_array,
        current_context=current_context,
        adapt=adapt,
        named_tuple=named_tuple,
        warn=warn,
        axis_error=numpy.exceptions.AxisError,
        matrix_error=numpy.linalg.LinAlgError,
        scalar_type=numpy.generic,
    )
