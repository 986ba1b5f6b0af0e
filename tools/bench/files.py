#!/usr/bin/env python3
"""Times tilecl's file readers beside pandas and h5py, and checks every result.

It needs NumPy, pandas, h5py and Pillow, and 2 GB in TMPDIR.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from PIL import Image

TILECL = Path(__file__).resolve().parents[2] / "build" / "tilecl"
RUNS = 3


@dataclass
class Data:
    """A job's input, and the mean of its items."""

    source: dict[str, str]
    mean: float
    result_bytes: int = 0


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
    job = {"version": 1, "inputs": {"x": data.source}, "steps": ["m = mean(mean(x, axis=0))"], "print": ["m"]}
    (folder / "job.json").write_text(json.dumps(job))
    command = ["time", "--format=%M", "--output=peak", str(TILECL), "run", "job.json", "--json"]
    return float(json.loads(subprocess.check_output(command, cwd=folder))["m"])


def run_pandas(folder: Path) -> float:
    return float(pd.read_csv(folder / "x.csv").to_numpy().mean())


def run_h5py(folder: Path) -> float:
    with h5py.File(folder / "x.h5") as file:
        total = sum((file[key][()] for key in file), np.zeros((16, 16)))
        return float(total.mean()) / len(file)


@dataclass
class Case:
    make: Callable[[Path, int], Data]
    size: int
    peer: Callable[[Path], float] | None = None


CASES = {
    "csv": Case(make_csv, 1000, run_pandas),
    "datasets": Case(make_datasets, 200_000, run_h5py),
    "gzip-datasets": Case(partial(make_datasets, compression="gzip"), 200_000, run_h5py),
    "stack": Case(make_stack, 100_000),
    **{end: Case(partial(make_array, ending=end), 20_000_000) for end in ("npy", "npz", "h5", "mtx", "png", "bin")},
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
        if case.peer:
            contenders.append((partial(case.peer, folder), data.mean))
        short, long, *peer = time_in_turns(contenders)
        peak = int((folder / "peak").read_text()) * 1024
    line = f"{name:14} {long:7.2f} s {long / short:5.1f} x a tenth {peak >> 20:6} MiB"
    if data.result_bytes:
        line += f" ({peak / data.result_bytes:.2f} x the result)"
    return line + "".join(f"; the peer takes {seconds:.2f} s" for seconds in peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; by default all")
    for name in parser.parse_args().cases or CASES:
        if name not in CASES:
            parser.error(f"there is no case '{name}'")
        print(measure(name, CASES[name]), flush=True)


if __name__ == "__main__":
    main()
