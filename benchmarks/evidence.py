"""The default on embeddings, triplets and ratings, beside what a user would do without it.

Run: SCA_DATA_DIR=DATA python benchmarks/evidence.py PROGRAM [banking | materials | leuven]...
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
Row = tuple[str, str, list[float]]  # The task, the method, and the figure on each seed.

SEEDS = range(2027, 2032)
DATA = Path(os.environ["SCA_DATA_DIR"]).resolve()
PROGRAM = Path(sys.argv[1]).resolve()


def sca(command: str, *options: object) -> list[dict[str, str]]:
    """Run a command on one thread, and return the rows that it prints."""
    line = [PROGRAM, command, "--model=model.json", "--threads=1", "--quiet", *options]
    done = subprocess.run(list(map(str, line)), check=True, stdout=subprocess.PIPE, text=True)
    return list(csv.DictReader(done.stdout.splitlines()))


def evaluate(*options: object) -> dict[str, float]:
    return {row["measure"]: float(row["value"]) for row in sca("evaluate", *options)}


def labelled(name: str, items: Array, labels: Array) -> tuple[str, str]:
    np.save(f"{name}.npy", items)
    np.save(f"{name}_labels.npy", labels)
    return f"--items={name}.npy", f"--labels={name}_labels.npy"


def banking() -> Iterator[Row]:
    table = pd.read_csv(DATA / "banking77/queries.csv")
    items = np.load(DATA / "banking77/minilm.npy")
    labels = np.unique(table.intent, return_inverse=True)[1]
    known = (table.split == "train").to_numpy()
    training = labelled("training", items[known], labels[known])
    np.save("queries.npy", items[~known])
    accuracies, unseen = [], []
    for seed in SEEDS:
        sca("fit", *training, f"--seed={seed}")
        found = [int(row["label"]) for row in sca("classify", *training, "--queries=queries.npy")]
        accuracies.append(100 * float(np.mean(found == labels[~known])))
        seen = np.random.default_rng(seed).permutation(77)[labels] < 39
        half = labelled("half", items[known & seen], labels[known & seen])
        sca("fit", *half, "--holdout=classes", f"--seed={seed}")
        unseen.append(evaluate(*labelled("other", items[~known & ~seen], labels[~known & ~seen])))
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
    votes = np.vstack(
        [
            np.repeat(training[:, rows], training[:, at], axis=0)
            for rows, at in (([0, 1, 2], 3), ([0, 2, 1], 4))
        ]
    )
    pd.DataFrame({"first": np.tile(test[:, 0], 2), "second": test[:, 1:3].T.ravel()}).to_csv(
        "pairs.csv", index=False
    )

    def ours(seed: int) -> tuple[float, Array]:
        start = time.perf_counter()
        sca("fit", "--triplets", DATA / "materials/train.csv", f"--seed={seed}")
        seconds = time.perf_counter() - start
        rows = sca("predict", "--pairs=pairs.csv", "--log-odds")
        return seconds, np.reshape([float(row["log_odds"]) for row in rows], (2, -1))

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
        common = (
            "--items",
            DATA / f"leuven/{domain}_features.csv",
            "--id-column=1",
            "--scale",
            0,
            1,
        )
        results = []
        for seed in SEEDS:
            training = ratings.sample(frac=0.8, random_state=seed)
            training.to_csv("training.csv", index=False)
            ratings.drop(training.index).to_csv("test.csv", index=False)
            sca("fit", *common, "--pairs=training.csv", f"--seed={seed}")
            results.append(evaluate(*common, "--pairs=test.csv"))
        for method, prefix in (("Plain distance", "plain_"), ("sca", "")):
            figures = [measures[prefix + "rank_correlation"] for measures in results]
            yield f"Leuven {domain}s, Spearman on held-out pairs", method, figures


def main() -> None:
    os.chdir((folder := tempfile.TemporaryDirectory()).name)
    print("| Task | Method | Mean |\n|---|---|---|")
    for run in (banking, materials, leuven):
        if run.__name__ in (sys.argv[2:] or [run.__name__]):
            for task, method, figures in run():
                print(f"| {task} | {method} | {np.mean(figures):.4g} |", flush=True)
    folder.cleanup()


if __name__ == "__main__":
    main()
