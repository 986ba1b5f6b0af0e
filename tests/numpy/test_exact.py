"""Exact sums, beside rational arithmetic. Every bit of a result is compared."""

import unittest
from fractions import Fraction

import ml_dtypes
import numpy as np
from harness import AS_GPU, TINY, in_tilecl, normal, random

SETUPS = {}, AS_GPU, TINY


def rounded_sum(items):
    dtype, kind = items.dtype, ml_dtypes.finfo(items.dtype)
    wide = items.astype("float64")
    if not np.isfinite(wide).all():
        special = wide[~np.isfinite(wide)].sum()
        return dtype.type(np.nan if np.isnan(special) else special)
    total = sum(map(Fraction, wide.tolist()), Fraction())
    exponent = abs(total.numerator).bit_length() - total.denominator.bit_length()
    step = Fraction(2) ** (max(exponent, kind.minexp) - kind.nmant)
    nearest = round(total / step) * step
    if abs(nearest) > Fraction(float(kind.max)):
        return dtype.type(np.inf if nearest > 0 else -np.inf)
    return dtype.type(float(nearest))


def rounded_sums(items, axis=None):
    if items.dtype.kind == "c":
        return (rounded_sums(items.real, axis) + 1j * rounded_sums(items.imag, axis)).astype(items.dtype)
    axes = tuple(range(items.ndim)) if axis is None else np.atleast_1d(axis).tolist()
    moved = np.moveaxis(items, axes, range(-len(axes), 0))
    shape = moved.shape[: -len(axes)]
    return np.array([rounded_sum(moved[at].ravel()) for at in np.ndindex(shape)], items.dtype).reshape(shape)


def finite_items(dtype, *shape):
    """Every exponent is as likely, those of denormals too."""
    items = np.frombuffer(random.bytes(np.dtype(dtype).itemsize * np.prod(shape)), dtype).reshape(shape)
    return np.where(np.isfinite(items), items, items.dtype.type(0))


def hard_rows(dtype):
    kind = np.finfo(dtype)
    huge, tiny, half = kind.max, kind.smallest_subnormal, kind.eps / 2
    step = huge - np.nextafter(huge, 0)
    rows = [
        *([1, half], [1, half, tiny], [1, half, -tiny], [1 + kind.eps, half], [1 + kind.eps, half, -tiny]),
        *([1, -half / 2], [1, -half / 2, -tiny], [2 - kind.eps, half], [huge, tiny, -huge], [huge, huge, -huge]),
        *([huge, huge], [huge, step / 2], [huge, step / 2, -tiny], [tiny, tiny, tiny], [kind.tiny, -tiny]),
        *([kind.tiny - tiny, tiny], [0.0], [1, -1], [np.inf, -huge, -huge], [np.inf, -np.inf], [1, np.nan]),
    ]
    table = np.array([row + [0.0] * (3 - len(row)) for row in rows], dtype)
    return np.concatenate([table, -table])


