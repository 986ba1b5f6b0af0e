import numpy as np
import tilecl as tc


def assert_same(ours, theirs, tolerance=0):
    """The same shape, type and items, also within tuples and lists."""
    if isinstance(theirs, tuple | list):
        assert len(ours) == len(theirs)
        for own, other in zip(ours, theirs):
            assert_same(own, other, tolerance)
        return
    assert isinstance(ours, tc.ndarray), type(ours)
    np.testing.assert_allclose(np.asarray(ours), np.asarray(theirs), rtol=tolerance, atol=tolerance, strict=True)


def run_in_both(program, tolerance=0):
    """Runs Python lines with `np` as tilecl and as NumPy, and compares every array that they name."""
    ours, theirs = {"np": tc, "numpy": np}, {"np": np, "numpy": np}
    for names in (ours, theirs):
        exec(program, names)  # noqa: S102
    arrays = [name for name, value in theirs.items() if isinstance(value, np.ndarray | np.generic)]
    assert arrays
    for name in arrays:
        assert_same(ours[name], theirs[name], tolerance)
