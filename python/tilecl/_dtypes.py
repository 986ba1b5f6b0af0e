"""Types are NumPy's dtypes. tilecl.float32 and its like stand for those, and cast an array where it is."""

import importlib
from types import ModuleType
from typing import Any

import numpy

from tilecl import _core

STANDARD_NAMES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float32",
    "float64",
    "complex64",
    "complex128",
]
_NAMES = [*STANDARD_NAMES, "float16", "bfloat16"]


def _ml_dtypes() -> ModuleType:
    try:
        return importlib.import_module("ml_dtypes")
    except ImportError as error:
        raise ImportError("NumPy gets bfloat16 from the package ml_dtypes; install that, or cast to float32") from error


class _Dtypes(dict[str, numpy.dtype[Any]]):
    """bfloat16 joins them on its first use, so that ml_dtypes is optional."""

    def __missing__(self, name: str) -> numpy.dtype[Any]:
        if name != "bfloat16":
            raise KeyError(name)
        return self.setdefault(name, numpy.dtype(_ml_dtypes().bfloat16))


DTYPES = _Dtypes({name: numpy.dtype(name) for name in _NAMES if name != "bfloat16"})
_NAME_OF = {dtype: name for name, dtype in DTYPES.items()}


def numpy_dtype(dtype: Any) -> numpy.dtype[Any]:
    """As numpy.dtype(), which knows the name bfloat16 only once ml_dtypes has been imported."""
    known: numpy.dtype[Any] = numpy.dtype(_plain(dtype))
    return known


def type_name(dtype: Any) -> str:
    """tilecl's name for whatever NumPy takes as a type."""
    if isinstance(dtype, ScalarType):
        return dtype.__name__
    if isinstance(dtype, str) and dtype in _NAMES:
        return dtype
    known = numpy.dtype(dtype)
    name = _NAME_OF.get(known) or known.name
    if name not in _NAMES:
        raise TypeError(f"tilecl has no arrays of {known}; its types are {', '.join(_NAMES)}")
    return name


class ScalarType(type):
    """NumPy's own scalar types would bring an array to the host in order to cast it."""

    @property
    def dtype(cls) -> numpy.dtype[Any]:
        return DTYPES[cls.__name__]

    def __call__(cls, value: Any = 0) -> Any:
        if isinstance(value, str) or (not isinstance(value, _core.Array) and numpy.ndim(value) == 0):
            return cls.dtype.type(value)
        if isinstance(value, _core.Array) and value._type_name == cls.__name__:
            return value
        return _core.call("astype", (value, cls.__name__), {}, None, True)

    def __eq__(cls, other: object) -> bool:
        if isinstance(other, ScalarType):
            return cls is other
        return other is cls.dtype.type or (isinstance(other, numpy.dtype) and other == cls.dtype)

    def __hash__(cls) -> int:
        return hash(cls.dtype)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.dtype.type)


SCALAR_TYPES: dict[str, Any] = {
    name: ScalarType(name, (), {"__module__": "tilecl", "__doc__": f"The type {name}, and its cast."})
    for name in _NAMES
}


def _plain(given: Any) -> Any:
    """What NumPy's functions of types take in its place."""
    if isinstance(given, tuple):
        return tuple(map(_plain, given))
    if isinstance(given, _core.Array | _core.Sparse):
        return DTYPES[given._type_name]
    if isinstance(given, str) and given == "bfloat16":
        return DTYPES[given]
    return given.dtype if isinstance(given, ScalarType) else given


def is_bfloat16(given: Any) -> bool:
    """Whether it is that dtype or its scalar type."""
    return getattr(given, "name", getattr(given, "__name__", None)) == "bfloat16"


def result_type(*arrays_and_dtypes: Any) -> numpy.dtype[Any]:
    """The type to which they all promote."""
    return numpy.result_type(*_plain(arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> bool:
    """Whether that rule allows the cast."""
    return numpy.can_cast(_plain(from_), _plain(to), casting)


def isdtype(dtype: Any, kind: Any) -> bool:
    """Whether the type is of a kind, such as 'integral' or 'real floating'."""
    own, kinds = _plain(dtype), _plain(kind if isinstance(kind, tuple) else (kind,))
    # NumPy knows the kinds of only its own types.
    if is_bfloat16(own):
        return any(is_bfloat16(one) or (isinstance(one, str) and numpy.isdtype(numpy.float16, one)) for one in kinds)
    return numpy.isdtype(own, tuple(one for one in kinds if not is_bfloat16(one)))


def finfo(dtype: Any) -> numpy.finfo[Any]:
    """The limits of a floating-point type, or of an array's."""
    known = numpy_dtype(dtype)
    limits: numpy.finfo[Any] = (_ml_dtypes() if is_bfloat16(known) else numpy).finfo(known)
    return limits


def iinfo(int_type: Any) -> numpy.iinfo[Any]:
    """The limits of an integer type, or of an array's."""
    return numpy.iinfo(_plain(int_type))


def iscomplexobj(x: Any) -> bool:
    """Whether the type is complex."""
    return x._type_name.startswith("complex") if isinstance(x, _core.Array) else numpy.iscomplexobj(x)


def isrealobj(x: Any) -> bool:
    """Whether the type is not complex."""
    return not iscomplexobj(x)
