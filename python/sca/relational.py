"""Predict links and ratings among entities that have no features.

Data is a dictionary from names to `Relation` and `Links`. Put the one that you care about first,
because the choices of a fit are made for it. Ids are text or whole numbers, and never positions.
"""

import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from . import _core
from ._base import options_of
from ._cells import Links, Relation, data_of, id_columns, ids_for_core, triples
from ._core import Error
from ._frames import Array, library_of, ranks_within, table
from ._progress import ProgressOption, listening

__all__ = ["FitReport", "Links", "Model", "Ranker", "Relation", "load", "triples"]

Data = Mapping[str, Relation]

# It matches Predicted in relational.cpp.
PREDICTION = np.dtype(
    [("value", "f8"), ("score", "f8"), ("variance", "f8"), ("unseen", "?")], align=True
)


@dataclass(frozen=True)
class FitReport:
    """How a fit went. Printing it gives a summary. `gap` is the convex method's certificate."""

    summary: str = field(repr=False)
    stop: str
    history: list[float] = field(repr=False)
    validation_loss: float | None
    gap: float | None
    seconds: float

    def __str__(self) -> str:
        return self.summary.rstrip()


class Model(BaseEstimator):  # type: ignore[misc]
    """An embedding for each entity, learned from any number of matrices and tensors at once.

    Parameters
    ----------
    rank : int, optional
        The columns that all types share. Fitting chooses this, and each other option that is None.
    private_rank : int, default=0
        Further columns for each relation, which only its own types have.
    method : str, optional
        "als", "em", "lbfgs", "sgd", "softmax", "convex", "vb", "gibbs" or "implicit".
    core : {"identity", "diagonal", "complex", "full"}, optional
        What tells relations on the same types apart.
    ridge : float, optional
        The penalty on the embeddings.
    choices : bool, optional
        Whether rankings of ratings also learn from which cells are listed at all.
    holdout : bool, default=True
        Whether to choose on a tenth of the cells, before training on all of them.
    max_iterations : int, optional
        The limit for each ridge that is tried.
    warm_start, seed, threads, progress
        As in `sca.SCA`.

    Attributes
    ----------
    chosen_ : dict
        The options that the fit settled on.
    report_ : FitReport
        How the fit went. A loaded model has none.
    """

    def __init__(
        self,
        rank: int | None = None,
        *,
        private_rank: int = 0,
        method: Literal["als", "em", "lbfgs", "sgd", "softmax", "convex", "vb", "gibbs", "implicit"]
        | None = None,
        core: Literal["identity", "diagonal", "complex", "full"] | None = None,
        ridge: float | None = None,
        choices: bool | None = None,
        holdout: bool = True,
        max_iterations: int | None = None,
        warm_start: bool = False,
        seed: int = 0,
        threads: int = 0,
        progress: ProgressOption = None,
    ) -> None:
        self.rank = rank
        self.private_rank = private_rank
        self.method = method
        self.core = core
        self.ridge = ridge
        self.choices = choices
        self.holdout = holdout
        self.max_iterations = max_iterations
        self.warm_start = warm_start
        self.seed = seed
        self.threads = threads
        self.progress = progress

    def fit(self, data: Data, validation: Data | None = None) -> Self:
        """Learn from `data`. Choices are made on `validation` if it is given."""
        start = getattr(self, "_model", None) if self.warm_start else None
        with listening(self.progress) as listener:
            model, report = _core.RelationalModel.fit(
                data_of(data), data_of(validation or {}), start, options_of(self), listener
            )
        self._become(model, _numbered_types(data))
        self.report_ = FitReport(**report)
        return self

    def fold_in(self, data: Data) -> Self:
        """Add the entities of `data` that the model lacks, and move nothing else."""
        grown = self._fitted().folded_in(data_of(data), self.threads)
        return self._become(grown, self._numbered - _named_types(data))

    def predict(self, relation: str, cells: Any) -> Array:
        """Return the expected number, probability or count for each row of ids."""
        return np.ascontiguousarray(self._predict(relation, cells)["value"])

    def predictions(self, relation: str, cells: Any) -> Any:
        """Return a table of `value`, `score`, `variance` and `unseen` for each row of ids.

        The variance is NaN unless the method is "vb" or "gibbs".
        """
        found = self._predict(relation, cells)
        return table({name: found[name] for name in PREDICTION.fields or ()}, library_of(cells))

    def similar(self, type: str, id: str | int, top: int = 10) -> Array:
        """Return `id` and `similarity` for the entities whose embeddings are nearest by cosine."""
        ids, cosines = self._fitted().similar(type, str(id), top)
        found: Array = table({"id": self._ids(type, ids), "similarity": np.array(cosines)}, None)
        return found

    def ids(self, type: str) -> Array:
        """Return the ids of a type, in the order of its embeddings."""
        return self._ids(type, self._fitted().ids(type))

    def embeddings(self, type: str) -> Array:
        """Return one row for each of `ids(type)`."""
        return self._fitted().embeddings(type)

    def offsets(self, relation: str) -> tuple[float, list[Array]]:
        """Return a relation's mean, and for each of its places a bias for each entity."""
        return self._fitted().offsets(relation)

    def evaluate(self, test: Data, known: Data, top: int = 10) -> dict[str, float]:
        """Measure the model on `test`, beside the mean and popularity as "baseline_" figures.

        Rankings leave out the `known` cells, which are usually those of training.
        """
        cells = data_of(known), data_of(test)
        return {
            prefix + name: value
            for prefix in ("", "baseline_")
            for name, value in self._fitted()
            .accuracy(*cells, bool(prefix), top, self.threads)
            .items()
            if value is not None
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load`, the program and C++ read."""
        self._fitted().save(path)

    def _become(self, model: _core.RelationalModel, numbered: set[str]) -> Self:
        self._model, self._numbered = model, numbered
        self.chosen_ = model.chosen
        return self

    def _fitted(self) -> _core.RelationalModel:
        if not hasattr(self, "_model"):
            raise NotFittedError("the model is not fitted: call fit, or sca.relational.load")
        return self._model

    def _predict(self, relation: str, cells: Any) -> Array:
        columns = id_columns(cells, self._fitted().types(relation))
        return self._model.predict(relation, list(map(ids_for_core, columns))).view(PREDICTION)

    def _ids(self, type: str, texts: list[str]) -> Array:
        """The library keeps ids as text. Those that came as numbers go back as numbers."""
        return np.array(texts, np.int64 if type in self._numbered else object)


def _named_types(data: Data) -> set[str]:
    return {
        type
        for relation in data.values()
        for type, ids in zip(relation.types, relation.ids, strict=True)
        if ids.dtype != np.int64
    }


def _numbered_types(data: Data) -> set[str]:
    return {type for relation in data.values() for type in relation.types} - _named_types(data)


class Ranker:
    """Ranks the entities that could complete a cell, leaving out the `known` cells.

    An id that only `known` has is folded in when it is asked for. A later fit of the model does
    not change the ranker.
    """

    def __init__(self, model: Model, known: Data | None = None) -> None:
        self._model = copy.copy(model)
        self._ranker = _core.Ranker(model._fitted(), data_of(known or {}))

    def top(self, relation: str, queries: Any, top: int = 10, open: int = -1) -> Any:
        """Return the best `top` ids for the place `open` of a relation, for each of the queries.

        A query is an id, or for a tensor a row of the other ids. The table has `query` (or
        `query_0`, `query_1` and so on), `rank`, `id`, the `score` that ranked it and its `value`.
        """
        types = self._model._fitted().types(relation)
        if not -len(types) <= open < len(types):
            raise Error(f"open is {open}, but {relation!r} has {len(types)} places")
        open %= len(types)
        wanted = types.pop(open)
        columns = id_columns(queries, types)
        asked, ids, found = self._ranker.top(
            relation, list(map(ids_for_core, columns)), open, top, self._model.threads
        )
        names = ["query"] if len(columns) == 1 else [f"query_{k}" for k in range(len(columns))]
        result = {name: column[asked] for name, column in zip(names, columns, strict=True)}
        result |= {"rank": ranks_within(asked), "id": self._model._ids(wanted, ids)}
        result |= {name: found.view(PREDICTION)[name] for name in ("score", "value")}
        return table(result, library_of(queries))


def load(path: str | os.PathLike[str]) -> Model:
    """Read a file from `Model.save`, `sca factorize` or C++. Its ids are all text."""
    os.stat(path)  # A missing file gets Python's usual error.
    return Model()._become(_core.RelationalModel.load(path), set())
