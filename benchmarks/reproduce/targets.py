"""The project's targets, and whether the default options meet them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .cache import Cache
from .experiments import MNIST_DIMENSIONS, NIPS_FEATURES
from .summary import BY_PAPER_RIVALS, MISSING, MNIST_RIVALS, best, lead, show, standard_error
from .tables import CALIBRATED, UNSEEN, Table
from .tasks import Array


@dataclass(frozen=True)
class Target:
    title: str
    values: Array
    score: str
    required: str
    met: bool
    aim: str = ""
    aim_met: bool = False

    def row(self) -> list[str]:
        measured = show(self.values, self.score)
        verdict = "aim met" if self.met and self.aim_met else "met" if self.met else "**missed**"
        return [
            self.title,
            self.required,
            self.aim,
            measured,
            "" if measured == MISSING else verdict,
        ]


def at_least(title: str, values: Array, score: str, floor: float, aim: float = np.inf) -> Target:
    aim_text = f"≥ {aim}" if np.isfinite(aim) else ""
    mean = values.mean()
    return Target(title, values, score, f"≥ {floor}", mean >= floor, aim_text, mean >= aim)


def positive(title: str, values: Array, score: str) -> Target:
    return Target(title, values, score, "> 0", values.mean() > 0)


def synthetic(cache: Cache) -> Iterator[Target]:
    for k in (5, 7, 10, 20):
        accuracy = cache.scores("synthetic", f"default_{k}", "accuracy")
        yield at_least(f"Synthetic, K = {k}: accuracy", accuracy, "accuracy", 98, 99.5)
    found = cache.scores("synthetic", "default", "components")
    yield Target("Synthetic: K found", found, "components", "5 on each split", all(found == 5))


def mnist(cache: Cache) -> Iterator[Target]:
    for dimensions in MNIST_DIMENSIONS:
        name = f"mnist-{dimensions}"
        rival = best(cache, name, MNIST_RIVALS, "error").mean()
        saved = 100 * lead(cache, name, MNIST_RIVALS, "error") / rival
        yield Target(
            f"MNIST, D = {dimensions}: % fewer errors than the best metric",
            saved,
            "accuracy",
            "≥ 20",
            saved.mean() >= 20,
            "≥ 50, and beats the SVM",
            saved.mean() >= 50 and lead(cache, name, ("rbf_svm",), "error").mean() > 0,
        )


def by_pair(cache: Cache) -> Iterator[Target]:
    def accuracy(features: str, method: str) -> Array:
        return cache.scores(f"by_pair-{features}", method, "accuracy")

    floors = zip(
        (*NIPS_FEATURES, "topics"), (*["diagonal"] * 3, "full"), (96, 92, 81, 90), strict=True
    )
    for features, metric, floor in floors:
        title = f"By pair, {features.replace('_', ' ')}, {metric}: accuracy"
        yield at_least(title, accuracy(features, f"default_{metric}"), "accuracy", floor)
    margin = accuracy("topics", "default_full") - accuracy("topics", "lightgbm")
    yield positive("By pair, topics, full: lead over LightGBM", margin, "accuracy")


def by_paper(cache: Cache) -> Iterator[Target]:
    margins = []
    for features in NIPS_FEATURES:
        values = lead(cache, f"by_paper-{features}", BY_PAPER_RIVALS, "accuracy")
        margins.append(values.mean() - standard_error(values))
        title = f"By paper, {features.replace('_', ' ')}: lead in accuracy"
        yield at_least(title, values, "accuracy", 0, 5)
    title = "By paper: the largest lead less its standard error"
    yield positive(title, np.max(margins, keepdims=True), "accuracy")


def cora(cache: Cache) -> Iterator[Target]:
    yield at_least("Cora: AUC", cache.scores("cora", "default", "auc"), "auc", 0.95, 0.97)


def calibration(cache: Cache) -> Iterator[Target]:
    for title, name, method, _ in CALIBRATED:
        error, loss, base = (
            cache.scores(name, method, score)
            for score in ("calibration_error", "log_loss", "base_log_loss")
        )
        yield Target(
            f"{title}: calibration error",
            error,
            "calibration_error",
            "< 0.03, log-loss below base",
            error.mean() < 0.03 and loss.mean() < base.mean(),
            "< 0.01",
            error.mean() < 0.01,
        )


def unseen(cache: Cache) -> Iterator[Target]:
    for name, (title, score) in UNSEEN.items():
        values = lead(cache, name, ("standardised",), score)
        met = values.mean() >= -2 * standard_error(values)
        yield Target(f"{title}: lead over Euclidean", values, score, "≥ -2 standard errors", met)


def signatures(cache: Cache) -> Iterator[Target]:
    dominant = cache.scores("figure3", "default", "dominant")
    yield at_least("Figure 3(a): components that lead a section", dominant, "dominant", 8, 9)


def targets(cache: Cache) -> Table:
    yield ["Target", "Must reach", "Aim", "Measured", "Verdict"]
    for group in (synthetic, mnist, by_pair, by_paper, cora, calibration, unseen, signatures):
        yield from (target.row() for target in group(cache))
