"""How the benchmark's scripts take a time."""

import statistics
import time
from collections.abc import Callable
from typing import Any


def median_seconds(prepare: Callable[[], Callable[[], Any]], seconds: float = 0.5) -> tuple[float, Any]:
    """Also gives the last result. The first run compiles, and does not count."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 30 and sum(times[1:]) < seconds):
        work, result = prepare(), None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]), result
