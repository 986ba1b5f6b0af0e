"""Python's functions from the rows of tilecl's table."""

import functools
import re
from collections import namedtuple
from collections.abc import Callable
from typing import Any

import numpy

from tilecl import _core
from tilecl._aliasing import not_scalar, store_result
from tilecl._context import checked_device
from tilecl._conversion import asarray, in_order

Function = Callable[..., Any]

ROWS = _core.functions()

# The arguments that the table lacks, and that are dealt with here.
_MANNERS = ("out", "device", "order", "subok")
# These take NumPy's scalars by their type, as ufuncs do.
_TYPED = {
    "np.append",
    "np.isin",
    "np.searchsorted",
    "np.dot",
    "np.outer",
    "np.kron",
    "np.array_equal",
    "np.where",
    "np.clip",
    "ndarray.clip",
    "np.isclose",
    "np.allclose",
    "np.round",
    "np.real",
    "np.imag",
}
_ACCUMULATING = re.compile(r"(sum|prod|mean|var|std|trace|(add|multiply)\.(reduce|accumulate))$")
# These refuse an output of a lower kind, where others cast.
_CHECKING_CASTS = re.compile(r"clip|concat|stack|matmul|dot|outer|fft")
# These give Python's own bool.
_TRUTHS = {"np.allclose", "np.array_equal"}
# Without axes these give arrays, where others give scalars.
_CREATING = re.compile(r"np\.((zeros|ones|empty|full)(_like)?|where)")


def _parameters(name: str) -> list[str]:
    """As the signature writes them, such as "a", "axis=None" and "*"."""
    signature = ROWS[name][0]
    return [word for word in signature[len(name) + 1 : -1].split(", ") if word]


def _manners_of(name: str) -> list[str]:
    # The order of a sort names the fields of structured items.
    return [word for word in _MANNERS if word in ROWS[name][2] and not re.search("sort|partition", name)]


def describe(function: Function, name: str, served: tuple[str, ...] = ()) -> Function:
    """Gives a function the name, signature and docstring of a row. `served` are more arguments that it has."""
    _, summary, lacks = ROWS[name]
    served = (*_manners_of(name), *served)
    words = _parameters(name)
    names = [word.partition("=")[0] for word in words]
    added = [f"{word}={'True' if word in ('where', 'subok') else None}" for word in served if word not in names]
    words += ["*", *added] if added and not any(word.startswith("*") for word in words) else added
    # One that has no default and is lacking is optional.
    words = [f"{word}=..." if word in lacks else word for word in words]
    missing = [word for word in lacks if word not in served]
    module, _, short = name.removeprefix("np.").rpartition(".")
    function.__name__ = function.__qualname__ = short
    function.__module__ = f"tilecl.{module}" if module not in ("", "ndarray", "csr_array") else "tilecl"
    function.__doc__ = summary + (f"\n\nThese arguments are not supported: {', '.join(missing)}." if missing else "")
    vars(function)["__text_signature__"] = f"({', '.join(words)})"
    return function


def _order_of_result(name: str, order: str | None, model: Any) -> str | None:
    """The functions that take a model lie as that does, unless they are told otherwise."""
    if order not in (None, "K", "A"):
        return order
    flags = getattr(model, "flags", None) if name.endswith("_like") else None
    return "F" if flags is not None and not flags.c_contiguous and flags.f_contiguous else "C"


def _widen_for(out: Any, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """NumPy accumulates in the output's type, if that is the wider one."""
    if not _ACCUMULATING.search(name) or not arguments or keywords.get("dtype") is not None:
        return arguments
    x = asarray(arguments[0], device=out.device if isinstance(out, _core.Array) else None)
    return x.astype(numpy.promote_types(x.dtype, out.dtype)), *arguments[1:]


def _call_with_manners(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any], manners: list[str]) -> Any:
    given = {word: keywords.pop(word) for word in manners if word in keywords}
    out, context = given.get("out"), checked_device(given.get("device"))
    (out,) = out if isinstance(out, tuple) else (out,)
    if isinstance(keywords.get("output"), _core.Array | numpy.ndarray):
        out = keywords["output"]
        keywords["output"] = None if name == "ndimage.label" else out.dtype
    if isinstance(out, _core.Array | numpy.ndarray):
        arguments = _widen_for(out, name, arguments, keywords)
        context = out.device if isinstance(out, _core.Array) else None
    elif context is not None:
        arguments = tuple(asarray(x, device=context) if isinstance(x, _core.Array) else x for x in arguments)
    result = _core.call(name, arguments, keywords, context, name in _TYPED)
    if name == "ndimage.label" and out is not None:
        store_result(out, result[0], "unsafe")
        return result[1]
    if out is None:
        if "order" not in manners:
            return result
        return in_order(
            not_scalar(result), _order_of_result(name, given.get("order"), arguments[0] if arguments else None)
        )
    if numpy.shape(out) != result.shape and name not in _TYPED:
        raise ValueError(f"{name}: a result of shape {result.shape} does not fit an output of shape {numpy.shape(out)}")
    return store_result(out, result, "same_kind" if _CHECKING_CASTS.search(name) else "unsafe")


@functools.cache
def function_of(name: str) -> Function:
    manners, is_typed, is_creating = _manners_of(name), name in _TYPED, _CREATING.fullmatch(name)
    takes_model = name.endswith("_like")
    words = _parameters(name)
    positional = [word.partition("=")[0] for word in words[: words.index("*") if "*" in words else None]]
    special = {*manners, "output"}
    plain = next((at for at, word in enumerate(positional) if word in special), len(positional))

    def function(*arguments: Any, **keywords: Any) -> Any:
        if plain < len(arguments) <= len(positional) and keywords.keys().isdisjoint(positional[: len(arguments)]):
            arguments, keywords = arguments[:plain], dict(zip(positional[plain:], arguments[plain:]), **keywords)
        if special.isdisjoint(keywords) and not takes_model:
            result = _core.call(name, arguments, keywords, None, is_typed)
        else:
            result = _call_with_manners(name, arguments, keywords, manners)
        if name in _TRUTHS:
            return bool(result)
        return not_scalar(result) if is_creating and not isinstance(result, tuple | int | float | complex) else result

    return describe(function, name)


@functools.cache
def _tuple_type(names: tuple[str, ...]) -> Any:
    # It has no name by which pickle could find it.
    as_plain_tuple = {"__slots__": (), "__reduce__": lambda self: (tuple, (tuple(self),))}
    return type("Result", (namedtuple("Result", names),), as_plain_tuple)


def named_tuple(names: tuple[str, ...], items: list[Any]) -> Any:
    return _tuple_type(names)(*items)
