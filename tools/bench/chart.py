#!/usr/bin/env python3
"""Draws tilecl's speed against CUDA's libraries from tilecl-bench's JSON: chart.py figures.json docs/speed.svg"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

WORK = {
    "sum": "sum",
    "dot": "dot",
    "rows": "row sums",
    "cumsum": "cumsum",
    "select": "x[mask]",
    "histogram": "histogram",
    "uniform": "random numbers",
    "sort": "sort",
    "sort-pairs": "sort by key",
    "sgemm": "float32 product",
    "dgemm": "float64 product",
    "solve": "solve",
    "fft-rows": "FFT",
    "spmv-diagonals": "sparse product",
}


def main() -> None:
    figures = json.loads(Path(sys.argv[1]).read_text())
    peers = {
        case["name"]: [peer for peer in case["peers"] if peer["name"].lower().startswith("cu")]
        for case in figures["cases"]
    }
    fastest = [min(peers[name], key=lambda peer: peer["milliseconds"]) for name in WORK]
    labels = [
        f"{work} ({peer['name'].split()[0].rstrip(',')})" for work, peer in zip(WORK.values(), fastest, strict=True)
    ]

    plt.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "tilecl", "axes.spines.top": False, "axes.spines.right": False}
    )
    _, axes = plt.subplots(figsize=(7, 4.5), layout="constrained")
    bars = axes.barh(labels, [1 / peer["ratio"] for peer in fastest], color="#3a76af")
    axes.bar_label(bars, fmt="%.2f", padding=-28, color="white")
    axes.axvline(1, color="grey", linewidth=0.8, zorder=0)
    axes.invert_yaxis()
    axes.set(title=figures["device"], xlabel="tilecl's speed, with that of CUDA's library as 1")
    plt.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
