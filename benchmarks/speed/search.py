"""Exact top 10. The figure is the % of the true hits that are found, over the first 50 queries."""

import faiss
import numpy as np

import sca

from ..reproduce.tasks import Array
from .evaluations import SEED
from .timing import Setting, timed

TOP = 10
CHECKED = 50


def compare(setting: Setting) -> None:
    random = np.random.default_rng(SEED)
    items, queries = (random.normal(size=(n, 64)).astype(np.float32) for n in (100_000, 1000))
    # Pairs are similar if they are near in any of four groups of eight features.
    edges = random.integers(1000, size=(100_000, 2))
    gaps = np.square(items[edges[:, 0], :32] - items[edges[:, 1], :32]).reshape(-1, 4, 8).sum(2)
    model = sca.SCA(4, rank=16, gates=False, scaling="standardize", threads=1)
    model.fit(items[:1000], pairs=np.column_stack([edges, gaps.min(1) < 6]))
    factors = [model.transform(np.eye(64), k).T.astype(np.float32) for k in range(4)]

    every_pair = np.indices((CHECKED, len(items))).reshape(2, -1).T
    scores = model.log_odds(queries, every_pair, other=items).reshape(CHECKED, -1)
    truth = np.argsort(-scores)[:, :TOP]

    def recall(hits: Array) -> float:
        return 100 * float(np.mean([np.isin(t, h) for t, h in zip(truth, hits, strict=False)]))

    def ours() -> tuple[float, float]:
        seconds, hits = timed(lambda: model.search(items, queries, TOP))
        return seconds, recall(hits["item"])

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
