"""NumPy's functions and methods, on random arguments."""

import unittest

import numpy as np
from harness import TINY, Comparison, normal, random

ARRAYS = {
    "x": normal(6, 4),
    "y": normal(6, 4),
    "f": normal(6, 4, dtype="float32"),
    "c": normal(6, 4, dtype="complex128"),
    "t": normal(3, 4, 5),
    "v": normal(20),
    "w": random.uniform(0.1, 0.9, 20),
    "k": random.integers(0, 4, 20),
    "j": random.integers(-3, 9, (6, 4), dtype="int32"),
    "b": random.random((6, 4)) < 0.5,
    "odd": np.array([np.nan, np.inf, -np.inf, 0, -0.0, 1, -2.5, np.nan, 1]),
    "holes": np.where(random.random((3, 4, 5)) < 0.4, np.nan, normal(3, 4, 5)),
    "none": np.zeros((0, 3)),
}
# Each group is computed in one kernel.
ON_FLOATS = """abs absolute acos arccos asin arcsin asinh arcsinh atan arctan atanh arctanh cbrt ceil conj conjugate cos
cosh deg2rad radians degrees rad2deg exp exp2 expm1 floor log log10 log1p log2 negative positive reciprocal rint sign sin
sinh sqrt square tan tanh trunc real imag"""
ON_TWO_FLOATS = """add subtract multiply divide true_divide floor_divide remainder mod power pow arctan2 atan2 copysign
hypot logaddexp maximum minimum nextafter equal not_equal less less_equal greater greater_equal logical_and logical_or
logical_xor"""
ON_TWO_INTEGERS = """bitwise_and bitwise_or bitwise_xor left_shift right_shift bitwise_left_shift bitwise_right_shift"""


def side_by_side(names, arguments):
    """A line for every few functions, with a row of results for each."""
    calls = [f"np.{name}({arguments})" for name in names.split()]
    for first in range(0, len(calls), 8):
        rows = (f"np.where(np.arange(8)[:, None] == {row}, {call}, 0)" for row, call in enumerate(calls[first:][:8]))
        yield " + ".join(rows)


