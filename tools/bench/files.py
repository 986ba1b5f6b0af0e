#!/usr/bin/env python3
"""Times tilecl's file readers beside pandas, h5py, tifffile and Pillow, and checks every result.

It needs NumPy, pandas, h5py, Pillow, SciPy, soundfile and tifffile, and 5 GB in TMPDIR.
"""

import argparse
import gzip
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import scipy.sparse
import soundfile
import tifffile
from PIL import Image

TILECL = Path(__file__).resolve().parents[2] / "build" / "tilecl"
RUNS = 3


@dataclass
class Data:
    """A job's input, and the mean of its items."""

    source: dict[str, str]
    mean: float
    result_bytes: int = 0
    step: str = "m = mean(mean(x, axis=0))"


def values(count: int) -> np.ndarray:
    return np.random.default_rng(1).random(count).round(6)


def make_csv(folder: Path, megabytes: int) -> Data:
    block = values(1_000_000).reshape(-1, 10)
    text = "".join(",".join(f"{item:.6f}" for item in row) + "\n" for row in block)
    repeats = math.ceil(megabytes * 1e6 / len(text))
    with (folder / "x.csv").open("w") as file:
        file.write(",".join("abcdefghij") + "\n")
        file.writelines(text for _ in range(repeats))
    return Data({"path": "x.csv"}, block.mean(), block.nbytes * repeats)


def make_datasets(folder: Path, count: int, compression: str | None = None) -> Data:
    images = values(100 * 16 * 16).astype(np.float32).reshape(100, 16, 16)
    with h5py.File(folder / "x.h5", "w") as file:
        for number in range(count):
            file.create_dataset(f"image{number}", data=images[number % 100], compression=compression)
    return Data({"path": "x.h5", "key": "image*"}, float(images.mean(dtype=np.float64)))


def make_array(folder: Path, count: int, ending: str) -> Data:
    items = values(count).reshape(-1, 1000)
    path = folder / f"x.{ending}"
    if ending == "npy":
        np.save(path, items)
    elif ending == "npz":
        np.savez_compressed(path, items)
    elif ending == "h5":
        with h5py.File(path, "w") as file:
            file.create_dataset("x", data=items, compression="gzip")
    elif ending == "mtx":
        banner = f"%%MatrixMarket matrix array real general\n{len(items)} 1000\n"
        path.write_text(banner + "\n".join(map(str, items.ravel().tolist())))
    elif ending == "png":
        items = (items * 256).astype(np.uint8)
        Image.fromarray(items).save(path)
    else:
        items.tofile(path)
    return Data({"path": path.name, "dtype": "float64"}, items.mean())


def make_stack(folder: Path, count: int) -> Data:
    items = values(256)
    for number in range(count):
        np.save(folder / f"{number}.npy", items)
    return Data({"path": "*.npy"}, items.mean())


def make_gzip(folder: Path, megabytes: int) -> Data:
    data = make_csv(folder, megabytes)
    (folder / "x.csv.gz").write_bytes(gzip.compress((folder / "x.csv").read_bytes(), 1))
    return Data({"path": "x.csv.gz"}, data.mean)


def scene(height: int, width: int, seed: int) -> np.ndarray:
    """Smooth shapes from 0 to 1."""
    rows, columns = np.indices((height, width))
    return np.asarray((np.sin(rows / 37 + seed) * np.cos(columns / 53) + 1) / 2)


def make_tiff(folder: Path, count: int, compression: str | None = None) -> Data:
    random = np.random.default_rng(1)
    pages = [random.poisson(100 + 900 * scene(1024, 1024, seed)).astype(np.uint16) for seed in range(4)]
    stack = (pages[number % 4] for number in range(count))
    form: dict[str, Any] = {"shape": (count, 1024, 1024), "dtype": "uint16", "compression": compression}
    tifffile.imwrite(folder / "x.tif", stack, **form, bigtiff=True, compressionargs={"level": 1} if compression else None)
    return Data({"path": "x.tif"}, float(np.mean(pages)))


def make_jpegs(folder: Path, count: int) -> Data:
    colours = np.stack([scene(480, 640, seed) for seed in range(3)], axis=-1)
    noise = np.random.default_rng(1).normal(0, 5, colours.shape)
    Image.fromarray((colours * 200 + 28 + noise).astype(np.uint8)).save(folder / "0.jpg", quality=90)
    for number in range(1, count):
        (folder / f"{number}.jpg").write_bytes((folder / "0.jpg").read_bytes())
    return Data({"path": "*.jpg"}, float(np.asarray(Image.open(folder / "0.jpg")).mean()))


def make_recording(folder: Path, count: int, ending: str) -> Data:
    samples = (values(count) * 1000).astype(np.int16).reshape(-1, 2)
    soundfile.write(folder / f"x.{ending}", samples, 48000)
    return Data({"path": f"x.{ending}"}, samples.mean())


def make_netcdf(folder: Path, count: int) -> Data:
    items = (values(count) * 1000).astype(np.int16).reshape(-1, 1000)
    with h5py.File(folder / "x.nc", "w") as file:
        file.create_dataset("x", data=items).attrs.update(scale_factor=0.5, _FillValue=np.int16(-1))
    return Data({"path": "x.nc"}, items.mean() / 2)


def make_records(folder: Path, count: int) -> Data:
    records = np.zeros(count, [("n", "<i4"), ("w", "<f8")])
    records["w"] = values(count)
    np.save(folder / "x.npy", records)
    return Data({"path": "x.npy", "field": "w"}, records["w"].mean())


