"""Factorisations by their residuals beside LAPACK's, and the functions that are built on them."""

import unittest

import numpy as np
from harness import AS_GPU, TINY, Comparison, in_tilecl, normal


def adjoint(a):
    return np.conj(np.swapaxes(a, -1, -2))


def size_of(a):
    return np.max(np.linalg.norm(a, axis=(-2, -1)), initial=0)


def unitary(side, dtype):
    return np.linalg.qr(normal(side, side, dtype=dtype))[0]


def hard_matrices(side, dtype):
    """Hermitian ones with repeated, clustered, graded and vanishing eigenvalues, and some with a structure."""
    steps = np.arange(side)
    spectra = [steps // 7, 1 + steps * np.finfo(dtype).eps, 10.0 ** -(steps / 2), steps == 0]
    q = unitary(side, dtype)
    beside = np.eye(side, k=1) + np.eye(side, k=-1)
    others = [np.zeros((side, side)), np.eye(side), np.ones((side, side)), beside, np.diag(abs(steps - side // 2)) + beside]
    stack = np.array([*(q * values @ adjoint(q) for values in spectra), *others, normal(side, side, dtype=dtype)])
    return ((stack + adjoint(stack)) / 2).astype(dtype)


class Factorisations(Comparison):
    def check_errors(self, a, product, *orthonormal):
        """Each matrix by itself, within the bound that LAPACK's own tests set."""
        bound = 4 * np.finfo(a.dtype).eps * max(*a.shape[-2:], 4)
        scales = np.max(np.abs(a), axis=(-2, -1), keepdims=True) + np.finfo(a.dtype).tiny
        lengths = np.maximum(np.linalg.norm(a / scales, axis=(-2, -1), keepdims=True), 1)
        self.assertLessEqual(size_of((product - a) / scales / lengths), bound)
        for columns in orthonormal:
            self.assertEqual(columns.dtype, a.dtype)
            self.assertLessEqual(size_of(adjoint(columns) @ columns - np.eye(columns.shape[-1])), bound)

    def check_qr(self, a, mode="reduced", **options):
        with self.subTest("qr", shape=a.shape, dtype=a.dtype.name, **options):
            q, r = in_tilecl(f"np.linalg.qr(a, '{mode}')", {"a": a}, **options)
            self.assertEqual([q.shape, r.shape], [part.shape for part in np.linalg.qr(a, mode)])
            self.assertFalse(np.tril(r, -1).any())
            self.check_errors(a, q @ r, q)

    def check_eigh(self, a, **options):
        with self.subTest("eigh", shape=a.shape, dtype=a.dtype.name, **options):
            spoilt = np.where(np.tri(a.shape[-1]) > 0, a, np.nan)
            values, vectors = in_tilecl("np.linalg.eigh(a)", {"a": spoilt}, **options)
            self.assertTrue((np.diff(values) >= 0).all())
            self.check_errors(a, vectors * values[..., None, :] @ adjoint(vectors), vectors)

    def check_svd(self, a, full=False, **options):
        with self.subTest("svd", shape=a.shape, dtype=a.dtype.name, **options):
            u, s, vh = in_tilecl(f"np.linalg.svd(a, {full})", {"a": a}, **options)
            self.assertEqual([u.shape, s.shape, vh.shape], [part.shape for part in np.linalg.svd(a, full)])
            self.assertTrue((np.diff(s) <= 0).all() and (s >= 0).all())
            self.check_errors(a, u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], u, adjoint(vh))

    def test_every_type(self):
        for dtype, options in ("float32", AS_GPU), ("float64", {}), ("complex64", {}), ("complex128", AS_GPU):
            self.check_svd(hard_matrices(19, dtype), **options)
            self.check_eigh(hard_matrices(7, dtype), **options)
            self.check_qr(normal(300, 21, dtype=dtype), **options)

    def test_sizes(self):
        for side in 1, 2, 32, 33, 131:
            self.check_eigh(hard_matrices(side, "float64"))
        for shape in (1, 1), (5, 1), (3, 40), (17, 16), (140, 150), (2, 3, 9, 4):
            self.check_qr(normal(*shape))
            self.check_svd(normal(*shape))
        self.check_qr(normal(40, 3), "complete")
        self.check_svd(normal(2, 5, 9), True)

    def test_scales(self):
        for scale in 1e-150, 1e150:
            self.check_eigh(hard_matrices(33, "float64") * scale)
            self.check_svd(normal(9, 4) * scale)
        self.check("np.linalg.qr(a).R / np.abs(a).max(0)", {"a": normal(9, 4) * [1e-200, 1, 1e200, 1]})

    def test_more_than_a_buffer(self):
        self.check_svd(normal(3001, 5) * [1, 1, 0, 1, 1e-9], **TINY)
        self.check_eigh(np.tile(hard_matrices(6, "float64"), (9, 1, 1)), **TINY)
        self.check("np.linalg.lstsq(a[:, 1:], a[:, 0])", {"a": normal(3001, 5)}, 2000, **TINY)
        with self.assertRaisesRegex(RuntimeError, "has to fit the device"):
            in_tilecl("np.linalg.eigh(a)", {"a": normal(99, 99)}, **TINY)

    def test_not_finite(self):
        a = normal(2, 4, 4)
        a[0, 2, 1] = np.inf
        values = in_tilecl("np.linalg.svdvals(a)", {"a": a})
        self.assertTrue(np.isnan(values[0]).all())
        np.testing.assert_allclose(values[1], np.linalg.svdvals(a[1]))

    def test_functions(self):
        arrays = {"x": normal(6, 4), "y": normal(6, 3), "t": normal(3, 4, 4), "c": normal(4, 4, dtype="complex64")}
        arrays |= {"big": normal(40, 40), "none": np.zeros((0, 3))}
        self.check(
            """
            np.linalg.qr(x); np.linalg.qr(x.T, 'r'); np.linalg.qr(none, 'complete'); np.linalg.svd(none); np.linalg.svd(x).S
            np.linalg.svd(x.T, compute_uv=False); np.linalg.svdvals(t); np.linalg.eigh(t, 'U').eigenvalues
            np.linalg.eigvalsh(big); np.linalg.det(t); np.linalg.det(c); np.linalg.det([[1, 2], [2, 4]]); np.linalg.slogdet(big)
            np.linalg.det(np.diag([1e200, 1e200, 1e-200, 1e-200]) * np.ones((2, 1, 1)))
            np.linalg.det(none[:, :0]); np.linalg.solve(t, x[0]); np.linalg.inv(t); np.linalg.cholesky(x.T @ x, upper=True)
            np.linalg.lstsq(x, y); np.linalg.lstsq(np.hstack([x, x]), y[:, 0]); np.linalg.lstsq(x[:, [0, 1, 0]], y)
            np.linalg.lstsq(x, y, 0.5)[0]; np.linalg.pinv(t); np.linalg.pinv(np.outer(x[0], y[0])); np.linalg.pinv(x, rtol=0.5)
            np.linalg.matrix_rank(np.hstack([x, x])); np.linalg.matrix_rank(t, 1); np.linalg.matrix_power(t, -2)
            np.linalg.cond(x); np.linalg.cond(t, 1); np.linalg.norm(t); np.linalg.norm(x, 1, 1); np.linalg.norm(x, np.inf)
            np.linalg.norm(x, 2); np.linalg.norm(t, 'nuc', (2, 0), True); np.linalg.norm(x[0], 0); np.linalg.norm(x, -1)
            np.linalg.vector_norm(t, axis=(0, 1), ord=3); np.linalg.vector_norm(c, ord=-np.inf); np.linalg.matrix_norm(t)
            """,
            arrays,
            2000,
        )

    def test_least_squares_of_columns_that_differ_in_scale(self):
        table = np.vander(np.linspace(0, 100, 60), 7)
        wanted = 100.0 ** -np.arange(6, -1, -1)
        found = in_tilecl("np.linalg.lstsq(a, b)[0]", {"a": table, "b": table @ wanted})
        np.testing.assert_allclose(found, wanted, rtol=1e-7)
        arrays = {"a": np.float32(table[:, 4:] * [2500, 50, 1]), "b": np.float32(table[:, 4:] @ wanted[4:])}
        for options in {}, {"limits": "fp64=off"}:
            found = in_tilecl("np.linalg.lstsq(a, b)[0]", arrays, **options)
            np.testing.assert_allclose(found, wanted[4:] / [2500, 50, 1], rtol=1e-4)

    def test_long_sums_of_equal_items(self):
        groups = np.arange(100000) % 3
        arrays = {"a": np.float32(np.c_[groups * 0 + 1, np.eye(3)[groups]]), "b": np.float32(groups)}
        self.check("np.linalg.lstsq(a, b)[::2]", arrays, 200, limits="fp64=off")

    def test_general_eigenvalues(self):
        scales = 10.0 ** np.arange(-6, 6, 2)
        unbalanced, huge = normal(6, 6) * scales / scales[:, None], normal(3, 3, dtype="complex128") * 1e200
        for a in normal(2, 7, 7), normal(5, 5, dtype="complex64"), np.triu(normal(4, 4)), unbalanced, huge:
            values, vectors = in_tilecl("np.linalg.eig(a)", {"a": a})
            self.check_same(np.sort(values), np.sort(np.linalg.eigvals(a) + 0j), 2000)
            self.check_same(in_tilecl("np.linalg.eigvals(a)", {"a": a}), values, 8)
            self.check_errors(a, a + a @ vectors - vectors * values[..., None, :])
            np.testing.assert_allclose(np.linalg.norm(vectors, axis=-2), 1, rtol=1e-6)

    def test_bad_arguments(self):
        self.check_refused(
            """
            np.linalg.eigh(x) => has to be square
            np.linalg.qr(x[0]) => takes a matrix
            np.linalg.qr(x, 'raw') => 'mode'
            np.linalg.eig(x[:4] / 0) => have to be finite
            np.linalg.norm(x, 3) => 'fro'
            np.linalg.svd(x, hermitian=True) => 'hermitian' is not supported
            """,
            {"x": normal(6, 4)},
        )


if __name__ == "__main__":
    unittest.main()
