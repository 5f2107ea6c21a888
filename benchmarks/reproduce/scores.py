"""Scores of predictions on a task's test pairs."""

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from .tasks import Array, Pairs, PairTask, Result


def weights(pairs: Pairs, base_rate: float | None) -> Array:
    """Weights that sum to 1, of which the similar pairs have `base_rate` if it is given."""
    share = pairs.similar.mean()
    rate = share if base_rate is None else base_rate
    return np.array(np.where(pairs.similar, rate / share, (1 - rate) / (1 - share)) / len(pairs))


def calibration_error(probability: Array, similar: Array, weight: Array, bins: int = 10) -> float:
    """The mean gap between predicted and observed rates, over bins of equal mass."""
    # Tied pairs share a bin, or their order in the file would matter.
    _, level = np.unique(probability, return_inverse=True)
    mass = np.bincount(level, weight)
    bin_of_level = np.minimum(bins * (np.cumsum(mass) - mass / 2), bins - 1).astype(int)
    return float(np.abs(np.bincount(bin_of_level[level], weight * (probability - similar))).sum())


def log_loss(log_odds: Array, similar: Array, weight: Array) -> float:
    return float(weight @ np.logaddexp(0, np.where(similar, -log_odds, log_odds)))


def pair_scores(task: PairTask, log_odds: Array, predicted: Array) -> Result:
    similar, weight = task.test.similar, weights(task.test, task.base_rate)
    rate = weight @ similar
    constant = np.full(len(similar), np.log(rate / (1 - rate)))
    finite = np.nan_to_num(log_odds, nan=np.nan)  # scikit-learn refuses to rank infinities.
    return {
        "accuracy": 100 * float(np.mean(predicted == similar)),
        "auc": float(roc_auc_score(similar, finite)),
        "calibration_error": calibration_error(expit(log_odds), similar, weight),
        "log_loss": log_loss(log_odds, similar, weight),
        "base_log_loss": log_loss(constant, similar, weight),
    }
