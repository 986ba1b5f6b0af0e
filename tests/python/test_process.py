"""The package within its process: threads, signals, forks, the exit, ranks and libraries."""

import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import tilecl as tc

# It would take hours, and gives no kernel to compile once it has run with a small count.
ENDLESS = """
    def work(count=2**46):
        return float(tc.sin(tc.arange(count).astype("float32")).sum())
    work(2**25)
"""


def test_ctrl_c_stops_work_during_which_other_threads_run(run_script):
    script = """
    import os, signal, threading
    kept = tc.arange(3) * 2
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        work()
    except KeyboardInterrupt:
        print("stopped", kept)
    """
    assert run_script(ENDLESS + script).stdout == "stopped [0 2 4]\n"


def test_the_exit_is_clean_with_work_pending_and_daemon_threads_at_work(run_script):
    script = """
    import threading, time
    class Source:
        shape, dtype = (10**6,), np.dtype("float32")
        def __getitem__(self, index):
            return np.ones(10**6, "float32")[index]
    def repeat():
        while True:
            float(tc.asarray(Source()).sum())
    tc.Context(progress=True).make_default()
    endless, view = tc.sin(tc.arange(2**46)).max(), tc.ones(9).cumsum()[2:]
    float(tc.asarray(Source()).sum())
    threading.Thread(target=repeat, daemon=True).start()
    time.sleep(0.3)
    """
    # A pass that has to compile its kernel can last long enough to show its progress.
    assert re.sub(r"tilecl: \d+% in \d+ s", "", run_script(script).stderr).strip() == ""


def test_a_forked_child_gets_an_error(run_script):
    script = """
    import os, sys
    x = tc.arange(4) + 1
    x[0] = 5
    if os.fork() == 0:
        for work in (x.tolist, tc.Context):
            try:
                work()
            except RuntimeError as error:
                print("spawn" in str(error))
        sys.exit()
    print(os.wait()[1], x)
    """
    assert run_script(script).stdout == "True\nTrue\n0 [5 2 3 4]\n"


def test_long_work_reports_its_progress():
    class Slow:
        shape, dtype = (1 << 20,), np.dtype("float32")

        def __getitem__(self, index):
            time.sleep(0.02)
            return np.ones(self.shape, self.dtype)[index]

    reports = []
    with tc.Context(limits="memory=1MiB", progress=reports.append):
        assert float(tc.sum(Slow())) == 1 << 20
    assert any(0 < report.fraction < 1 for report in reports)


def test_a_long_loop_settles_on_a_few_kernels_and_a_fixed_memory(run_script):
    script = """
    import os, resource
    os.environ["TILECL_CACHE_DIR"] = "cache"
    x, v = tc.linspace(0, 1, 16, dtype="float32"), tc.zeros(16, "float32")
    peaks = []
    for step in range(100_000):
        v -= 0.001 * tc.sin(x)
        x = x + 0.001 * v
        if step % 20_000 == 19_999:
            tc.synchronize()
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    energy = (v * v / 2 - tc.cos(x)).tolist()
    assert np.allclose(energy, -np.cos(np.linspace(0, 1, 16)), atol=1e-3)
    print(x.device.statistics().builds, peaks[-1] - peaks[1])
    """
    builds, growth_in_kib = map(int, run_script(script).stdout.split())
    assert builds <= 8 and growth_in_kib < 4096


def test_computing_loads_no_library_of_a_file_format(run_script):
    script = """
    libraries = "hdf5", "libzip", "libpng", "libcsv", "curl", "libtiff", "libjpeg", "libsndfile"
    def loaded():
        return {name for name in libraries if name in open("/proc/self/maps").read()}
    float(tc.ones(3).sum())
    assert not loaded()
    tc.save("x.png", np.ones((2, 2), "uint8"))
    assert loaded() == {"libpng"}
    tc.save("x.h5", np.ones(2))
    import h5py
    print(h5py.File("x.h5")["data"][:])
    """
    assert run_script(script).stdout == "[1. 1.]\n"


@pytest.mark.skipif("TILECL_TEST_MPIRUN" not in os.environ, reason="TILECL_TEST_MPIRUN names no launcher")
def test_ranks_from_mpi4py(run_script):
    script = """
    from mpi4py import MPI
    with tc.Context(comm=MPI.COMM_WORLD, limits="alloc=64KiB") as context:
        x = tc.arange(10**5) * 2
        x[1::2] += 1
        assert int(x.sum()) == 10**5 * (10**5 - 1) + 50_000 and context.statistics().sent_bytes > 0
        assert len(set(MPI.COMM_WORLD.allgather(float(tc.random.default_rng().random())))) == 1
        print("agreed")
    """
    assert run_script(script, shlex.split(os.environ["TILECL_TEST_MPIRUN"])).stdout.count("agreed") == 3


def test_the_command():
    program = Path(sys.executable).with_name("tilecl")
    assert (
        "45" in subprocess.run([program, "eval", "sum(arange(10))"], capture_output=True, text=True, check=True).stdout
    )
