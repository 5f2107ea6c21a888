"""Gibbs sampling against myFM on FilmTrust's ratings, pooled over five splits.

Run from benchmarks/: python -m peers.sampling

Both try the same ranks and numbers of sweeps. The target is within 0.1% of myFM's best RMSE on
validation cells, and each tool's entry is its quickest way there.
"""

import argparse
import itertools
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sca import relational as rel

from . import tasks, tools
from .tasks import Array, Task

RANKS, SWEEPS, SPLITS = (4, 8, 16, 32), (25, 50, 100, 200, 400), 5

# From a task, a rank and the sweeps, to the seconds and what predicts any cells.
Sampler = Callable[[Task, int, int], tuple[float, Callable[[Array], Array]]]


def myfm(task: Task, rank: int, sweeps: int) -> tuple[float, Callable[[Array], Array]]:
    """With a prior for the users and one for the films, and the same burn-in as sca's."""
    os.environ["TQDM_DISABLE"] = "1"  # Its progress bar would count against it.
    from myfm import MyFMRegressor

    def one_hot(cells: Array) -> sparse.csr_matrix:
        columns = (cells[:, :2] + [0, task.shape[0]]).astype(int).ravel()
        parts = np.ones(len(columns)), columns, np.arange(0, len(columns) + 1, 2)
        return sparse.csr_matrix(parts, (len(cells), sum(task.shape[:2])))

    model, features = MyFMRegressor(rank), one_hot(task.train)
    start = time.perf_counter()
    model.fit(
        features,
        task.train[:, 2],
        n_iter=sweeps,
        n_kept_samples=sweeps - sweeps // 5,
        group_shapes=list(task.shape[:2]),
        callback=lambda *_: (False, None),
    )
    return time.perf_counter() - start, lambda cells: model.predict(one_hot(cells))


def gibbs(task: Task, rank: int, sweeps: int) -> tuple[float, Callable[[Array], Array]]:
    """The timed fit includes sorting and indexing the cells."""
    model = rel.Model(rank, method="gibbs", max_iterations=sweeps, threads=1)
    model.fit({"main": tools.cells_of(task.train, task.shape[:2], "ab")})
    return model.report_.seconds, lambda cells: model.predict("main", cells[:, :2])


def measure(sampler: Sampler, splits: list[Task], rank: int, sweeps: int) -> Array:
    """Return the means of the seconds, and of the validation and test RMSE."""
    rows = []
    for task in splits:
        seconds, predict = sampler(task, rank, sweeps)
        errors = [predict(part).clip(0.5, 4) - part[:, 2] for part in (task.validation, task.test)]
        rows.append([seconds, *(np.sqrt(np.mean(error**2)) for error in errors)])
    means: Array = np.mean(rows, axis=0)
    print(f"  rank {rank}, {sweeps} sweeps: {means.round(4)}", file=sys.stderr)
    return means


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("SCA_DATA_DIR", "."))
    parser.add_argument("--entries", type=int, nargs=4, help="rank and sweeps of each; no search")
    given = parser.parse_args()
    splits = [tasks.filmtrust(given.data, seed) for seed in range(SPLITS)]
    with threadpool_limits(1):
        samplers = {"myFM": myfm, "sca": gibbs}
        if given.entries:
            entries = [given.entries[:2], given.entries[2:]]
        else:
            grid = list(itertools.product(RANKS, SWEEPS))
            tried = [
                np.array([measure(sampler, splits, *point) for point in grid])
                for sampler in samplers.values()
            ]
            target = 1.001 * tried[0][:, 1].min()
            # A tool that never reaches the target enters with its best.
            entries = [grid[np.lexsort((t[:, 0], t[:, 1].clip(target)))[0]] for t in tried]
        print("| Tool | Rank | Sweeps | Validation | Test | Seconds |")
        for (name, sampler), (rank, sweeps) in zip(samplers.items(), entries, strict=True):
            seconds, valid, test = measure(sampler, splits, rank, sweeps)
            print(f"| {name} | {rank} | {sweeps} | {valid:.4f} | {test:.4f} | {seconds:.3f} |")


if __name__ == "__main__":
    main()
