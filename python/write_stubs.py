"""Writes a type stub for each public module of the package in a folder, as most functions come from tilecl's table."""

import importlib
import inspect
import re
import sys
from pathlib import Path
from types import ModuleType

MODULES = ["", ".linalg", ".fft", ".ndimage", ".signal", ".special", ".lib.stride_tricks"]
# These give tuples, plain numbers, or one of several kinds.
NO_ARRAY = re.compile(
    r"allclose|array_equal|.*split|average|broadcast_shapes|center_of_mass|eigh?|gradient|histogram.*|label|lfilter"
    r"|linspace|lstsq|meshgrid|ndim|nonzero|qr|shape|size|slogdet|sort_by_key|sosfilt|svd|top_k|unique.*"
    r"|unravel_index|unstack|where|isscalar"
)


def declaration(name: str, member: object) -> str:
    if not inspect.isfunction(member):
        return f"{name}: {'ufunc' if type(member).__name__ == 'ufunc' else 'Any'}"
    signature = inspect.signature(member)
    parameters = [parameter.replace(annotation="Any") for parameter in signature.parameters.values()]
    typed = signature.replace(parameters=parameters, return_annotation="Any" if NO_ARRAY.fullmatch(name) else "ndarray")
    text = str(typed).replace(": 'Any'", ": Any").replace("Ellipsis", "...").replace("-> '", "-> ").removesuffix("'")
    return f"def {name}{text}:\n    {member.__doc__!r}"


def stub_of(module: ModuleType) -> str:
    """It is the module's own text, in which the functions that it takes from the table are declared."""
    source = inspect.getsource(module)
    own = [line for line in source.splitlines() if not line.startswith(("_export(", "_connect(", "__getattr__"))]
    imports = ["from typing import Any", "from tilecl._array import ndarray", "from tilecl._ufuncs import ufunc"]
    added = [declaration(name, getattr(module, name)) for name in module.__dict__["_exported"]]
    missing = [line for line in imports if line not in source]
    return "\n".join([*own, *missing, *added, f"__all__ = {module.__all__!r}", ""])


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    for name in MODULES:
        module = importlib.import_module("tilecl" + name)
        Path(inspect.getfile(module)).with_suffix(".pyi").write_text(stub_of(module))


if __name__ == "__main__":
    main()
