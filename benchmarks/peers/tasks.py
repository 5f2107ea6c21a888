"""The data of each comparison, and how a fit on it is scored. Higher scores are better."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import auc, precision_recall_curve

Array = NDArray[Any]
# Gives the scores of these rows against all columns; for a tensor, of all cells.
Scorer = Callable[[Array], Array]
Quality = Callable[[Scorer, Array], float]


@dataclass
class Task:
    """Each part has one row a cell: row, column, and the value or the slice."""

    shape: tuple[int, ...]
    train: Array
    validation: Array
    test: Array
    quality: Quality
    side: Array = field(default_factory=lambda: np.empty((0, 3)))


def deal(cells: Array, seed: int = 0) -> tuple[Array, Array, Array]:
    """Split 8 : 1 : 1 at random."""
    tenth = np.random.default_rng(seed).permutation(len(cells)) % 10
    return cells[tenth > 1], cells[tenth == 1], cells[tenth == 0]


def recommendation(rows: Array, columns: Array) -> Task:
    """Precision at 10 over at most 10,000 users, leaving out their training items."""
    shape = (int(rows.max()) + 1, int(columns.max()) + 1)
    train, validation, test = map(
        np.asfortranarray, deal(np.column_stack([rows, columns, np.ones_like(rows)]))
    )
    users, step = min(shape[0], 10_000), 500

    def precision(scorer: Scorer, held: Array) -> float:
        hits = 0
        for first in range(0, users, step):
            last = min(first + step, users)
            scores = scorer(np.arange(first, last))
            # Both parts are sorted by row.
            known, wanted = (
                part[slice(*np.searchsorted(part[:, 0], [first, last]))] for part in (train, held)
            )
            scores[known[:, 0] - first, known[:, 1]] = -np.inf
            tenth = np.partition(scores, -10, axis=1)[wanted[:, 0] - first, -10]
            hits += int(np.sum(scores[wanted[:, 0] - first, wanted[:, 1]] >= tenth))
        return hits / 10 / int(np.sum(np.unique(held[:, 0]) < users))

    return Task(shape, train, validation, test, precision)


def lastfm(data: Path) -> Task:
    """Who listens to whom."""
    table = pd.read_csv(data / "lastfm/user_artists.dat", sep="\t")
    return recommendation(pd.factorize(table.userID)[0], pd.factorize(table.artistID)[0])


def generated(_: Path) -> Task:
    """200,000 users with 3 of 50 tastes each, 50,000 skewed items, and 10,000,000 training ones."""
    random = np.random.default_rng(0)
    users, tastes, items_each, draws = 200_000, 50, 1000, 16_000_000
    rows = random.integers(users, size=draws)
    taste = random.integers(tastes, size=(users, 3))[rows, random.integers(3, size=draws)]
    columns = (items_each * random.random(draws) ** 2).astype(int) * tastes + taste
    cells = random.permutation(np.unique(rows * tastes * items_each + columns))[:12_500_000]
    return recommendation(*np.divmod(np.sort(cells), tastes * items_each))


def filmtrust(data: Path, seed: int = 0) -> Task:
    """Minus the RMSE of ratings, with who trusts whom on the side."""
    ratings = pd.read_csv(data / "filmtrust/ratings.txt", sep=" ", header=None)
    cells = ratings.groupby([0, 1], as_index=False).mean().to_numpy() - [1, 1, 0]
    trust = np.loadtxt(data / "filmtrust/trust.txt") - [1, 1, 0]
    users = int(cells[:, 0].max()) + 1
    trust = trust[trust[:, 0] < users]
    trust[:, 1] = pd.factorize(trust[:, 1])[0]

    def error(scorer: Scorer, held: Array) -> float:
        found = scorer(np.arange(users))[held[:, 0].astype(int), held[:, 1].astype(int)]
        return -float(np.sqrt(np.mean((found.clip(0.5, 4) - held[:, 2]) ** 2)))

    shape = (users, int(cells[:, 1].max()) + 1, int(trust[:, 1].max()) + 1)
    return Task(shape, *deal(cells, seed), error, trust)


def kinships(data: Path) -> Task:
    """RESCAL's own protocol: held-out cells are zeros, and each pair's scores get unit length."""
    table = pd.read_csv(data / "kinships/triples.tsv", sep="\t", header=None)
    heads, tails = pd.factorize(pd.concat([table[0], table[2]]))[0].reshape(2, -1)
    slices = pd.factorize(table[1])[0]
    truth = np.zeros((heads.max() + 1, heads.max() + 1, slices.max() + 1), dtype=bool)
    truth[heads, tails, slices] = True
    train, validation, test = deal(np.argwhere(np.ones_like(truth)))

    def area(scorer: Scorer, held: Array) -> float:
        scores = scorer(np.arange(len(truth)))
        scores /= np.linalg.norm(scores, axis=2, keepdims=True) + 1e-30
        precision, recall, _ = precision_recall_curve(truth[*held.T], scores[*held.T])
        return float(auc(recall, precision))

    return Task(truth.shape, train[truth[*train.T]], validation, test, area)
