"""repr() and str() as NumPy's, from only the items that are shown."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy

from tilecl._conversion import asnumpy

if TYPE_CHECKING:
    from tilecl._array import ndarray


def _corners(x: ndarray, edge: int, axis: int = 0) -> numpy.ndarray[Any, Any]:
    """Each long axis keeps its ends, and between them one item that NumPy leaves out."""
    if axis == x.ndim:
        return asnumpy(x)
    if x.shape[axis] <= 2 * edge + 1:
        return _corners(x, edge, axis + 1)
    ends = slice(edge + 1), slice(x.shape[axis] - edge, None)
    return numpy.concatenate([_corners(x._pick((*(slice(None),) * axis, end)), edge, axis + 1) for end in ends], axis)


def text_of(x: ndarray, show: Callable[[object], str]) -> str:
    options = numpy.get_printoptions()
    if x.size <= options["threshold"] or x._is_scalar:
        return show(asnumpy(x)[()] if x._is_scalar else asnumpy(x))
    shown = _corners(x, options["edgeitems"])
    with numpy.printoptions(threshold=0):
        return show(shown).replace(f"shape={shown.shape}", f"shape={x.shape}")
