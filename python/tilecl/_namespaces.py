"""Fills the public modules from tilecl's table, and sends NumPy's own functions to them."""

import importlib
from typing import Any

import numpy

from tilecl import _core, _creation, _views
from tilecl._table import ROWS, function_of
from tilecl._ufuncs import is_ufunc, ufunc

_WRITTEN = _views.FUNCTIONS | _creation.FUNCTIONS


def export(namespace: dict[str, Any], prefix: str, others: dict[str, Any] | None = None) -> None:
    """Adds the rows whose names are the prefix and one word, unless the module has that word, and the `others`."""
    added = {}
    for row in ROWS:
        module, _, name = row.rpartition(".")
        if module == prefix and name not in namespace:
            added[name] = _WRITTEN.get(row) or (ufunc(row) if is_ufunc(row) else function_of(row))
    added |= others or {}
    namespace |= added
    namespace["_exported"] = list(added)
    namespace["__all__"] = sorted(name for name in namespace if not name.startswith("_"))


def _counterpart(module: str, name: str) -> Any:
    if module not in ("numpy", "numpy.linalg", "numpy.fft", "numpy.lib.stride_tricks", "scipy.special"):
        return None
    own = "tilecl.special" if module == "scipy.special" else module.replace("numpy", "tilecl")
    return vars(importlib.import_module(own)).get(name)


def _is_known(kind: type) -> bool:
    return issubclass(kind, _core.Array) or kind in (numpy.ndarray, numpy.memmap)


def array_function(self: Any, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
    """One that tilecl lacks is a TypeError, so nothing falls back to the CPU."""
    own = _counterpart(function.__module__, function.__name__)
    return own(*arguments, **keywords) if own and all(map(_is_known, types)) else NotImplemented


def array_ufunc(self: Any, function: numpy.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
    name = function.__name__
    own = _counterpart("numpy" if getattr(numpy, name, None) is function else "scipy.special", name)
    if own is None or not all(isinstance(x, _core.Array | _core.Sparse) or self._takes_operand(x) for x in inputs):
        return NotImplemented
    if name == "matmul" and keywords.get("axes") in ([(-2, -1)] * 3, [(-1,), (-2, -1), (-1,)]):
        # NumPy's `@=` names the usual axes.
        del keywords["axes"]
    if method == "__call__":
        return own(*inputs, **keywords)
    return getattr(own, method)(*inputs, **keywords) if hasattr(own, method) else NotImplemented
