"""Runs the Python that the README and the manual show, and compares what it has computed with NumPy."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# For each page, what it prints, and the lines that follow its own.
RESULTS = {
    "README.md": (
        "[ 4  7  9 16]",
        """table = numpy.load("measurements.npy")
same(z, (table - table.mean(axis=0, dtype=float)) / table.std(axis=0, dtype=float))""",
    ),
    "python.md": (
        "1000000000 True [1 1]",
        """line = numpy.linspace(0, 1, 10**6)
wave = numpy.sin(line) * 2 + 1
wave[::2] -= wave.mean()
same(waves, wave)
wave[1::2] = 3 * line[:500_000]
same(y, wave)
same(energy, numpy.log1p(numpy.exp(wave)).sum())
same(job.run({"x": x})["m"], 0.5)""",
    ),
    "coming-from.md": (
        "",
        """same(gaps, 27**0.5 * abs(numpy.arange(4)[:, None] - numpy.arange(4)))
same(farthest, [3, 3, 0, 0])
same(scaled, 2.5 * numpy.arange(12).reshape(4, 3))""",
    ),
}
SAME = """
import numpy
def same(ours, theirs):
    numpy.testing.assert_allclose(numpy.asarray(ours), theirs, rtol=1e-4, atol=1e-4)
"""


def snippets_of(page):
    return "".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))


@pytest.mark.parametrize("page", [page for page in PAGES if snippets_of(page)], ids=lambda page: page.name)
def test_snippets(run_script, tmp_path, page):
    shutil.copy(ROOT / "examples/standardise/measurements.npy", tmp_path)
    printed, checks = RESULTS[page.name]
    assert printed in run_script(snippets_of(page) + SAME + checks).stdout
