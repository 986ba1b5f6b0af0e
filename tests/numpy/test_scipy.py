"""ndimage, signal, special and sparse matrices, on random arguments."""

import unittest

import numpy as np
from harness import AS_GPU, TINY, Comparison, normal, random
from scipy import signal, sparse

MODES = ("reflect", "constant", "nearest", "mirror", "wrap")
ARRAYS = {
    "x": normal(13, 17),
    "f": normal(7, 6, 9, dtype="float32"),
    "c": normal(5, 8, dtype="complex128"),
    "u": random.integers(0, 256, (13, 17), dtype="uint8"),
    "k": random.integers(-1, 5, (13, 17)),
    "w": normal(3, 4),
    "v": normal(30),
    "places": random.uniform(-40, 50, (2, 200)),
    "big": normal(150, 201, dtype="float32"),
}


def in_every_mode(text):
    return ";".join(text.replace("MODE", f"mode='{mode}', cval=2.5") for mode in MODES)


def spiral(side):
    """One path that winds inwards, with a gap between its turns."""
    rows, columns = np.indices((side, side))
    rings = np.minimum(np.minimum(rows, columns), side - 1 - np.maximum(rows, columns))
    return (rings % 2 == 0) ^ ((rows == columns + 1) & (columns == rings))


class Images(Comparison):
    def test_linear_filters(self):
        self.check(in_every_mode("ndimage.correlate(x, w, MODE); ndimage.gaussian_filter(x[:3], 1.5, MODE)"), ARRAYS)
        self.check(
            """
            ndimage.convolve(x, w, origin=(1, -2)); ndimage.convolve(u, [[1, -2]]); ndimage.correlate(c, c[:2, :3])
            ndimage.correlate(np.where(x > 2, np.nan, x), np.eye(3)); ndimage.correlate(f, w, axes=(0, 2))
            ndimage.correlate1d(u, v[:4], 0, 'float64', origin=1); ndimage.gaussian_filter(f, (1, 0, 0.6), (1, 0, 3))
            ndimage.gaussian_filter(u, 1, mode=('wrap', 'nearest'), radius=2); ndimage.uniform_filter(x, (4, 1), origin=(1, 0))
            ndimage.uniform_filter(u); ndimage.sobel(x, 0); ndimage.sobel(u); ndimage.gaussian_filter(x[:0], 1)
            """,
            ARRAYS,
        )

    def test_rank_filters(self):
        self.check(in_every_mode("ndimage.median_filter(x, 3, MODE)"), ARRAYS)
        self.check("ndimage.median_filter(u, (2, 3), origin=(-1, 1)); ndimage.median_filter(f, 3)", ARRAYS, **AS_GPU)
        self.check(
            """
            ndimage.median_filter(k, footprint=w > -0.5); ndimage.median_filter(x, 9); ndimage.median_filter(v, 2)
            ndimage.median_filter(x, footprint=x[:9, :9] < 1); ndimage.median_filter(x > 0, (1, 3)); ndimage.minimum_filter(f, 3)
            ndimage.maximum_filter(u, (2, 5), mode='constant', cval=99, origin=(0, 1)); ndimage.maximum_filter(x, footprint=w > 0)
            ndimage.binary_erosion(u > 40); ndimage.binary_dilation(x > 1.5, w > 0, origin=(1, 0), border_value=1)
            ndimage.binary_erosion(f > -1.5, iterations=2, border_value=1); ndimage.binary_dilation(x > 2, None, -1, x > 0)
            ndimage.generate_binary_structure(3, 2); ndimage.minimum_filter(u, 3, mode='constant', cval=256)
            """,
            ARRAYS,
        )

    def test_interpolation(self):
        self.check(in_every_mode("ndimage.map_coordinates(x, places, order=1, MODE)"), ARRAYS, 500)
        self.check(in_every_mode("ndimage.map_coordinates(u, places / 2, order=0, MODE)"), ARRAYS)
        self.check(
            """
            ndimage.map_coordinates(u, places / 3, order=1, cval=300); ndimage.zoom(v > 0, 2, order=1, mode='nearest')
            ndimage.map_coordinates(x, np.float32(places / 9), order=1); ndimage.zoom(x, (2, 0.5), order=1, mode='nearest')
            ndimage.zoom(f, 1.3, order=0, mode='nearest'); ndimage.zoom(x, 2, order=1, mode='reflect', grid_mode=True)
            """,
            ARRAYS,
        )

    def test_labels(self):
        arrays = ARRAYS | {"spiral": spiral(129)}
        for options in {}, AS_GPU, TINY:
            self.check(
                """
                ndimage.label(big > -0.2); ndimage.label(spiral); ndimage.label(big > 0.3, np.ones((3, 3)))
                ndimage.label(big.reshape(2, 75, 201) > 0.5); ndimage.label(big > -0.5, np.eye(3) + np.eye(3)[::-1])
                """,
                arrays,
                **options,
            )
        self.check("ndimage.label(v > 0); ndimage.label(x[:, :1] > 0, np.ones((3, 3))); ndimage.label(x > 9)", arrays)

    def test_measurements(self):
        self.check(
            """
            ndimage.sum_labels(x, k, [3, 1, 9, 3]); ndimage.sum_labels(u, k); ndimage.sum_labels(x); ndimage.mean(u, k, [0, 4, 7])
            ndimage.mean(x, k, 2); ndimage.maximum(x, k, [1, 2]); ndimage.maximum(u, k, np.arange(1, 7)); ndimage.maximum(x, k)
            ndimage.center_of_mass(u); ndimage.center_of_mass(u, k, [1, 3]); ndimage.center_of_mass(u, k, 2)
            """,
            ARRAYS,
        )

    def test_many_chunks(self):
        self.check("ndimage.median_filter(big, 3); ndimage.gaussian_filter(big, 1)", ARRAYS, **TINY)

    def test_bad_arguments(self):
        self.check_refused(
            """
            ndimage.gaussian_filter(x, 1, mode='sideways') => 'sideways'
            ndimage.gaussian_filter(x, (1, 2, 3)) => 'sigma'
            ndimage.correlate(x, v) => an extent for each of 2 axes
            ndimage.correlate(x, w, origin=2) => origin lies outside
            ndimage.correlate(x, w, output=x) => 'output'
            ndimage.median_filter(x) => a size or a footprint
            ndimage.zoom(x, 2) => 'order' 3 is not supported
            ndimage.label(x, np.triu(np.ones((3, 3)))) => symmetric
            ndimage.rotate(x, 2) => of ndimage there are correlate
            """,
            ARRAYS,
        )


