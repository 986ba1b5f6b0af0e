"""Times the recipes of examples/ at full size and at a tenth of it, beside CuPy where that is installed."""

import argparse
import importlib.util
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from library import Context
from timing import median_seconds

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"

# The params for a share of the full size.
RESIDENT: dict[str, Callable[[float], dict[str, float]]] = {
    "trimmed-moments": lambda share: {"rows": int(200_000 * share)},
    "bucket-fill": lambda share: {"n": int(500_000 * share), "capacity": int(43_000 * share)},
    "sum-by-id": lambda share: {"n": int(100_000 * share)},
    "block-means": lambda share: {"side": int(4096 * share**0.5) * 4},
    "interval-queries": lambda share: {"n": int(1e7 * share)},
    "join": lambda share: {"n": int(1e8 * share)},
    "close-pairs": lambda share: {"n": int(1e7 * share), "radius": 0.005 / share ** (1 / 3)},
    "stereo": lambda share: {"height": int(1080 * share), "width": 1920, "reach": 64},
    "scatter-matrix": lambda share: {"rows": int(50_000 * share), "variables": 100},
    "fft-filter": lambda share: {"height": int(1080 * share), "width": 1920},
    "regression": lambda share: {"rows": int(1e8 * share)},
    "monte-carlo": lambda share: {"samples": int(1e11 * share)},
    "k-means": lambda share: {"n": int(1e7 * share), "clusters": 64},
    "hierarchical": lambda share: {"n": int(20_000 * share)},
    "pagerank": lambda share: {"pages": int(1e7 * share), "edges": int(1e8 * share)},
    "genetic": lambda share: {"size": int(1e6 * share)},
    "fewest-piles": lambda share: {"most": int(1e7 * share), "n": int(1e7 * share) - 1},
    "memory-access": lambda share: {"n": int(2**27 * share), "pairs": int(100_000 * share)},
    "crossovers": lambda share: {"doublings": 18, "side": int(16384 * share**0.5)},
}
SMALL_MEMORY = ["--limit", "memory=2GiB,host_memory=2GiB"]


def write_sets(folder: Path, share: float) -> list[str]:
    count = int(4e6 * share)
    words = np.random.default_rng(1).integers(0, 2 * count, (count, 4)).tolist()
    (folder / "sets.txt").write_text("".join(f"s{n} w{a} w{b} w{c} w{d}\n" for n, (a, b, c, d) in enumerate(words)))
    return ["--input", "sets=sets.txt", "--output", "sharers=sharers.txt"]


def write_images(folder: Path, share: float) -> list[str]:
    import h5py

    images = np.random.default_rng(1).integers(0, 256, (101, 224, 224, 3), dtype=np.uint8)
    with h5py.File(folder / "images.h5", "w") as file:
        for number in range(int(200_000 * share)):
            file[str(number)] = images[number % len(images)]
    outputs = ["average=mean.npy", "deviation=deviation.npy", "picture=both.png"]
    return ["--input", "images=images.h5", *(f"--output={output}" for output in outputs), *SMALL_MEMORY]


def write_matrices(folder: Path, share: float) -> list[str]:
    side = int(32768 * share**0.5)
    for seed, name in enumerate("ab"):
        subprocess.run(
            ["tilecl", "eval", f"uniform(({side}, {side}), {seed})", "-o", folder / f"{name}.npy"], check=True
        )
    return ["--input", "a=a.npy", "--input", "b=b.npy", "--output", "c=c.npy", *SMALL_MEMORY]


# Each writes its inputs, and gives the command's arguments.
FROM_FILES = {"set-overlap": write_sets, "image-batches": write_images, "big-matmul": write_matrices}


def time_resident(name: str, share: float, with_peer: bool) -> dict[str, float]:
    folder = EXAMPLES / name
    job = json.loads(re.sub(r"(?m)^\s*//.*", "", (folder / "job.json").read_text()))
    job["params"] |= RESIDENT[name](share)
    job["print"] += list(job.pop("outputs", {}))
    context = Context()
    names = list(job["inputs"])
    only_inputs, parsed = context.parse(job | {"steps": [], "print": names}, folder), context.parse(job, folder)

    def prepare() -> Callable[[], Any]:
        # Anew each time, since a sparse matrix would keep its transpose.
        inputs = context.run(only_inputs, {}, names)
        return lambda: context.run(parsed, inputs, job["print"])

    seconds, results = median_seconds(prepare)
    if not with_peer:
        return {"seconds": seconds}
    inputs = context.run(only_inputs, {}, names)
    peer = time_peer(name, job["params"], names, lambda text: context.read(text, inputs | results))
    return {"seconds": seconds, **peer}


def time_peer(name: str, params: dict[str, Any], inputs: list[str], read: Callable[[str], Any]) -> dict[str, float]:
    """`read` evaluates an expression of tilecl's inputs and results."""
    import cupy
    import cupy_peers

    if name not in cupy_peers.PEERS:
        return {}
    cupy.get_default_memory_pool().free_all_blocks()
    peer, result = cupy_peers.PEERS[name]
    given = params | {key: cupy_peers.on_device(key, read) for key in inputs}
    seconds, (theirs, _) = median_seconds(lambda: lambda: (peer(**given), cupy.cuda.Device().synchronize()))
    ours = read(result)
    return {"cupy_seconds": seconds, "relative_gap": float(np.linalg.norm(ours - theirs.get()) / np.linalg.norm(ours))}


def time_command(name: str, share: float, runs: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["tilecl", "run", str(EXAMPLES / name / "job.json"), *FROM_FILES[name](Path(folder), share)]
        for _ in range(runs):
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return {"seconds": time.perf_counter() - start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*RESIDENT, *FROM_FILES])
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    arguments = parser.parse_args()
    has_cupy = importlib.util.find_spec("cupy") is not None
    for name in arguments.names:
        if name in FROM_FILES:
            tenth, full = time_command(name, arguments.share / 10, 2), time_command(name, arguments.share, 1)
        else:
            tenth, full = (
                time_resident(name, arguments.share / 10, False),
                time_resident(name, arguments.share, has_cupy),
            )
        print(json.dumps({"name": name, "tenth_seconds": tenth["seconds"], **full}), flush=True)


if __name__ == "__main__":
    main()
