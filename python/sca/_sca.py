"""The model of similarity."""

import os
from dataclasses import dataclass, field
from typing import Any, Self, Unpack

import numpy as np
from scipy.special import expit
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _core, _explaining
from ._base import PARAMETERS, Options, options_of
from ._core import Error
from ._evidence import Evidence, labelled_pairs, source_of
from ._explaining import Training, with_sentences
from ._frames import Array, table
from ._hits import hits_table
from ._items import Featureless, Items, Joined, Sides, read_items
from ._progress import listening

# `score` is the first of these that the evidence has.
LEADING_MEASURES = ("class_accuracy", "average_precision", "rank_correlation", "in_order")

# It matches sca::MatchedPair.
MATCH = np.dtype([("first", "i8"), ("second", "i8"), ("probability", "f8"), ("log_odds", "f8")])


@dataclass(frozen=True, kw_only=True)
class FitReport:
    """How a fit went. Printing it gives a summary.

    `model` and `plain` are the `measure` of the model and of plain distance, on what was held out.
    """

    summary: str = field(repr=False)
    stop: str
    holdout: str
    rung: str | None = None
    measure: str | None = None
    model: float | None = None
    plain: float | None = None
    evaluations: int
    seconds: float

    def __str__(self) -> str:
        return self.summary.rstrip()


