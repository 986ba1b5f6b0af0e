"""Runs every whole job, `tilecl eval` and snippet of C++ that the README and docs/ show."""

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

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = os.path.abspath(os.environ.get("TILECL", "build/tilecl"))
BLUR = """
kernel void blur(global const float* x, global float* y, local float* unused) { y[get_global_id(0)] = RADIUS; }
kernel void smooth(global const float* x, global float* y, long n) { y[get_global_id(0)] = 3 * x[get_global_id(0)]; }
float softplus(float x) { return log1p(exp(x)); }
"""


class Manual(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        for name in ("a", "b", "x", "huge"):
            np.save(self.folder / name, np.arange(12, dtype=np.float32))
        np.save(self.folder / "measurements", np.eye(12, 4, dtype=np.float32))
        (self.folder / "birds.csv").write_text("species,body_mass\nwren,9\nowl,300\n")
        (self.folder / "graph.mtx").write_text("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n3 1\n")

    def run_tilecl(self, *arguments):
        run = subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, f"{arguments}: {run.stderr}")

    def test_jobs(self):
        jobs = 0
        for text in map(Path.read_text, PAGES):
            for name, source in re.findall(r"Given `(\w+\.cl)`,\s+```c\n(.*?)```", text, re.DOTALL):
                (self.folder / name).write_text(source)
            for job in re.findall(r'```json\n(\{\s*"version".*?)```', text, re.DOTALL):
                if "steps" in json.loads(job):
                    (self.folder / "job.json").write_text(job)
                    self.run_tilecl("run", "job.json")
                    jobs += 1
        self.assertGreaterEqual(jobs, 4)

    def test_commands(self):
        commands = [
            line for page in PAGES for line in re.findall(r"(?m)^    (?:build/)?tilecl (eval .*)", page.read_text())
        ]
        self.assertGreaterEqual(len(commands), 2)
        for command in commands:
            self.run_tilecl(*shlex.split(command, comments=True))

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
            for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page}: {target}")


if __name__ == "__main__":
    unittest.main()
