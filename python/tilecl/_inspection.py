"""The array API's inspection."""

from typing import Any

from tilecl._context import Context, checked_device, current_context, open_contexts
from tilecl._dtypes import DTYPES, STANDARD_NAMES, isdtype


class __array_namespace_info__:
    """Says what the namespace has. Its devices are Contexts."""

    __module__ = "tilecl"

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Context:
        return current_context()

    def devices(self) -> tuple[Context, ...]:
        """The contexts that are open."""
        return open_contexts()

    def default_dtypes(self, *, device: Any = None) -> dict[str, Any]:
        known = self.dtypes(device=device)
        return {
            "real floating": known.get("float64", known["float32"]),
            "complex floating": known.get("complex128", known["complex64"]),
            "integral": known["int64"],
            "indexing": known["int64"],
        }

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, Any]:
        lacking = () if (checked_device(device) or current_context())._has_fp64 else ("float64", "complex128")
        known = {name: DTYPES[name] for name in STANDARD_NAMES if name not in lacking}
        return {name: dtype for name, dtype in known.items() if kind is None or isdtype(dtype, kind)}
