#!/usr/bin/env python3
"""Draws tilecl's speed on whole programs from what jobs/programs.py prints: chart.py programs.jsonl docs/speed.svg"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

PEERS = {"cupy": "CuPy", "jax": "JAX", "torch": "torch.compile"}


def main() -> None:
    copy, *programs = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    speeds = {}
    for program in programs:
        milliseconds, peer = min((program[f"{key}_ms"], peer) for key, peer in PEERS.items() if f"{key}_ms" in program)
        speeds[f"{program['name']} ({peer})"] = milliseconds / program["ms"]
    labels = sorted(speeds, key=speeds.__getitem__)

    plt.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "tilecl", "axes.spines.top": False, "axes.spines.right": False}
    )
    _, axes = plt.subplots(figsize=(7, 1 + 0.21 * len(labels)), layout="constrained")
    bars = axes.barh(labels, [speeds[label] - 1 for label in labels], left=1, color="#3a76af")
    axes.bar_label(bars, [f"{speeds[label]:.{2 if speeds[label] < 2 else 1}f}" for label in labels], padding=3)
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set(title=copy["device"], xscale="log", xlabel="tilecl's speed, with that of the fastest peer as 1")
    axes.set_xlim(min(0.8, *speeds.values()) / 1.7, 2 * max(speeds.values()))
    axes.xaxis.set_major_formatter("{x:g}")
    plt.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
