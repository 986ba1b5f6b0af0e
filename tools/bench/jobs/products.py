"""Times matrix products and work on halves on resident inputs, beside PyTorch, whose products are cuBLAS's."""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from library import Context, Handle
from timing import median_seconds


@dataclass
class Case:
    dtype: str
    shapes: tuple[tuple[int, ...], ...]  # Of a and b.
    work: str = "a @ b"
    peer_work: str = ""  # If it differs.
    moves: int = 0  # The arrays of a's size that it has to read or write, if memory bounds it.


def square(dtype: str, side: int, work: str = "a @ b", peer_work: str = "") -> Case:
    return Case(dtype, ((side, side), (side, side)), work, peer_work)


LINES = ((2**29,), (2**29,))
CASES = {
    "float32-8192": square("float32", 8192),
    "float32-4096": square("float32", 4096),
    "float32-turned": square("float32", 4096, "a.T @ b.T"),
    "float32-nan": square("float32", 4096, "(a / (b > -3)) @ b"),
    "float16": square("float16", 8192),
    "bfloat16": square("bfloat16", 8192),
    "float16-odd": square("float16", 4001),
    "float64": square("float64", 8192),
    "tf32": square("float32", 8192, "matmul(a, b, precision='tf32')", "a @ b"),
    "as-bfloat16": square("float32", 8192, "matmul(a, b, precision='bfloat16')", "a @ b"),
    "layer": Case("float32", ((2**18, 256), (256, 512)), "tanh(a @ b + b[0])"),
    "thin": Case("float32", ((2**20, 256), (256, 10)), moves=1),
    "copy": Case("float32", ((2**28,), (1,)), "-a", moves=2),
    "sum-float16": Case("float16", LINES, "sum(a)", moves=1),
    "axpy-float16": Case("float16", LINES, "2.5 * a + b", moves=3),
}
ERROR_INPUTS = {
    "normal": "normal((2048, 2048), {0})",
    "positive": "uniform((2048, 2048), {0})",
    "wide": "normal((2048, 2048), {0}) * float32(2.0 ** integers(-60, 60, (2048, 2048), {0} + 2))",
}


def runner(context: Context, inputs: list[str], work: str) -> Callable[[], dict[str, Handle]]:
    making = {"version": 1, "steps": [f"a = {inputs[0]}", f"b = {inputs[1]}"], "print": ["a", "b"]}
    given = context.run(context.parse(making, Path()), {}, ["a", "b"])
    job = context.parse({"version": 1, "inputs": {"a": {}, "b": {}}, "steps": [f"y = {work}"], "print": ["y"]}, Path())
    return lambda: context.run(job, given, ["y"])


def peer_seconds(case: Case, seconds: float) -> float:
    import torch

    a, b = (torch.randn(shape, device="cuda").to(getattr(torch, case.dtype)) for shape in case.shapes)
    names = {"a": a, "b": b, "sum": torch.sum, "tanh": torch.tanh}
    code = compile(case.peer_work or case.work, "work", "eval")
    return median_seconds(lambda: lambda: (eval(code, names), torch.cuda.synchronize()), seconds)[0]


def time_case(context: Context, case: Case, seconds: float, has_peer: bool) -> dict[str, float]:
    inputs = [f"{case.dtype}(normal({shape}, {seed}))" for seed, shape in enumerate(case.shapes)]
    run = runner(context, inputs, case.work)
    figures = {"ms": 1e3 * median_seconds(lambda: run, seconds)[0]}
    if case.moves > 0:
        item_bytes = 4 if case.dtype == "float32" else 2
        figures["gb_per_s"] = case.moves * item_bytes * int(np.prod(case.shapes[0])) / figures["ms"] / 1e6
    if has_peer:
        figures["peer_ms"] = 1e3 * peer_seconds(case, seconds)
    return figures


def errors(contexts: dict[str, Context], making: str, has_peer: bool) -> dict[str, list[float]]:
    """The largest and the root mean square error of an entry, over the sum of its terms' sizes, in units of 2^-24."""
    a, b = (contexts["tilecl"].read(making.format(seed), {}) for seed in (0, 1))
    results: dict[str, Any] = {}
    for name, context in contexts.items():
        results[name] = context.read("a @ b", {"a": context.upload(a), "b": context.upload(b)})
    if has_peer:
        import torch

        results["peer"] = (torch.from_numpy(a).cuda() @ torch.from_numpy(b).cuda()).cpu().numpy()
    a, b = a.astype(np.float64), b.astype(np.float64)
    exact, sizes = a @ b, np.abs(a) @ np.abs(b)
    gaps = {name: np.abs(result - exact) / sizes * 2**24 for name, result in results.items()}
    return {name: [float(gap.max()), float(np.sqrt(np.mean(gap**2)))] for name, gap in gaps.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*CASES, "errors"])
    parser.add_argument("--seconds", type=float, default=0.3)
    parser.add_argument("--without-peer", action="store_true")
    arguments = parser.parse_args()
    context = Context()
    for name in arguments.names:
        if name != "errors":
            figures = time_case(context, CASES[name], arguments.seconds, not arguments.without_peer)
            print(json.dumps({"name": name} | {key: round(value, 3) for key, value in figures.items()}), flush=True)
            continue
        contexts = {"tilecl": context, "plain": Context(tuning="three_slices=0")}
        for kind, making in ERROR_INPUTS.items():
            print(json.dumps({"errors": kind} | errors(contexts, making, not arguments.without_peer)), flush=True)


if __name__ == "__main__":
    main()
