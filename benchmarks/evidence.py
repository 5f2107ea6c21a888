"""The default on embeddings, triplets and ratings, beside what a user would do without it.

Run: SCA_DATA_DIR=DATA python benchmarks/evidence.py [banking | materials | leuven]...
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import sca

Array = NDArray[Any]
Row = tuple[str, str, list[float]]  # The task, the method, and the figure on each seed.

SEEDS = range(2027, 2032)
DATA = Path(os.environ["SCA_DATA_DIR"])


def banking() -> Iterator[Row]:
    table = pd.read_csv(DATA / "banking77/queries.csv")
    items = np.load(DATA / "banking77/minilm.npy")
    labels = np.unique(table.intent, return_inverse=True)[1]
    known = (table.split == "train").to_numpy()
    accuracies, unseen = [], []
    for seed in SEEDS:
        classifier = sca.SCAClassifier(seed=seed, threads=1).fit(items[known], labels[known])
        accuracies.append(100 * classifier.score(items[~known], labels[~known]))
        seen = np.random.default_rng(seed).permutation(77)[labels] < 39
        model = sca.SCA(holdout="classes", seed=seed, threads=1)
        model.fit(items[known & seen], labels[known & seen])
        unseen.append(model.evaluate(items[~known & ~seen], labels[~known & ~seen]))
    nearest = labels[known][(items[~known] @ items[known].T).argmax(axis=1)]
    task = "Banking77, class accuracy in %"
    yield task, "Nearest by cosine", [100 * float(np.mean(nearest == labels[~known]))]
    yield task, "sca", accuracies
    task = "Banking77, MAP@R on unseen intents in %"
    yield task, "Cosine", [100 * measures["plain_map_at_r"] for measures in unseen]
    yield task, "sca, `--holdout classes`", [100 * measures["map_at_r"] for measures in unseen]


def materials() -> Iterator[Row]:
    from cblearn import embedding

    training = pd.read_csv(DATA / "materials/train.csv").to_numpy()
    test = pd.read_csv(DATA / "materials/test.csv").to_numpy()
    test = test[test[:, 3] != test[:, 4]]
    majority = test[:, 3] > test[:, 4]
    counted = np.vstack([training[:, [0, 1, 2, 3]], training[:, [0, 2, 1, 4]]])
    votes = np.repeat(counted[:, :3], counted[:, 3], axis=0)
    items = sca.featureless(int(votes.max()) + 1)
    pairs = np.column_stack([np.tile(test[:, 0], 2), test[:, 1:3].T.ravel()])

    def ours(seed: int) -> tuple[float, Array]:
        start = time.perf_counter()
        model = sca.SCA(seed=seed, threads=1).fit(items, triplets=counted)
        return time.perf_counter() - start, model.log_odds(items, pairs).reshape(2, -1)

    def peer(name: str, dimensions: int, seed: int) -> tuple[float, Array]:
        start = time.perf_counter()
        places = getattr(embedding, name)(dimensions, random_state=seed).fit_transform(votes)
        seconds = time.perf_counter() - start
        return seconds, -np.linalg.norm(places[test[:, 0]] - places[test[:, 1:3].T], axis=2)

    runs = {"sca": [ours(seed) for seed in SEEDS]}
    for name in ("SOE", "STE", "TSTE", "CKL"):
        for dimensions in (4, 10):
            runs[f"cblearn {name}, {dimensions} dimensions"] = [peer(name, dimensions, SEEDS[0])]
    for method, results in runs.items():
        right = [100 * float(np.mean((near > far) == majority)) for _, (near, far) in results]
        yield "Materials, majorities in order in %", method, right
        yield "Materials, seconds", method, [seconds for seconds, _ in results]


def leuven() -> Iterator[Row]:
    for domain in ("animal", "artifact"):
        ratings = pd.read_csv(DATA / f"leuven/{domain}_ratings.csv").iloc[:, :3]
        items = pd.read_csv(DATA / f"leuven/{domain}_features.csv", index_col=0)
        results = []
        for seed in SEEDS:
            training = ratings.sample(frac=0.8, random_state=seed)
            model = sca.SCA(seed=seed, threads=1).fit(items, ratings=training, scale=(0, 1))
            results.append(
                model.evaluate(items, ratings=ratings.drop(training.index), scale=(0, 1))
            )
        for method, prefix in (("Plain distance", "plain_"), ("sca", "")):
            figures = [measures[prefix + "rank_correlation"] for measures in results]
            yield f"Leuven {domain}s, Spearman on held-out pairs", method, figures


def main() -> None:
    print("| Task | Method | Mean |\n|---|---|---|")
    for run in (banking, materials, leuven):
        if run.__name__ in (sys.argv[1:] or [run.__name__]):
            for task, method, figures in run():
                print(f"| {task} | {method} | {np.mean(figures):.4g} |", flush=True)


if __name__ == "__main__":
    main()
