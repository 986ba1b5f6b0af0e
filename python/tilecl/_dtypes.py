"""Types are NumPy's dtypes. tilecl.float32 and its like stand for those, and cast an array where it is."""

from typing import Any

import numpy

from tilecl import _core

_NAMES = [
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
DTYPES: dict[str, numpy.dtype[Any]] = {name: numpy.dtype(name) for name in _NAMES}
_NAME_OF = {dtype: name for name, dtype in DTYPES.items()}


def type_name(dtype: Any) -> str:
    """tilecl's name for whatever NumPy takes as a type."""
    known = numpy.dtype(dtype)
    name = _NAME_OF.get(known) or _NAME_OF.get(known.newbyteorder("="))
    if name is None:
        raise TypeError(f"tilecl has no arrays of {known}; its types are {', '.join(DTYPES)}")
    return name


class ScalarType(type):
    """NumPy's own scalar types would bring an array to the host in order to cast it."""

    dtype: numpy.dtype[Any]

    def __call__(cls, value: Any = 0) -> Any:
        if isinstance(value, str) or (not isinstance(value, _core.Array) and numpy.ndim(value) == 0):
            return cls.dtype.type(value)
        if isinstance(value, _core.Array) and value._type_name == cls.dtype.name:
            return value
        return _core.call("astype", (value, cls.dtype.name), {}, None, True)

    def __eq__(cls, other: object) -> bool:
        if isinstance(other, ScalarType):
            return cls is other
        return other is cls.dtype.type or (isinstance(other, numpy.dtype) and other == cls.dtype)

    def __hash__(cls) -> int:
        return hash(cls.dtype)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.dtype.type)


SCALAR_TYPES: dict[str, Any] = {
    name: ScalarType(name, (), {"dtype": dtype, "__module__": "tilecl", "__doc__": f"The type {name}, and its cast."})
    for name, dtype in DTYPES.items()
}


def _plain(given: Any) -> Any:
    """What NumPy's functions of types take in its place."""
    if isinstance(given, tuple):
        return tuple(map(_plain, given))
    if isinstance(given, _core.Array | _core.Sparse):
        return DTYPES[given._type_name]
    return given.dtype if isinstance(given, ScalarType) else given


def result_type(*arrays_and_dtypes: Any) -> numpy.dtype[Any]:
    """The type to which they all promote."""
    return numpy.result_type(*_plain(arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> bool:
    """Whether that rule allows the cast."""
    return numpy.can_cast(_plain(from_), _plain(to), casting)


def isdtype(dtype: Any, kind: Any) -> bool:
    """Whether the type is of a kind, such as 'integral' or 'real floating'."""
    return numpy.isdtype(_plain(dtype), _plain(kind))


def finfo(dtype: Any) -> numpy.finfo[Any]:
    """The limits of a floating-point type, or of an array's."""
    return numpy.finfo(numpy.dtype(_plain(dtype)))


def iinfo(int_type: Any) -> numpy.iinfo[Any]:
    """The limits of an integer type, or of an array's."""
    return numpy.iinfo(_plain(int_type))


def iscomplexobj(x: Any) -> bool:
    """Whether the type is complex."""
    return x._type_name.startswith("complex") if isinstance(x, _core.Array) else numpy.iscomplexobj(x)


def isrealobj(x: Any) -> bool:
    """Whether the type is not complex."""
    return not iscomplexobj(x)
