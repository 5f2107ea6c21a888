"""Each tool as a function from settings to the seconds of its fit and a scorer. One thread."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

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


class Sca:
    """Drives `relational serve`. The timed fit includes sorting and indexing the cells."""

    def __init__(self, program: str, folder: Path) -> None:
        self.folder = folder
        self.loaded: tuple[tuple[int, ...], float] | None = None
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([program, "serve"], stdin=pipe, stdout=pipe, text=True)

    def say(self, *words: object) -> None:
        """Send one command."""
        print(*words, file=self.process.stdin, flush=True)

    def add(self, name: str, cells: Array, weight: float = 1) -> None:
        """Send a relation's cells."""
        file = self.folder / name
        np.column_stack([cells, np.full(len(cells), weight)]).astype(np.float32).tofile(file)
        self.say("cells", name, file)

    def load(self, task: Task, weight: float) -> None:
        """Describe the task in sca's data model."""
        self.say("new")
        if len(task.shape) == 2:
            self.say(
                "relation main a b 1 0 1 entities a", task.shape[0], "entities b", task.shape[1]
            )
            self.add("main", task.train, (weight - 1) / CONFIDENCE)
        elif len(task.side) > 0:
            self.say("relation main a b 0 1 1 relation side a c 1 0", weight)
            for name, count in zip("abc", task.shape, strict=True):
                self.say("entities", name, count)
            self.add("main", task.train)
            self.add("side", task.side)
        else:
            for k in range(task.shape[2]):
                self.say(f"relation r{k} a a 1 0 1 entities a", task.shape[0])
                self.add(f"r{k}", task.train[task.train[:, 2] == k] * [1, 1, 0] + [0, 0, 1])

    def fit(self, method: str, rank: int, ridge: float, sweeps: int) -> tuple[float, list[Array]]:
        """Return the seconds and the blocks: embeddings, then each core, mean and biases."""
        self.say("fit", method, rank, ridge, sweeps, self.folder / "factors")
        assert self.process.stdout
        seconds = float(self.process.stdout.readline())
        rest, blocks = np.fromfile(self.folder / "factors", np.float32), []
        while len(rest) > 0:
            rows, columns = rest[:2].astype(int)
            blocks.append(rest[2 : 2 + rows * columns].reshape(rows, columns))
            rest = rest[2 + rows * columns :]
        return seconds, blocks

    def __call__(self, task: Task, given: Settings) -> Fit:
        """Fit by alternating least squares."""
        if self.loaded != (task.shape, given.weight):
            self.load(task, given.weight)
            self.loaded = (task.shape, given.weight)
        method = "implicit" if len(task.shape) == 2 else "als"
        seconds, blocks = self.fit(method, given.rank, given.ridge, given.iterations)
        a, b = blocks[:2]
        if len(task.shape) == 2:
            return seconds, lambda some: a[some] @ b.T
        if len(task.side) > 0:
            return seconds, lambda some: (a @ b.T + blocks[4] + blocks[5] + blocks[6].T)[some]
        return seconds, lambda _: np.dstack([a @ core @ a.T for core in blocks[1::4]])
