#!/usr/bin/env python3
"""Kills a job at random moments, and checks that its checkpoints always lead to the files of an unbroken run.

tools/check-kills.py build/tilecl [--kills 200] [--seed 1] [-- more options of `tilecl run`]
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STENCIL = "u = u + rate * weight * (roll(u, 1, axis=0) + roll(u, -1, axis=1) - 2 * u)"
# It has loops that are replayed and repeated, and lazy arrays, views and reductions that wait across them.
JOB = {
    "version": 1,
    "steps": [
        "u = uniform((48, 40))",
        "weight = 1 + 0.1 * sin(float32(arange(40)))",
        "turned, first_mean, ordered = (u * 3).T, mean(u), sort(u, axis=0)",
        "v, total = normal(100), 0",
        {
            "for": "rate",
            "in": [0.05, 0.1, 0.2],
            "steps": [
                {
                    "for": "i",
                    "range": [600],
                    "steps": [
                        STENCIL,
                        {
                            "if": "i % 200 == 199",
                            "steps": ["u = u + 0.01 * normal(u.shape)", {"save": {"u": "frames/{rate}_{i:03}.npy"}}],
                        },
                    ],
                },
                {"for": "j", "range": [3000], "steps": ["v = 0.999 * v + 0.001 * cos(v)"]},
                "k = 0",
                {"while": "k < 40", "steps": ["k += 1", "u[k] *= 1.01", "total = total + sum(u.T[::2] - mean(u))"]},
            ],
        },
        "rest = sum(turned - first_mean) + sum(ordered) + total",
    ],
    "outputs": {"u": "u.npy", "v": "v.npy", "rest": "rest.npy"},
}


def results(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in [*folder.glob("*.npy"), *folder.glob("*/0*.npy")]}


def new_folder(scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "job.json").write_text(json.dumps(JOB))
    return folder


def run_and_kill(command: list[str], folder: Path, how: signal.Signals, seconds: float | None) -> tuple[bool, float]:
    """Gives whether the run has completed, and for how long it had a checkpoint's folder."""
    state = folder / "state"
    before = state.stat().st_mtime_ns if state.exists() else None
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as run:
        # Opening the device takes much of a short run, and a kill during that would test nothing.
        while run.poll() is None and (not state.exists() or state.stat().st_mtime_ns == before):
            time.sleep(0.001)
        start = time.perf_counter()
        try:
            run.wait(seconds)
        except subprocess.TimeoutExpired:
            run.send_signal(how)
        errors = run.communicate()[1]
    if run.returncode not in (0, -how):
        sys.exit(f"a run has ended with the status {run.returncode}: {errors}")
    return run.returncode == 0, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("options", nargs="*")
    given = parser.parse_intermixed_args()
    chance = random.Random(given.seed)
    plain = [str(given.program.resolve()), "run", "job.json", *given.options]
    command = [*plain, "--checkpoint", "state", "--checkpoint-every", "0.002"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = new_folder(Path(scratch))
        subprocess.run(plain, cwd=folder, check=True)
        wanted = results(folder)
        kills, runs, duration = 0, 0, None
        while kills < given.kills:
            folder, is_complete = new_folder(Path(scratch)), False
            while not is_complete:
                how = chance.choice([signal.SIGKILL] * 3 + [signal.SIGTERM])
                # The first run is not killed, and tells how long one takes.
                seconds = chance.uniform(0, duration / 2) if duration and kills < given.kills else None
                is_complete, taken = run_and_kill(command, folder, how, seconds)
                duration = duration or taken
                kills += not is_complete
                found = results(folder)
                wrong = [str(name) for name in (wanted if is_complete else found) if found.get(name) != wanted[name]]
                if wrong:
                    sys.exit(f"after {kills} kills, these differ from the unbroken run's: {', '.join(wrong)}")
            if any((folder / "state").iterdir()):
                sys.exit("a complete run has left files of its checkpoint")
            runs += 1
    print(f"{kills} kills in {runs} runs: all {len(wanted)} files had the bits of the unbroken run")


if __name__ == "__main__":
    main()
