"""NumPy on any GPU: `import tilecl as np`. docs/python.md is the manual."""

# The imports are what the module offers, and _export() adds the functions of tilecl's table.
# ruff: noqa: F401
from numpy import (
    complexfloating,
    dtype,
    e,
    errstate,
    euler_gamma,
    exceptions,
    floating,
    get_printoptions,
    inexact,
    inf,
    integer,
    issubdtype,
    nan,
    ndindex,
    newaxis,
    number,
    pi,
    printoptions,
    promote_types,
    s_,
    set_printoptions,
    signedinteger,
    unsignedinteger,
)

from tilecl import _core, fft, lib, linalg, ndimage, opencl, random, signal, sparse, special
from tilecl._array import ndarray
from tilecl._context import Context, DeviceInfo, KernelTimes, Statistics, current_context, devices, synchronize
from tilecl._conversion import array, asarray, ascontiguousarray, asfortranarray, asnumpy, astype, copy, from_dlpack
from tilecl._dtypes import can_cast, finfo, iinfo, iscomplexobj, isdtype, isrealobj, result_type
from tilecl._files import load, save, savez, savez_compressed
from tilecl._inspection import __array_namespace_info__
from tilecl._jobs import Job, KernelTrial, compute, evaluate
from tilecl._kernels import Image, Kernel, Local, Program, Sampler
from tilecl._namespaces import export as _export
from tilecl._notices import TileclWarning
from tilecl._progress import Progress
from tilecl._setup import OTHERS as _OTHERS
from tilecl._setup import connect as _connect
from tilecl._setup import explain_missing as _explain_missing
from tilecl._ufuncs import ufunc
from tilecl._views import (
    atleast_1d,
    atleast_2d,
    atleast_3d,
    broadcast_arrays,
    diag,
    imag,
    may_share_memory,
    ravel,
    real,
    reshape,
    shares_memory,
)
from tilecl._writes import copyto, fill_diagonal, nan_to_num, put, put_along_axis

__version__ = _core.version()
__array_api_version__ = "2025.12"

_connect()
_export(globals(), "np", _OTHERS)
__getattr__ = _explain_missing
