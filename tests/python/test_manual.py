"""Runs the Python that the README and the manual show."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("page", "printed"), [("README.md", "[ 4  7  9 16]"), ("docs/python.md", "1000000000 True [1 1]")]
)
def test_snippets(run_script, tmp_path, page, printed):
    shutil.copy(ROOT / "examples/standardise/measurements.npy", tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert printed in run_script("".join(snippets)).stdout