class Signals(Comparison):
    def test_convolution(self):
        self.check(
            """
            signal.fftconvolve(v, v[:3]); signal.fftconvolve(v[:2], v[:-1], 'same'); signal.fftconvolve(v[:3], v, 'valid')
            signal.fftconvolve(v[:, None] * [1, 2], v[:2, None], 'same', 0); signal.fftconvolve(c[:, :6], w[:, :3])
            """,
            ARRAYS,
        )

    def test_recursive_filters(self):
        arrays = ARRAYS | {"long": normal(2, 9001), "sos": signal.butter(5, 0.1, output="sos")}
        for options in {"tuning": "recurrence_run=16"}, AS_GPU, TINY:
            self.check(
                """
                signal.lfilter([0.2, 0.1], [2, -0.9, 0.2], long, zi=w[:2, :2]); signal.lfilter([1], [1, -1], long[0])
                signal.sosfilt(sos, long.T, 0, w.reshape(3, 2, 2))
                """,
                arrays,
                1000,
                **options,
            )
        self.check(
            """
            signal.lfilter(v[:4], 2, x, 0); signal.lfilter(v, [1, 0.5], v[:9], zi=v[1:]); signal.lfilter([1j], [1, 0.3], c)
            signal.lfilter(f[0, 0, :2], np.float32([1, 0.5]), f, 1); signal.lfilter([1], np.append(1, np.ones(40) / 90), u[0])
            signal.sosfilt(np.tile(sos, (3, 1)), v)
            """,
            arrays,
            1000,
        )

    def test_filters_that_a_scan_would_spoil(self):
        b, a = signal.butter(6, 0.02)
        arrays = {"b": b, "a": a, "x": normal(30000), "late": np.append(np.zeros(29990), normal(10))}
        # SciPy's own error is about as large.
        self.check("signal.lfilter(b, a, x)", arrays, 1e9, tuning="recurrence_run=16")
        self.check("signal.lfilter([1], [1, -2], late)", arrays, tuning="recurrence_run=16")

    def test_special(self):
        self.check(
            """
            special.erf(x); special.erfc(f * 3); special.gammaln(x * 9); special.expit(x * 400); special.erf(1)
            special.softmax(x * 99, 1); special.softmax(k); special.logsumexp(x * 999, 0); special.logsumexp([0, -40])
            special.logsumexp(x, 1, k, True, True); special.logsumexp(v - np.inf); special.logsumexp(v[:0])
            """,
            ARRAYS,
        )

    def test_bad_arguments(self):
        self.check_refused(
            """
            signal.lfilter([1], [0, 1], v) => must not be 0
            signal.lfilter([1], [1, 1], v, zi=[1, 2]) => shape (1,)
            signal.sosfilt(w, v) => 6 coefficients
            signal.fftconvolve(x, v) => as many axes
            """,
            ARRAYS,
        )


class SparseMatrices(Comparison):
    def test_algebra(self):
        one, other = (sparse.random_array((13, 17), density=0.2, rng=random) for _ in range(2))
        arrays = ARRAYS | {"d": one.data, "i": one.row, "j": one.col, "e": other.data, "m": other.row, "n": other.col}
        text = """
            2 * A; -A / 4; A + B; A - A; A * B; A * v[:17]; A.multiply(x); A + x; x - A; A @ B.T; A.dot(v[:17]); A[:0] @ B.T
            A.sum(); A.sum(0); A.sum(axis=-1); A.diagonal(); A.diagonal(-3); A.diagonal(30); A[2:9:3]; A[[4, 1, 4], :]
            A.toarray(); A.transpose().todense(); A.astype(np.float32); A.nnz
            """
        self.check(text.replace("A", "sparse(d, i, j, (13, 17))").replace("B", "sparse(e, m, n, (13, 17))"), arrays)
        refusals = """
            A + 1 => would not be sparse
            A @ A => (13, 17) and (13, 17)
            A[0] => only a slice or a line of rows
            A.cumsum() => no method
            """
        self.check_refused(refusals.replace("A", "sparse(d, i, j, (13, 17))"), arrays)


if __name__ == "__main__":
    unittest.main()
