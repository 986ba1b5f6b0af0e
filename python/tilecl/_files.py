"""load() and save(). docs/files.md describes the formats and their options."""

import errno
import operator
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self

import numpy

from tilecl import _core
from tilecl._aliasing import not_scalar, read_only
from tilecl._array import ndarray
from tilecl._context import checked_device, current_context
from tilecl._conversion import asarray, asnumpy
from tilecl._dtypes import is_bfloat16, type_name
from tilecl.sparse import csr_array

FileName = str | os.PathLike[str]


class NpzFile(Mapping[str, ndarray]):
    """The arrays of a .npz file by their names. Each is loaded when it is asked for."""

    def __init__(self, path: Path, load_member: Callable[[str], ndarray]) -> None:
        with zipfile.ZipFile(path) as archive:
            self.files = [name.removesuffix(".npy") for name in archive.namelist()]
        self._load_member = load_member

    def __getitem__(self, key: str) -> ndarray:
        if key not in self.files:
            raise KeyError(f"{key!r} is not in the archive, which has {self.files}")
        return self._load_member(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        """It keeps no file open."""


def _is_sparse(members: set[str]) -> bool:
    """Whether they are those of SciPy's save_npz."""
    return {"format", "shape", "data"} <= members and bool({"indptr", "row", "coords", "offsets"} & members)


def load(
    file: FileName,
    mmap_mode: str | None = None,
    allow_pickle: bool = False,
    *,
    dtype: Any = None,
    key: str | None = None,
    columns: Sequence[int | str] | None = None,
    column: int | str | None = None,
    ragged: bool = False,
    categories: bool = False,
    skip_rows: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    shape: Sequence[int] | None = None,
    offset: int = 0,
    missing: Sequence[str | float] | str | float = (),
    skip_footer: int = 0,
    keep_empty_rows: bool = False,
    short_rows: bool = False,
    unpack: bool | None = None,
    field: str | None = None,
    records: bool = False,
    device: Any = None,
) -> Any:
    """The array in a .npy, .npz, .h5, .nc, .mat, .csv, .mtx, .png, .tif, .jpg, .wav, .flac or raw file.

    A * in the name or the key stacks the matches. Binary files are read on demand, so they may exceed memory. A .npz
    without a `key` gives a mapping; SciPy's sparse .npz and a .mtx of coordinates give a csr_array. With `categories`,
    a table gives its cells' codes and the list of their labels.
    """
    path, context = Path(file), checked_device(device) or current_context()
    if mmap_mode not in (None, "r", "c"):
        raise ValueError("writes to a loaded array never reach its file; leave mmap_mode out, and save() the result")
    if "*" not in str(path):
        os.stat(path)
    options = {
        "dtype": None if dtype is None else type_name(dtype),
        "key": key,
        "shape": shape,
        "offset": offset,
        "columns": columns,
        "column": column,
        "ragged": ragged,
        "skip_rows": skip_rows,
        "header": header,
        "delimiter": delimiter,
        "decimal": decimal,
        "encoding": encoding,
        "missing": [str(cell) for cell in numpy.array(missing, dtype=object).ravel()],
        "skip_footer": skip_footer,
        "keep_empty_rows": keep_empty_rows,
        "short_rows": short_rows,
        "unpack": unpack,
        "field": field,
        "records": records,
    }
    if categories:
        return _core.load_categories(context, path, options)

    def load_member(member: str | None) -> Any:
        loaded = _core.load(context, path, options | {"key": member})
        if not isinstance(loaded, ndarray):
            return loaded
        return read_only(loaded) if mmap_mode == "r" else not_scalar(loaded)

    if key is None and path.suffix.lower() == ".npz" and zipfile.is_zipfile(path):
        path = path.absolute()
        archive = NpzFile(path, load_member)
        return load_member(None) if _is_sparse(set(archive.files)) else archive
    return load_member(key)


def _write_whole(path: Path, write: Callable[[IO[bytes]], None]) -> None:
    """The file appears whole or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tilecl-") as folder:
        with open(Path(folder, path.name), "wb") as draft:
            write(draft)
        os.replace(draft.name, path)


def _storable(x: Any) -> numpy.ndarray[Any, Any]:
    """The formats have no bfloat16, and float32 holds each of its numbers."""
    items = asnumpy(x)
    return items.astype("float32") if is_bfloat16(items.dtype) else items


def _write_matrix_market(file: IO[bytes], matrix: Any) -> None:
    is_sparse = isinstance(matrix, csr_array)
    if matrix.ndim != 2:
        raise ValueError(f"a .mtx file holds a matrix, not the shape {matrix.shape}")
    values = _storable(matrix.data if is_sparse else matrix.T).ravel()
    field = {"f": "real", "c": "complex"}.get(values.dtype.kind, "integer")
    numbers = [values.real, values.imag] if field == "complex" else [values]
    places = [asnumpy(axis) + 1 for axis in matrix._coordinates()] if is_sparse else []
    sizes = " ".join(map(str, (*matrix.shape, values.size) if is_sparse else matrix.shape))
    header = f"%%MatrixMarket matrix {'coordinate' if is_sparse else 'array'} {field} general\n{sizes}"
    formats = ["%d"] * len(places) + ["%d" if field == "integer" else "%.17g"] * len(numbers)
    numpy.savetxt(file, numpy.rec.fromarrays([*places, *numbers]), formats, header=header, comments="")


def save(
    file: FileName,
    arr: Any,
    allow_pickle: bool = True,
    *,
    key: str | None = None,
    delimiter: str | None = None,
    columns: Sequence[str] | None = None,
    labels: Sequence[str] | Sequence[Sequence[str] | None] | None = None,
    ragged: bool = False,
    rate: int | None = None,
    range: Sequence[float] | None = None,
) -> None:
    """Writes a .npy, .npz, .h5, .csv, .json, .mtx, .png, .tif, .wav or .bin file, whole or not at all.

    No ending means .npy. A tuple of lines becomes the columns of a .csv; `labels` may then hold a list for each, or
    None for a column of numbers.
    """
    path = Path(file) if Path(file).suffix[1:2].isalpha() else Path(f"{os.fspath(file)}.npy")
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    if path.suffix.lower() == ".npz":
        key = key or "arr_0"
    if path.suffix.lower() == ".mtx":
        matrix = arr if isinstance(arr, csr_array) else asarray(arr)
        return _write_whole(path, lambda draft: _write_matrix_market(draft, matrix))
    is_per_column = labels is not None and not all(isinstance(label, str) for label in labels)
    options = {
        "key": key,
        "delimiter": delimiter,
        "columns": columns,
        "labels": None if is_per_column else labels,
        "column_labels": labels if is_per_column else None,
        "ragged": ragged,
        "rate": None if rate is None else operator.index(rate),
        "range": None if range is None else [float(end) for end in range],
    }
    if isinstance(arr, tuple) and arr and all(numpy.ndim(line) == 1 for line in arr):
        return _core.save(tuple(map(asarray, arr)), path, options)
    _core.save(arr if isinstance(arr, csr_array) else asarray(arr), path, options)


def _archive(write: Callable[..., None], file: FileName, unnamed: tuple[Any, ...], named: dict[str, Any]) -> None:
    arrays = {name: _storable(x) for name, x in named.items()}
    if hasattr(file, "write"):
        return write(file, *map(_storable, unnamed), **arrays)
    file = os.fspath(file)
    path = Path(file if file.lower().endswith(".npz") else f"{file}.npz")
    _write_whole(path, lambda draft: write(draft, *map(_storable, unnamed), **arrays))


def savez(file: FileName, *args: Any, **kwds: Any) -> None:
    """Writes several arrays into a .npz file, by their keywords. They have to fit the host's memory."""
    _archive(numpy.savez, file, args, kwds)


def savez_compressed(file: FileName, *args: Any, **kwds: Any) -> None:
    """As savez(), with compression."""
    _archive(numpy.savez_compressed, file, args, kwds)
