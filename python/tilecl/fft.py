"""NumPy's fft. docs/algebra.md has the limits."""

from tilecl._namespaces import export as _export

_export(globals(), "np.fft")
