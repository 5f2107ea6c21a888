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


def equal_bins(probability: Array, weight: Array, bins: int = 10) -> Array:
    """Each pair's bin. Tied pairs share one, or their order in the file would matter."""
    _, level = np.unique(probability, return_inverse=True)
    mass = np.bincount(level, weight)
    return np.array(np.minimum(bins * (np.cumsum(mass) - mass / 2), bins - 1).astype(int)[level])


def calibration_error(probability: Array, similar: Array, weight: Array) -> float:
    """The mean gap between predicted and observed rates, over bins of equal mass."""
    gaps = np.bincount(equal_bins(probability, weight), weight * (probability - similar))
    return float(np.abs(gaps).sum())


def sampling_floor(task: PairTask, probability: Array, weight: Array, draws: int = 20) -> float:
    """The calibration error that the luck of the test alone would give a calibrated model.

    It is how far the gap in each bin moves when the test is drawn again. A draw takes half of
    the new items, or of the pairs of known items, which varies about as a fresh test would.
    """
    random = np.random.default_rng(task.seed)
    edges, gaps = task.test.edges, weight * (probability - task.test.similar)
    bins = equal_bins(probability, weight)
    moves = []
    for _ in range(draws):
        if task.known < len(task.items):
            kept = (random.random(len(task.items)) < 0.5)[edges].all(axis=1)
        else:
            kept = random.random(len(edges)) < 0.5
        moved = np.bincount(bins, gaps * kept) / (weight @ kept) - np.bincount(bins, gaps)
        moves.append(np.abs(moved).sum())
    return float(np.mean(moves))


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
        "floor": sampling_floor(task, expit(log_odds), weight),
        "log_loss": log_loss(log_odds, similar, weight),
        "base_log_loss": log_loss(constant, similar, weight),
    }
