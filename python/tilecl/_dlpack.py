"""DLPack by way of NumPy, to which bfloat16 has to look like uint16."""

from typing import Any

import numpy

from tilecl import _core
from tilecl._dtypes import DTYPES, is_bfloat16

# In DLPack's numbers.
HOST = (1, 0)
_UNSIGNED, _BFLOAT = 1, 4


class _Producer:
    """Another library's array, whose bfloat16 becomes uint16."""

    def __init__(self, array: Any) -> None:
        self._array = array
        self.holds_bfloat16 = False

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._array.__dlpack__(**options)
        self.holds_bfloat16 = _core.retype_capsule(capsule, _BFLOAT, _UNSIGNED)
        return capsule


def imported(array: Any) -> numpy.ndarray[Any, Any]:
    producer = _Producer(array)
    is_on_host = array.__dlpack_device__()[0] == HOST[0]
    items = numpy.from_dlpack(producer) if is_on_host else numpy.from_dlpack(producer, device="cpu")
    return items.view(DTYPES["bfloat16"]) if producer.holds_bfloat16 else items


def exported(items: numpy.ndarray[Any, Any], **options: Any) -> Any:
    if not is_bfloat16(items.dtype):
        return items.__dlpack__(**options)
    capsule = items.view("uint16").__dlpack__(**options)
    _core.retype_capsule(capsule, _UNSIGNED, _BFLOAT)
    return capsule
