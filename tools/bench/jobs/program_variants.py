"""The kinds of program in program_list.py, with odd sizes and other axes, types and formulas."""

from program_list import CROSS, Program, neighbours


def once(n: int, inputs: dict[str, str], expression: str, moves: int = 0) -> Program:
    return Program(n, inputs, [f"result = {expression}"], ["result"], moves=moves)


def stepped(n: int, inputs: dict[str, str], *steps: str, moves: int = 2) -> Program:
    return Program(n, inputs, list(steps), [next(iter(inputs))], passes=10, moves=10 * moves)


def inner(of: str, *shifts: int) -> str:
    return f"{of}[{', '.join(f'{1 + shift}:{shift - 1 or None}' for shift in shifts)}]"


NEAR = (-1, 0, 1)
BOX = " + ".join(inner("cube", i, j, k) for i in NEAR for j in NEAR for k in NEAR)
STAR = " + ".join(inner("cube", *(shift * (axis == at) for at in range(3))) for axis in range(3) for shift in (1, -1))
AROUND = " + ".join(f"roll(cells, ({i}, {j}), axis=(0, 1))" for i in NEAR for j in NEAR if i or j)
ODD_IMAGE = {"image": "uniform((n, 8189))"}
ODD_CUBE = {"cube": "uniform((n, 509, 515))"}
ODD_SQUARES = {"a": "uniform((n, 16001))", "b": "uniform((16001, n), 1)"}
CLOUDS = {"points": "normal((n, 19))", "queries": "normal((2001, 19), 1)"}
STACK = {"a": "9 * eye(7, dtype='float32') + normal((n, 7, 7)) / 2"}
VARIANTS = {
    "jacobi-odd": stepped(8191, {"plate": "uniform((n, 8189))"}, f"plate[1:-1, 1:-1] = 0.2 * ({CROSS})"),
    "jacobi-float64": stepped(
        6001, {"plate": "uniform((n, 6007), dtype='float64')"}, f"plate[1:-1, 1:-1] = 0.2 * ({CROSS})"
    ),
    "heat-odd": stepped(511, ODD_CUBE, f"cube = 0.4 * cube + 0.1 * ({neighbours('cube', 3)})"),
    "heat-slices": stepped(511, ODD_CUBE, f"{inner('cube', 0, 0, 0)} = ({STAR}) / 6"),
    "heat-27-points": stepped(511, ODD_CUBE, f"{inner('cube', 0, 0, 0)} = ({BOX}) / 27"),
    "heat-4-GiB": stepped(1021, {"cube": "uniform((n, 1024, 1024))"}, f"cube = ({neighbours('cube', 3)}) / 6"),
    "life": stepped(
        16001,
        {"cells": "uint8(uniform((n, 16003)) < 0.3)"},
        f"around = {AROUND}",
        "cells = uint8((around == 3) | ((around == 2) & (cells == 1)))",
    ),
    "blur-5x9": once(
        8191,
        ODD_IMAGE | {"weights": "uniform((5, 9), 1)"},
        "sum(weights * sliding_window_view(image, (5, 9)), axis=(2, 3))",
        2,
    ),
    "dilate-7x7": once(8191, ODD_IMAGE, "max(sliding_window_view(pad(image, 3, 'edge'), (7, 7)), axis=(2, 3))", 2),
    "box-3d": once(511, ODD_CUBE, "mean(sliding_window_view(cube, (3, 3, 3)), axis=(3, 4, 5))", 2),
    "fir-columns": once(
        8191, ODD_IMAGE | {"taps": "uniform(25, 1)"}, "sum(taps * sliding_window_view(image, 25, axis=0), axis=2)", 2
    ),
    "fir-rows": once(
        8191, ODD_IMAGE | {"taps": "uniform(25, 1)"}, "sum(taps * sliding_window_view(image, 25, axis=1), axis=2)", 2
    ),
    "fir-63-float64": once(
        2**25 - 3,
        {"signal": "uniform(n, dtype='float64')", "taps": "uniform(63, 1, dtype='float64')"},
        "sum(taps * sliding_window_view(signal, (63,)), axis=1)",
        2,
    ),
    "nearest-manhattan": once(33001, CLOUDS, "argmin(sum(abs(queries[:, None] - points[None]), axis=2), axis=1)"),
    "nearest-other-axis": once(33001, CLOUDS, "min(sum((queries[:, None] - points[None])**2, axis=2), axis=0)"),
    "density": once(
        33001, {"x": "normal(n)", "y": "normal(16001, 1)"}, "sum(exp(-0.5 * (x[:, None] - y)**2), axis=1)"
    ),
    "transposed-odd": once(16007, ODD_SQUARES, "maximum(a, b.T)", 3),
    "trace-odd": once(16007, ODD_SQUARES, "max(abs(a - b.T))", 2),
    "smallest-37": once(2**27 - 5, {"x": "integers(0, 10**9, n, dtype='int32')"}, "sort(x)[:37]", 1),
    "quantile-float64": once(2**26 + 1, {"x": "normal(n, dtype='float64')"}, "quantile(x, 0.9)", 1),
    "median-rows": once(4093, {"x": "normal((n, 32771))"}, "median(x, axis=1)", 1),
    "deciles-rows": once(4093, {"x": "normal((n, 32771))"}, "quantile(x, linspace(0.1, 0.9, 9), axis=1)", 1),
    "median-columns": once(32771, {"x": "normal((n, 4093))"}, "median(x, axis=0)", 1),
    "group-by-float64": once(
        2**26 - 1,
        {"amounts": "normal(n, dtype='float64')", "ids": "integers(0, 300007, n)"},
        "bincount(ids, weights=amounts, minlength=300007)",
    ),
    "small-inverses": once(100003, STACK, "inv(a)"),
    "small-factors": once(100003, STACK, "cholesky(a)"),
}
