"""Element-wise functions, with the arguments and methods of NumPy's ufuncs."""

import inspect
from typing import Any

import numpy

from tilecl import _core
from tilecl._aliasing import call, store_result
from tilecl._conversion import asarray, in_order
from tilecl._table import ROWS, function_of


class ufunc(_core.Ufunc):
    """A function that works item by item. Of plain numbers it gives one of NumPy's scalars."""

    __module__ = "tilecl"

    def __init__(self, row: str) -> None:
        signature, summary, _ = ROWS[row]
        super().__init__(row, 2 if "(x1, x2" in signature else 1)
        self.__name__ = row.rpartition(".")[2]
        self.__doc__ = summary
        self.nout = 1

    def _as_scalar(self, number: complex) -> Any:
        return numpy.asarray(number)[()]

    def _call_with_options(
        self,
        inputs: tuple[Any, ...],
        out: Any = None,
        where: Any = True,
        casting: str = "same_kind",
        order: str = "K",
        subok: bool = True,
        **options: Any,
    ) -> Any:
        if len(inputs) == self.nin + 1 and out is None:
            inputs, out = inputs[:-1], inputs[-1]
        if len(inputs) != self.nin:
            raise TypeError(f"{self.__name__}() takes {self.nin} inputs and one output, not {len(inputs)} arguments")
        (out,) = out if isinstance(out, tuple) else (out,)
        context = out.device if isinstance(out, _core.Array) else None
        result = _core.call(self._row, inputs, options, context, True)
        if not isinstance(result, _core.Array):
            result = self._as_scalar(result)
        if out is None:
            # NumPy leaves the other items undefined.
            result = result if where is True else _core.call("where", (where, result, False), {}, None, True)
            return in_order(result, order) if isinstance(result, _core.Array) else result  # type: ignore[arg-type]
        if where is not True and numpy.can_cast(result.dtype, out.dtype, casting):  # type: ignore[arg-type]
            result = _core.call("where", (where, result.astype(out.dtype), out), {}, context, True)
        return store_result(out, result, casting)

    def _method(self, name: str) -> Any:
        if f"{self._row}.{name}" not in ROWS:
            raise NotImplementedError(f"tilecl has no {self.__name__}.{name}")
        return function_of(f"{self._row}.{name}")

    def reduce(self, array: Any, axis: Any = 0, *arguments: Any, **keywords: Any) -> Any:
        """Combines the items along the axis; for add, multiply, minimum and maximum."""
        return self._method("reduce")(array, axis, *arguments, **keywords)

    def accumulate(self, array: Any, axis: int = 0, *arguments: Any, **keywords: Any) -> Any:
        """The running results along the axis; for add, multiply, minimum and maximum."""
        return self._method("accumulate")(array, axis, *arguments, **keywords)

    def at(self, a: Any, indices: Any, b: Any = None, /) -> None:
        """a[indices] += b, where repeated indexes all count; for add."""
        store_result(a, self._method("at")(a, indices, b))

    def outer(self, A: Any, B: Any, /, **options: Any) -> Any:
        """The function of each item of A with each item of B."""
        first = asarray(A, device=B.device if isinstance(B, _core.Array) else None)
        return self(first[(..., *(None,) * call("np.ndim", B))], B, **options)

    @property
    def __signature__(self) -> inspect.Signature:
        kind = inspect.Parameter
        inputs = [kind(name, kind.POSITIONAL_ONLY) for name in (["x"], ["x1", "x2"])[self.nin - 1]]
        defaults = {"where": True, "casting": "same_kind", "order": "K", "dtype": None, "subok": True}
        options = [kind(name, kind.KEYWORD_ONLY, default=value) for name, value in defaults.items()]
        return inspect.Signature([*inputs, kind("out", kind.POSITIONAL_OR_KEYWORD, default=None), *options])

    def __repr__(self) -> str:
        return f"<ufunc '{self.__name__}'>"

    def __reduce__(self) -> tuple[Any, ...]:
        return ufunc, (self._row,)


def is_ufunc(row: str) -> bool:
    signature, _, lacks = ROWS[row]
    return ("signature" in lacks or row.startswith("special.")) and ("(x, out" in signature or "dtype" in signature)