def make_sparse(folder: Path, count: int) -> Data:
    matrix = scipy.sparse.random_array((count // 10, count // 10), density=100 / count, format="csr", rng=1)
    scipy.sparse.save_npz(folder / "x.npz", matrix)
    return Data({"path": "x.npz"}, matrix.data.mean(), step="m = mean(x.data)")


def time_in_turns(contenders: list[tuple[Callable[[], float], float]]) -> list[float]:
    """The median seconds of each piece of work, which has to give the mean beside it."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(RUNS + 1):
        for (work, expected), samples in zip(contenders, seconds, strict=True):
            start = time.perf_counter()
            result = work()
            samples.append(time.perf_counter() - start)
            if not math.isclose(result, expected, rel_tol=1e-4):
                raise SystemExit(f"a mean of {result} should be {expected}")
    return [statistics.median(samples[1:]) for samples in seconds]


def run_tilecl(folder: Path, data: Data) -> float:
    job = {"version": 1, "inputs": {"x": data.source}, "steps": [data.step], "print": ["m"]}
    (folder / "job.json").write_text(json.dumps(job))
    command = ["time", "--format=%M", "--output=peak", str(TILECL), "run", "job.json", "--json"]
    return float(json.loads(subprocess.check_output(command, cwd=folder))["m"])


def run_pandas(folder: Path) -> float:
    return float(pd.read_csv(folder / "x.csv").to_numpy().mean())


def run_h5py(folder: Path) -> float:
    with h5py.File(folder / "x.h5") as file:
        total = sum((file[key][()] for key in file), np.zeros((16, 16)))
        return float(total.mean()) / len(file)


def run_tifffile(folder: Path) -> float:
    return float(tifffile.imread(folder / "x.tif", maxworkers=os.cpu_count()).mean(axis=0).mean())


def run_tifffile_by_pages(folder: Path) -> float:
    with tifffile.TiffFile(folder / "x.tif") as file:
        total = np.zeros((1024, 1024))
        for page in file.pages:
            total += page.asarray()
        return float(total.mean()) / len(file.pages)


def run_pillow(folder: Path) -> float:
    paths = list(folder.glob("*.jpg"))
    stack = np.empty((len(paths), 480, 640, 3), np.uint8)

    def read(number: int) -> None:
        with Image.open(paths[number]) as image:
            stack[number] = np.asarray(image)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(read, range(len(paths))))
    return float(stack.mean(axis=0).mean())


def run_pillow_by_images(folder: Path) -> float:
    """Each thread sums its share of the images as integers."""
    paths, threads = list(folder.glob("*.jpg")), os.cpu_count() or 1

    def total_of(first: int) -> float:
        total = np.zeros((480, 640, 3), np.uint32)
        for path in paths[first::threads]:
            with Image.open(path) as image:
                total += np.asarray(image)
        return float(total.mean())

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(total_of, range(threads))) / len(paths)


@dataclass
class Case:
    make: Callable[[Path, int], Data]
    size: int
    peers: tuple[Callable[[Path], float], ...] = ()


CASES = {
    "csv": Case(make_csv, 1000, (run_pandas,)),
    "datasets": Case(make_datasets, 200_000, (run_h5py,)),
    "gzip-datasets": Case(partial(make_datasets, compression="gzip"), 200_000, (run_h5py,)),
    "stack": Case(make_stack, 100_000),
    **{end: Case(partial(make_array, ending=end), 20_000_000) for end in ("npy", "npz", "h5", "mtx", "png", "bin")},
    "tiff": Case(make_tiff, 2048, (run_tifffile, run_tifffile_by_pages)),
    "deflate-tiff": Case(partial(make_tiff, compression="zlib"), 2048, (run_tifffile, run_tifffile_by_pages)),
    "jpegs": Case(make_jpegs, 2000, (run_pillow, run_pillow_by_images)),
    **{end: Case(partial(make_recording, ending=end), 50_000_000) for end in ("wav", "flac")},
    "gzip-csv": Case(make_gzip, 90),
    "netcdf": Case(make_netcdf, 50_000_000),
    "field": Case(make_records, 20_000_000),
    "sparse-npz": Case(make_sparse, 5_000_000),
}


def measure(name: str, case: Case) -> str:
    with tempfile.TemporaryDirectory() as small_place, tempfile.TemporaryDirectory() as place:
        small_folder, folder = Path(small_place), Path(place)
        tenth, data = case.make(small_folder, case.size // 10), case.make(folder, case.size)
        os.sync()
        contenders: list[tuple[Callable[[], float], float]] = [
            (partial(run_tilecl, small_folder, tenth), tenth.mean),
            (partial(run_tilecl, folder, data), data.mean),
        ]
        contenders += [(partial(peer, folder), data.mean) for peer in case.peers]
        short, long, *peers = time_in_turns(contenders)
        peak = int((folder / "peak").read_text()) * 1024
    line = f"{name:14} {long:7.2f} s {long / short:5.1f} x a tenth {peak >> 20:6} MiB"
    if data.result_bytes:
        line += f" ({peak / data.result_bytes:.2f} x the result)"
    return line + "".join(f"; {peer.__name__} takes {took:.2f} s" for peer, took in zip(case.peers, peers, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; by default all")
    for name in parser.parse_args().cases or CASES:
        if name not in CASES:
            parser.error(f"there is no case '{name}'")
        print(measure(name, CASES[name]), flush=True)


if __name__ == "__main__":
    main()
