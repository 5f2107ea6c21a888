"""sca, through its Python package."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import sca

from .scores import pair_scores
from .tasks import Array, ClassTask, PairTask, Result


def digest() -> str:
    """Name the installed build, so that its results are measured again after it changes."""
    (library,) = Path(sca.__file__).parent.glob("_core*.so")
    return hashlib.sha256(library.read_bytes()).hexdigest()[:12]


def as_stored(values: Array) -> Any:
    """Counts that are mostly zero go in a sparse matrix, as a user would have them."""
    return sparse.csr_array(values) if np.mean(values != 0) < 0.25 else values


def fitted(task: PairTask, threads: int, **options: Any) -> sca.SCA:
    model = sca.SCA(seed=task.seed, threads=threads, **options)
    items, pairs = as_stored(task.items[: task.known]), task.training
    if task.supervision == "links":
        return model.fit(items, links=pairs.edges[pairs.similar])
    return model.fit(items, pairs=np.column_stack([pairs.edges, pairs.similar]))


def evaluate(options: Mapping[str, Any], threads: int, task: ClassTask | PairTask) -> Result:
    if isinstance(task, ClassTask):
        classifier = sca.SCAClassifier(seed=task.seed, threads=threads, **options)
        model = classifier.fit(as_stored(task.training.items), task.training.labels).model_
        result = {"error": 100 * (1 - classifier.score(task.test.items, task.test.labels))}
    else:
        model = fitted(task, threads, **options)
        log_odds = model.log_odds(as_stored(task.items), task.test.edges)
        result = pair_scores(task, log_odds, log_odds > 0)
    return {**result, "components": model.n_components_}
