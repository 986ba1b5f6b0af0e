"""SciPy's special functions."""

from tilecl._namespaces import export as _export

_export(globals(), "special")
