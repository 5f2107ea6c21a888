"""Exact top 10. The figure is the % of the true hits that are found, over the first 50 queries."""

import json

import faiss
import numpy as np
from scipy.spatial.distance import cdist

from ..reproduce.tasks import Array
from .evaluations import SEED
from .timing import Setting, timed

TOP = 10
CHECKED = 50


def compare(setting: Setting) -> None:
    random = np.random.default_rng(SEED)
    items, queries = (random.normal(size=(n, 64)).astype(np.float32) for n in (100_000, 1000))
    np.save(setting.folder / "items.npy", items)
    np.save(setting.folder / "queries.npy", queries)
    search = setting.ours("search")
    search()
    components = json.loads((setting.folder / "model.json").read_text())["components"]
    factors = [np.array(component["factor"], np.float32) for component in components]

    none = np.ones((CHECKED, len(items)))
    for component, factor in zip(components, factors, strict=True):
        distances = cdist(queries[:CHECKED] @ factor.T, items @ factor.T, "sqeuclidean")
        odds = np.exp(component["bias"])
        none *= 1 - component["reliability"] * (1 + odds) / (np.exp(distances) + odds)
    truth = np.argsort(none)[:, :TOP]

    def recall(hits: Array) -> float:
        return 100 * float(np.mean([np.isin(t, h) for t, h in zip(truth, hits, strict=False)]))

    def ours() -> tuple[float, float]:
        return search()[0], recall(np.loadtxt(setting.folder / "hits.txt"))

    def by_component() -> Array:
        hits = []
        for factor in factors:
            index = faiss.IndexFlatL2(len(factor))
            index.add(items @ factor.T)
            hits.append(index.search(queries @ factor.T, TOP)[1])
        return np.hstack(hits)

    def peer() -> tuple[float, float]:
        seconds, hits = timed(by_component)
        return seconds, recall(hits)

    setting.compare(
        "Search: 1,000 queries, 100,000 items",
        {"sca": ours, "Faiss, once a component": peer},
    )
