"""The table of functions beside NumPy's and SciPy's own."""

import builtins
import inspect
import re
import unittest
from pathlib import Path

import numpy as np
from harness import PYTHON_NAMES, in_tilecl
from scipy import sparse

HERE = Path(__file__).resolve().parent
# For each function, its arguments and those that it lacks. tests/cli/cli_test.cpp holds this page to the table.
PAGE = (HERE.parents[1] / "docs/functions.md").read_text()
ROWS = {name: rest for name, *rest in re.findall(r"(?m)^\| `([\w.]+)\((.*?)\)` \|.*\| (.*) \|$", PAGE)}
OWNERS = PYTHON_NAMES | {"ndarray": np.ndarray, "csr_array": sparse.csr_array}
# Python cannot see the real arguments of these, or they come through *args and **kwargs.
OPAQUE = re.compile(
    r"np\.(arange|einsum|dtype|bool|u?int\d+|b?float\d+|complex\d+)$|ndarray\.(view|item)|csr_array\.\w+"
)
# Revision 2025.12, but for from_dlpack, which takes a Python object.
STANDARD = {
    "np": """abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype atan atan2 atanh bitwise_and
    bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor broadcast_arrays broadcast_shapes
    broadcast_to can_cast ceil clip concat conj copysign cos cosh count_nonzero cumulative_prod cumulative_sum diff divide
    empty empty_like equal exp expand_dims expm1 eye finfo flip floor floor_divide full full_like greater greater_equal
    hypot iinfo imag isdtype isfinite isin isinf isnan less less_equal linspace log log10 log1p log2 logaddexp logical_and
    logical_not logical_or logical_xor matmul matrix_transpose max maximum mean meshgrid min minimum moveaxis multiply
    negative nextafter nonzero not_equal ones ones_like permute_dims positive pow prod real reciprocal remainder repeat
    reshape result_type roll round searchsorted sign signbit sin sinh sort sqrt square squeeze stack std subtract sum take
    take_along_axis tan tanh tensordot tile tril triu trunc unique_all unique_counts unique_inverse unique_values unstack
    var vecdot where zeros zeros_like""",
    "np.linalg": """cholesky cross det diagonal eig eigh eigvals eigvalsh inv matmul matrix_norm matrix_power matrix_rank
    matrix_transpose outer pinv qr slogdet solve svd svdvals tensordot trace vecdot vector_norm""",
    "np.fft": "fft fftfreq fftn fftshift hfft ifft ifftn ifftshift ihfft irfft irfftn rfft rfftfreq rfftn",
}


def error_of(text):
    try:
        in_tilecl(text, {})
    except RuntimeError as error:
        return str(error)
    return ""


def misleading_hints():
    """The names of other functions for which an error suggests one of tilecl's."""
    modules = {"np.": np, "np.linalg.": np.linalg, "np.fft.": np.fft}
    calls = {prefix + name for prefix, module in modules.items() for name in dir(module)}
    others = builtins, *modules.values(), *(PYTHON_NAMES[name] for name in ("ndimage", "signal", "special"))
    calls |= {name for module in others for name in dir(module)}
    for call in sorted(calls):
        name = call.split(".")[-1]
        hint = re.search(r"unknown function.*did you mean '([\w.]+)'", error_of(f"{call}()"))
        if hint and not name.startswith("_") and hint[1].split(".")[-1] != name:
            yield name


class Table(unittest.TestCase):
    def test_the_array_api_is_whole(self):
        names = [f"{module}.{name}" for module, text in STANDARD.items() for name in text.split()]
        self.assertEqual(len(names), 134 + 25 + 14)
        self.assertEqual([name for name in names if name not in ROWS], [])

    def test_arguments_are_numpys(self):
        for name, (signature, lacks) in ROWS.items():
            if "." not in name or OPAQUE.match(name):
                continue
            with self.subTest(name):
                theirs = inspect.signature(eval(name, OWNERS)).parameters.values()
                ours = re.findall(r"(?:^|, )(\*?\w+|\*)", signature)
                named = [part.name for part in theirs if part.kind in (part.POSITIONAL_OR_KEYWORD, part.KEYWORD_ONLY)]
                if name.startswith("special.") and "out" in ours:
                    named = ["out"]
                self.assertEqual([part for part in named if part not in ours + lacks.split(", ")], [])
                for place, part in enumerate(theirs):
                    if part.kind == part.POSITIONAL_OR_KEYWORD:
                        self.assertEqual(ours[place], part.name)

    def test_each_function_is_tested(self):
        tests = "".join(path.read_text() for path in HERE.glob("test_*.py") if path.name != "test_table.py")
        in_lists = " ".join(re.findall(r'(?s)ON_\w+ = """(.*?)"""', tests)).split()
        for name in filter(lambda name: "." in name, ROWS):
            call = re.sub(r"^(ndarray|csr_array)", "", name) + "("
            self.assertTrue(call in tests or name.removeprefix("np.") in in_lists, name)

    def test_hints(self):
        self.assertEqual(list(misleading_hints()), [], "add these to host/ops/look_alikes.inc")
        self.assertIn("did you mean 'vstack'", error_of("vstak(1)"))
        self.assertIn("did you mean 'np.linalg.svd'", error_of("np.svd(1)"))
        self.assertIn("did you mean 'ndimage.label'", error_of("label(1)"))


if __name__ == "__main__":
    unittest.main()
