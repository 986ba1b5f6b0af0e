"""NumPy's linalg. docs/algebra.md has the methods and their limits."""

from numpy.linalg import LinAlgError  # noqa: F401

from tilecl._namespaces import export as _export

_export(globals(), "np.linalg")
