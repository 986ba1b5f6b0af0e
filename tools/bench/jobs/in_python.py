"""Times the Python package: whole programs beside the same as jobs, single operations, and NumPy's arrays in and out.

The peer is CuPy where that is installed, and otherwise NumPy.
"""

import argparse
import importlib
import importlib.util
import json
import statistics
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import tilecl
from program_list import PROGRAMS, Program
from timing import median_seconds

PEER: Any = importlib.import_module("cupy" if importlib.util.find_spec("cupy") else "numpy")
WHOLE = {name: program for name, program in PROGRAMS.items() if name != "sum"}


def on_host(x: Any) -> Any:
    return x.get() if hasattr(x, "get") else np.asarray(x)


def finish(module: Any, results: Any) -> Any:
    """The results stay on the device. Without this, tilecl would compute them only when they are read."""
    if module is tilecl:
        tilecl.compute(*results)
        tilecl.synchronize()
    elif module is not np:
        module.cuda.Device().synchronize()
    return results[0]


def as_python(module: Any, program: Program, inputs: dict[str, Any]) -> Callable[[], Any]:
    """The steps as the body of a plain function, with their loop."""
    copies = [
        f"{name} = {name}.copy()" for name in inputs if any(step.startswith(f"{name}[") for step in program.steps)
    ]
    loop = [f"for _ in range({program.passes}):", *(f"    {step}" for step in program.steps)]
    lines = [f"def body({', '.join(inputs)}):", *copies, *loop, f"return ({', '.join(program.results)},)"]
    names = {name: member for name, member in vars(module).items() if not name.startswith("_")}
    names |= {"solve": module.linalg.solve, "rfft": module.fft.rfft}
    names["sliding_window_view"] = module.lib.stride_tricks.sliding_window_view
    exec("\n    ".join(lines), names)  # noqa: S102
    return lambda: finish(module, names["body"](**inputs))


def as_job(program: Program, inputs: dict[str, Any]) -> Callable[[], Any]:
    loop = [{"for": "turn", "range": [program.passes], "steps": program.steps}]
    steps = program.steps if program.passes == 1 else loop
    job = tilecl.Job({"version": 1, "inputs": {name: {} for name in inputs}, "steps": steps, "print": program.results})
    return lambda: finish(tilecl, list(map(job.run(inputs).get, program.results)))


def time_program(program: Program, share: float, seconds: float) -> dict[str, float]:
    inputs = {name: tilecl.evaluate(text, n=int(program.n * share)) for name, text in program.inputs.items()}
    tilecl.compute(*inputs.values())
    runs = {
        "job": as_job(program, inputs),
        "python": as_python(tilecl, program, inputs),
        PEER.__name__: as_python(PEER, program, {name: PEER.asarray(np.asarray(x)) for name, x in inputs.items()}),
    }
    figures, samples = {}, []
    for name, run in runs.items():
        # A loop may build once more in its second run, when tilecl knows where to cut it.
        run()
        time, result = median_seconds(lambda run=run: run, seconds)  # type: ignore[misc]
        figures[f"{name}_ms"] = 1e3 * time
        samples.append(on_host(result.ravel()[:: 1 + result.size // 10**6]))
        # While a reduction is held, tilecl answers an equal one with it.
        del result
    if PEER.__name__ == "cupy":
        PEER.get_default_memory_pool().free_all_blocks()
    return figures | {"relative_gap": float(np.ptp(samples, axis=0).max() / np.abs(samples[0]).max())}


def time_programs(names: list[str], share: float, seconds: float) -> None:
    ratios = []
    for name in names:
        figures = time_program(WHOLE[name], share, seconds)
        ratios.append(figures["python_ms"] / figures["job_ms"])
        print(json.dumps({"name": name, **{key: float(f"{value:.4g}") for key, value in figures.items()}}), flush=True)
    print(json.dumps({"name": "python over job", "geometric_mean": statistics.geometric_mean(ratios)}))


def time_operations() -> None:
    names = {
        "np": tilecl,
        "x": tilecl.asarray(np.ones((99, 99), np.float32)),
        "y": tilecl.asarray(np.ones(99, np.float32)),
    }
    for text in ("x + y", "x * 2", "np.sin(x)", "np.maximum(x, 0)", "x[1:]", "x.T", "x.reshape(-1)", "x.sum(axis=0)"):
        time = statistics.median(timeit.repeat(text, globals=names, number=2000, repeat=7)) / 2000
        print(json.dumps({"name": text, "microseconds": round(1e6 * time, 2)}))


def time_round_trips(share: float, seconds: float) -> None:
    for power in range(10, 29, 2):
        if 2**power > 2**28 * share:
            break
        items = np.random.default_rng(1).random(2**power, np.float32)
        figures = {}
        for module in (tilecl, PEER):

            def trip(module: Any = module, items: Any = items) -> Any:
                return on_host(module.sin(module.asarray(items)) * 2 + 1)

            figures[f"{module.__name__}_ms"] = round(1e3 * median_seconds(lambda trip=trip: trip, seconds)[0], 4)  # type: ignore[misc]
        print(json.dumps({"name": f"2^{power} in and out", **figures}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["operations", "round-trips", *WHOLE])
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    parser.add_argument("--seconds", type=float, default=0.2, help="for each figure")
    arguments = parser.parse_args()
    print(json.dumps({"device": tilecl.current_context().devices[0].name}))
    if "operations" in arguments.names:
        time_operations()
    if "round-trips" in arguments.names:
        time_round_trips(arguments.share, arguments.seconds)
    if programs := [name for name in arguments.names if name not in ("operations", "round-trips")]:
        time_programs(programs, arguments.share, arguments.seconds)


if __name__ == "__main__":
    main()
