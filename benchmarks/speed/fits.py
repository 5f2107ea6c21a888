"""From labels or pairs to a model. The figure is the test error in %."""

from collections.abc import Callable
from typing import Any

import lightgbm
import metric_learn
import numpy as np
from sklearn.neighbors import NeighborhoodComponentsAnalysis

import sca

from ..reproduce import class_baselines, data, pair_baselines, splits
from ..reproduce.tasks import Array
from .evaluations import SEED
from .timing import Run, Setting, timed


def digits(setting: Setting) -> None:
    """Each peer runs once, at the settings that validation chose for it in docs/results.md."""
    task = splits.digits(data.mnist(setting.data), 25, SEED)
    items, labels = task.training.items, task.training.labels

    def ours(**options: Any) -> Run:
        def run() -> tuple[float, float]:
            seconds, model = timed(lambda: sca.SCA(threads=1, **options).fit(items, labels))
            classifier = sca.SCAClassifier.from_model(model, items, labels)
            return seconds, 100 * (1 - classifier.score(task.test.items, task.test.labels))

        return run

    def peer(learn: Callable[[], Array]) -> Run:
        def run() -> tuple[float, float]:
            seconds, factor = timed(learn)
            candidates = class_baselines.neighbours([({}, class_baselines.projection(factor))])
            return seconds, class_baselines.tuned(lambda _: candidates)(task)["error"]

        return run

    identity = np.eye(items.shape[1])
    itml = metric_learn.ITML_Supervised(gamma=0.001, max_iter=30, random_state=SEED)
    bounds = class_baselines.itml_bounds(items)
    nca = NeighborhoodComponentsAnalysis(init=identity, max_iter=1)
    setting.compare(
        "Fit: MNIST, PCA 25",
        {
            "sca, fixed settings": ours(
                components=8, scaling="common", holdout="none", max_iterations=12
            ),
            "sca, every default": ours(),
            "LMNN, mlpack": peer(lambda: class_baselines.lmnn_factor(task.training, SEED)),
            "NCA, scikit-learn": peer(lambda: nca.fit(items, labels).components_),
            "ITML, metric-learn": peer(lambda: itml.fit(items, labels, bounds).components_),
            "Euclidean": peer(lambda: identity),
        },
    )


def synthetic(setting: Setting) -> None:
    problem = data.synthetic(setting.generator, SEED)
    labelled = np.column_stack([problem.training.edges, problem.training.similar])

    def ours() -> tuple[float, float]:
        seconds, model = timed(lambda: sca.SCA(5, threads=1).fit(problem.items, pairs=labelled))
        found = model.log_odds(problem.items, problem.test.edges) > 0
        return seconds, 100 * float(np.mean(found != problem.test.similar))

    training, validation, test = (
        (pair_baselines.features(problem.items, pairs.edges), pairs.similar)
        for pairs in (problem.training, problem.validation, problem.test)
    )

    def boosted(trees: int, leaves: int) -> Run:
        model = lightgbm.LGBMClassifier(
            n_estimators=trees,
            num_leaves=leaves,
            colsample_bytree=0.5,
            max_bin=63,
            n_jobs=1,
            verbose=-1,
        )

        def run() -> tuple[float, float]:
            seconds, _ = timed(lambda: model.fit(*training))
            return seconds, 100 * (1 - float(model.score(*test)))

        return run

    stopped = lightgbm.train(
        {"objective": "binary", "num_leaves": 63, "colsample_bytree": 0.5, "max_bin": 63}
        | {"early_stopping_round": 50, "num_threads": 1, "verbose": -1},
        lightgbm.Dataset(*training),
        1500,
        [lightgbm.Dataset(*validation)],
    )
    best = stopped.best_iteration
    setting.compare(
        "Fit: synthetic pairs, K = 5",
        {
            "sca": ours,
            f"LightGBM, {best} trees by validation": boosted(best, 63),
            "LightGBM, its default 100 trees": boosted(100, 31),
        },
    )
