"""NumPy's random. The numbers are Philox's, so a seed gives the same ones on any device, but not NumPy's."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy

from tilecl import _core
from tilecl._aliasing import call, write
from tilecl._context import current_context
from tilecl._conversion import asarray

__all__ = [
    "Generator",
    "RandomState",
    "choice",
    "default_rng",
    "exponential",
    "lognormal",
    "normal",
    "permutation",
    "rand",
    "randint",
    "randn",
    "random",
    "random_sample",
    "seed",
    "shuffle",
    "standard_normal",
    "uniform",
]


def _shape_for(size: Any, *parameters: Any) -> tuple[int, ...]:
    shapes = [numpy.shape(parameter) for parameter in parameters]
    if size is None:
        return numpy.broadcast_shapes(*shapes)
    shape = tuple(map(operator.index, size if numpy.ndim(size) else [size]))
    if numpy.broadcast_shapes(shape, *shapes) != shape:
        raise ValueError(f"parameters of the shapes {shapes} do not fit the size {shape}")
    return shape


def _as_floats(bound: Any) -> Any:
    return bound * 1.0 if numpy.ndim(bound) == 0 else asarray(bound) * 1.0


def _beside_arguments(method: Callable[..., Any]) -> Callable[..., Any]:
    """Has a method draw in the context of the arrays that it is given."""

    @functools.wraps(method)
    def in_context(*arguments: Any, **keywords: Any) -> Any:
        arrays = [x for x in (*arguments, *keywords.values()) if isinstance(x, _core.Array)]
        with arrays[0].device if arrays else current_context():
            return method(*arguments, **keywords)

    return in_context


def _check_not_negative(name: str, value: Any) -> None:
    if bool(call("any", value < 0) if isinstance(value, _core.Array) else numpy.any(numpy.less(value, 0))):
        raise ValueError(f"{name} < 0")


class _Streams:
    """Each draw takes the next of a seed's streams, in the current context."""

    def __init__(self, seed: Any = None) -> None:
        self._reseed(seed)

    def _reseed(self, seed: Any) -> None:
        is_word = isinstance(seed, int | numpy.integer) and 0 <= seed < 2**64
        if seed is not None and not is_word:
            sequence = seed if isinstance(seed, numpy.random.SeedSequence) else numpy.random.SeedSequence(seed)
            seed = sequence.generate_state(1, numpy.uint64)[0]
        self._seed = None if seed is None else int(seed)
        self._draws = itertools.count()

    def _settle_seed(self) -> None:
        if self._seed is None:
            self._seed = current_context()._seeds.getrandbits(64)

    def __getstate__(self) -> dict[str, Any]:
        self._settle_seed()
        stream = next(self._draws)
        self._draws = itertools.count(stream)
        return {"seed": self._seed, "stream": stream}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._seed, self._draws = state["seed"], itertools.count(state["stream"])

    def _draw(self, name: str, *arguments: Any, dtype: Any) -> Any:
        context = current_context()
        self._settle_seed()
        if dtype is None:
            dtype = _core.call("zeros", ((),), {}, context, False).dtype
        return _core.call(name, (*arguments, self._seed, next(self._draws), dtype), {}, context, False)

    def _integers(self, low: Any, high: Any, size: Any, dtype: Any) -> Any:
        if numpy.dtype(dtype) == bool:
            return self._integers(low, high, size, "uint8") != 0
        if numpy.ndim(low) > 0 or numpy.ndim(high) > 0:
            raise NotImplementedError("the bounds of random integers have to be single numbers")
        if int(high) == 2**64 and int(low) == 0:
            # The bound passes 64 bits.
            halves = [self._integers(0, 2**32, size, dtype) for _ in range(2)]
            return halves[0] << 32 | halves[1]
        return self._draw("integers", low, high, _shape_for(size), dtype=dtype)

    def random(self, size: Any = None, dtype: Any = None) -> Any:
        """Evenly spread in [0, 1)."""
        return self._draw("uniform", _shape_for(size), dtype=dtype)

    @_beside_arguments
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        """Evenly spread in [low, high)."""
        return self.random(_shape_for(size, low, high)) * call("np.subtract", _as_floats(high), low) + low

    def standard_normal(self, size: Any = None, dtype: Any = None) -> Any:
        """Normal, with mean 0 and deviation 1."""
        return self._draw("normal", _shape_for(size), dtype=dtype)

    @_beside_arguments
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Normal, with that mean and deviation."""
        _check_not_negative("scale", scale)
        return self.standard_normal(_shape_for(size, loc, scale)) * scale + loc

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        """The exponential of a normal number."""
        return call("exp", self.normal(mean, sigma, size))

    @_beside_arguments
    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        """Exponentially distributed, with that mean."""
        _check_not_negative("scale", scale)
        return -call("log1p", -self.random(_shape_for(size, scale))) * scale

    @_beside_arguments
    def permutation(self, x: Any, axis: int = 0) -> Any:
        """range(x) in a random order, or the array's slices along the axis."""
        if numpy.ndim(x) == 0:
            return call("argsort", self._integers(0, 2**63, operator.index(x), "int64"))
        items = asarray(x)
        return call("np.take", items, self.permutation(items.shape[axis]), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Permutes an array or a list in place."""
        if isinstance(x, list):
            x[:] = [x[at] for at in self.permutation(len(x)).tolist()]
        elif isinstance(x, numpy.ndarray):
            x[...] = numpy.take(x, numpy.asarray(self.permutation(x.shape[axis])), axis)
        else:
            write(x, self.permutation(x, axis))

    def _weighted(self, count: int, shape: tuple[int, ...], replace: bool, p: Any) -> Any:
        weights = asarray(p)
        # Running totals of 16 bits could not tell small probabilities apart.
        if weights._type_name in ("float16", "bfloat16"):
            weights = weights.astype("float32")
        _check_not_negative("a probability", weights)
        if weights.shape != (count,) or not abs(float(weights.sum()) - 1) < 1e-3:
            raise ValueError(f"p has to be {count} probabilities that sum to 1")
        if replace:
            totals = call("cumsum", weights)
            return call("searchsorted", totals / totals[-1], self.random(shape), "right")
        wanted = int(numpy.prod(shape))
        if int(call("count_nonzero", weights)) < wanted:
            raise ValueError("p has fewer entries above 0 than the size")
        # Efraimidis and Spirakis's keys.
        return call("argsort", self.exponential(size=count) / weights)[:wanted].reshape(shape)

    @_beside_arguments
    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0) -> Any:
        """A sample of range(a), or of the array's slices along the axis."""
        items = None if numpy.ndim(a) == 0 else asarray(a)
        count, shape = operator.index(a) if items is None else items.shape[axis], _shape_for(size)
        wanted = int(numpy.prod(shape))
        if wanted > (count if not replace or count <= 0 else wanted):
            raise ValueError(f"cannot take {wanted} of {count} items")
        if p is not None:
            chosen = self._weighted(count, shape, replace, p)
        elif replace:
            chosen = self._integers(0, max(count, 1), shape, "int64")
        else:
            chosen = self.permutation(count)[:wanted].reshape(shape)
        return chosen._copy() if items is None else call("np.take", items, chosen, axis)


class Generator(_Streams):
    """Draws that take no memory until they are used, and fuse. Floats are float64 where the device has that."""

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = "int64", endpoint: bool = False
    ) -> Any:
        """From low up to high, which is left out unless `endpoint` is set. One bound is `high`."""
        low, high = (0, low) if high is None else (low, high)
        return self._integers(low, int(high) + 1 if endpoint else high, size, dtype)


class RandomState(_Streams):
    """A generator with the methods of NumPy's older one."""

    def seed(self, seed: Any = None) -> None:
        """Starts again from that seed."""
        self._reseed(seed)

    def rand(self, *args: int) -> Any:
        """As random(), with the extents as arguments."""
        return self.random(args)

    def randn(self, *args: int) -> Any:
        """As standard_normal(), with the extents as arguments."""
        return self.standard_normal(args)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = "int64") -> Any:
        """From low up to, but without, high. One bound is `high`."""
        low, high = (0, low) if high is None else (low, high)
        return self._integers(low, high, size, dtype)

    random_sample = _Streams.random


def default_rng(seed: Any = None) -> Generator:
    """A new generator; without a seed, an unpredictable one."""
    return seed if isinstance(seed, Generator) else Generator(seed)


_global = RandomState()
choice = _global.choice
exponential = _global.exponential
lognormal = _global.lognormal
normal = _global.normal
permutation = _global.permutation
rand = _global.rand
randint = _global.randint
randn = _global.randn
random = _global.random
random_sample = _global.random_sample
seed = _global.seed
shuffle = _global.shuffle
standard_normal = _global.standard_normal
uniform = _global.uniform
