"""Fields and records, NetCDF's packing and sparse .npz files, against NumPy, h5py and SciPy."""

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import tilecl as tc
from comparing import assert_same

RECORD = np.dtype(
    [("n", "u1"), ("name", "S5"), ("w", "<f8"), ("v", "<i2", (2, 3)), ("at", [("x", "<f4"), ("z", "<c8")])], align=True
)


def write(path, items, chunks=None, **attributes):
    if path.suffix in (".npy", ".npz"):
        (np.save if path.suffix == ".npy" else np.savez_compressed)(path, items)
        return path
    with h5py.File(path, "w", userblock_size=512 if path.suffix == ".mat" else None) as file:
        file.create_dataset("d", data=items, chunks=chunks).attrs.update(attributes)
    return path


@pytest.mark.parametrize(("name", "chunks"), [("x.npy", None), ("x.npz", None), ("x.h5", None), ("x.nxs", (1000, 2))])
def test_fields_and_records(tmp_path, name, chunks):
    random = np.random.default_rng(1)
    records = np.zeros((20001, 3), RECORD)
    fields = {key: records[key] for key in "nwv"} | {f"at.{key}": records["at"][key] for key in "xz"}
    for items in fields.values():
        items[...] = random.uniform(0, 200, items.shape)
    path = write(tmp_path / name, records, chunks)
    key = {"key": "arr_0"} if name == "x.npz" else {}
    with tc.Context(limits="memory=1MiB"):
        for field, items in fields.items():
            assert_same(tc.load(path, field=field, **key), items)
        rows = tc.asnumpy(tc.load(path, records=True, **key))
    assert rows.shape == (20001, 3, RECORD.itemsize)
    np.testing.assert_array_equal(rows.view(RECORD)[..., 0], records)
    for field, words in (None, "n, name, w, v, at.x, at.z"), ("name", "text"), ("ww", "no field 'ww'"):
        with pytest.raises(ValueError, match=words):
            tc.load(path, field=field, **key)


def test_a_field_beside_text_of_any_length(tmp_path):
    path = write(tmp_path / "x.h5", np.array([("a", 1.5), ("bcd", 2)], [("s", h5py.string_dtype()), ("w", ">f4")]))
    assert_same(tc.load(path, field="w"), np.float32([1.5, 2]))
    with pytest.raises(ValueError, match="variable length"):
        tc.load(path, records=True)


@pytest.mark.parametrize("chunks", [None, (2,)])
def test_array_types(tmp_path, chunks):
    items = np.arange(30, dtype="int32").reshape(5, 2, 3)
    with h5py.File(tmp_path / "x.he5", "w") as file:
        file.create_dataset("d", (5,), np.dtype((">i4", (2, 3))), chunks=chunks)[...] = items
    assert_same(tc.load(tmp_path / "x.he5"), items)


@pytest.mark.parametrize("name", ["x.npy", "x.hdf"])
@pytest.mark.parametrize(("own", "dtype"), [("longdouble", "float64"), ("clongdouble", "complex128")])
def test_long_doubles(tmp_path, name, own, dtype):
    items = (np.arange(5) * (1 + 2j if dtype == "complex128" else 1)).astype(own) / 3
    with pytest.warns(tc.TileclWarning, match="long doubles"):
        np.testing.assert_array_equal(tc.load(write(tmp_path / name, items)), items.astype(dtype), strict=True)


@pytest.mark.parametrize(
    ("stored", "attributes", "expected"),
    [
        (np.int16([2, -9, 4]), {"scale_factor": 0.5, "add_offset": 10.0, "_FillValue": -9}, [11, np.nan, 12]),
        (np.array([2, -9], ">i2"), {"scale_factor": np.float32(0.25)}, np.float32([0.5, -2.25])),
        (np.int8([-1, 5]), {"_Unsigned": "true"}, np.uint8([255, 5])),
        (np.int8([-1, -2]), {"_Unsigned": np.bytes_("true"), "_FillValue": np.int8(-1)}, np.float32([np.nan, 254])),
        (np.uint8([0, 7, 8]), {"missing_value": [-9999, 7]}, np.float32([0, np.nan, 8])),
        (np.float32([1e20, 3]), {"missing_value": 1e20}, np.float32([np.nan, 3])),
        (np.int32([2**24 + 1, 0]), {"_FillValue": 0}, [2**24 + 1, np.nan]),
    ],
)
def test_netcdf_is_unpacked(tmp_path, stored, attributes, expected):
    assert_same(tc.load(write(tmp_path / "x.nc", stored, (1,), **attributes)), np.asarray(expected))
    assert_same(tc.load(write(tmp_path / "x.h5", stored, **attributes), unpack=True), np.asarray(expected))
    np.testing.assert_array_equal(tc.load(tmp_path / "x.nc", unpack=False), stored)
    with pytest.warns(tc.TileclWarning, match='"unpack": true'):
        np.testing.assert_array_equal(tc.load(tmp_path / "x.h5"), stored)


def test_floats_that_netcdf_never_wrote(tmp_path):
    assert_same(tc.load(write(tmp_path / "x.nc", np.float32([1, 9.969209968386869e36]))), np.float32([1, np.nan]))


def test_matlab_and_older_formats(tmp_path):
    with pytest.warns(tc.TileclWarning, match="axes in reverse"):
        assert_same(tc.load(write(tmp_path / "x.mat", np.eye(2, 3), MATLAB_class="double")), np.eye(2, 3))
    scipy.io.savemat(tmp_path / "old.mat", {"x": [1]})
    scipy.io.savemat(tmp_path / "oldest.mat", {"x": [1]}, format="4")
    with scipy.io.netcdf_file(tmp_path / "old.nc", "w") as file:
        file.createDimension("x", 1)
    for name, words in ("old.mat", "MATLAB.*-v7.3"), ("oldest.mat", "-v7.3"), ("old.nc", "classic NetCDF.*nccopy"):
        with pytest.raises(ValueError, match=words):
            tc.load(tmp_path / name)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
def test_sparse_npz(tmp_path, form):
    matrix = scipy.sparse.random_array((12, 9), density=0.3, dtype="float32", rng=1)
    scipy.sparse.save_npz(tmp_path / "x.npz", matrix.tobsr((2, 3)) if form == "bsr" else matrix.asformat(form))
    tc.save(tmp_path / "y.npz", tc.load(tmp_path / "x.npz"))
    np.testing.assert_array_equal(scipy.sparse.load_npz(tmp_path / "y.npz").toarray(), matrix.toarray(), strict=True)


@pytest.mark.parametrize(("indptr", "column"), [([0, 2, 1], 0), ([0, 1, 5], 0), ([0, 1], 0), ([0, 1, 1], 2)])
def test_a_damaged_sparse_npz(tmp_path, indptr, column):
    np.savez(tmp_path / "x.npz", format=b"csr", shape=(2, 2), data=[1.0], indices=[column], indptr=indptr)
    with pytest.raises((ValueError, IndexError), match="x.npz"):
        tc.load(tmp_path / "x.npz")


@pytest.mark.parametrize("shape", [(), (0, 3), (1100, 1001)])
def test_numpy_reads_a_saved_npz(tmp_path, shape):
    items = np.random.default_rng(1).integers(0, 999, shape).astype("int16")
    tc.save(tmp_path / "x.npz", items, key="größe")
    with np.load(tmp_path / "x.npz") as archive:
        assert archive.files == ["größe"]
        np.testing.assert_array_equal(archive["größe"], items, strict=True)
