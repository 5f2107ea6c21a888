"""The package's times beside those of the same calls in C++, on one thread.

Run: python benchmarks/overhead.py build/default/benchmarks/overhead
Both must be built with the same -march. Each figure is the least of several rounds, taken in turn.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sca

SIZES = [(150, 4, 1000, 10), (100_000, 32, 200_000, 500)]  # Items, features, pairs and queries.
ROUNDS, SECONDS_A_JOB = 3, 0.4


def least_seconds(job: Callable[[], object]) -> float:
    times: list[float] = []
    end = time.perf_counter() + SECONDS_A_JOB
    while (start := time.perf_counter()) < end:
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(rows: int, columns: int, count: int, queries: int, folder: Path) -> None:
    """Two pairs of columns make the items similar."""
    random = np.random.default_rng(0)
    X, edges = random.normal(size=(rows, columns)), random.integers(rows, size=(count, 2))
    gaps = (X[edges[:, 0], :4] - X[edges[:, 1], :4]) ** 2
    pairs = np.column_stack([edges, gaps.reshape(-1, 2, 2).sum(2).min(1) < 0.8])
    np.save(folder / "items.npy", X)
    np.savetxt(folder / "pairs.csv", pairs, "%d", ",", header="first,second,label", comments="")

    model = sca.SCA(threads=1).fit(X, pairs=pairs)
    index, some, one = sca.SearchIndex(model, X), X[:queries], X[:1]
    jobs: dict[str, Callable[[], object]] = {
        f"Fit {count:,} pairs": lambda: model.fit(X, pairs=pairs),
        "Score them": lambda: model.log_odds(X, edges),
        f"Search for {queries:,} queries": lambda: model.search(X, some),
        "Search an index for one": lambda: index.search(one),
    }
    command = [sys.argv[1], str(folder), str(queries), str(SECONDS_A_JOB)]
    rounds = [
        [subprocess.check_output(command).split(), [least_seconds(job) for job in jobs.values()]]
        for _ in range(ROUNDS)
    ]
    for job, theirs, ours in zip(jobs, *1000 * np.array(rounds, float).min(0), strict=True):
        print(f"| {rows:,} × {columns} | {job} | {theirs:.4g} | {ours:.4g} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    print("| Items | Work | C++ (ms) | Python (ms) | Ratio |\n|---|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            compare(*size, Path(scratch))
