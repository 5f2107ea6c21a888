"""Checks the three convex models against cvxpy, from several starts."""

import statistics
from dataclasses import replace
from typing import Any

import cvxpy
import numpy as np

from sca import relational as rel

from .problems import BIAS_RIDGE, Array, Relation, factorize, generated, scores_of

cp: Any = cvxpy  # Its functions have no types.
STARTS = [(0, 1), (1, 1), (2, 4), (3, 16), (4, 40)]  # A seed and a rank.


def unfoldings(shape: tuple[int, ...]) -> list[Array]:
    """For each mode, the flat position of each cell of its unfolding."""
    flat = np.arange(np.prod(shape)).reshape(shape)
    return [np.moveaxis(flat, mode, 0).reshape(size, -1) for mode, size in enumerate(shape)]


def loss(relation: Relation, scores: Any) -> Any:
    if relation.loss == "gaussian":
        return cp.sum_squares(scores - relation.values) / 2
    return cp.sum(cp.logistic(scores) - cp.multiply(relation.values, scores))


def sizes_of(relations: list[Relation]) -> dict[str, int]:
    return {t: n for r in relations for t, n in zip(r.types, r.shape, strict=True)}


def problem(relations: list[Relation], ridge: float) -> Any:
    if len(relations) == 1:
        shape, cells = relations[0].shape, relations[0].cells
        x = cp.Variable(int(np.prod(shape)))
        modes = unfoldings(shape)[: 1 if len(shape) == 2 else None]
        norms = [cp.normNuc(cp.reshape(x[at.ravel()], at.shape, order="C")) for at in modes]
        total = ridge * sum(norms) / len(norms)
        parts = [x[np.ravel_multi_index(tuple(cells.T), shape)]]
    else:
        sizes = sizes_of(relations)
        first = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
        z = cp.Variable((sum(sizes.values()),) * 2, PSD=True)
        total = ridge * cp.trace(z) / 2
        parts = [z[tuple((r.cells + [first[t] for t in r.types]).T)] for r in relations]
    for relation, part in zip(relations, parts, strict=True):
        biases = [cp.Variable(size) for size in relation.shape]
        offsets = sum(bias[relation.cells[:, mode]] for mode, bias in enumerate(biases))
        total += loss(relation, part + offsets + cp.Variable())
        total += BIAS_RIDGE / 2 * sum(cp.sum_squares(bias) for bias in biases)
    return cp.Problem(cp.Minimize(total))


def objective(relations: list[Relation], ridge: float, fit: rel.Model) -> float:
    """Of the parameters, with no help from the library."""
    embeddings = [fit.embeddings(kind).astype(float) for kind in sizes_of(relations)]
    total = ridge / 2 * sum(np.sum(rows**2) for rows in embeddings)
    if len(relations[0].shape) > 2:
        x = np.einsum("ir,jr,kr->ijk", *embeddings).ravel()
        total = ridge * np.mean(
            [np.linalg.norm(x[at], "nuc") for at in unfoldings(relations[0].shape)]
        )
    for index, relation in enumerate(relations):
        total += loss(relation, scores_of(fit, index, relation)).value
        biases = [bias.astype(float) for bias in fit.offsets(str(index))[1]]
        total += BIAS_RIDGE / 2 * sum(np.sum(np.square(bias)) for bias in biases)
    return float(total)


def cases() -> dict[str, tuple[list[Relation], float]]:
    two, three = {"a": 40, "b": 30}, {"a": 20, "b": 16, "c": 12}
    small, cycle = {"a": 8, "b": 7, "c": 6}, ["a:b", "b:c", "c:a"]
    matrix = generated(two, ["a:b"], 3, 0.5)
    binary = generated(two, ["a:b"], 3, 0.5, "bernoulli")
    links = replace(binary[0].where(binary[0].values > 0), unlisted="zero")
    return {
        "Matrix, 40 x 30": (matrix, 5),
        "The same, unlisted zeros": ([replace(matrix[0], unlisted="zero")], 12),
        "The same, Bernoulli": (binary, 2),
        "The same, links": ([links], 3),
        "Cycle of 20, 16 and 12": (generated(three, cycle, 3, 0.6), 5),
        "The cycle, Bernoulli": (generated(three, cycle, 3, 0.6, "bernoulli"), 1.5),
        "Symmetric 20 x 20 beside 20 x 16": (generated(three, ["a:a", "a:b"], 3, 0.6), 5),
        "Tensor, 8 x 7 x 6": (generated(small, ["a:b:c"], 2, 0.6), 6),
        "The tensor, Bernoulli": (generated(small, ["a:b:c"], 2, 0.6, "bernoulli"), 2),
    }


def check() -> bool:
    """Prints a table, and returns whether each optimum lies between our bound and objective."""
    print("| Problem | Optimum | Worst relative excess | sca, ms | SCS, ms |")
    agreed = True
    for name, (given, ridge) in cases().items():
        relations = [relation.with_zeros_listed() for relation in given]
        peer = problem(relations, ridge)
        peer.solve(cp.SCS, eps=1e-4)
        peer_seconds = peer.solver_stats.solve_time
        optimum = peer.solve(cp.SCS, eps=1e-9)
        excesses, seconds = [], []
        for seed, rank in STARTS:
            fit = factorize(
                given, method="convex", core="identity", ridge=ridge, seed=seed, rank=rank
            )
            excess = objective(relations, ridge, fit) - optimum
            gap = fit.report_.gap or 0
            if not -1e-7 * optimum <= excess <= gap + 1e-7 * optimum:
                print(f"{name}: from rank {rank}, {excess} over, with a gap of {gap}")
                agreed = False
            excesses.append(excess / optimum)
            seconds.append(fit.report_.seconds)
        print(
            f"| {name} | {optimum:.4f} | {max(excesses):.0e} "
            f"| {1e3 * statistics.median(seconds):.1f} | {1e3 * peer_seconds:.0f} |"
        )
    return agreed
