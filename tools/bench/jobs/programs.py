"""Times whole array programs on resident inputs, beside the compilers and libraries that are installed."""

import argparse
import importlib.util
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from library import Context, Handle
from program_list import PROGRAMS, Program
from program_peers import PEERS
from program_variants import VARIANTS
from timing import median_seconds


def on_tilecl(context: Context, program: Program, share: float) -> tuple[dict[str, Handle], Callable[[], Any]]:
    """Gives the inputs, and a function that runs the program on them."""
    names = list(program.inputs)
    making = [f"n = {int(program.n * share)}", *(f"{name} = {text}" for name, text in program.inputs.items())]
    inputs = context.run(context.parse({"version": 1, "steps": making, "print": names}, Path()), {}, names)
    loop = [{"for": "turn", "range": [program.passes], "steps": program.steps}]
    steps = program.steps if program.passes == 1 else loop
    job = {"version": 1, "inputs": {name: {} for name in names}, "steps": steps, "print": program.results}
    parsed = context.parse(job, Path())
    return inputs, lambda: context.run(parsed, inputs, program.results)


def copy_bytes_per_second(context: Context, share: float) -> float:
    copy = Program(2**28, {"x": "uniform(n)"}, ["y = -x"], ["y"])
    run = on_tilecl(context, copy, share)[1]
    return 8 * int(copy.n * share) / median_seconds(lambda: run)[0]


def time_peer(name: str, program: Program, inputs: dict[str, Any], ours: Any) -> dict[str, float]:
    peer = PEERS[name]()
    returned = program.results if program.passes == 1 else list(inputs)
    lines = [f"def body({', '.join(inputs)}):", *map(peer.rewrite, program.steps), f"return ({', '.join(returned)},)"]
    exec("\n    ".join(lines), peer.names)  # noqa: S102
    body = peer.compile(peer.names["body"])
    start = [peer.upload(items) for items in inputs.values()]

    def run() -> Any:
        # Steps may write in place.
        state = start if program.passes == 1 else [x + 0 for x in start]
        for _ in range(program.passes):
            state = body(*state)
        peer.wait(state)
        return state[returned.index(program.results[0])]

    seconds, theirs = median_seconds(lambda: run)
    gap = np.max(np.abs(peer.download(theirs) - ours)) / np.max(np.abs(ours))
    return {f"{name}_ms": 1e3 * seconds, f"{name}_relative_gap": float(gap)}


def main() -> None:
    installed = [name for name in ("cupy", "jax", "torch") if importlib.util.find_spec(name)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PROGRAMS), help="or 'variants' for all of those")
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    parser.add_argument("--peers", nargs="*", default=installed, choices=PEERS)
    arguments = parser.parse_args()
    context = Context()
    copy_rate = copy_bytes_per_second(context, arguments.share)
    print(json.dumps({"name": "copy", "device": context.device(), "GB_per_second": copy_rate / 1e9}))
    for name in VARIANTS if arguments.names == ["variants"] else arguments.names:
        program = (PROGRAMS | VARIANTS)[name]
        inputs, run = on_tilecl(context, program, arguments.share)
        seconds, results = median_seconds(lambda run=run: run)  # type: ignore[misc]
        figures = {"ms": 1e3 * seconds}
        if program.moves > 0:
            first = next(iter(inputs))
            item_bytes = context.read(f"zeros(1, dtype={first}.dtype)", inputs).itemsize
            moved = program.moves * item_bytes * int(context.read(f"array({first}.size)", inputs))
            figures["of_copy"] = moved / seconds / copy_rate
        if peers := [peer for peer in arguments.peers if peer not in program.left_out]:
            on_host = {key: context.read(key, inputs) for key in inputs}
            ours = context.read(program.results[0], results)
            for peer in peers:
                figures |= time_peer(peer, program, on_host, ours)
        print(json.dumps({"name": name, **figures}), flush=True)


if __name__ == "__main__":
    main()
