"""The options that both estimators take."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator

from ._progress import ProgressOption

PARAMETERS = """
    Parameters
    ----------
    components : int, optional
        How many ways there are to be similar, from 1 to 64. Fitting chooses this, and each other
        option that is None, on evidence that it holds out.
    rank : int, optional
        The rows of each component's factor. 0 is a weight for each feature.
    gates : bool, optional
        Whether a component may apply to some items only.
    scaling : {"standardize", "common", "cosine", "tfidf"}, optional
        How features are scaled. No scaler is needed in front.
    ridge : float, optional
        The penalty that holds all weights back.
    disjointness, sparsity : float, default=0
        Penalties that keep components off each other's features, and that drop features.
    noisy : bool, default=True
        Whether components may fail. False joins them by a plain OR.
    metric : {"full", "diagonal"}, default="full"
        The richest form that a component's metric may take.
    recipe : {"standard", "paper"}, default="standard"
        "paper" is the published model, trained by EM alone. It needs `components`.
    holdout : {"items", "pairs", "classes", "none"}, optional
        What the model will meet that is new, and so what is held out.
    base_rate : float, optional
        The true share of similar pairs, if yours are a sample.
    max_iterations : int, default=200
        The limit for each run of the optimiser.
    warm_start : bool, default=False
        Whether `fit` goes on from the fitted model, and keeps its shape.
    id_column : str, optional
        The column of a frame that names its rows, and is no feature. Without it, rows are named
        by a pandas frame's index, or else by their positions.
    kinds : dict, optional
        From a frame's columns to "number", "flag", "category", "date", "text", "tags" or "vector",
        where the column's own type would mislead.
    seed : int, default=0
        The same seed gives the same model, on any number of threads.
    threads : int, default=0
        0 is all of them.
    progress : bool or callable, optional
        By default a terminal or a notebook shows a bar once a fit has taken two seconds. A function
        gets a `Progress` up to ten times a second, and may return False to keep the model so far.
"""


class Options(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        components: int | None = None,
        *,
        rank: int | None = None,
        gates: bool | None = None,
        scaling: Literal["standardize", "common", "cosine", "tfidf"] | None = None,
        ridge: float | None = None,
        disjointness: float = 0.0,
        sparsity: float = 0.0,
        noisy: bool = True,
        metric: Literal["full", "diagonal"] = "full",
        recipe: Literal["standard", "paper"] = "standard",
        holdout: Literal["items", "pairs", "classes", "none"] | None = None,
        base_rate: float | None = None,
        max_iterations: int = 200,
        warm_start: bool = False,
        id_column: str | None = None,
        kinds: Mapping[str, str] | None = None,
        seed: int = 0,
        threads: int = 0,
        progress: ProgressOption = None,
    ) -> None:
        self.components = components
        self.rank = rank
        self.gates = gates
        self.scaling = scaling
        self.ridge = ridge
        self.disjointness = disjointness
        self.sparsity = sparsity
        self.noisy = noisy
        self.metric = metric
        self.recipe = recipe
        self.holdout = holdout
        self.base_rate = base_rate
        self.max_iterations = max_iterations
        self.warm_start = warm_start
        self.id_column = id_column
        self.kinds = kinds
        self.seed = seed
        self.threads = threads
        self.progress = progress

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


def options_of(estimator: object) -> dict[str, Any]:
    """Return an estimator's options as Python's own values, as a grid may hold NumPy's."""
    return {n: v.item() if isinstance(v, np.generic) else v for n, v in vars(estimator).items()}
