#!/usr/bin/env python3
"""Gives recorded sources of tilecl's kernels to AMD's or Intel's GPU compiler. tools/check-vendors calls it."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

AMD_BITCODE = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
CHIPS_WITHOUT_FP64 = {"dg2", "tgllp"}


def with_sub_groups(source: str, width: int) -> str:
    group = re.search(r"^#define GROUP (\d+)", source, re.MULTILINE)
    if group is None or int(group[1]) < width:
        return source
    return source.replace("#define SUB_GROUP 1\n", f"#define SUB_GROUP {width}\n", 1)


def compile_for(vendor: str, chip: str, source: str) -> tuple[str, bool]:
    """Gives the errors, and whether it spills registers."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(source)
        if vendor == "amd":
            command = [
                "clang-15",
                "-target",
                "amdgcn-amd-amdhsa",
                f"-mcpu={chip}",
                "-cl-std=CL1.2",
                "-O3",
                "-w",
                "-S",
                f"--rocm-device-lib-path={AMD_BITCODE}",
                "-cl-fp32-correctly-rounded-divide-sqrt",
                "k.cl",
                "-o-",
            ]
        else:
            command = ["ocloc", "compile", "-file", "k.cl", "-device", chip, "-options", "-cl-std=CL1.2"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        return (run.stderr or run.stdout or f"status {run.returncode}")[-1000:], False
    return "", re.search(r"vgpr_spill_count: +[1-9]|spilled around", run.stdout) is not None


def title(source: str) -> str:
    defines = re.findall(r"^#define (\w+) (\d+)$", source[: source.index("FP_CONTRACT")], re.MULTILINE)
    name = re.findall(r"KERNEL void (\w+)", source)[-1]
    return " ".join(
        [name, *re.findall(r"typedef (\w+) value_t", source), *(f"{key}={value}" for key, value in defines)]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vendor", choices=["amd", "intel"])
    parser.add_argument("--sub-group", type=int, required=True)
    parser.add_argument("--chips", nargs="+", required=True)
    parser.add_argument("--sources", type=Path, required=True)
    parser.add_argument("--spill-free", type=Path, required=True, help="sources that also must not spill registers")
    arguments = parser.parse_args()

    def own_sources(folder: Path) -> set[str]:
        texts = (path.read_text() for path in folder.glob("*.cl"))
        return {with_sub_groups(text, arguments.sub_group) for text in texts if "KERNEL void" in text}

    strict = own_sources(arguments.spill_free)
    sources = sorted(strict | own_sources(arguments.sources))
    faults = 0 if sources else 1
    for chip in arguments.chips:
        # On such a device tilecl never asks for doubles.
        wanted = [text for text in sources if chip not in CHIPS_WITHOUT_FP64 or not uses_doubles(text)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(compile_for, [arguments.vendor] * len(wanted), [chip] * len(wanted), wanted))
        for source, (errors, spills) in zip(wanted, outcomes, strict=True):
            if errors or (spills and source in strict):
                faults += 1
                print(f"{chip}: {title(source)}: {errors or 'spills registers'}")
        print(f"== {chip}: {len(wanted)} kernels, of which {sum(spills for _, spills in outcomes)} spill", flush=True)
    return 1 if faults else 0


def uses_doubles(source: str) -> bool:
    """By what the preprocessor leaves, since the libraries of kernels hold every type."""
    text = subprocess.run(["cpp", "-P", "-w"], input=source, capture_output=True, text=True, check=False).stdout
    return re.search(r"\bdouble\d*\b", text) is not None


if __name__ == "__main__":
    sys.exit(main())
