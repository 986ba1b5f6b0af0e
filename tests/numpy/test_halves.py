"""float16 and bfloat16, beside NumPy's and those of ml_dtypes."""

import unittest

import ml_dtypes
import numpy as np
from harness import AS_GPU, PYTHON_NAMES, TINY, in_tilecl, lines_in, normal, random

HALF, BRAIN = np.dtype("float16"), np.dtype(ml_dtypes.bfloat16)


def any_items(dtype, count):
    """Every pattern of bits is as likely, so denormals, infinities and NaN are among them."""
    return random.integers(0, 1 << 16, count, dtype="uint16").view(dtype)


class Halves(unittest.TestCase):
    def check_equal(self, ours, theirs):
        self.assertEqual(ours.dtype, theirs.dtype)
        np.testing.assert_array_equal(ours.astype("float64"), theirs.astype("float64"), strict=True)

    def check_exact(self, text, arrays, **options):
        for line in lines_in(text):
            with self.subTest(line, **options):
                self.check_equal(in_tilecl(line, arrays, **options), eval(line, PYTHON_NAMES | arrays))

    def check_rounded(self, text, arrays, dtype, **options):
        """The result has that type, and is that of float64 arguments but for one rounding to a half."""
        wide = {name: x.astype("float64") if x.dtype in (HALF, BRAIN) else x for name, x in arrays.items()}
        for line in lines_in(text):
            with self.subTest(line, **options):
                ours, theirs = in_tilecl(line, arrays, **options), eval(line, PYTHON_NAMES | wide)
                self.assertEqual(ours.dtype, dtype)
                share = float(ml_dtypes.finfo(dtype).eps) / 2 + 1e-5
                np.testing.assert_allclose(ours.astype("complex128"), theirs, share, 1e-5 * np.max(np.abs(theirs)))

    def test_each_operation_rounds(self):
        for dtype, options in (HALF, AS_GPU), (BRAIN, {}):
            arrays = {name: any_items(dtype, 100_003) for name in "ab"}
            lines = "a * b + a; a / b - b; np.nextafter(a, b); np.where(a < b, -a, np.sqrt(b)); a.view('int16')"
            self.check_exact(lines, arrays, **options)
        self.check_exact("a / 2**-20 + a / 2**16 + 0.1; np.nan_to_num(a)", {"a": any_items(HALF, 10_000)})

    def test_promotion(self):
        names = "bool int8 uint8 int16 uint16 int32 uint64 float16 bfloat16 float32 float64 complex64"
        for dtype in HALF, BRAIN:
            for other in names.split():
                arrays = {"a": np.zeros(0, dtype), "b": np.zeros(0, other)}
                self.assertEqual(in_tilecl("(a + b).dtype", arrays), (arrays["a"] + arrays["b"]).dtype.name)
            limits = in_tilecl(f"np.finfo('{dtype}')", {})
            theirs = ml_dtypes.finfo(dtype)
            self.assertEqual(limits[:5], (16, *map(float, (theirs.eps, theirs.max, theirs.min, theirs.tiny))))
        types = "np.float16(2.5).dtype, (np.bfloat16(1) * 2.5).dtype, np.hypot(np.float16(1), np.int8(1)).dtype"
        self.assertEqual(in_tilecl(f"({types}, np.dtype('f2'))", {}), ("float16", "bfloat16", "float16", "float16"))
        self.assertEqual(in_tilecl("np.sqrt(np.int8(4)).dtype", {}), "float32")

    def test_totals_are_kept_in_float32(self):
        """Their counts, sums or squares pass the largest float16, or have more digits than it."""
        arrays = {
            "x": random.uniform(0, 0.5, 100_001).astype(HALF),
            "y": random.uniform(30_000, 60_000, (7, 9)).astype(HALF),
        }
        lines = """
            np.sum(x); np.cumsum(x); np.mean(x); np.mean(y, 0); np.std(y); np.max(y, 1); np.median(y[:6], 0)
            np.average(x, weights=x); np.vdot(x, x); np.linalg.norm(y[0] / 8); np.round(y, 1); special.softmax(y, 1)
            np.convolve(x[:99], x[:40]); ndimage.uniform_filter(y[0]); np.gradient(y, axis=0); np.einsum('i,i', x, x)
            """
        self.check_rounded(lines, arrays, HALF)
        self.check_rounded("np.sum(x); np.var(x)", {"x": arrays["x"].astype(BRAIN)}, BRAIN, **TINY)
        sums = in_tilecl("segment_sum(x, [0, 50000, 100001])", arrays)
        self.check_equal(sums, np.add.reduceat(arrays["x"].astype("float64"), [0, 50_000]).astype(HALF))

    def test_some_families_give_single_precision(self):
        arrays = {"m": (normal(3, 3) + 4 * np.eye(3)).astype(BRAIN), "v": normal(16).astype(HALF)}
        self.check_rounded("np.linalg.inv(m); special.erf(v)", arrays, "float32")
        self.check_rounded("np.fft.rfft(v)", arrays, "complex64")
        counts, edges = in_tilecl("np.histogram(v, 4)", arrays)
        for ours, theirs in zip((counts, edges), np.histogram(arrays["v"].astype("float32"), 4)):
            self.check_equal(ours, theirs)

    def test_items_move_and_sort(self):
        arrays = {"a": any_items(HALF, 5000), "k": random.integers(0, 5000, 300)}
        lines = """
            a[k]; a[a > 0]; np.pad(a, 2, constant_values=0.1); np.argsort(a.reshape(50, 100), stable=True)
            np.searchsorted(np.sort(a), a)
            """
        self.check_exact(lines, arrays)

    def test_sparse_products(self):
        arrays = {"d": random.uniform(0, 1, 5000).astype(HALF), "i": np.zeros(5000, "int32"), "j": np.arange(5000)}
        self.check_rounded("sparse(d, i, j, (1, 5000)) @ d", arrays, HALF)
        self.check_rounded("(sparse(d[:9], i[:9], j[:9], (1, 9)) / 1e5).data", {**arrays, "d": arrays["d"] + 999}, HALF)

    def test_draws(self):
        for dtype, digits in (HALF, 11), (BRAIN, 8):
            draws = in_tilecl(f"uniform(100000, 1, 0, '{dtype}')", {})
            self.check_equal(np.unique(draws), (np.arange(2**digits) / 2**digits).astype(dtype))
        draws = in_tilecl("normal(100000, 1, 0, 'float16')", {})
        self.assertEqual(draws.dtype, HALF)
        np.testing.assert_allclose([draws.mean(dtype=float), draws.std(dtype=float)], [0, 1], atol=0.02)


if __name__ == "__main__":
    unittest.main()
