"""load() and save(), and arrays that are read on demand."""

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import tilecl as tc
from comparing import assert_same

ITEMS = np.arange(24, dtype=np.uint8).reshape(4, 6)


class Source:
    """It has only a shape, a type and slicing, and counts what is read."""

    def __init__(self, items):
        self._items, self.shape, self.dtype, self.largest_read = items, items.shape, items.dtype, 0

    def __getitem__(self, index):
        self.largest_read = max(self.largest_read, self._items[index].nbytes)
        return self._items[index]


@pytest.mark.parametrize("ending", ["npy", "npz", "h5", "csv", "png", "mtx", "bin"])
def test_what_is_saved_loads_again(tmp_path, ending):
    path = tmp_path / f"x.{ending}"
    tc.save(path, tc.asarray(ITEMS) + 1)
    options = {"bin": {"shape": (4, -1)}, "npz": {"key": "arr_0"}}.get(ending, {})
    assert_same(tc.load(path, dtype=tc.uint8, **options), ITEMS + 1)


def test_files_are_those_of_numpy_scipy_and_h5py(tmp_path):
    tc.save(tmp_path / "x", ITEMS)
    tc.save(tmp_path / "x.h5", ITEMS, key="group/x")
    tc.save(tmp_path / "x.mtx", tc.sparse.csr_array(ITEMS / 7))
    np.savez(tmp_path / "both", a=ITEMS, b=ITEMS.T)
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), ITEMS, strict=True)
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "x.mtx", spmatrix=False).toarray(), ITEMS / 7)
    with h5py.File(tmp_path / "x.h5") as file:
        np.testing.assert_array_equal(file["group/x"], ITEMS)
    with tc.load(tmp_path / "both.npz") as archive:
        assert_same(list(archive.values()), [ITEMS, ITEMS.T])
    assert_same(tc.load(tmp_path / "x.mtx").toarray(), ITEMS / 7)


def test_options_of_tables(tmp_path):
    (tmp_path / "t.csv").write_text("town;size\nUlm;1,5\nBonn;2\n")
    assert_same(tc.load(tmp_path / "t.csv", column="size", delimiter=";", decimal=","), np.array([1.5, 2]))
    codes, labels = tc.load(tmp_path / "t.csv", column="town", header=True, delimiter=";", categories=True)
    assert [labels[code] for code in codes.tolist()] == ["Ulm", "Bonn"]
    with pytest.raises(TypeError, match="skip_rows"):
        tc.load(tmp_path / "t.csv", skip_rows="two")


def test_a_source_streams_through_less_memory_than_it_has():
    items = np.random.default_rng(1).integers(0, 99, (67, 101, 301)).astype(">i4")
    source = Source(items)
    with tc.Context(limits="memory=1MiB"):
        x = tc.asarray(source)
        assert source.largest_read == 0
        assert_same(x.sum(axis=0), items.sum(axis=0))
        assert 0 < source.largest_read <= 1 << 20
        x[0] = 0
    assert items[0].any()


def test_memmaps_and_datasets(tmp_path):
    np.save(tmp_path / "x.npy", ITEMS)
    assert_same(tc.asarray(np.load(tmp_path / "x.npy", mmap_mode="r")[1:]) * 2, ITEMS[1:] * 2)
    changing = np.load(tmp_path / "x.npy", mmap_mode="r+")
    lazy = tc.asarray(changing) * 2
    changing[:] = 0
    assert_same(lazy, ITEMS * 2)
    with h5py.File(tmp_path / "x.h5", "w") as file:
        dataset = file.create_dataset("x", data=ITEMS, chunks=(2, 2), compression="gzip")
        assert_same(tc.multiply(dataset, 2), ITEMS * 2)
        kept, assigned = tc.array(dataset), tc.empty_like(ITEMS)
        assigned[:] = dataset
    assert_same([kept, assigned], [ITEMS, ITEMS])


def test_an_archive_goes_into_an_open_file(tmp_path):
    with open(tmp_path / "x.npz", "wb") as file:
        tc.savez(file, x=tc.asarray(ITEMS))
    np.testing.assert_array_equal(np.load(tmp_path / "x.npz")["x"], ITEMS)


@pytest.mark.parametrize("size", [10, 10**7])
def test_a_sources_error_reaches_the_caller(size):
    class Broken(Source):
        def __getitem__(self, index):
            raise ConnectionError("gone")

    class Reentrant(Source):
        def __getitem__(self, index):
            return tc.ones(3)

    with pytest.raises(ConnectionError, match="gone"):
        float(tc.sum(Broken(np.ones(size, np.float32))))
    with pytest.raises(RuntimeError, match="on demand"):
        float(tc.sum(Reentrant(np.ones(size, np.float32))))
    assert float(tc.sum(Source(np.ones(size, np.float32)))) == size
