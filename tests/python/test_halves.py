"""float16 and bfloat16 on their way into and out of the package."""

import ctypes
import pickle

import h5py
import ml_dtypes
import numpy as np
import pytest
import tilecl as tc

both_types = pytest.mark.parametrize("dtype", [np.dtype("float16"), np.dtype(ml_dtypes.bfloat16)], ids=str)
NUMBERS = [[0.1, -2.5, 3], [1e-7, 300, 0]]


def assert_same_bits(ours, theirs):
    ours = np.asarray(ours)
    assert (ours.dtype, ours.shape, ours.tobytes()) == (theirs.dtype, theirs.shape, theirs.tobytes())


@both_types
def test_arrays_come_in_and_go_out(dtype):
    items, own = np.array(NUMBERS, dtype), getattr(tc, dtype.name)
    x = tc.asarray(items)
    assert x.dtype == dtype == own and repr(x) == repr(items) and x.tolist() == items.tolist()
    for made in tc.array(NUMBERS, own), tc.array(NUMBERS, dtype.name), pickle.loads(pickle.dumps(x)), tc.from_dlpack(x):
        assert_same_bits(made, items)
    assert_same_bits(x * items[0, 0], items * items[0, 0])
    x[0] += 1
    items[0] += 1
    assert_same_bits(x, items)


@both_types
def test_functions_of_types(dtype):
    assert tc.finfo(dtype.name).eps == ml_dtypes.finfo(dtype).eps
    assert tc.isdtype(dtype, "real floating") and tc.isdtype(dtype, dtype) and not tc.isdtype(tc.float32, dtype)
    assert tc.result_type(dtype.name, tc.int8) == dtype and tc.can_cast(dtype, tc.float32)
    assert dtype.name not in tc.__array_namespace_info__().dtypes()


@pytest.mark.parametrize("dtype, code", [("float16", 2), ("bfloat16", 4)])
def test_dlpack(dtype, code):
    items = np.array(NUMBERS, dtype)
    x = tc.asarray(items)
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    # A DLTensor's type follows its data, device and ndim.
    for name, version, offset in (b"dltensor", None, 20), (b"dltensor_versioned", (1, 0), 52):
        capsule = x.__dlpack__(max_version=version)
        assert ctypes.string_at(pointer_in(capsule, name) + offset, 4) == bytes([code, 16, 1, 0])

    class Foreign:
        __dlpack__, __dlpack_device__ = x.__dlpack__, x.__dlpack_device__

    assert_same_bits(tc.from_dlpack(Foreign()), items)


@both_types
def test_numpy_and_h5py_read_the_files(tmp_path, dtype):
    items = np.array(NUMBERS, dtype)
    stored = items if dtype == "float16" else items.astype("float32")
    for name in "x.npy", "x.npz", "x.h5", "x.mtx":
        tc.save(tmp_path / name, tc.asarray(items))
        assert_same_bits(tc.load(tmp_path / name, dtype=dtype, key="arr_0" if name == "x.npz" else None), items)
    assert_same_bits(np.load(tmp_path / "x.npy"), stored)
    assert_same_bits(np.load(tmp_path / "x.npz")["arr_0"], stored)
    with h5py.File(tmp_path / "x.h5") as file:
        assert_same_bits(file["data"][()], stored)
        assert_same_bits(tc.asarray(file["data"], dtype), items)


def test_small_probabilities_are_drawn():
    drawn = tc.random.default_rng(1).choice(4096, 100_000, p=np.full(4096, 1 / 4096, "float16"))
    assert len(np.unique(np.asarray(drawn))) == 4096


def test_a_file_of_ml_dtypes_needs_its_type(tmp_path):
    items = np.array(NUMBERS, "bfloat16")
    np.save(tmp_path / "x.npy", items)
    assert_same_bits(tc.load(tmp_path / "x.npy", dtype=tc.bfloat16), items)
    with pytest.raises(ValueError, match="if they are bfloat16"):
        tc.load(tmp_path / "x.npy")


def test_ml_dtypes_is_optional(run_script):
    done = run_script("""
        import sys
        assert "ml_dtypes" not in sys.modules
        sys.modules["ml_dtypes"] = None
        x = tc.bfloat16(tc.asarray(np.float16([257, 259])))
        print(x.astype("float32"))
        try:
            tc.asnumpy(x)
        except ImportError as error:
            print(error)
        """)
    assert "[256. 260.]" in done.stdout and "ml_dtypes; install" in done.stdout