class Functions(Comparison):
    def test_elementwise(self):
        for names, arguments in (ON_FLOATS, "w"), (ON_TWO_FLOATS, "w, w[::-1]"), (ON_TWO_INTEGERS, "k, k[::-1]"):
            self.check(";".join(side_by_side(names, arguments)), ARRAYS)
        self.check(
            """
            np.arccosh(1 + w); np.acosh(c); np.asinh(c); np.atanh(c); np.exp2(c); np.signbit(odd[1:7]); np.reciprocal(j | 1)
            np.logaddexp(odd, odd[:, None]); np.logical_not(j); np.invert(j) + np.bitwise_invert(j) * np.bitwise_not(j)
            np.isnan(odd) + 2 * np.isinf(odd) + 4 * np.isfinite(odd); np.add(j, 1, dtype=np.float32); np.deg2rad(f)
            np.deg2rad(30); np.square(3); np.logical_and(2, 0); np.angle(c, deg=True); np.round(x, 1); np.around(2.5)
            np.clip(x, -1, None); np.add.reduce(x); np.multiply.reduce(x, 1); np.minimum.reduce(j); np.maximum.reduce(j, 1)
            np.add.accumulate(x); np.multiply.accumulate(w); np.maximum.accumulate(j, 1); np.minimum.accumulate(j)
            np.isclose(odd, odd[:, None] + 1e-9, equal_nan=True); np.isclose(f, 0.1, atol=0.5); np.allclose(x, y)
            np.allclose(j, j + 1e-9); np.array_equal(odd, odd); np.array_equal(odd, odd, True); np.array_equal(x, v)
            np.nan_to_num(odd) / 1e300; np.nan_to_num(np.float32(odd), nan=3, neginf=-7, posinf=2); np.nan_to_num(c)
            """,
            ARRAYS,
        )

    def test_types(self):
        self.check(
            """
            len(x); len((1, 2)); int(-v[0] * 10); int(-2.7); float(k[0]); np.dtype('f4'); np.astype(x, np.float32)
            np.result_type(f, 1.5); np.result_type(j, 1.5); np.result_type('int16', 'uint16', f); np.result_type(f, 1j)
            np.can_cast('int32', 'float32'); np.can_cast('int8', 'uint8', 'same_kind'); np.can_cast('uint8', 'int16')
            np.isdtype(j.dtype, 'integral'); np.isdtype(b.dtype, ('numeric', np.float32)); np.finfo(f.dtype).eps
            np.finfo(np.float64).smallest_normal; np.iinfo(np.int8).min; np.iinfo(np.uint64).max; np.iinfo(j.dtype).bits
            np.bool(k); np.int8(k); np.int16(k); np.int32(k); np.int64(j); np.uint8(k); np.uint16(k); np.uint32(k)
            np.uint64(k); np.float64(f); np.complex64(f); np.complex128(f); np.pi * np.e; x[:, np.newaxis].shape
            f.view('uint8'); f.view(np.int32); x.view('uint16').view('complex128'); c.view('float32').shape; j.view('int64')
            c.view(np.float64); j.view('float32').view('uint32'); b.view('uint8'); x.itemsize; f.nbytes
            """,
            ARRAYS,
        )

    def test_creation(self):
        self.check(
            """
            np.array([[1, 2]], ndmin=3); np.asarray(j, 'float32'); np.ascontiguousarray(x.T); np.copy(x); np.zeros((2, 3))
            np.ones(3, np.int8); np.empty((2, 0)); np.full((2, 4), x[0]); np.eye(3, 4, 1); np.identity(2); np.zeros_like(j)
            np.ones_like(f, shape=3); np.empty_like(none); np.full_like(j, 2.5); np.arange(2, 9, 3); np.logspace(0, 2, 5)
            np.linspace(0, 1, 5, False, True); np.meshgrid(v, k[:3], w[:2]); np.meshgrid(v, w, sparse=True, indexing='ij')
            np.tril(t, -1); np.triu(b, 1); np.triu(v); np.diag(x, -3); np.diag(x, 9); np.diag(k, 2); np.diag(v, -1)
            """,
            ARRAYS,
        )

    def test_rearranging(self):
        self.check(
            """
            np.shape(t); np.ndim(t); np.size(t); np.reshape(t, (-1, 6), 'F'); np.ravel(x.T); np.transpose(t, (1, 0, 2))
            np.permute_dims(t, (2, 0, 1)); np.matrix_transpose(t); np.linalg.matrix_transpose(x); t.mT; np.swapaxes(t, 0, -1)
            np.moveaxis(t, (0, 1), (-1, 0)); np.expand_dims(x, (0, -1)); np.squeeze(t[:1, :, :1]); np.squeeze(t[:1, :1], 1)
            np.flip(t); np.flip(t, (0, 2)); np.flipud(x); np.fliplr(x); np.broadcast_to(v, (2, 20)); np.tile(x, (2, 1, 3))
            np.broadcast_arrays(x, y[0], 2); np.broadcast_shapes((3, 1), 4, ()); np.tile(t, 2); np.repeat(x, 2, 1)
            np.roll(x, 1, 0); np.pad(x, 1, 'edge'); np.lib.stride_tricks.sliding_window_view(x, 2, 0); np.trace(t, 1)
            np.diagonal(t, -1, 2, 0); np.linalg.diagonal(t, offset=1); np.linalg.trace(t); np.trace(j, dtype='int8')
            np.concatenate([x, f], 1); np.concat([j, j], None, dtype='int64'); np.stack([x, y], -1); np.vstack([v, w])
            np.hstack([x, y]); np.hstack([v, 1]); np.column_stack([x, v[:6]]); np.dstack([v, w]); np.append(x, [1, 2])
            np.split(v, 4); np.split(x, [1, 3, 2], 1); np.array_split(v, 3); np.unstack(x, axis=1)
            """,
            ARRAYS,
        )

    def test_methods(self):
        self.check(
            """
            x.sum(0); x.mean(axis=1, keepdims=True); x.min(); x.max(1); x.std(0, ddof=1); x.var(); x.prod(0); b.any(0)
            b.all(); x.argmax(); x.argmin(1); x.argsort(0); x.cumsum(1); x.cumprod(); x.reshape(-1, 2); x.reshape((2, 12))
            t.transpose(1, 0, 2); t.transpose(); x.flatten('F'); x.ravel(); x.astype(np.float32); x.clip(0, 1); x.round(1)
            c.conj(); c.real; c.imag; x.copy(); x.diagonal(); x.trace(); x.T.dot(y); j.nonzero(); k.repeat(2); v.take(k)
            x[:1].squeeze(); t.swapaxes(0, 1); x[0, 0].item(); (x - x.min()).T.sum(1).max(); np.sort(v).searchsorted(w)
            """,
            ARRAYS,
        )

    def test_statistics(self):
        self.check(
            """
            np.sum(j, 0, 'int16'); np.prod(x, 1); np.min(x, 0); np.max(x, 0, None, True); np.amin(x); np.amax(x); np.ptp(x, 0)
            np.argmin(x, 0); np.argmax(x); np.any(b, 1); np.all(b, 0); np.count_nonzero(j, 0); np.mean(t, (0, 2))
            np.var(x, 0, correction=1); np.std(x, 0); np.nansum(holes, 0); np.nanmean(holes, 0); np.nanmin(holes, 0)
            np.nanmax(holes); np.nanvar(holes, 1); np.nanstd(holes, 1, ddof=1); np.average(j); np.average(v, weights=w)
            np.average(x, 0, w[:6], True); np.average(t, (2, 0), t[:, 0].T**2, keepdims=True); np.median(x, 0)
            np.quantile(v, 0.3); np.percentile(t, [5, 50.5], 1); np.percentile(f, 20); np.nanmedian(holes, 0)
            np.nanmedian(holes); np.nanmedian(j, 1); np.nanquantile(holes, [0.1, 1], (0, 2), keepdims=True)
            np.nanpercentile(holes, 30, 1); np.cumsum(x, 0); np.cumprod(j, 1); np.cumulative_prod(w)
            np.cumulative_sum(j, axis=1, include_initial=True); np.cov(x); np.corrcoef(v, w); np.histogram(v, 4)
            np.histogram2d(v, w, 2); np.bincount(k, w)
            """,
            ARRAYS,
        )

    def test_searching(self):
        self.check(
            """
            np.where(j > 2); np.where(b, x, 0); np.nonzero(t > 0); np.argwhere(b); np.flatnonzero(j); np.nonzero(none)
            np.unravel_index(k * 7, (3, 4, 5)); np.take(x, [[1, -1]], 1); np.take(v, j * 9, mode='wrap'); np.take(x, 5)
            np.take(x, j, 0, mode='clip'); np.take_along_axis(x, j % 4, 1); np.sort(x, 0); np.argsort(k, kind='stable')
            np.partition(v, 3)[3]; np.sort(np.argpartition(v, 5)[:5]); np.lexsort((v, k)); np.lexsort((x, j % 2), 0)
            np.searchsorted(v, w, 'right', np.argsort(v)); np.digitize(k, [0, 1, 1, 3]); np.digitize(j, [5, 2, 0], True)
            np.unique(j); np.unique(j, True, True, True); np.unique(odd[[0, 1, 5, 7, 8]], return_counts=True)
            np.unique(j % 2, True, True, True, 0); np.unique(j[:2] % 2, axis=1); np.unique(np.round(c)); np.unique_all(odd)
            np.unique(none, return_counts=True); np.sort(np.unique_values(k)); np.unique_counts(k).counts
            np.unique_inverse(j).inverse_indices; np.isin(j, [1, 2], invert=True); np.intersect1d(j, k)
            """,
            ARRAYS,
        )

    def test_calculus(self):
        self.check(
            """
            np.diff(x, 2, 0, prepend=0, append=y[:2]); np.gradient(t); np.gradient(j, 0.5, axis=0, edge_order=2)
            np.gradient(f, np.cumsum(w[:6]), 2); np.gradient(v, np.cumsum(w), edge_order=2); np.gradient(v[:2])
            np.trapezoid(x, axis=0); np.trapezoid(v, np.cumsum(w)); np.trapezoid(f, dx=0.1); np.trapezoid(x, y)
            np.interp(v * 9, np.arange(20), w); np.interp(odd, [0, 1], [2, 3], -1, 9); np.interp(x, v, w, period=2)
            np.interp(j, [1], [5], left=0); np.convolve(v, w[:4]); np.convolve(v, w[:4], 'same'); np.convolve(k[:3], k, 'valid')
            np.correlate(v, w[:5]); np.correlate(c[0], c[:, 0], 'same'); np.correlate(c[:, 0], c[0], 'full'); np.hanning(9)
            np.hamming(8); np.hamming(1); np.polyval([1, -2, 3], j); np.polyval(w[:3], 2); np.vander(k, 3, True); np.vander(w[:4])
            """,
            ARRAYS,
        )
        self.check("np.polyfit(w, v, 2); np.polyfit(v[:6], x, 1, full=True, w=w[:6])", ARRAYS, 1000)

    def test_products(self):
        self.check(
            """
            np.matmul(x, y.T); np.linalg.matmul(x.T, y); np.dot(v, w); np.vecdot(c, x, axis=0); np.linalg.vecdot(j, j[0])
            np.vdot(c, c); np.inner(x, t[:, :, 0]); np.outer(x, k); np.linalg.outer(v, w); np.tensordot(t, t.T, 1)
            np.tensordot(t, t, ([0, 2], [0, 2])); np.linalg.tensordot(v, k, axes=0); np.kron(j, t); np.cross(x[:, 1:], y[0, 1:])
            np.linalg.cross(x[:3], y[:3], axis=0); np.linalg.matrix_power(j[:4], 5); np.linalg.matrix_power(t[:, :, 1:], 0)
            np.einsum('ij,kj', x, y); np.einsum('ii', x[:4]); np.einsum('iij->ji', t[:, :3]); np.einsum('...j,ji->i...', t, t[0].T)
            np.einsum('ij,ij->i', j, j); np.einsum('ij,jk,kl,l', x, y.T, x, y[0]); np.einsum('bij,bkj->bik', t, t[:1])
            np.einsum('i,j,->ij', v, k, 2); np.einsum('...,...', x, y[0]); np.einsum('ij,kj->ik', b, b); np.einsum('Ba', x)
            """,
            ARRAYS,
        )

    def test_transforms(self):
        self.check(
            """
            np.fft.fft(x, 4, 1); np.fft.ifft(c); np.fft.rfft(x); np.fft.irfft(c, 4); np.fft.fft2(x[:4]); np.fft.ifft2(c[:4])
            np.fft.rfft2(x[:4]); np.fft.irfft2(c[:4, :3]); np.fft.fftn(x[:4], norm='ortho'); np.fft.ifftn(c, axes=[1])
            np.fft.rfftn(x[:4]); np.fft.irfftn(c, [4], [1]); np.fft.hfft(c, 4); np.fft.ihfft(x, norm='forward')
            np.fft.fftfreq(5, 0.1); np.fft.rfftfreq(6); np.fft.fftshift(t); np.fft.ifftshift(t, 2)
            """,
            ARRAYS,
        )

    def test_infinities_and_bools(self):
        self.check(
            """
            np.nanmedian([1, np.inf, np.nan]); np.interp([0.5, 1.5], [0, 1, 2], [np.inf, 0, np.inf]); float('-inf')
            np.square(b); np.reciprocal(b | True); np.add(True, True); np.linspace(f.min(), 9, 3); np.size(t, 1)
            """,
            ARRAYS,
        )

    def test_wide_integers_without_fp64(self):
        self.check(
            """
            np.digitize(k + 1700000000, [1700000001.5]); np.digitize(k + 2**30, [2**30 + 2.5, 2**30 + 0.5])
            np.gradient(k + 2**30, np.arange(20) + 1700000000); np.interp(k + 2**30, [2**30, 2**30 + 4], [0, 4])
            np.isclose(k + 2**30, 2**30 + 1, rtol=0)
            """,
            ARRAYS,
            limits="fp64=off",
        )

    def test_many_chunks(self):
        arrays = {"x": normal(150, 130), "k": random.integers(0, 50, 9000), "v": normal(9000)}
        self.check(
            """
            np.unique(k, True, True, True); np.lexsort((v, k)); np.convolve(v, v[:9], 'same'); x.view('uint32')
            np.einsum('ij,ik->jk', x, x); np.nanmedian(np.where(x > 1, np.nan, x), 1); np.gradient(x)
            np.roll(x, 1, 0) + np.roll(x, (-2, 4), (0, 1)) + np.roll(x, 9, 1); np.pad(x, ((1, 200), (3, 0)), 'reflect')
            """,
            arrays,
            **TINY,
        )

    def test_bad_arguments(self):
        self.check_refused(
            """
            np.sum(x, out=y) => 'out' is not supported
            np.max(x, initial=0) => 'initial' is not supported
            np.add(x, y, where=b) => 'where' is not supported
            np.quantile(v, 0.5, method='lower') => 'method' is not supported
            np.add(x, y, dtype='int32') => 'dtype' int32
            np.sum(x, axes=0) => did you mean 'axis'
            np.where(b, x) => both x and y
            np.split(v, 3) => 3 equal parts
            np.squeeze(x, 0) => does not have one item
            np.einsum('ij,jk', x, y) => 'j' stands for axes of 4 and of 6
            np.einsum('ij->k', x) => 'k'
            np.einsum('i', x) => an operand of 2 axes
            np.interp(x, v, w) => has to rise
            np.digitize(x, v) => rise or to fall
            np.average(x, weights=v) => weights of shape (20,)
            np.nanpercentile(holes, [101]) => out of its range
            np.argpartition(v, 20) => kth 20
            x[0, :3].view('complex128') => no whole number
            x.sort() => np.sort(x) gives a new array
            x.sum => is a method
            x.size() => is an attribute
            unique(x, return_counts=True) => np.unique has NumPy's arguments
            np.einsum('i,i', v, v, dtype='int32') => does not hold
            np.add.at(x, 0, 1) + 1 => a step of its own
            np.float128 => unknown constant or type
            """,
            ARRAYS,
        )


if __name__ == "__main__":
    unittest.main()
