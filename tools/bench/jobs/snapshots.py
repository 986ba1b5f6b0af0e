"""Times a stencil that saves every 100th step against computing alone and writing alone, and checks its frames.

python3 tools/bench/jobs/snapshots.py build/tilecl [--n 1024 4096] [--frames 24] [--every 100] [--folder DIR]

A CPU wants about `--n 256 --frames 8`. The folder should be on a local disk.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

STEP = "u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])"
SAVE = {"save": {"u": "frames/{frames}_{i}.npy"}}
PASSES = {"for": "i", "range": [1, "frames * every + 1"]}
FRAMES = {"for": "i", "range": ["every", "frames * every + 1", "every"]}
LOOPS: dict[str, dict[str, Any]] = {
    "computing": PASSES | {"steps": [STEP]},
    "writing": FRAMES | {"steps": [SAVE]},
    "with an if": PASSES | {"steps": [STEP, {"if": "i % every == 0", "steps": [SAVE]}]},
    "nested": FRAMES | {"steps": [{"for": "j", "range": ["every"], "steps": [STEP]}, SAVE]},
}


def seconds_of(program: str, folder: Path, loop: dict[str, Any], params: dict[str, int]) -> float:
    """Until the device is idle and the last frame has appeared. A short round comes first, to compile and allocate."""
    # Saving a name twice waits for the first file of that name, and so for all the files before it.
    wait = ["mark = zeros(1, 'uint8')", *[{"save": {"mark": "end.bin"}}] * 2]
    start = ["u = float32(arange(n)[:, None] % 17 + arange(n) % 13)", "start = clock()"]
    one_round = [*start, loop, *wait, "seconds = clock() - start"]
    steps = [{"for": "frames", "in": [6, "timed"], "steps": one_round}]
    job = {"version": 1, "params": params, "steps": steps, "print": ["seconds"]}
    shutil.rmtree(folder / "frames", ignore_errors=True)
    (folder / "job.json").write_text(json.dumps(job))
    run = subprocess.run([program, "run", folder / "job.json", "--json"], check=True, stdout=subprocess.PIPE)
    return float(json.loads(run.stdout)["seconds"])


def check_frames(folder: Path, n: int, frames: int, every: int) -> bytes:
    """Follows a corner with NumPy as far as the second frame. Gives a sample of all the frames."""
    side = min(n, 2 * every + 64)
    u = (np.arange(side)[:, None] % 17 + np.arange(side) % 13).astype(np.float32)
    sample = b""
    for frame in range(1, frames + 1):
        saved = np.load(folder / f"frames/{frames}_{frame * every}.npy", mmap_mode="r")
        assert saved.shape == (n, n)
        sample += saved[:: max(n // 64, 1)].tobytes()
        if frame <= 2:
            for _ in range(every):
                u[1:-1, 1:-1] = np.float32(0.25) * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
            np.testing.assert_array_equal(saved[:60, :60], u[:60, :60])
    return sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--n", type=int, nargs="+", default=[1024, 4096], help="the sides of the grids")
    parser.add_argument("--frames", type=int, default=24)
    parser.add_argument("--every", type=int, default=100)
    parser.add_argument("--runs", type=int, default=2, help="of each, whose median counts")
    parser.add_argument("--folder")
    given = parser.parse_args()
    print("| Grid | Computing, s | Writing, s | Both, with an `if` | Both, nested |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=given.folder) as scratch:
        for n in given.n:
            params = {"n": n, "timed": given.frames, "every": given.every}
            times, samples = {}, set()
            for name, loop in LOOPS.items():
                runs = [seconds_of(given.program, Path(scratch), loop, params) for _ in range(given.runs)]
                times[name] = statistics.median(runs)
                if name not in ("computing", "writing"):
                    samples.add(check_frames(Path(scratch), n, given.frames, given.every))
            assert len(samples) == 1, "the two loops have saved different frames"
            computing, writing, *both = times.values()
            cells = [f"{seconds:.3f} s, {seconds / max(computing, writing):.2f} x" for seconds in both]
            print(f"| {n} x {n} | {computing:.3f} | {writing:.3f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
