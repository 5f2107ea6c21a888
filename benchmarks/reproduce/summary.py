"""Means, standard errors and paired differences over the splits. NaN means not measured."""

import numpy as np

from .cache import Cache
from .tasks import Array

MISSING = "not run"
DIGITS = {
    "accuracy": 1,
    "error": 2,
    "components": 1,
    "dominant": 0,
    "log_loss": 4,
    "base_log_loss": 4,
}

BY_PAPER_RIVALS = ("paper_1", "cosine", "logistic", "lightgbm")
MNIST_RIVALS = ("euclidean", "itml", "lmnn_mlpack", "lmnn_metric_learn", "nca")


def standard_error(values: Array) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))


def show(values: Array, score: str, sign: str = "") -> str:
    if np.isnan(values).any():
        return MISSING
    digits = DIGITS.get(score, 3)
    mean = f"{values.mean():{sign}.{digits}f}"
    if len(values) == 1 or not np.isfinite(values).all():
        return mean
    return f"{mean} ± {standard_error(values):.{digits}f}"


def better(score: str) -> int:
    return -1 if score == "error" else 1


def best(cache: Cache, experiment: str, methods: tuple[str, ...], score: str) -> Array:
    """The scores of the method with the best mean. argmax picks one that is missing, if any is."""
    scores = np.array([cache.scores(experiment, method, score) for method in methods])
    return np.array(scores[np.argmax(better(score) * scores.mean(axis=1))])


def lead(cache: Cache, experiment: str, rivals: tuple[str, ...], score: str) -> Array:
    """On each split, how much better the default is than the best rival."""
    difference = cache.scores(experiment, "default", score) - best(cache, experiment, rivals, score)
    return np.array(better(score) * difference)
