"""NumPy's lib."""

from tilecl.lib import stride_tricks

__all__ = ["stride_tricks"]
