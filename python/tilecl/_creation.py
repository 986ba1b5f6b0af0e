"""The functions of creation whose result's type follows that of a NumPy scalar."""

from typing import Any

import numpy

from tilecl import _core
from tilecl._conversion import asarray
from tilecl._dtypes import numpy_dtype
from tilecl._table import Function, describe, function_of


def _filling(fill_value: Any, dtype: Any) -> tuple[Any, Any]:
    """NumPy casts a single value, so it also decides which ones are errors."""
    if isinstance(fill_value, numpy.generic) and dtype is None:
        return fill_value, fill_value.dtype
    if isinstance(fill_value, int | float | complex) and dtype is not None:
        return numpy.full((), fill_value, numpy_dtype(dtype)).item(), dtype
    return fill_value, dtype


def full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C", **keywords: Any) -> Any:
    return function_of("np.full")(shape, *_filling(fill_value, dtype), order, **keywords)


def full_like(a: Any, fill_value: Any, dtype: Any = None, *arguments: Any, **keywords: Any) -> Any:
    model: Any = a if isinstance(a, _core.Array) else asarray(a, device=keywords.get("device"))
    value, dtype = _filling(fill_value, model.dtype if dtype is None else dtype)
    return function_of("np.full_like")(model, value, dtype, *arguments, **keywords)


FUNCTIONS: dict[str, Function] = {
    "np.full": describe(full, "np.full"),
    "np.full_like": describe(full_like, "np.full_like"),
}
