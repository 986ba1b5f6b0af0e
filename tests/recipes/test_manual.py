"""Runs every whole job, `tilecl eval` and snippet of C++ that the README and docs/ show, and checks its results."""

import json
import os
import re
import shlex
import shutil
import string
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy import ndimage

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = os.path.abspath(os.environ.get("TILECL", "build/tilecl"))
BLUR = """
kernel void blur(global const float* x, global float* y, local float* unused) { y[get_global_id(0)] = RADIUS; }
kernel void smooth(global const float* x, global float* y, long n) { y[get_global_id(0)] = 3 * x[get_global_id(0)]; }
float softplus(float x) { return log1p(exp(x)); }
"""
LINE = np.arange(12, dtype=np.float32)
TABLE = np.float32(np.random.default_rng(1).standard_t(2, (60, 4)))


def standardised(file):
    def check(folder, printed):
        scores = (TABLE - TABLE.mean(axis=0)) / TABLE.std(axis=0)
        assert_allclose(np.load(folder / file), scores, atol=1e-5)
        assert_allclose(printed["outliers"], np.sum(abs(scores) > 3, axis=0))

    return check


def check_regions(_folder, printed):
    count = ndimage.label(ndimage.gaussian_filter(TABLE - TABLE.mean(axis=0), 1) > 0.1)[1]
    assert_allclose([*printed["scores.shape"], printed["count"]], [60, 2, count])


def check_frames(folder, _printed):
    u = np.load(folder / "frames/u_0200.npy").astype(float)
    for _ in range(100):
        u = (u + sum(np.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1))) / 5
    assert_allclose(np.load(folder / "frames/u_0300.npy"), u, rtol=1e-5)
    assert_allclose(np.load(folder / "last.npy"), u, rtol=1e-5)


def check_kinds(folder, _printed):
    np.testing.assert_equal((folder / "kinds.csv").read_text().split(), ["owl,1", "wren,2"])


# Each takes the folder and what has been printed. A page has one for each of its jobs, or commands, in order.
JOB_CHECKS = {
    "README": [standardised("z.out.npy")],
    "algebra": [lambda _, printed: assert_allclose(sorted(printed["degrees"]), [0, 1, 1])],
    "jobs": [standardised("z.npy")],
    "kernels": [lambda folder, _: assert_allclose(np.load(folder / "y.npy"), 2.5 * LINE)],
    "long-runs": [check_frames],
    "scientific": [check_regions],
}
COMMAND_CHECKS = {
    "README": [lambda _, printed: assert_allclose(printed["result"], 66 * 2**0.5, rtol=1e-6)],
    "files": [check_kinds],
    "long-runs": [lambda _, printed: assert_allclose(printed["result"], 66)],
    "large-data": [lambda folder, _: assert_allclose(np.load(folder / "result.npy"), LINE * 2 + 1)],
}


class Manual(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        for name in ("a", "b", "x", "huge"):
            np.save(self.folder / name, LINE)
        np.save(self.folder / "measurements", TABLE)
        (self.folder / "birds.csv").write_text("species,body_mass\nwren,9\nowl,300\nwren,10\n")
        (self.folder / "graph.mtx").write_text("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n3 1\n")

    def check_run(self, arguments, check):
        command = [PROGRAM, *arguments, "--json"]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)
        check(self.folder, json.loads(run.stdout or "{}"))

    def test_jobs(self):
        for page in PAGES:
            text = page.read_text()
            for name, source in re.findall(r"Given `(\w+\.cl)`,\s+```c\n(.*?)```", text, re.DOTALL):
                (self.folder / name).write_text(source)
            blocks = re.findall(r'```json\n(\{\s*"version".*?)```', text, re.DOTALL)
            jobs = [job for job in blocks if '"steps"' in job]
            with self.subTest(page.name):
                for job, check in zip(jobs, JOB_CHECKS.get(page.stem, []), strict=True):
                    (self.folder / "job.json").write_text(job)
                    self.check_run(["run", "job.json"], check)

    def test_commands(self):
        for page in PAGES:
            commands = re.findall(r"(?m)^    (?:build/)?tilecl (eval .*)", page.read_text())
            with self.subTest(page.name):
                for command, check in zip(commands, COMMAND_CHECKS.get(page.stem, []), strict=True):
                    self.check_run(shlex.split(command, comments=True), check)

    @unittest.skipUnless(shutil.which("mpicxx"), "one snippet needs MPI's header")
    def test_snippets(self):
        snippets = {
            f"{page.stem.replace('-', '_')}_{number}": code
            for page in PAGES
            for number, code in enumerate(re.findall(r"```c(?:pp)?\n(.*?)```", page.read_text(), re.DOTALL))
            if not code.startswith("kernel void")
        }
        frame = string.Template(Path(__file__).with_name("snippets.cpp.in").read_text())
        self.assertEqual(set(frame.get_identifiers()), {*snippets, "includes"})
        include = re.compile(r"#include.*\n")
        bodies = {mark: include.sub("", code) for mark, code in snippets.items()}
        includes = "".join(include.findall("".join(snippets.values())))
        (self.folder / "snippets.cpp").write_text(frame.substitute(bodies, includes=includes))
        (self.folder / "blur.cl").write_text(BLUR)
        built = Path(PROGRAM).parent
        flags = ["-std=c++20", f"-I{ROOT}/host/include", f"-L{built}", f"-Wl,-rpath,{built}", "-ltilecl", "-lOpenCL"]
        subprocess.run(["mpicxx", "snippets.cpp", *flags], cwd=self.folder, check=True)
        subprocess.run(["./a.out"], cwd=self.folder, check=True)

    def test_links(self):
        for page in [*PAGES, ROOT / "CONTRIBUTING.md", *ROOT.glob("examples/**/*.md")]:
            for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], page)


if __name__ == "__main__":
    unittest.main()
