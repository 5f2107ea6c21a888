"""Times the convex method beside ALS, and beside soft-impute on the same objective."""

import time
from pathlib import Path

import numpy as np
from scipy import sparse

from sca import relational as rel

from .agreement import objective
from .problems import BIAS_RIDGE, Array, Relation, factorize, scores_of


def from_file(path: Path, types: tuple[str, ...]) -> Relation:
    """Rows of ids and, unless they are links, a value. A repeated cell keeps its first value."""
    table = np.loadtxt(path, dtype=str)
    columns = [np.unique(table[:, mode], return_inverse=True)[1] for mode in range(len(types))]
    cells, first = np.unique(np.column_stack(columns), axis=0, return_index=True)
    shape = tuple(int(size) for size in cells.max(axis=0) + 1)
    if table.shape[1] == len(types):
        return Relation(types, shape, cells, np.ones(len(cells)), "bernoulli", "zero")
    return Relation(types, shape, cells, table[first, -1].astype(float))


def soft_impute(relation: Relation, ridge: float, rank: int, target: float) -> tuple[float, int]:
    """The seconds and steps to reach the objective `target`, with no need to prove it.

    This is accelerated inexact soft-impute: Nesterov's momentum with restarts, and
    one warm step of subspace iteration on the sparse plus low-rank matrix in place of an SVD.
    """
    start = time.perf_counter()
    (rows, columns), values = relation.cells.T, relation.values.astype(np.float32)
    n, m = relation.shape
    residuals = sparse.csr_array((values, (rows, columns)), shape=(n, m))
    counts = [np.bincount(rows, minlength=n), np.bincount(columns, minlength=m)]
    biases = [np.zeros(n), np.zeros(m)]

    def listed(left: Array, right: Array) -> Array:
        parts = [slice(at, at + 4096) for at in range(0, len(rows), 4096)]
        return np.concatenate(
            [np.einsum("er,er->e", left[rows[at]], right[columns[at]]) for at in parts]
        )

    def unexplained(scores: Array) -> Array:
        rest = values - scores - biases[0][rows] - biases[1][columns]
        return np.asarray(rest - rest.mean())

    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(m, rank)))[0].astype(np.float32)
    now = before = (np.zeros((n, rank), np.float32), basis, np.zeros(len(values), np.float32))
    last, run = np.inf, 0
    for step in range(1, 5001):
        push = run / (run + 3)
        ahead = (1 + push) * now[2] - push * before[2]
        rest = unexplained(ahead)
        for bias, at, count in zip(biases, (rows, columns), counts, strict=True):
            move = (np.bincount(at, rest, len(bias)) - BIAS_RIDGE * bias) / (count + BIAS_RIDGE)
            bias += move
            rest -= move[at]
            bias -= bias.mean()
        residuals.data[:] = rest - rest.mean()
        left = np.hstack([(1 + push) * now[0], -push * before[0]])
        right = np.hstack([now[1], before[1]])
        image = np.linalg.qr(residuals @ now[1] + left @ (right.T @ now[1]))[0]
        back = residuals.T @ image + right @ (left.T @ image)
        basis, singular, turn = np.linalg.svd(back, full_matrices=False)
        singular = np.maximum(singular - ridge, 0)
        scaled, alive = image @ (turn.T * singular), np.count_nonzero(singular)
        before, now = now, (scaled, basis, listed(scaled[:, :alive], basis[:, :alive].copy()))
        value = np.sum(unexplained(now[2]) ** 2) / 2 + ridge * float(singular.sum())
        value += BIAS_RIDGE / 2 * sum(bias @ bias for bias in biases)
        if value <= target:
            return time.perf_counter() - start, step
        last, run = value, run + 1 if value < last else 0
    raise RuntimeError("soft-impute did not reach the objective")


def compare(relation: Relation) -> None:
    """Trains on four fifths of the cells, and tests on the rest."""
    tested = np.random.default_rng(0).random(len(relation.values)) < 0.2
    train, test = relation.where(~tested), relation.where(tested)
    print("| Fit | Ridge | Rank | Test RMSE | Seconds |")

    def row(name: str, **options: object) -> rel.Model:
        fit = factorize([train], **options)
        error = np.sqrt(np.mean((scores_of(fit, 0, test) - test.values) ** 2))
        ridge, rank = fit.chosen_["ridge"], fit.chosen_["rank"]
        print(
            f"| {name} | {ridge:.3g} | {rank} | {error:.4f} | {fit.report_.seconds:.3g} |",
            flush=True,
        )
        return fit

    row("`als`, ridge chosen", method="als")
    ridge = row("`convex`, ridge chosen", method="convex").chosen_["ridge"]
    fit = row("`convex`, ridge given", method="convex", ridge=ridge)
    least = objective([train], ridge, fit)
    print(f"| Its proven gap, {(fit.report_.gap or 0) / least:.0e} of the objective | | | | |")
    # The peer is told the rank and the optimum, and proves nothing. So we also stop unproven.
    target = least * (1 + 1e-4)
    for sweeps in (int(6 * 1.25**k) for k in range(20)):
        options = {"method": "convex", "ridge": ridge, "max_iterations": sweeps}
        early = factorize([train], **options)
        if objective([train], ridge, early) <= target:
            print(f"| `convex` to 1e-4, {sweeps} sweeps | | | | {early.report_.seconds:.3g} |")
            break
    seconds, steps = soft_impute(train, ridge, fit.chosen_["rank"] + 5, target)
    print(f"| Soft-impute to 1e-4, {steps} steps | | | | {seconds:.3g} |")
