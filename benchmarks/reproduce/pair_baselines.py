"""Other packages' pair scorers. Each offers candidates, and the validation pairs choose one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lightgbm
import metric_learn
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

from .class_baselines import itml_bounds, lmnn_factor
from .scores import pair_scores, weights
from .tasks import Array, Examples, Pairs, PairTask, Result

Scorer = Callable[[Array], Array]  # From edges to scores, higher for similar items.
Learner = Callable[[Pairs], Scorer]

# Settings, a scorer that has learned from the task's fitting pairs, and how to learn it again.
Candidates = Iterator[tuple[Result, Scorer, Learner]]

COSTS = (0.01, 0.1, 1, 10, 100)


def auc(scorer: Scorer, pairs: Pairs) -> float:
    return float(roc_auc_score(pairs.similar, scorer(pairs.edges)))


def best_threshold(scores: Array, similar: Array) -> float:
    false_rate, true_rate, thresholds = roc_curve(similar, scores)
    gain = true_rate * similar.sum() - false_rate * (~similar).sum()
    return float(thresholds[gain.argmax()])


def tuned(candidates: Callable[[PairTask], Candidates]) -> Callable[[PairTask], Result]:
    """Make a method that tests the candidate with the best validation AUC.

    The validation pairs also give its threshold, and its probabilities by Platt scaling.
    """

    def method(task: PairTask) -> Result:
        validation = task.validation
        settings, scorer, learn = max(candidates(task), key=lambda one: auc(one[1], validation))
        held_out = scorer(validation.edges)
        platt = LogisticRegression(C=1e4, tol=1e-8).fit(
            held_out[:, None],
            validation.similar,
            sample_weight=len(validation) * weights(validation, task.base_rate),
        )
        final = scorer if task.fitting is task.training else learn(task.training)
        scores = final(task.test.edges)
        predicted = scores >= best_threshold(held_out, validation.similar)
        result = pair_scores(task, platt.decision_function(scores[:, None]), predicted)
        # Platt scaling would reverse a ranking that is worse than chance on the validation pairs.
        return {**result, "auc": float(roc_auc_score(task.test.similar, scores)), **settings}

    return method


def fixed(scorer: Scorer) -> Candidates:
    yield {}, scorer, lambda _: scorer


def grid(task: PairTask, name: str, values: tuple[float, ...], learn: Any) -> Candidates:
    """One candidate for each value, which is the first argument of `learn`."""
    for value in values:
        yield {name: value}, learn(value, task.fitting), partial(learn, value)


def nearness(items: Array) -> Scorer:
    """Minus the Euclidean distance, which ranks rows of unit length as the cosine does."""
    rows = compact(items)

    def scorer(edges: Array) -> Array:
        difference = rows[edges[:, 0]] - rows[edges[:, 1]]
        return np.array(-np.sqrt((difference * difference).sum(axis=1)))

    return scorer


def compact(items: Array) -> Any:
    return sparse.csr_array(items) if np.mean(items != 0) < 0.25 else items


def standard_units(task: PairTask) -> Array:
    return np.array(StandardScaler().fit(task.items[: task.known]).transform(task.items))


def prepared(task: PairTask) -> Array:
    """Standardised measurements, or unit rows of the form of counts that has the best cosine."""
    if not task.counts:
        return standard_units(task)
    tfidf = TfidfTransformer().fit(task.items[: task.known]).transform(task.items).toarray()
    forms = (normalize(form) for form in (task.items, np.sqrt(task.items), tfidf, np.sqrt(tfidf)))
    return np.array(max(forms, key=lambda items: auc(nearness(items), task.validation)))


def features(items: Array, edges: Array, sums: bool = True) -> Any:
    """abs(u - v), then u + v."""
    rows = compact(items.astype(np.float32))
    first, second = rows[edges[:, 0]], rows[edges[:, 1]]
    blocks = [abs(first - second), first + second] if sums else [abs(first - second)]
    return sparse.csr_matrix(sparse.hstack(blocks)) if sparse.issparse(rows) else np.hstack(blocks)


def linear(task: PairTask, make: Callable[[float], Any], sums: bool) -> Candidates:
    items = prepared(task)

    def learn(cost: float, pairs: Pairs) -> Scorer:
        model = make(cost).fit(features(items, pairs.edges, sums), pairs.similar)
        return lambda edges: model.decision_function(features(items, edges, sums))

    return grid(task, "C", COSTS, learn)


def groups(task: PairTask, pairs: Pairs) -> Array:
    """For each item, its connected component under the similar pairs."""
    first, second = pairs.edges[pairs.similar].T
    links = sparse.coo_array((np.ones(len(first)), (first, second)), (len(task.items),) * 2)
    return np.array(connected_components(links, directed=False)[1], int)


@tuned
def standardised(task: PairTask) -> Candidates:
    return fixed(nearness(standard_units(task)))


@tuned
def cosine(task: PairTask) -> Candidates:
    rows = compact(normalize(prepared(task)))
    return fixed(lambda edges: (rows[edges[:, 0]] * rows[edges[:, 1]]).sum(axis=1))


@tuned
def logistic(task: PairTask) -> Candidates:
    return linear(task, lambda cost: LogisticRegression(C=cost, max_iter=200), sums=True)


@tuned
def linear_svm(task: PairTask) -> Candidates:
    return linear(task, lambda cost: LinearSVC(C=cost, dual=False, tol=1e-3), sums=False)


@tuned
def boosted_trees(task: PairTask) -> Candidates:
    items = prepared(task)
    wide = items.shape[1] > 500
    common = {
        "objective": "binary",
        "metric": "auc",
        "learning_rate": 0.1,
        "feature_fraction": 0.1 if wide else 0.5,
        "max_bin": 15 if wide else 63,
        "force_col_wise": True,
        "is_enable_sparse": False,  # Dense bins are faster when few features are tried.
        "enable_bundle": False,
        "num_threads": 1,
        "seed": task.seed,
        "verbose": -1,
    }

    def table(pairs: Pairs, reference: Any = None) -> Any:
        return lightgbm.Dataset(features(items, pairs.edges), pairs.similar, reference=reference)

    def scorer(model: Any) -> Scorer:
        return lambda edges: model.predict(features(items, edges), raw_score=True, num_threads=1)

    def learn(leaves: int, trees: int, pairs: Pairs) -> Scorer:
        return scorer(lightgbm.train({**common, "num_leaves": leaves}, table(pairs), trees))

    fitting = table(task.fitting)
    validation = table(task.validation, fitting)
    for leaves in (7, 63):
        model = lightgbm.train(
            {**common, "num_leaves": leaves},
            fitting,
            num_boost_round=500 if wide else 1500,
            valid_sets=[validation],
            callbacks=[lightgbm.early_stopping(50, verbose=False)],
        )
        trees = model.best_iteration
        yield {"leaves": leaves, "trees": trees}, scorer(model), partial(learn, leaves, trees)


@tuned
def itml(task: PairTask) -> Candidates:
    items = prepared(task)

    def learn(gamma: float, pairs: Pairs) -> Scorer:
        sample = pairs[np.random.default_rng(task.seed).permutation(len(pairs))[:5000]]
        model = metric_learn.ITML(gamma=gamma, max_iter=15)
        model.fit(items[sample.edges], 2 * sample.similar - 1, bounds=itml_bounds(items))
        return nearness(items @ model.components_.T)

    return grid(task, "gamma", (0.01, 0.1, 1, 10, 100), learn)


@tuned
def lmnn(task: PairTask) -> Candidates:
    """LMNN needs classes, which the links' connected components supply."""
    items = prepared(task)

    def learn(pairs: Pairs) -> Scorer:
        return nearness(items @ lmnn_factor(Examples(items, groups(task, pairs)), task.seed).T)

    yield {}, learn(task.fitting), learn


def closure(task: PairTask) -> Result:
    """Call two items similar if a path of training links joins them. It reads no features."""
    first, second = groups(task, task.training)[task.test.edges].T
    return {"accuracy": 100 * float(np.mean((first == second) == task.test.similar))}
