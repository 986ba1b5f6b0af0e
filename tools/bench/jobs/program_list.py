"""The array programs that programs.py and in_python.py time."""

from dataclasses import dataclass


@dataclass
class Program:
    """Its steps are also Python, and `n` in an input's expression is the length that `--share` scales."""

    n: int
    inputs: dict[str, str]
    steps: list[str]
    results: list[str]
    passes: int = 1
    moves: int = 0  # The arrays of the first input's size that have to be read or written.
    left_out: tuple[str, ...] = ()  # The peers that cannot compile it, or that take minutes to.


def normal_cdf(of: str) -> str:
    return f"1 / (1 + exp(-1.702 * {of}))"


def neighbours(of: str, axes: int) -> str:
    return " + ".join(f"roll({of}, {shift}, axis={axis})" for axis in range(axes) for shift in (1, -1))


CROSS = " + ".join(f"plate[{at}]" for at in ("1:-1, 1:-1", ":-2, 1:-1", "2:, 1:-1", "1:-1, :-2", "1:-1, 2:"))
SQUARE = "(int64(n**0.5), int64(n**0.5))"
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
            f"image = 4.001 * p - ({neighbours('p', 2)})",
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
    "jacobi-2d": Program(
        8192,
        {"plate": "uniform((n, 8192))"},
        [f"plate[1:-1, 1:-1] = 0.2 * ({CROSS})"],
        ["plate"],
        passes=20,
        moves=40,
    ),
    "heat-3d": Program(
        512,
        {"cube": "uniform((n, 512, 512))"},
        [f"cube = 0.4 * cube + 0.1 * ({neighbours('cube', 3)})"],
        ["cube"],
        passes=10,
        moves=20,
    ),
    "blur-7x7": Program(
        8192,
        {"image": "uniform((n, 8192))", "weights": "uniform((7, 7), 1)"},
        ["blurred = sum(weights * sliding_window_view(image, (7, 7)), axis=(2, 3))"],
        ["blurred"],
    ),
    "fir-101": Program(
        2**25,
        {"signal": "uniform(n)", "taps": "uniform(101, 1)"},
        ["filtered = sum(taps * sliding_window_view(signal, (101,)), axis=1)"],
        ["filtered"],
    ),
    "n-body": Program(
        16384,
        {"places": "normal((n, 3))", "masses": "uniform(n, 1)"},
        [
            "gaps = places[None] - places[:, None]",
            "squares = 0.01 + sum(gaps * gaps, axis=2)",
            "pulls = sum((masses / (squares * sqrt(squares)))[:, :, None] * gaps, axis=1)",
        ],
        ["pulls"],
    ),
    "nearest-32d": Program(
        32768,
        {"points": "normal((n, 32))", "queries": "normal((2048, 32), 1)"},
        ["least = min(sum((queries[:, None] - points[None])**2, axis=2), axis=1)"],
        ["least"],
        left_out=("jax",),
    ),
    "symmetrise": Program(2**28, {"a": f"uniform({SQUARE})"}, ["symmetric = (a + a.T) / 2"], ["symmetric"], moves=2),
    "trace-of-product": Program(
        2**28, {"a": f"uniform({SQUARE})", "b": f"uniform({SQUARE}, 1)"}, ["trace = sum(a * b.T)"], ["trace"], moves=2
    ),
    "sum": Program(2**27, {"x": "uniform(n)"}, ["total = sum(x)"], ["total"], moves=1),
    "top-100": Program(2**27, {"x": "normal(n)"}, ["largest = sort(x)[-100:]"], ["largest"]),
    "median": Program(2**27, {"x": "normal(n)"}, ["middle = median(x)"], ["middle"]),
    "group-by-1e6": Program(
        2**26,
        {"amounts": "uniform(n)", "ids": "integers(0, 10**6, n, dtype='int32')"},
        ["totals = bincount(ids, weights=amounts, minlength=1000000)"],
        ["totals"],
        left_out=("jax", "torch"),
    ),
    "small-solves": Program(
        100000,
        {"a": "9 * eye(8, dtype='float32') + normal((n, 8, 8))", "b": "normal((n, 8, 1), 1)"},
        ["x = solve(a, b)"],
        ["x"],
    ),
    "median-3x3": Program(
        4096,
        {"image": "uniform((n, 4096))"},
        ["smooth = median(reshape(sliding_window_view(image, (3, 3)), (-1, 4094, 9)), axis=2)"],
        ["smooth"],
    ),
    "logistic": Program(
        2**20,
        {"x": "normal((n, 128))", "labels": "float32(uniform(n, 1) > 0.5)", "w": "zeros(128, dtype='float32')"},
        ["w = w - 1e-6 * (x.T @ (1 / (1 + exp(-(x @ w))) - labels))"],
        ["w"],
        passes=20,
    ),
    "gather": Program(
        2**26,
        {"table": "uniform(n)", "at": "integers(0, n, n, dtype='int32')"},
        ["picked = table[at] * 2 + 1"],
        ["picked"],
    ),
    "unique": Program(
        2**26,
        {"ids": "integers(0, 10**6, n, dtype='int32')"},
        ["seen = unique(ids)"],
        ["seen"],
        left_out=("jax", "torch"),
    ),
    "grey": Program(
        8192,
        {"photo": "integers(0, 256, (n, 8192, 3), dtype='uint8')"},
        ["rgb = photo.astype('float32')", "grey = 0.299 * rgb[:, :, 0] + 0.587 * rgb[:, :, 1] + 0.114 * rgb[:, :, 2]"],
        ["grey"],
    ),
    "summed-area": Program(
        8192, {"image": "uniform((n, 8192))"}, ["sums = cumsum(cumsum(image, axis=0), axis=1)"], ["sums"]
    ),
    "gemm-1024": Program(1024, {"a": "normal((n, 1024))", "b": "normal((1024, 1024), 1)"}, ["c = a @ b"], ["c"]),
    "gemm-3000": Program(3001, {"a": "normal((n, 3003))", "b": "normal((3003, 2999), 1)"}, ["c = a @ b"], ["c"]),
    "gram": Program(2**20, {"x": "normal((n, 256))"}, ["gram = x.T @ x"], ["gram"]),
    "mlp": Program(
        2**18,
        {"x": "normal((n, 256))", "first": "normal((256, 512), 1)", "second": "normal((512, 10), 2)"},
        ["scores = maximum(x @ first + 0.1, 0) @ second"],
        ["scores"],
    ),
    "attention": Program(
        64,
        {"q": "normal((n, 1024, 64)) / 8", "k": "normal((n, 64, 1024), 1)", "v": "normal((n, 1024, 64), 2)"},
        [
            "scores = q @ k",
            "odds = exp(scores - max(scores, axis=2, keepdims=True))",
            "mixed = (odds / sum(odds, axis=2, keepdims=True)) @ v",
        ],
        ["mixed"],
    ),
    "spectrum": Program(
        32768,
        {"frames": "normal((n, 2048))", "window": "uniform(2048, 1)"},
        ["power = mean(abs(rfft(frames * window))**2, axis=0)"],
        ["power"],
    ),
}
