#!/usr/bin/env python3
"""Gives recorded sources of tilecl's kernels to AMD's or Intel's GPU compiler. tools/check-vendors calls it."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

AMD_BITCODE = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
CHIPS_WITHOUT_FP64 = {"dg2", "tgllp"}
# By their numbers in kernels/lib/matrix_units.cl, a chip that has each kind of matrix units.
CHIPS_WITH_UNITS = {"amd": {3: "gfx90a", 4: "gfx1100"}, "intel": {5: "dg2", 6: "pvc"}}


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
            # Debian 12's device libraries end at gfx1030. These kernels use nothing of them that differs later.
            shutil.copytree(AMD_BITCODE, Path(folder, "bitcode"), copy_function=os.symlink)
            if not (version := Path(folder, "bitcode", f"oclc_isa_version_{chip[3:]}.bc")).exists():
                version.symlink_to("oclc_isa_version_1030.bc")
            command = [
                "clang-15",
                "-target",
                "amdgcn-amd-amdhsa",
                f"-mcpu={chip}",
                "-cl-std=CL1.2",
                "-O3",
                "-w",
                "-S",
                "--rocm-device-lib-path=bitcode",
                "-cl-fp32-correctly-rounded-divide-sqrt",
                "k.cl",
                "-o-",
            ]
        else:
            # Debian 12's compiler has the matrix instructions, but does not announce them.
            options = "-cl-std=CL1.2 -Dcl_intel_subgroup_matrix_multiply_accumulate"
            command = ["ocloc", "compile", "-file", "k.cl", "-device", chip, "-options", options]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        return (run.stderr or run.stdout or f"status {run.returncode}")[-1000:], False
    return "", re.search(r"vgpr_spill_count: +[1-9]|spilled around", run.stdout) is not None


def units_of(source: str) -> int:
    """Those of a vendor, or 0."""
    found = re.search(r"^#define UNITS ([3-6])$", source, re.MULTILINE)
    return int(found[1]) if found else 0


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
    faults = 0
    for units, chip in [*((0, chip) for chip in arguments.chips), *CHIPS_WITH_UNITS[arguments.vendor].items()]:
        wanted = [text for text in sources if units_of(text) == units]
        # On such a device tilecl never asks for doubles.
        wanted = [text for text in wanted if chip not in CHIPS_WITHOUT_FP64 or not uses_doubles(text)]
        faults += 0 if wanted else 1
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(compile_for, [arguments.vendor] * len(wanted), [chip] * len(wanted), wanted))
        for source, (errors, spills) in zip(wanted, outcomes, strict=True):
            if errors or (spills and (units > 0 or source in strict)):
                faults += 1
                print(f"{chip}: {title(source)}: {errors or 'spills registers'}")
        kind = "products on matrix units" if units else "kernels"
        print(f"== {chip}: {len(wanted)} {kind}, of which {sum(spills for _, spills in outcomes)} spill", flush=True)
    return 1 if faults else 0


def uses_doubles(source: str) -> bool:
    """By what the preprocessor leaves, since the libraries of kernels hold every type."""
    text = subprocess.run(["cpp", "-P", "-w"], input=source, capture_output=True, text=True, check=False).stdout
    return re.search(r"\bdouble\d*\b", text) is not None


if __name__ == "__main__":
    sys.exit(main())
