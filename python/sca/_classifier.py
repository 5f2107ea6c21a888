"""Classification by the most similar labelled items."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import PARAMETERS, Options
from ._evidence import classes_of
from ._explaining import with_sentences
from ._frames import Array
from ._sca import SCA


class SCAClassifier(ClassifierMixin, Options):  # type: ignore[misc]
    __doc__ = f"""Learns what makes the items of a class similar, and labels new items by that.

    Like a nearest-neighbour classifier it keeps the training items, of which it takes a copy.
    {PARAMETERS}
    Attributes
    ----------
    classes_ : array
        The classes, in the order of `predict_proba`'s columns.
    model_ : SCA
        The similarity that was learned, to explain, search with or save.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from one label a row. A row whose label is None or NaN is unlabelled."""
        model = copy.copy(self.model_) if self.warm_start and hasattr(self, "model_") else SCA()
        X = copy.deepcopy(X)
        return self._become(model.set_params(**self.get_params()).fit(X, y), X, y)

    @classmethod
    def from_model(cls, model: SCA, X: Any, y: Any) -> Self:
        """Classify by these labelled items, under a model that is already fitted or loaded."""
        return cls(**model.get_params())._become(copy.copy(model), copy.deepcopy(X), y)

    def predict_proba(self, X: Any) -> Array:
        """Return each row's probability of being in each of `classes_`."""
        return self._scores(X)[:, self._columns]

    def predict(self, X: Any) -> Array:
        """Return each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _become(self, model: SCA, X: Any, y: Any) -> Self:
        classes, codes = classes_of(y)
        self._voter = _Voter(model, X, codes)
        self._columns = np.argsort([int(name) for name in self._voter.core.classes])
        self.model_, self.classes_ = model, classes
        self.n_features_in_ = model.n_features_in_
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(model, "feature_names_in_"):
            self.feature_names_in_ = model.feature_names_in_
        return self

    def _scores(self, X: Any) -> Array:
        if not hasattr(self, "_voter"):
            check_is_fitted(self)
        return self._voter.scores(X, self.threads)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return (
            with_sentences(bundle, self.model_.sentences()) if hasattr(self, "model_") else bundle
        )


class _Voter:
    """The library's classifier. It has no file, so a pickle holds what it was made from."""

    def __init__(self, model: SCA, X: Any, codes: Array) -> None:
        self.model, self.X, self.codes = model._snapshot(), X, codes
        labels = _core.Source.labels(codes, list(map(str, range(codes.max() + 1))))
        self.core = model._fitted().classifier(model._read(X).view, labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Voter, (self.model, self.X, self.codes)

    def scores(self, X: Any, threads: int) -> Array:
        if threads != self.model.threads:
            vars(self).update(
                vars(_Voter(self.model.set_params(threads=threads), self.X, self.codes))
            )
        return self.core.scores(self.model._read(X, "SCAClassifier").view)
