"""Times image filters, recursive filters and factorisations on resident inputs, beside CuPy."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from library import Context, Handle
from timing import median_seconds

SIDE = 4096
BUTTERWORTH = "[0.02008337, 0.04016673, 0.02008337]", "[1, -1.56101808, 0.64135154]"
RINGS = "minimum(minimum(i, j), 8191 - maximum(i, j))"
SPIRAL = ["i, j = arange(8192)[:, None], arange(8192)", f"x = ({RINGS} % 2 == 0) ^ ((i == j + 1) & (j == {RINGS}))"]


def symmetric(shape: tuple[int, ...]) -> list[str]:
    return [f"x = normal({shape}, dtype=T)", "x = x + x.mT"]


# For each case, the steps that make x in the type T, and the expression that is timed.
CASES = {
    "copy": (["x = uniform(2**27, dtype=T)"], "-x"),
    "gaussian-2d": (["x = uniform((8192, 8192), dtype=T)"], "ndimage.gaussian_filter(x, 3)"),
    "gaussian-3d": (["x = uniform((512, 512, 512), dtype=T)"], "ndimage.gaussian_filter(x, 3)"),
    "median-5x5": (["x = uniform((8192, 8192), dtype=T)"], "ndimage.median_filter(x, 5)"),
    "label-noise": (["x = uniform((8192, 8192)) < 0.5"], "ndimage.label(x)"),
    "label-dense": (["x = uniform((8192, 8192)) < 0.6"], "ndimage.label(x)"),
    "label-spiral": (SPIRAL, "ndimage.label(x)"),
    "lfilter": (
        ["x = normal(2**27, dtype=T)"],
        "signal.lfilter(np.array({}, x.dtype), np.array({}, x.dtype), x)".format(*BUTTERWORTH),
    ),
    "svd-tall": (["x = normal((10**6, 256), dtype=T)"], "np.linalg.svd(x, full_matrices=False)"),
    "eigh-stack": (symmetric((10000, 16, 16)), "np.linalg.eigh(x)"),
    "qr": ([f"x = normal(({SIDE}, {SIDE}), dtype=T)"], "np.linalg.qr(x)"),
    "eigh": (symmetric((SIDE, SIDE)), "np.linalg.eigh(x)"),
    "eigh-repeated": (
        [f"q = np.linalg.qr(normal(({SIDE}, {SIDE}), dtype=T))[0]", f"x = q * astype(arange({SIDE}) // 512, T) @ q.T"],
        "np.linalg.eigh(x)",
    ),
    "eigh-ones": ([f"x = ones(({SIDE}, {SIDE}), dtype=T)"], "np.linalg.eigh(x)"),
}


def on_tilecl(context: Context, name: str, dtype: str) -> tuple[Handle, Callable[[], dict[str, Handle]]]:
    making, timed = CASES[name]
    inputs = context.parse({"version": 1, "steps": [f"T = '{dtype}'", *making], "print": ["x"]}, Path())
    given = context.run(inputs, {}, ["x"])
    job = context.parse({"version": 1, "inputs": {"x": {}}, "steps": [f"y = {timed}"], "print": ["y"]}, Path())
    return given["x"], lambda: context.run(job, given, ["y"])


def cupy_seconds(name: str, x: Any) -> float:
    import cupy
    from cupyx.scipy import ndimage, signal

    names = {"np": cupy, "ndimage": ndimage, "signal": signal, "x": cupy.asarray(x)}
    seconds = median_seconds(lambda: lambda: (eval(CASES[name][1], names), cupy.cuda.Device().synchronize()))[0]
    cupy.get_default_memory_pool().free_all_blocks()
    return seconds


def errors_of(name: str, x: Any, factors: list[Any]) -> dict[str, float]:
    """In Frobenius's norm, computed in double precision."""
    x, first, second = (np.asarray(items, np.float64) for items in (x, *factors))
    if name == "qr":
        q, gap = first, first @ second - x
    else:
        q, gap = second, (np.tril(x) + np.tril(x, -1).T) @ second - second * first
    return {
        "residual": float(np.linalg.norm(gap) / np.linalg.norm(x)),
        "orthogonality": float(np.linalg.norm(q.T @ q - np.eye(SIDE))),
    }


def errors_beside_lapack(context: Context, name: str, x: Any, results: dict[str, Handle]) -> dict[str, Any]:
    # Unlike NumPy, SciPy keeps single precision.
    from scipy import linalg

    theirs = linalg.qr(x) if name == "qr" else linalg.eigh(x, driver="evd")
    ours = [context.read(f"y[{at}]", results) for at in (0, 1)]
    return {"errors": errors_of(name, x, ours), "lapack_errors": errors_of(name, x, theirs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--types", nargs="*", default=["float32", "float64"])
    parser.add_argument("--without-peer", action="store_true")
    parser.add_argument("--errors", action="store_true", help="of qr and eigh, beside those of LAPACK on the host")
    arguments = parser.parse_args()
    context = Context()
    for name in arguments.names:
        for dtype in arguments.types[:1] if name.startswith("label") else arguments.types:
            x, run = on_tilecl(context, name, dtype)
            seconds, results = median_seconds(lambda run=run: run)  # type: ignore[misc]
            figures: dict[str, Any] = {"name": name, "type": dtype, "ms": 1e3 * seconds}
            if not arguments.without_peer and name not in ("copy", "lfilter"):
                figures["cupy_ms"] = 1e3 * cupy_seconds(name, context.read("x", {"x": x}))
            if arguments.errors and name in ("qr", "eigh", "eigh-repeated", "eigh-ones"):
                figures |= errors_beside_lapack(context, name, context.read("x", {"x": x}), results)
            print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
