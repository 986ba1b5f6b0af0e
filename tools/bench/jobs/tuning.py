"""Compares what `tilecl tune` finds in a given time, from an empty cache, with a search of all the sets.

python3 tools/bench/jobs/tuning.py build/tilecl [--n 2048] [--seconds 60]
"""

import argparse
import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "tuned-product"


def search(program: str, folder: Path, n: int, seconds: float) -> dict[str, float]:
    """The milliseconds of each set that works, the fastest first."""
    start = time.perf_counter()
    command = [program, "tune", "job.json", "--param", f"n={n}", "--seconds", str(seconds)]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise SystemExit(run.stderr[-2000:])
    rows = run.stdout.splitlines()[1:]
    times = {found[2]: float(found[1]) for row in rows if (found := re.match(r"[* ] +([\d.]+) +(.*)", row))}
    print(f"{len(rows)} sets in {time.perf_counter() - start:.1f} s, of which {len(times)} work", *rows[:5], sep="\n")
    print(*[row for row in rows if row.lstrip().startswith("-")][:3], sep="\n", flush=True)
    return times


def compile_all(program: str, folder: Path, job: dict[str, Any]) -> None:
    """Fills the cache from several processes, since a driver may let only one thread build at a time."""
    *before, step = job["steps"]
    lists = {name: values for name, values in step["tune"].items() if name != "where"}
    sets = [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]
    workers = min(len(os.sched_getaffinity(0)), 12)

    def check(worker: int) -> None:
        steps = [step | {"tune": {name: [value] for name, value in one.items()}} for one in sets[worker::workers]]
        (folder / f"{worker}.json").write_text(json.dumps(job | {"steps": [*before, *steps]}))
        subprocess.run([program, "check", f"{worker}.json"], cwd=folder, capture_output=True, check=False)

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(check, range(workers)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the tilecl program")
    parser.add_argument("--n", type=int, default=2048, help="the matrices' rows, a multiple of 128")
    parser.add_argument("--seconds", type=float, default=60, help="for the timed search")
    parser.add_argument("--exhaustive-seconds", type=float, default=40, help="at most, for the search of all")
    parser.add_argument("--values", type=int, default=3, help="of each name; fewer make a quick trial")
    given = parser.parse_args()
    program = os.path.abspath(shutil.which(given.program) or given.program)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(EXAMPLE, Path(scratch, "job")))
        for cache in ("TILECL_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"):
            os.environ[cache] = f"{scratch}/{cache}"
        job = json.loads((folder / "job.json").read_text())
        for values in job["steps"][-1]["tune"].values():
            if isinstance(values, list):
                del values[given.values :]
        (folder / "job.json").write_text(json.dumps(job))

        chosen = next(iter(search(program, folder, given.n, given.seconds)))
        compile_all(program, folder, job)
        times = search(program, folder, given.n, given.exhaustive_seconds)
    print(f"{chosen} takes {times[chosen] / min(times.values()):.3f} times as long as the best of the second search")


if __name__ == "__main__":
    main()
