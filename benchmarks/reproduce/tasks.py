"""What a method is given, and what it returns."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Scores by name, and the settings that a method chose on its validation data.
Result = dict[str, float]


@dataclass(frozen=True)
class Examples:
    """Items, one a row, and their classes."""

    items: Array
    labels: Array

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.items[rows], self.labels[rows])


@dataclass(frozen=True)
class ClassTask:
    """Classify the test items. Only the baselines see the validation items."""

    seed: int
    training: Examples
    validation: Examples
    test: Examples


@dataclass(frozen=True)
class Pairs:
    """Two row numbers a row, and whether those items are similar."""

    edges: Array
    similar: Array

    def __len__(self) -> int:
        return len(self.similar)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.edges[rows], self.similar[rows])

    @classmethod
    def join(cls, links: Array, non_links: Array) -> Self:
        edges = np.vstack([links, non_links])
        return cls(edges, np.arange(len(edges)) < len(links))


@dataclass(frozen=True)
class PairTask:
    """Score the test pairs, having seen only the training pairs and the first `known` items.

    A baseline tries its settings on `fitting` against `validation`, then learns from `training`.
    """

    seed: int
    items: Array
    known: int
    training: Pairs
    fitting: Pairs
    validation: Pairs
    test: Pairs
    supervision: Literal["pairs", "links"] = "pairs"
    counts: bool = False  # The items are counts or proportions, as opposed to measurements.
    base_rate: float | None = None  # The true share of similar pairs, if non-links are sampled.
