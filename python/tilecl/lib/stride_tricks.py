"""Sliding windows."""

from tilecl._namespaces import export as _export

_export(globals(), "np.lib.stride_tricks")
