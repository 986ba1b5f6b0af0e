"""Runs jobs on three hosts, which are network namespaces around one bridge, and cuts the link of one.

    test_hosts.py MPIRUN TILECL

It first moves into namespaces of its own, so the machine's network stays as it is and no process outlives it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

MPIRUN, TILECL = sys.argv[1], os.path.abspath(sys.argv[2])
HOSTS = [f"10.0.0.{number + 1}" for number in range(3)]
TIMEOUT = 2
PATIENCE = 120
SKIPPED = 77
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]

# It stands in for ssh.
AGENT = """#!/bin/sh
host=$1
shift
exec nsenter --target "$(cat "$(dirname "$0")/$host")" --net --uts sh -c "$*"
"""
# A rank's messages may not reach mpirun, which also kills the other ranks soon after the first has ended.
RANK = """#!/bin/sh
rank=$OMPI_COMM_WORLD_RANK
"$TILECL" run job.json --mpi --limit alloc=64KiB >output$rank 2>errors$rank
status=$?
echo $status >status$rank
until [ -s status0 ] && [ -s status1 ] && [ -s status2 ]; do sleep 0.1; done
exit $status
"""


def shell(command):
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)


class Hosts(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "saved").mkdir()
        (self.folder / "saved/x.npy").write_text("earlier")
        for name, text in (("agent", AGENT), ("rank", RANK)):
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)
        shell("ip link add switch up type bridge")
        self.addCleanup(shell, "ip link delete switch")
        for number, address in enumerate(HOSTS):
            self.add_host(number, address)

    def start(self, *command, **options):
        process = self.enterContext(subprocess.Popen(command, text=True, **options))
        self.addCleanup(process.kill)
        return process

    def add_host(self, number, address):
        host = self.start(
            "unshare",
            "--net",
            "--uts",
            "sh",
            "-c",
            f"hostname host{number}; echo; exec sleep inf",
            stdout=subprocess.PIPE,
        )
        host.stdout.readline()
        (self.folder / address).write_text(str(host.pid))
        shell(f"ip link add port{number} up master switch type veth peer name wire netns {host.pid}")
        self.addCleanup(shell, f"ip link delete port{number}")
        shell(
            f"{self.folder}/agent {address} "
            f"'ip link set lo up && ip address add {address}/24 dev wire && ip link set wire up'"
        )

    def write_job(self, steps, printed=()):
        job = {"version": 1, "steps": steps, "outputs": {"x": "saved/x.npy"}, "print": printed}
        (self.folder / "job.json").write_text(json.dumps(job))

    def launch(self):
        options = {
            "plm_rsh_agent": self.folder / "agent",
            "plm_rsh_no_tree_spawn": 1,
            "pml": "ob1",
            "btl": "self,tcp",
            "mpi_yield_when_idle": 1,
            "orte_tmpdir_base": self.folder,
        }
        settings = " ".join(f"--mca {name} {value}" for name, value in options.items())
        return self.start(
            self.folder / "agent",
            HOSTS[0],
            f"exec {MPIRUN} --allow-run-as-root --bind-to none {settings} --host {','.join(HOSTS)} ./rank",
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            env={**os.environ, "TILECL": TILECL, "TILECL_RANK_TIMEOUT": str(TIMEOUT)},
        )

    def of_ranks(self, name):
        paths = [self.folder / f"{name}{rank}" for rank in range(3)]
        return [path.read_text().strip() if path.exists() else "" for path in paths]

    def check_cut(self, mpirun, host):
        # The wire stays up, so nobody is told: its packets only vanish.
        shell(f"ip link set port{host} nomaster")
        wait_until(lambda: all(self.of_ranks("status")))
        self.assertEqual(self.of_ranks("status"), ["3"] * 3, self.of_ranks("errors"))
        for errors in self.of_ranks("errors"):
            self.assertRegex(errors, f"tilecl: the ranks have lost contact: .*rank {host} .*for {TIMEOUT} s")
        self.assertEqual(os.listdir(self.folder / "saved"), ["x.npy"])
        self.assertEqual((self.folder / "saved/x.npy").read_text(), "earlier")
        # mpirun itself waits for its daemon beyond the cut, for as long as TCP keeps trying.
        shell(f"ip link set port{host} master switch")
        self.assertEqual(mpirun.wait(PATIENCE), 3)

    def test_the_answer_is_that_of_one_process(self):
        self.write_job(["x = sort(cumsum(arange(100000) * 7919 % 1009) % 1013)"], ["sum(x)"])
        self.assertEqual(self.launch().wait(PATIENCE), 0, self.of_ranks("errors"))
        shared = (self.folder / "saved/x.npy").read_bytes()
        self.assertEqual(self.of_ranks("output"), [shell(f"{TILECL} run {self.folder}/job.json").strip(), "", ""])
        self.assertEqual(shared, (self.folder / "saved/x.npy").read_bytes())

    def test_a_busy_rank_is_waited_for(self):
        (self.folder / "spin.cl").write_text(
            "kernel void spin(global long* x, long turns) { while (turns-- > 0) *x = (*x * 3 + 1) % 1009; }"
        )
        # The first rank runs ever longer kernels, until one has kept the others waiting for two timeouts.
        longer = [
            "start = clock()",
            {"kernel": "spin", "source": "spin.cl", "args": ["x", "turns"], "global": [1]},
            "took = clock() - start",
            f"turns = int(turns * minimum({2.5 * TIMEOUT} / took, 100))",
        ]
        self.write_job(
            ["x = arange(1)", "turns = 10000", "took = 0", {"while": f"took < {2 * TIMEOUT}", "steps": longer}]
        )
        self.assertEqual(self.launch().wait(PATIENCE), 0, self.of_ranks("errors"))

    def test_a_cut_while_items_travel(self):
        # The clock has x stored, so that turning it round moves its items.
        self.write_job(["x = arange(100000)", {"while": "clock() >= 0", "steps": ["x = x[::-1] + 1"]}])
        mpirun = self.launch()
        wait_until(lambda: json.loads(shell("ip -json -stats link show port2"))[0]["stats64"]["rx"]["bytes"] > 2e6)
        self.check_cut(mpirun, 2)

    def test_a_cut_of_the_first_rank_while_all_write(self):
        self.write_job(["x = int8(arange(2**31) % 3)"])
        mpirun = self.launch()
        wait_until(lambda: any(draft.stat().st_size > 1e6 for draft in self.folder.glob("saved/.tilecl-*")))
        self.check_cut(mpirun, 0)


def reason_to_skip():
    if not re.search(r"\((OpenRTE|Open MPI)\) 4\.", shell(f"{MPIRUN} --version")):
        return "the options of the launcher are those of Open MPI 4"
    trial = "ip link add switch type bridge && ip link add port type veth && nsenter --version"
    try:
        run = subprocess.run([*ISOLATED, "sh", "-c", trial], capture_output=True, text=True, check=False)
    except OSError as error:
        return str(error)
    return f"network namespaces are not allowed here: {run.stderr.strip()}" if run.returncode != 0 else None


if __name__ == "__main__":
    if sys.argv[3:4] == ["--isolated"]:
        unittest.main(argv=sys.argv[:1] + sys.argv[4:])
    if reason := reason_to_skip():
        print(f"Skipped: {reason}")
        sys.exit(SKIPPED)
    os.execvp(ISOLATED[0], [*ISOLATED, sys.executable, *sys.argv[:3], "--isolated", *sys.argv[3:]])
