"""Relations as arrays, and sca's fits of them."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sca import relational as rel

Array = NDArray[Any]
Loss = Literal["gaussian", "bernoulli"]
BIAS_RIDGE = 3.0


@dataclass(frozen=True)
class Relation:
    types: tuple[str, ...]
    shape: tuple[int, ...]
    cells: Array  # One row of positions for each value.
    values: Array
    loss: Loss = "gaussian"
    unlisted: Literal["missing", "zero"] = "missing"

    def where(self, kept: Array) -> "Relation":
        return replace(self, cells=self.cells[kept], values=self.values[kept])

    def with_zeros_listed(self) -> "Relation":
        if self.unlisted == "missing":
            return self
        dense = np.zeros(self.shape)
        dense[tuple(self.cells.T)] = self.values
        cells = np.argwhere(np.ones(self.shape))
        return replace(self, cells=cells, values=dense.ravel(), unlisted="missing")


def scores_of(model: rel.Model, index: int, relation: Relation) -> Array:
    """From the model's parameters, with no help from its own scoring."""
    mean, biases = model.offsets(str(index))
    offsets, products = np.full(len(relation.cells), mean), np.ones(1)
    for kind, bias, at in zip(relation.types, biases, relation.cells.T, strict=True):
        offsets += bias[at]
        products = products * model.embeddings(kind)[at]
    return np.asarray(offsets + products.sum(axis=1))


def factorize(relations: list[Relation], **options: Any) -> rel.Model:
    """Fits on one thread. The relations are named by their numbers, and ids are positions."""
    data = {
        str(index): rel.Relation(
            sparse.coo_array((one.values, tuple(one.cells.T)), one.shape),
            types=one.types,
            loss=one.loss,
            unlisted=one.unlisted,
        )
        for index, one in enumerate(relations)
    }
    return rel.Model(threads=1, **options).fit(data)


def generated(
    sizes: dict[str, int], kinds: list[str], rank: int, share: float, loss: Loss = "gaussian"
) -> list[Relation]:
    """Relations such as "a:b" from one set of embeddings, with `share` of their cells listed."""
    random = np.random.default_rng(0)
    embeddings = {kind: random.normal(size=(size, rank)) for kind, size in sizes.items()}
    relations = []
    for kind in kinds:
        types = tuple(kind.split(":"))
        shape = tuple(sizes[t] for t in types)
        total = int(np.prod(shape))
        drawn = np.sort(random.choice(total, int(share * total), replace=False))
        cells = np.column_stack(np.unravel_index(drawn, shape))
        rows = [embeddings[t][cells[:, mode]] for mode, t in enumerate(types)]
        scores = 1 + 2 * np.prod(rows, axis=0).sum(axis=1) / np.sqrt(rank)
        if loss == "gaussian":
            values = scores + random.normal(size=len(scores))
        else:
            values = 1.0 * (scores + random.logistic(size=len(scores)) > 0)
        relations.append(Relation(types, shape, cells, values.astype(np.float32), loss))
    return relations
