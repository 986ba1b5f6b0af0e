"""tilecl's notices, as warnings."""

import inspect
import warnings


class TileclWarning(RuntimeWarning):
    """A result may not be what you expect, or the work is not running where or how it could."""

    __module__ = "tilecl"


def warn(text: str) -> None:
    """The warning names the line that has called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] == "tilecl":
        frame, level = frame.f_back, level + 1
    warnings.warn(text, TileclWarning, stacklevel=level)
