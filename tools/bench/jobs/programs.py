"""Times whole array programs on resident inputs, beside the compilers and libraries that are installed."""

import argparse
import importlib.util
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from library import Context, Handle, median_seconds
from program_peers import PEERS


@dataclass
class Program:
    """Its steps are also Python, and `n` in an input's expression is the length that `--share` scales."""

    n: int
    inputs: dict[str, str]
    steps: list[str]
    results: list[str]
    passes: int = 1
    moves: int = 0  # The arrays of the first input's size that have to be read or written.


def normal_cdf(of: str) -> str:
    return f"1 / (1 + exp(-1.702 * {of}))"


NEIGHBOURS = " + ".join(f"roll(p, {shift}, axis={axis})" for axis in (0, 1) for shift in (1, -1))
PROGRAMS = {
    "softmax": Program(
        2**17,
        {"scores": "normal((n, 2048))"},
        ["odds = exp(scores - max(scores, axis=1, keepdims=True))", "shares = odds / sum(odds, axis=1, keepdims=True)"],
        ["shares"],
        moves=2,
    ),
    "row-norm": Program(
        2**18,
        {"rows": "normal((n, 1024))"},
        [
            "spread = sqrt(var(rows, axis=1, keepdims=True) + 1e-5)",
            "scaled = (rows - mean(rows, axis=1, keepdims=True)) / spread",
        ],
        ["scaled"],
        moves=2,
    ),
    "option-prices": Program(
        2**26,
        {"spot": "50 + 50 * uniform(n, 1)", "strike": "50 + 50 * uniform(n, 2)", "years": "0.1 + uniform(n, 3)"},
        [
            "swing = 0.3 * sqrt(years)",
            "upper = (log(spot / strike) + 0.095 * years) / swing",
            "discounted = strike * exp(-0.05 * years)",
            f"delta = {normal_cdf('upper')}",
            f"call = spot * delta - discounted * ({normal_cdf('(upper - swing)')})",
            "put = call - spot + discounted",
        ],
        ["call", "put", "delta"],
        moves=6,
    ),
    "summary": Program(
        2**28,
        {"x": "uniform(n)"},
        ["spread = std(x)", "least, most = min(x), max(x)", "centre = mean(x)", "above = sum(x > 0.5)"],
        ["spread", "least", "most", "centre", "above"],
        moves=1,
    ),
    "standardise": Program(
        2**22,
        {"x": "normal((n, 64))"},
        ["z = (x - mean(x, axis=0)) / std(x, axis=0)", "outliers = sum(abs(z) > 3, axis=0)"],
        ["z", "outliers"],
        moves=3,
    ),
    "cg-grid": Program(
        1024,
        {"x": "zeros((n, 1024), dtype='float32')", **dict.fromkeys("rp", "normal((n, 1024), 1, stream=0)")},
        [
            f"image = 4.001 * p - ({NEIGHBOURS})",
            "before = sum(r * r)",
            "stride = before / sum(p * image)",
            "x, r = x + stride * p, r - stride * image",
            "p = r + sum(r * r) / before * p",
        ],
        ["x"],
        passes=100,
    ),
    "small-loop": Program(
        1000,
        {"angles": "uniform(1000, 1)", "speeds": "uniform(1000, 2)"},
        ["speeds = speeds - 0.001 * sin(angles)", "angles = angles + 0.001 * speeds"],
        ["angles"],
        passes=1000,
    ),
    "mandelbrot": Program(
        2**24,
        {
            **dict.fromkeys("xy", "zeros(n, dtype='float32')"),
            "a": "uniform(n, 1) / 2 - 0.25",
            "b": "uniform(n, 2) / 2 - 0.25",
        },
        ["x, y = x * x - y * y + a, 2 * x * y + b"],
        ["x"],
        passes=100,
    ),
}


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
    lines = [f"def body({', '.join(inputs)}):", *program.steps, f"return ({', '.join(returned)},)"]
    exec("\n    ".join(lines), peer.names)  # noqa: S102
    body = peer.compile(peer.names["body"])
    start = [peer.upload(items) for items in inputs.values()]

    def run() -> Any:
        state = start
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
    parser.add_argument("names", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    parser.add_argument("--peers", nargs="*", default=installed, choices=PEERS)
    arguments = parser.parse_args()
    context = Context()
    copy_rate = copy_bytes_per_second(context, arguments.share)
    print(json.dumps({"name": "copy", "GB_per_second": copy_rate / 1e9}))
    for name in arguments.names:
        program = PROGRAMS[name]
        inputs, run = on_tilecl(context, program, arguments.share)
        seconds, results = median_seconds(lambda run=run: run)  # type: ignore[misc]
        on_host = {key: context.read(key, inputs) for key in inputs}
        figures = {"ms": 1e3 * seconds}
        if program.moves > 0:
            figures["of_copy"] = program.moves * next(iter(on_host.values())).nbytes / seconds / copy_rate
        ours = context.read(program.results[0], results)
        for peer in arguments.peers:
            figures |= time_peer(peer, program, on_host, ours)
        print(json.dumps({"name": name, **figures}), flush=True)


if __name__ == "__main__":
    main()