class ExactSums(unittest.TestCase):
    def check(self, text, expected, options, **arrays):
        with self.subTest(text, dtype=expected.dtype.name, **options):
            ours = in_tilecl(text, arrays, **options)
            self.assertEqual((ours.dtype, ours.shape), (expected.dtype, expected.shape))
            np.testing.assert_array_equal(np.frombuffer(ours.tobytes(), "u1"), np.frombuffer(expected.tobytes(), "u1"))

    def test_ties_overflow_denormals_and_items_that_are_not_finite(self):
        for dtype in "float32", "float64":
            table = hard_rows(dtype)
            for options in {}, AS_GPU:
                # The device finishes many outputs, and the host few.
                for rows in table, table[:21], table[21:]:
                    self.check("sum(x, axis=1, exact=True)", rounded_sums(rows, 1), options, x=rows)

    def test_all_but_a_few_items_cancel(self):
        for dtype in "float32", "float64":
            large = finite_items(dtype, 20_000)
            x = random.permutation(np.concatenate([large, -large, normal(7, dtype=dtype)]))
            expected = rounded_sums(x)
            for options in SETUPS:
                self.check("sum(x, exact=True)", expected, options, x=x)
                self.check("x[::-1].sum(exact=True)", expected, options, x=x)

    def test_doubles_of_like_size_at_any_scale(self):
        scales = 2.0 ** np.array([-1074, -1030, -990, -960, 0, 1000, 1008, 1009, 1017, 1021])
        x = normal(3, 10, 500).clip(-3, 3) * 2.0 ** -random.integers(0, [[[1]], [[40]], [[44]]], (3, 10, 500))
        x = np.concatenate([x, -x[..., :0:-1]], axis=2) * scales[:, None]
        for options in {}, AS_GPU:
            self.check("sum(x, axis=2, exact=True)", x[..., 0] + 0, options, x=x)

    def test_many_equal_items_carry(self):
        for dtype, exponents in ("float32", (-32, 0, 32)), ("float64", (2, 3, 55, 56)):
            for exponent in exponents:
                item = -np.nextafter(np.dtype(dtype).type(2.0 ** (exponent + 1)), 0)
                for options in {}, AS_GPU:
                    self.check("sum(x, exact=True)", item * 2**20, options, x=np.full(2**20, item))

    def test_along_any_axes(self):
        for dtype, setups in ("float32", SETUPS), ("float64", (AS_GPU,)), ("complex64", ({},)):
            x = normal(5, 131, 37, dtype=dtype) * (2.0 ** random.integers(-40, 40, (5, 131, 37))).astype("float32")
            for axis in 0, 1, 2, (0, 2):
                expected = rounded_sums(x, axis)
                for options in setups:
                    self.check(f"np.sum(x, {axis}, exact=True)", expected, options, x=x)

    def test_halves_are_rounded_once(self):
        for dtype in np.dtype("float16"), np.dtype(ml_dtypes.bfloat16):
            kind = ml_dtypes.finfo(dtype)
            x = finite_items(dtype, 300, 3)
            x[0] = 1024, 512 * float(kind.eps), 2**-24
            self.check("sum(x, axis=1, exact=True)", rounded_sums(x, 1), {}, x=x)

    def test_float32_needs_no_fp64_and_fuses(self):
        x, y = normal(2, 5001, dtype="float32")
        options = {"limits": "fp64=off"}
        self.check("sum(x * y + 1, exact=True)", rounded_sums(x * y + 1), options, x=x, y=y)
        self.check("x - mean(x, exact=True)", x - rounded_sums(x) / x.size, options, x=x)

    def test_a_sum_over_pairs(self):
        p = normal(150, 20, dtype="float32")
        expected = rounded_sums(np.abs(p[:, None] - p).max(axis=2))
        for options in {}, AS_GPU:
            self.check("sum(max(abs(p[:, None] - p), axis=2), exact=True)", expected, options, p=p)

    def test_means_and_dots(self):
        a, b, z = normal(7, 300), normal(2, 300, 5), normal(300, dtype="complex128")
        self.check("np.mean(a, 1, keepdims=True, exact=True)", rounded_sums(a, 1)[:, None] / 300, {}, a=a)
        self.check("mean(z, exact=True)", rounded_sums(z.real) / 300 + 1j * (rounded_sums(z.imag) / 300), {}, z=z)
        self.check("dot(a[0], a[1], exact=True)", rounded_sums(a[0] * a[1]), {}, a=a)
        self.check("np.dot(a, a[1], exact=True)", rounded_sums(a * a[1], 1), {}, a=a)
        self.check("a.dot(b, exact=True)", rounded_sums(a[:, None, :, None] * b, 2), {}, a=a, b=b)

    def test_integers_and_no_items(self):
        n = random.integers(-(2**31), 2**31, 999, dtype="int32")
        self.check("sum(n, exact=True)", n.sum(), {}, n=n)
        self.check("mean(n, exact=True)", n.sum() / 999, {}, n=n)
        self.check("dot(n, n, exact=True)", n @ n, {}, n=n)
        self.check("sum(x, axis=1, exact=True)", np.zeros(2), {}, x=np.ones((2, 0)))
        with self.assertRaisesRegex(RuntimeError, "exact"):
            in_tilecl("prod(n, exact=True)", {"n": n})


if __name__ == "__main__":
    unittest.main()
