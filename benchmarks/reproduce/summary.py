"""Means and standard errors over the splits. NaN means not measured."""

import numpy as np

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


def standard_error(values: Array) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))


def show(values: Array, score: str) -> str:
    if np.isnan(values).any():
        return MISSING
    digits = DIGITS.get(score, 3)
    mean = f"{values.mean():.{digits}f}"
    if len(values) == 1 or not np.isfinite(values).all():
        return mean
    return f"{mean} ± {standard_error(values):.{digits}f}"
