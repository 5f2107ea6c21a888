"""Each tool as a function from settings to the seconds of its fit and a scorer. One thread."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sca import relational as rel

from .tasks import Array, Scorer, Task


class Settings(NamedTuple):
    """The weight is that of a listed one, or of the side relation. LIBMF takes it as its rate."""

    rank: int
    ridge: float
    weight: float
    iterations: int


# In the method implicit, a listed one of weight w counts as 1 + CONFIDENCE * w zeros.
CONFIDENCE = 4

Fit = tuple[float, Scorer]
Tool = Callable[[Task, Settings], Fit]


def matrix(cells: Array, shape: tuple[int, ...]) -> sparse.coo_matrix:
    """Make a float32 matrix from rows of row, column, value."""
    where = cells[:, :2].astype(np.int32).T
    return sparse.coo_matrix((cells[:, 2].astype(np.float32), tuple(where)), shape)


def implicit_als(task: Task, given: Settings) -> Fit:
    """Conjugate gradients in float32, its fastest."""
    from implicit.cpu.als import AlternatingLeastSquares

    cells = matrix(task.train, task.shape).tocsr()
    model = AlternatingLeastSquares(
        given.rank,
        given.ridge,
        given.weight,
        iterations=given.iterations,
        num_threads=1,
        random_state=0,
    )
    start = time.perf_counter()
    model.fit(cells, show_progress=False)
    return time.perf_counter() - start, lambda rows: model.user_factors[rows] @ model.item_factors.T


def cmfrec_als(task: Task, given: Settings) -> Fit:
    """The same model as sca's, by conjugate gradients in float32, with no work for later."""
    from cmfrec import CMF

    cells, side = matrix(task.train, task.shape[:2]), matrix(task.side, task.shape[::2])
    model = CMF(
        k=given.rank,
        lambda_=np.array([3, 3] + 4 * [given.ridge]),
        w_user=given.weight,
        niter=given.iterations,
        NA_as_zero_user=True,
        center_U=False,
        use_cg=True,
        finalize_chol=False,
        precompute_for_predictions=False,
        use_float=True,
        nthreads=1,
    )
    start = time.perf_counter()
    model.fit(cells, U=side)
    seconds = time.perf_counter() - start
    offsets = model.glob_mean_ + model.user_bias_[:, None] + model.item_bias_
    return seconds, lambda rows: (model.A_ @ model.B_.T + offsets)[rows]


def rescal_als(task: Task, given: Settings) -> Fit:
    """From its eigenvector start, without computing the fit."""
    from rescal import rescal_als as als

    vars(np).setdefault("float", float)  # It still uses this alias.
    slices = [
        matrix(task.train[task.train[:, 2] == k] * [1, 1, 0] + [0, 0, 1], task.shape[:2]).tocsr()
        for k in range(task.shape[2])
    ]
    start = time.perf_counter()
    a, cores, *_ = als(
        slices,
        given.rank,
        lambda_A=given.ridge,
        lambda_R=given.ridge,
        maxIter=given.iterations,
        conv=0,
        compute_fit=False,
    )
    return time.perf_counter() - start, lambda _: np.dstack([a @ core @ a.T for core in cores])


LIBMF = """
library(recosystem); given <- commandArgs(TRUE); x <- read.table(given[1]); set.seed(0)
n <- as.numeric(given[2:5]); cells <- data_memory(x[[1]], x[[2]], x[[3]]); model <- Reco()
options <- list(dim = n[1], costp_l2 = n[2], costq_l2 = n[2], costp_l1 = 0, costq_l1 = 0,
                lrate = n[3], niter = n[4], nthread = 1, verbose = FALSE)
start <- Sys.time(); model$train(cells, opts = options)
cat(as.numeric(Sys.time() - start, units = "secs"))
found <- model$output(out_memory(), out_memory())
write.table(rbind(found$P, found$Q), given[1], row.names = FALSE, col.names = FALSE, na = "0")
"""


def libmf(rscript: str, folder: Path) -> Tool:
    """LIBMF has no side relation and no biases, so it gets the ratings less fitted biases."""

    def fit(task: Task, given: Settings) -> Fit:
        rows, columns = task.train[:, :2].astype(int).T
        mean = task.train[:, 2].mean()
        rest, b, c = task.train[:, 2] - mean, np.zeros(task.shape[0]), np.zeros(task.shape[1])
        for _ in range(10):
            b = np.bincount(rows, rest - c[columns], len(b)) / (np.bincount(rows, None, len(b)) + 3)
            c = np.bincount(columns, rest - b[rows], len(c)) / (
                np.bincount(columns, None, len(c)) + 3
            )
        file = folder / "libmf.txt"
        np.savetxt(file, np.column_stack([rows, columns, rest - b[rows] - c[columns]]), "%g")
        seconds = subprocess.check_output([rscript, "-e", LIBMF, str(file), *map(str, given)])
        p, q = np.split(np.nan_to_num(np.loadtxt(file)), [rows.max() + 1])
        scores = mean + b[:, None] + c
        scores[: len(p), : len(q)] += p @ q.T
        return float(seconds), lambda some: scores[some]

    return fit


def cells_of(cells: Array, shape: tuple[int, ...], types: str, **options: Any) -> rel.Relation:
    """Make a relation whose ids are positions."""
    return rel.Relation(matrix(cells, shape), types=list(types), **options)


def every_pair(model: rel.Model, relation: str, rows: Array, columns: int) -> Array:
    """Return the scores of some rows of a relation."""
    cells = np.column_stack([np.repeat(rows, columns), np.tile(np.arange(columns), len(rows))])
    return np.reshape(model.predictions(relation, cells)["score"], (len(rows), columns))


def sca_als(task: Task, given: Settings) -> Fit:
    """The timed fit includes sorting and indexing the cells."""
    zeros: dict[str, Any] = {"unlisted": "zero", "biases": False}
    model = rel.Model(given.rank, method="als", ridge=given.ridge, holdout=False, threads=1)
    model.set_params(max_iterations=given.iterations)
    if len(task.shape) == 2:
        weight = (given.weight - 1) / CONFIDENCE
        main = cells_of(task.train, task.shape, "ab", weights=weight, **zeros)
        model.set_params(method="implicit").fit({"main": main})
        a, b = model.embeddings("a"), model.embeddings("b")
        return model.report_.seconds, lambda some: a[some] @ b.T
    if len(task.side) > 0:
        side = cells_of(task.side, task.shape[::2], "ac", weight=given.weight, **zeros)
        model.fit({"main": cells_of(task.train, task.shape[:2], "ab"), "side": side})
        return model.report_.seconds, lambda some: every_pair(model, "main", some, task.shape[1])
    ones = task.train * [1, 1, 0] + [0, 0, 1]
    slices = {
        str(k): cells_of(ones[task.train[:, 2] == k], task.shape[:2], "aa", **zeros)
        for k in range(task.shape[2])
    }
    return model.fit(slices).report_.seconds, lambda some: np.dstack(
        [every_pair(model, name, some, task.shape[1]) for name in slices]
    )
