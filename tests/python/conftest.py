"""These tests run on the installed package. Each compares it with NumPy or SciPy."""

import os
import subprocess
import sys
import textwrap

import hypothesis
import pytest

# A new kernel takes far longer than an example does, so no deadline would be fair.
hypothesis.settings.register_profile(
    "tilecl",
    deadline=None,
    database=None,
    derandomize="TILECL_TEST_SEED" not in os.environ,
    max_examples=int(os.environ.get("TILECL_TEST_ROUNDS", "100")),
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("tilecl")


@pytest.fixture
def run_script(tmp_path):
    """Runs Python text in a process of its own, which has to end cleanly, and gives what it has printed."""

    def run(text, launcher=()):
        script = tmp_path / "script.py"
        script.write_text("import numpy as np\nimport tilecl as tc\n" + textwrap.dedent(text))
        command = [*launcher, sys.executable, script]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run
