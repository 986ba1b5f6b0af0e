"""Runs the same text in tilecl and in Python with NumPy 2 and SciPy, and compares the results."""

import json
import os
import re
import sys
import unittest
import warnings
from ctypes import byref, c_char_p, c_size_t
from functools import cache
from pathlib import Path

import numpy as np
from scipy import ndimage, signal, sparse, special

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/bench/jobs"))
from library import C, Context

C.tilecl_value_kind.restype = c_char_p
np.seterr(all="ignore")
random = np.random.default_rng(int(os.environ.get("TILECL_TEST_SEED", "1")))
PYTHON_NAMES = {
    "np": np,
    "ndimage": ndimage,
    "signal": signal,
    "special": special,
    "sparse": lambda values, rows, columns, shape: sparse.csr_array((values, (rows, columns)), shape=shape),
}
# The kernels in their GPU shapes, and on arrays of many chunks.
AS_GPU = {"tuning": "gpu", "limits": "group=32"}
TINY = {"limits": "alloc=16KiB,memory=1MiB"}


@cache
def context(**options):
    return Context(**options)


def lines_in(text):
    return [line.strip() for line in re.split(r"[;\n]", text) if line.strip()]


def normal(*shape, dtype="float64"):
    items = random.normal(size=shape)
    return (items + 1j * random.normal(size=shape) if "complex" in dtype else items).astype(dtype)


def to_python(on, value):
    kind = C.tilecl_value_kind(value).decode()
    if kind == "tuple":
        count = C.tilecl_value_extent(value, c_size_t(0))
        return tuple(to_python(on, on.evaluate(f"whole[{at}]", {"whole": value})) for at in range(count))
    if kind in ("string", "none"):
        text = c_char_p()
        C.tilecl_value_json(value, byref(text))
        return json.loads(text.value)
    if kind == "sparse":
        parts = (on.read(f"A.{part}", {"A": value}) for part in ("data", "indices", "indptr"))
        return sparse.csr_array(tuple(parts), shape=tuple(on.read("array(A.shape)", {"A": value})))
    items = on.read("x", {"x": value})
    return items.item() if kind == "number" else items


def in_tilecl(text, arrays, **options):
    on = context(**options)
    used = {name: on.upload(arrays[name]) for name in set(re.findall(r"(?<![.\w])\w+", text)) & set(arrays)}
    return to_python(on, on.evaluate(text, used))


class Comparison(unittest.TestCase):
    def check_same(self, ours, theirs, tolerance, checks_type=True):
        """Floats may differ by `tolerance` epsilons of the largest item."""
        if isinstance(ours, tuple):
            self.assertEqual(len(ours), len(theirs))
            for one, other in zip(ours, theirs):
                self.check_same(one, other, tolerance, checks_type)
        elif isinstance(ours, str):
            self.assertEqual(ours, str(theirs))
        elif sparse.issparse(ours):
            self.assertEqual(ours.nnz, theirs.nnz)
            self.assertTrue(ours.has_canonical_format)
            self.check_same(ours.toarray(), theirs.toarray(), tolerance)
        else:
            self.check_items(ours, np.asarray(theirs), tolerance, checks_type)

    def check_items(self, ours, theirs, tolerance, checks_type):
        self.assertEqual(np.shape(ours), theirs.shape)
        if checks_type and isinstance(ours, np.ndarray):
            self.assertEqual(ours.dtype, theirs.dtype)
        if theirs.dtype.kind not in "fc":
            return np.testing.assert_array_equal(ours, theirs)
        error = tolerance * np.finfo(np.asarray(ours).dtype).eps
        largest = np.max(np.abs(theirs), initial=0, where=np.isfinite(theirs))
        return np.testing.assert_allclose(ours, theirs, rtol=0, atol=float(error) * float(largest))

    def check(self, text, arrays, tolerance=64, **options):
        """Checks each line of the text."""
        for line in lines_in(text):
            with self.subTest(line, **options):
                with warnings.catch_warnings(action="ignore"):
                    expected = eval(line, PYTHON_NAMES | arrays)
                self.check_same(in_tilecl(line, arrays, **options), expected, tolerance, "fp64=off" not in str(options))

    def check_refused(self, text, arrays):
        """Each line holds an expression, `=>` and a part of its error."""
        for line in text.strip().splitlines():
            expression, words = (part.strip() for part in line.split("=>"))
            with self.subTest(expression), self.assertRaisesRegex(RuntimeError, re.escape(words)):
                in_tilecl(expression, arrays)