class SCA(TransformerMixin, Options):  # type: ignore[misc]
    __doc__ = f"""Learns the ways in which items are similar, and gives any pair a probability.

    X is always an array, a sparse matrix, or a pandas or Polars frame, with a row for each item.
    Methods that take `other` also work between two sets: each pair's `first` is then a row of X,
    and its `second` a row of `other`. A table comes back as a frame if X is one, and otherwise as
    a structured array.
    {PARAMETERS}
    Attributes
    ----------
    n_components_ : int
        How many components the model has.
    chosen_ : dict
        The options that the fit settled on.
    threshold_ : float
        The probability above which a pair is called similar. It had the best held-out F1.
    report_ : FitReport
        How the fit went. A loaded model has none.
    n_features_in_ : int
        How many columns the model takes.
    feature_names_in_ : array
        Their names, if it was fitted on a frame. Later frames may have others, in any order.
    """

    # With scikit-learn's metadata routing, this lets set_fit_request name the evidence.
    __metadata_request__fit = __metadata_request__score = dict.fromkeys(Evidence.__annotations__)

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        other: Any = None,
        validation: Any = None,
        **evidence: Unpack[Evidence],
    ) -> Self:
        """Learn from one kind of evidence. If this raises, the model is as it was.

        Parameters
        ----------
        X : array, sparse matrix, frame or featureless
            The items.
        y : array
            A class for each item. None and NaN are unlabelled.
        pairs : array, list or frame
            Rows of (first, second, similar). A last column may hold weights, here and in ratings
            and comparisons. In a frame, it must be named "weight".
        ratings : array, list or frame
            Rows of (first, second, rating), with `scale=(least_alike, most_alike)`.
        links : array, list, frame or sparse matrix
            Rows of (first, second) that are similar. All other pairs are taken to be dissimilar.
        tags : list of lists, or matrix of 0 and 1
            Each item's tags. Two items are similar if they share one.
        triplets, odd_one_out, quadruplets : array, list or frame
            Rows of (anchor, closer, farther), of (first, second, odd), or of two pairs of which
            the first is the more alike.
        other : like X
            A second set of items, which the `second` of each pair or rating names.
        validation : like pairs
            Pairs to make the fit's choices on, in place of a holdout.
        """
        start = getattr(self, "_model", None) if self.warm_start else None
        items = self._read_both(X, other, fitted=start is not None)
        if items.view.rows == 1:
            raise Error("X has one sample, but there must be pairs of items to learn from")
        source = source_of(items, y, evidence)
        held = None if validation is None else labelled_pairs(items, validation)
        names, id_column = list(items.names), self.id_column or ""
        if isinstance(X, Featureless):
            names, id_column = list(map(str, range(X.count))), _core.ids_from_features
        elif start is not None:
            names = start.names
        elif self.id_column is not None and items.library and not items.has_id_column:
            raise Error(f"id_column is {self.id_column!r}, but the frame has no such column")
        with listening(self.progress) as listener:
            model, report = _core.Model.fit(
                items.view, source, held, start, options_of(self), names, id_column, listener
            )
        self._become(model).report_ = FitReport(**report)
        if not isinstance(X, Featureless):
            self._training = Training(items.view, source, self.seed)
        return self

    def similarity(self, X: Any, pairs: Any, other: Any = None) -> Array:
        """Return the probability that each row of (first, second) is similar."""
        return expit(self.log_odds(X, pairs, other))  # type: ignore[no-any-return]

    def log_odds(self, X: Any, pairs: Any, other: Any = None) -> Array:
        """Return the same as log-odds, which rank better, as they do not tie near 0 or 1."""
        items = self._read_both(X, other)
        return self._fitted().log_odds(items.view, items.pairs(pairs))

    def is_similar(self, X: Any, pairs: Any, other: Any = None) -> Array:
        """Return whether each pair's probability is above `threshold_`."""
        return self.similarity(X, pairs, other) > self.threshold_

    def explain(self, X: Any, pairs: Any, other: Any = None) -> Any:
        """Return each pair's `probability`, its leading `component`, and that one's `share` in it.

        The column `reasons` names the fields that speak most for the pair, beside the usual pair of
        the training items.
        """
        items = self._read_both(X, other)
        return _explaining.explanations(self._described(), items, items.pairs(pairs))

    def reasons(self, X: Any, pairs: Any, other: Any = None) -> Any:
        """Return a row for each pair, `component` and `field`, with `share` and `evidence`.

        Evidence above 0 speaks for the pair: it is how much nearer than usual the field is.
        """
        items = self._read_both(X, other)
        return _explaining.reasons(self._described(), items, items.pairs(pairs))

    def side_by_side(self, X: Any, first: Any, second: Any, other: Any = None) -> Any:
        """Return one pair's cells, a `field` a row, with a `verdict` and `evidence` for each."""
        items = self._read_both(X, other)
        ids = table({"first": np.array([first]), "second": np.array([second])}, items.library)
        rows = items.pairs(ids if items.library else [(first, second)])
        return _explaining.side_by_side(self._described(), items, rows)

    def sentences(self) -> list[str]:
        """Return what each component means, in the names and units of the training items."""
        return self._described().sentences.splitlines()

    def report(
        self,
        X: Any,
        y: Any = None,
        *,
        path: str | os.PathLike[str] | None = None,
        held_out: bool = False,
        other: Any = None,
        **evidence: Unpack[Evidence],
    ) -> str:
        """Return an HTML page of what the model has learned, and write it to `path` if given.

        It is shown on the evidence, which is as in `fit`. Set `held_out` if `fit` did not have it.
        """
        items = self._read_both(X, other)
        source = source_of(items, y, evidence)
        model = self._described()
        return model.report(items.view, source, self.seed, items.titles(), held_out, path)

    def signatures(self, X: Any, pairs: Any, other: Any = None) -> Array:
        """Return how strongly each component, a column, finds each pair similar."""
        items = self._read_both(X, other)
        return self._fitted().signatures(items.view, items.pairs(pairs))

    def search(self, X: Any, queries: Any, top: int = 10, component: int | None = None) -> Any:
        """Return the `top` rows of X for each query, best first, or best by one `component`.

        Arrays give a structured array of the shape (queries, top), with `item`, `probability`,
        `log_odds` and the strongest `component`. Frames give a row for each hit, which also has
        `query` and `rank`. To search the same items many times, make a `SearchIndex`.
        """
        items, asked = self._read(X), self._read(queries)
        found = self._fitted().search(items.view, asked.view, top, component)
        return hits_table(found, asked, items.namer)

    def neighbors(self, X: Any, top: int = 10, component: int | None = None) -> Any:
        """Return the same for each row of X among the others."""
        items = self._read(X)
        return hits_table(self._fitted().neighbors(items.view, top, component), items, items.namer)

    def match(
        self, X: Any, other: Any = None, *, threshold: float | None = None, one_to_one: bool = False
    ) -> Any:
        """Return `first`, `second`, `probability` and `log_odds` for the pairs above `threshold`.

        These are the duplicates in X, or its matches in `other`. Each row tries only its likeliest
        partners. With `one_to_one`, the best pairs are taken first, and no row twice.
        """
        sides = self._read_sides(X, other)
        return _matches(self._fitted().match(*sides.views, threshold, bool(one_to_one)), sides)

    def clusters(
        self, X: Any, other: Any = None, *, threshold: float | None = None, one_to_one: bool = False
    ) -> Array:
        """Return a number for each row of X and then of `other`, shared by a chain of matches."""
        sides = self._read_sides(X, other)
        numbers = self._fitted().clusters(*sides.views, threshold, bool(one_to_one))
        return np.roll(numbers, sides.first.view.rows)

    def pairs_to_label(
        self, X: Any, other: Any = None, *, count: int = 20, labelled: Any = ()
    ) -> Any:
        """Return the pairs whose labels would teach most, other than the `labelled` ones.

        The model need not be fitted, and then the table's probabilities mean nothing.
        """
        fitted = hasattr(self, "_model")
        sides = self._read_sides(X, other, fitted)
        model = self._fitted() if fitted else _core.Model.unfitted(self.threads)
        known = labelled_pairs(sides, labelled)
        return _matches(model.pairs_to_label(*sides.views, known, count, self.seed), sides)

    def transform(self, X: Any, component: int | None = None) -> Array:
        """Return vectors whose squared Euclidean distance is a component's distance.

        With no `component`, those of all are side by side, so the distances are summed. That suits
        a pipeline, but is not the model's own similarity, for which one component is enough.
        """
        items, model = self._read(X), self._fitted()
        if component is not None:
            return model.transform(items.view, component)
        parts = [model.transform(items.view, k) for k in range(self.n_components_)]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns of `transform`: "sca1_4" is coordinate 4 of component 1."""
        widths = enumerate(self._fitted().widths)
        return np.array([f"sca{k}_{j}" for k, width in widths for j in range(width)], object)

    def matrix(self, component: int = 0) -> Array:
        """Return a component's Mahalanobis matrix M, on the features as the model encodes them."""
        factor, scales = self._fitted().metric(component)
        return np.asarray(factor.T @ factor + np.diag(scales**2))

    def evaluate(
        self, X: Any, y: Any = None, *, other: Any = None, **evidence: Unpack[Evidence]
    ) -> dict[str, float]:
        """Return every measure that suits the evidence. Plain distance's start with "plain_"."""
        items = self._read_both(X, other)
        return dict(self._fitted().evaluate(items.view, source_of(items, y, evidence), self.seed))

    def score(
        self, X: Any, y: Any = None, *, other: Any = None, **evidence: Unpack[Evidence]
    ) -> float:
        """Return class accuracy, average precision, rank correlation or the share in order."""
        figures = self.evaluate(X, y, other=other, **evidence)
        return next(figures[name] for name in LEADING_MEASURES if name in figures)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `sca.load`, the program and C++ read."""
        self._described().save(path)

    def _become(self, model: _core.Model) -> Self:
        self._model = model
        self.__dict__.pop("_training", None)
        self._names, self._tabular = model.names, model.tabular
        self.n_components_ = model.components
        self.chosen_ = model.chosen
        self.threshold_ = model.threshold
        self.n_features_in_ = len(self._names) or model.features
        self.__dict__.pop("feature_names_in_", None)
        if self._names:
            self.feature_names_in_ = np.array(self._names, object)
        return self

    def _fitted(self) -> _core.Model:
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        if self._model.threads != self.threads:
            self._model = self._model.with_threads(self.threads)
        return self._model

    def _described(self) -> _core.Model:
        if training := getattr(self, "_training", None):
            self._model = training.describe(self._fitted())
            self.__dict__.pop("_training", None)
        return self._fitted()

    def _snapshot(self) -> "SCA":
        """Return a copy to score with, which later fits leave alone."""
        snapshot = SCA()
        snapshot.__dict__.update(self.__dict__)
        snapshot.__dict__.pop("_training", None)
        return snapshot

    def __getstate__(self) -> Any:
        if hasattr(self, "_model"):
            self._described()  # A pickle must not hold the training items.
        return super().__getstate__()

    def _read(self, X: Any, taker: str = "SCA", tabular: bool = False) -> Items:
        """Read items for the fitted model."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        items = read_items(X, self.id_column, self.kinds, self._names, tabular or self._tabular)
        if not self._tabular and items.view.columns != self.n_features_in_:
            raise Error(
                f"X has {items.view.columns} features, but {taker} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return items

    def _read_sides(self, X: Any, other: Any, fitted: bool = True) -> Sides:
        # Two frames must be read alike, though only one of them may have gaps.
        if fitted:
            first = self._read(X, tabular=other is not None)
            return Sides(first, None if other is None else self._read(other, tabular=True))
        first = read_items(X, self.id_column, self.kinds, tabular=other is not None)
        if other is None:
            return Sides(first)
        return Sides(first, read_items(other, self.id_column, self.kinds, first.names, True))

    def _read_both(self, X: Any, other: Any, fitted: bool = True) -> Items:
        if fitted and other is None:
            return self._read(X)
        sides = self._read_sides(X, other, fitted)
        return sides.first if sides.second is None else Joined(sides.first, sides.second)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return with_sentences(bundle, self.sentences()) if hasattr(self, "_model") else bundle


def _matches(found: Array, sides: Sides) -> Any:
    pairs = found.view(MATCH)
    scores = {name: pairs[name] for name in ("probability", "log_odds")}
    return sides.table(pairs["first"], pairs["second"], scores)


def load(path: str | os.PathLike[str]) -> SCA:
    """Read a file from `SCA.save`, `sca fit` or C++. Its options are those that its fit chose."""
    os.stat(path)  # A missing file gets Python's usual error.
    model = _core.Model.load(path)
    id_column = None if model.id_column in ("", _core.ids_from_features) else model.id_column
    return SCA(**model.chosen, id_column=id_column)._become(model)
