"""Recipes as a user of CuPy would write them. Each takes the job's params and inputs, and gives its main result."""

from collections.abc import Callable
from typing import Any

import cupy as cp
import cupyx.scipy.sparse


def trimmed_moments(vectors: Any, bound: float, **_: Any) -> Any:
    rising = cp.sort(vectors)
    least = rising[:, 0].astype(float)
    d = rising - least[:, None]
    s1, s2, s3 = d.cumsum(axis=1), (d * d).cumsum(axis=1), (d * d * d).cumsum(axis=1)
    k = cp.arange(1, vectors.shape[1] + 1)
    spread = k * s2 - s1 * s1
    lean = k * k * s3 - 3 * k * s1 * s2 + 2 * s1 * s1 * s1
    kept = cp.where((spread <= 0) | (lean < bound * spread * cp.sqrt(spread)), k, 0).max(axis=1)
    m1, m2, m3 = (s[cp.arange(kept.size), kept - 1] / kept for s in (s1, s2, s3))
    deviation = cp.sqrt(m2 - m1**2)
    return cp.stack([kept, least + m1, deviation, (m3 - 3 * m1 * m2 + 2 * m1**3) / deviation**3], axis=1)


def sum_by_id(matrices: Any, ids: Any, groups: int, **_: Any) -> Any:
    return cp.bincount(ids, (matrices * matrices.transpose(0, 2, 1)).sum(axis=(1, 2)), groups)


def block_means(matrix: Any, block: int, **_: Any) -> Any:
    matrix.mean(axis=1)
    matrix.reshape(matrix.shape[0] // block, block, -1, block).mean(axis=(1, 3))
    # Its own var() is far slower than these two passes.
    return ((matrix - matrix.mean()) ** 2).mean()


def regression(table: Any, **_: Any) -> Any:
    is_whole = ~cp.isnan(table).any(axis=1)
    data = table if is_whole.all() else table[is_whole]
    n, k = data.shape
    means = cp.ones(n) @ data / n
    centred = data - means
    x, y = centred[:, :-1], centred[:, -1]
    q, r = cp.linalg.qr(x)
    slopes = cp.linalg.solve(r, q.T @ y)
    residuals = y - x @ slopes
    unexplained = residuals @ residuals
    cp.sqrt(cp.diag(cp.linalg.inv(r.T @ r)) * unexplained / (n - k))
    return 1 - unexplained / (y * y).sum()


def monte_carlo(samples: int, ends: Any, **_: Any) -> Any:
    low, high = map(float, ends)
    hits, total, squares = cp.zeros(3)
    for first in range(0, samples, 2**28):
        x, y = cp.random.random((2, min(2**28, samples - first)), dtype=cp.float32)
        hits += cp.count_nonzero(x * x + y * y < 1)
        f = cp.exp(-((low + (high - low) * x) ** 2))
        total += f.sum()
        squares += f @ f
    return (high - low) * total / samples


def k_means(points: Any, clusters: int, rounds: int, **_: Any) -> Any:
    centres = points[(2 * cp.arange(clusters) + 1) * len(points) // (2 * clusters)]
    for _round in range(rounds):
        labels = ((centres**2).sum(axis=1) / 2 - points @ centres.T).argmin(axis=1)
        # A product is much faster here than bincount() with weights.
        members = (labels == cp.arange(clusters)[:, None]).astype(cp.float32)
        sizes = members.sum(axis=1, keepdims=True)
        centres = cp.where(sizes > 0, members @ points / sizes, centres)
    return centres


def pagerank(links: Any, damping: float, tolerance: float, **_: Any) -> Any:
    n = links.shape[0]
    outgoing = links @ cp.ones(n, cp.float32)
    share = cp.where(outgoing > 0, damping / outgoing, 0)
    incoming = links.T.tocsr()
    rank, moved = cp.full(n, 1 / n, cp.float32), 1.0
    while moved > tolerance:
        passed = incoming @ (rank * share)
        following = passed + (1 - passed.sum()) / n
        moved, rank = float(abs(following - rank).sum()), following
    return rank


def on_device(name: str, read: Callable[[str], Any]) -> Any:
    """An input, from the expressions that `read` evaluates."""
    if name != "links":
        return cp.asarray(read(f"array({name})"))
    parts = tuple(cp.asarray(read(f"links.{part}")) for part in ("data", "indices", "indptr"))
    return cupyx.scipy.sparse.csr_matrix(parts, shape=tuple(read("array(links.shape)")))


# For each recipe, its peer and the name of the result that it gives.
PEERS: dict[str, tuple[Callable[..., Any], str]] = {
    "trimmed-moments": (trimmed_moments, "moments"),
    "sum-by-id": (sum_by_id, "totals"),
    "block-means": (block_means, "variance"),
    "regression": (regression, "r_squared"),
    "monte-carlo": (monte_carlo, "integral"),
    "k-means": (k_means, "centres"),
    "pagerank": (pagerank, "rank"),
}
