"""Other packages' classifiers. Each offers candidates, and the validation items choose one."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

import metric_learn
import mlpack
import numpy as np
from scipy.spatial.distance import pdist
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from .tasks import Array, ClassTask, Examples, Result

# Settings, and a scikit-learn classifier that has not been fitted yet.
Candidates = Iterator[tuple[Result, Any]]

NEIGHBOURS = (1, 3, 5, 7, 9, 15)


def tuned(candidates: Callable[[ClassTask], Candidates]) -> Callable[[ClassTask], Result]:
    """Make a method that tests the candidate with the lowest validation error."""

    def error(model: Any, examples: Examples) -> float:
        return 100 * (1 - float(model.score(examples.items, examples.labels)))

    def method(task: ClassTask) -> Result:
        fitted = (
            (settings, model.fit(task.training.items, task.training.labels))
            for settings, model in candidates(task)
        )
        settings, model = min(fitted, key=lambda entry: error(entry[1], task.validation))
        return {"error": error(model, task.test), **settings}

    return method


def neighbours(transformers: Iterable[tuple[Result, Any]]) -> Candidates:
    for (settings, transformer), k in product(transformers, NEIGHBOURS):
        classifier = KNeighborsClassifier(k, weights="distance", algorithm="brute")
        yield {**settings, "k": k}, make_pipeline(transformer, classifier)


def projection(factor: Array) -> Any:
    return FunctionTransformer(lambda items: items @ factor.T)


def itml_bounds(items: Array) -> Array:
    """ITML bounds squared distances, but metric-learn's default bounds are not squared."""
    return np.array(np.percentile(pdist(items[:1000], "sqeuclidean"), [5, 95]))


def lmnn_factor(examples: Examples, seed: int) -> Array:
    """mlpack's LMNN. It may write to its arguments, and returns the factor transposed."""
    learned = mlpack.lmnn(
        input_=examples.items.copy(),
        labels=examples.labels.copy(),
        k=3,
        optimizer="lbfgs",
        max_iterations=100,
        seed=seed,
    )
    return np.array(learned["output"].T)


@tuned
def euclidean(task: ClassTask) -> Candidates:
    return neighbours([({}, "passthrough")])


@tuned
def standardised(task: ClassTask) -> Candidates:
    return neighbours([({}, StandardScaler())])


@tuned
def itml(task: ClassTask) -> Candidates:
    items, labels = task.training.items, task.training.labels
    for gamma in (0.001, 0.01, 0.1, 1.0):
        model = metric_learn.ITML_Supervised(gamma=gamma, max_iter=30, random_state=task.seed)
        model.fit(items, labels, bounds=itml_bounds(items))
        yield from neighbours([({"gamma": gamma}, projection(model.components_))])


@tuned
def lmnn_mlpack(task: ClassTask) -> Candidates:
    return neighbours([({}, projection(lmnn_factor(task.training, task.seed)))])


@tuned
def lmnn_metric_learn(task: ClassTask) -> Candidates:
    # The step is halved whenever it is too long, but grows by only 1% an iteration.
    model = metric_learn.LMNN(init="identity", n_neighbors=3, learn_rate=1e-5, max_iter=40)
    model.fit(task.training.items, task.training.labels)
    return neighbours([({}, projection(model.components_))])


@tuned
def nca(task: ClassTask) -> Candidates:
    """NCA has no penalty and overfits, so validation chooses where it starts and stops."""
    identity = np.eye(task.training.items.shape[1])
    for scale in (0.3, 1.0):
        path: list[Array] = []
        NeighborhoodComponentsAnalysis(
            init=scale * identity,
            max_iter=12,
            callback=lambda factor, _, path=path: path.append(
                factor.reshape(identity.shape).copy()
            ),
        ).fit(task.training.items, task.training.labels)
        yield from neighbours(
            ({"scale": scale, "iterations": step}, projection(factor))
            for step, factor in enumerate(path, 1)
            if step in (1, 3, 6, len(path))
        )


@tuned
def rbf_svm(task: ClassTask) -> Candidates:
    unit = 1 / task.training.items.var(axis=0).sum()
    for cost, gamma in product((1, 10, 100), (0.5, 1, 2, 4)):
        yield {"C": cost, "gamma": gamma}, SVC(C=cost, gamma=gamma * unit)
