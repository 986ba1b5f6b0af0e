"""SciPy's signal. docs/scientific.md says where it differs."""

from tilecl._namespaces import export as _export

_export(globals(), "signal")
