"""The user's own OpenCL C. docs/kernels.md has the rules."""

import operator
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy

from tilecl import _core
from tilecl._aliasing import store_result
from tilecl._array import ndarray
from tilecl._context import Context, checked_device, current_context
from tilecl._conversion import asarray
from tilecl._views import shares_memory

FileName = str | os.PathLike[str]
Sizes = int | Sequence[int]


class Local(NamedTuple):
    """Room for a kernel's `local` pointer."""

    nbytes: int


class Image(NamedTuple):
    """An array for an image parameter. A plain array serves too, unless its integers are to stand for 0 to 1."""

    pixels: Any
    normalized: bool = False


class Sampler(NamedTuple):
    """For a sampler_t. The names are OpenCL's, in lower case."""

    normalized: bool = False
    addressing: str = "clamp_to_edge"
    filter: str = "nearest"


def _sampler_numbers(sampler: Sampler) -> list[int]:
    choices = {
        "normalized": (False, True),
        "addressing": ("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"),
        "filter": ("nearest", "linear"),
    }
    for (key, known), given in zip(choices.items(), sampler, strict=True):
        if given not in known:
            raise ValueError(f"a sampler's {key} has to be one of {known}, not {given!r}")
    return [known.index(given) for known, given in zip(choices.values(), sampler, strict=True)]


def _plain(given: Any) -> Any:
    """An image's array, or NumPy's records as rows of bytes in the same memory."""
    if isinstance(given, Image):
        return given.pixels
    is_records = isinstance(given, numpy.ndarray) and given.dtype.names and given.ndim > 0
    return given[..., None].view(numpy.uint8) if is_records else given


def _sizes(given: Any) -> tuple[int, ...]:
    return tuple(map(operator.index, given if numpy.ndim(given) else [given]))


class Kernel:
    """One of a Program's kernels."""

    __module__ = "tilecl"

    def __init__(self, compiled: _core.Kernel, context: Context) -> None:
        self._compiled = compiled
        self._context = context

    def _read_argument(self, given: Any) -> Any:
        """In the forms that the binding knows."""
        if isinstance(given, Local):
            return range(given.nbytes)
        if isinstance(given, Sampler):
            return _sampler_numbers(given)
        if isinstance(given, numpy.generic | numpy.ndarray) and given.dtype.names:
            return given.tobytes()
        if isinstance(given, numpy.generic):
            return given.item()
        if isinstance(given, list | tuple):
            return tuple(map(self._read_argument, given))
        is_known = given is None or isinstance(given, ndarray | bytes | int | float | complex)
        return given if is_known else asarray(given, device=self._context)

    def __call__(
        self, global_size: Sizes, *arguments: Any, local_size: Sizes = (), offset: Sizes = (), split: bool = True
    ) -> None:
        """Enqueues it over a range of one to three sizes.

        An array that goes to a pointer without `const` gets the kernel's writes, also if it is a view or NumPy's.
        A struct is bytes or one of NumPy's structured items, and a vector such as float4 is a tuple.
        A pointer to structs takes a structured array, and an image any array or an Image.
        """
        images = {at: bool(given.normalized) for at, given in enumerate(arguments) if isinstance(given, Image)}
        plain = {id(given): _plain(given) for given in arguments}
        arguments = tuple(plain[id(given)] for given in arguments)
        with self._context._writing:
            # Each written argument once, with an array that owns the same items in C order.
            written: list[tuple[Any, ndarray]] = []
            values = [
                self._written_argument(given, written)
                if self._compiled.writes(at) and isinstance(given, ndarray | numpy.ndarray)
                else None
                for at, given in enumerate(arguments)
            ]
            for at, given in enumerate(arguments):
                if values[at] is None:
                    same = [owner for other, owner in written if other is given]
                    values[at] = same[0] if same else self._read_argument(given)
            owners = [owner for _, owner in written]
            sizes = _sizes(global_size), _sizes(local_size), _sizes(offset)
            self._compiled.launch(*sizes, split, values, owners, images)
            for given, owner in written:
                if owner is not given:
                    store_result(given, owner)

    def _written_argument(self, given: Any, written: list[tuple[Any, ndarray]]) -> ndarray:
        for other, owner in written:
            if other is given:
                return owner
            if shares_memory(other, given):
                raise ValueError(
                    "two arguments that the kernel may write overlap; pass one array twice, or make one const"
                )
        if getattr(given, "_is_scalar", False) or not given.flags.writeable:
            raise ValueError("the kernel may write a scalar or an array that is read-only; declare its pointer const")
        is_owner = isinstance(given, ndarray) and given.base is None
        written.append((given, given if is_owner else asarray(given, device=self._context)._copy()))
        return written[-1][1]


class Program:
    """OpenCL C, compiled for a context. An error names your file and line.

    defines: macros and their values. include: where #include looks. options: for the compiler.
    """

    __module__ = "tilecl"

    def __init__(
        self,
        source: str,
        *,
        defines: Mapping[str, object] | None = None,
        include: Sequence[FileName] = (),
        options: str = "",
        device: Any = None,
    ) -> None:
        if not isinstance(source, str):
            raise TypeError("Program() takes the source as a string; Program.from_file() takes a path")
        self._compile(source, [], defines, include, options, device)

    @classmethod
    def from_file(
        cls,
        *paths: FileName,
        defines: Mapping[str, object] | None = None,
        include: Sequence[FileName] = (),
        options: str = "",
        device: Any = None,
    ) -> Self:
        """From one file, or from several joined in order."""
        for path in paths:
            os.stat(path)
        program = cls.__new__(cls)
        program._compile("", paths, defines, include, options, device)
        return program

    def _compile(
        self,
        source: str,
        paths: Sequence[FileName],
        defines: Mapping[str, object] | None,
        include: Sequence[FileName],
        options: str,
        device: Any,
    ) -> None:
        self.device = checked_device(device) or current_context()
        macros = {
            name: str(int(value) if isinstance(value, bool) else value) for name, value in (defines or {}).items()
        }
        self._compiled = _core.Program(self.device, source, paths, macros, include, options)

    def kernel(self, name: str) -> Kernel:
        return Kernel(self._compiled.kernel(name), self.device)

    def function(self, name: str) -> Callable[..., ndarray]:
        """One of its functions of scalars, which then works item by item and fuses like a built-in one."""
        return lambda *operands: self._compiled.call(name, operands)

    def reduce(self, x: Any, combine: str, identity: str, axis: Sizes | None = None, keepdims: bool = False) -> ndarray:
        """Combines the items by an associative operation: OpenCL C in `a` and `b`, such as "gcd(a, b)"."""
        axes = None if axis is None else _sizes(axis)
        return self._compiled.reduce(asarray(x, device=self.device), combine, str(identity), axes, keepdims)
