"""The default on tables: matching records, finding planted rules, and keeping to one account.

Run: SCA_DATA_DIR=DATA python benchmarks/rules.py [records | planted | seeds]...
"""

import os
import re
import sys
import time
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_curve

import sca

Array = NDArray[Any]

SEEDS = range(2027, 2032)
DATA = Path(os.environ["SCA_DATA_DIR"])
SETS = (
    "fodors-zagats",
    "dblp-acm",
    "dblp-acm-dirty",
    "amazon-google",
    "walmart-amazon",
    "abt-buy",
)
RULES = (
    {"occupation": 0, "age": 5},
    {"marital": 0, "workclass": 0},
    {"relationship": 0, "hours": 2},
)


def show(*cells: object) -> None:
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def read_set(name: str) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    folder = DATA / "records" / name
    parts = [pd.read_csv(folder / f"{part}.csv") for part in ("train", "valid", "test")]
    return pd.read_csv(folder / "records.csv.gz", index_col="id"), parts


def disjoint(records: pd.DataFrame, parts: list[pd.DataFrame], seed: int) -> list[pd.DataFrame]:
    """Split the records, with those that match on one side. Pairs across the split are lost."""
    pairs = pd.concat(parts)
    sides = np.random.default_rng(seed).choice(3, len(records), p=[0.45, 0.2, 0.35])
    side = pd.Series(sides, records.index)
    for first, second, _ in pairs[pairs.label == 1].itertuples(index=False):
        side[second] = side[first]
    firsts, seconds = (side[pairs[end]].to_numpy() for end in ("first", "second"))
    return [pairs[(firsts == part) & (seconds == part)] for part in range(3)]


def regression_f1(records: pd.DataFrame, parts: list[pd.DataFrame]) -> float:
    """Logistic regression on the gaps in words and the cosines of each column, and of the row.

    Its penalty and its threshold are chosen on the validation pairs.
    """
    texts = records.astype(object).fillna("").astype(str)
    whole = texts.agg(" ".join, axis=1)
    bags = [
        TfidfVectorizer(sublinear_tf=True, **kind).fit_transform(column)
        for column in (whole, *(texts[name] for name in texts))
        for kind in ({"token_pattern": r"\w+"}, {"analyzer": "char_wb", "ngram_range": (3, 3)})
    ]
    numbers = np.log1p(records.select_dtypes("number").to_numpy(float))

    def features(pairs: pd.DataFrame) -> Any:
        first, second = (records.index.get_indexer(pairs[end]) for end in ("first", "second"))
        cosines = [bag[first].multiply(bag[second]).sum(axis=1) for bag in bags]
        gaps = np.abs(numbers[first] - numbers[second])
        dense = np.hstack([*map(np.asarray, cosines), np.nan_to_num(gaps), np.isnan(gaps)])
        return sparse.hstack([dense, abs(bags[0][first] - bags[0][second])]).tocsr()

    train, valid, test = map(features, parts)
    results = []
    for strength in (1, 10, 100):
        model = LogisticRegression(C=strength, max_iter=500).fit(train, parts[0].label)
        precision, recall, cuts = precision_recall_curve(
            parts[1].label, model.decision_function(valid)
        )
        f1 = (precision * recall / np.maximum(precision + recall, 1e-9))[:-1]
        called = model.decision_function(test) >= cuts[f1.argmax()]
        results.append((f1.max(), 100 * float(f1_score(parts[2].label, called))))
    return float(max(results, key=lambda result: result[0])[1])


def our_f1(records: pd.DataFrame, parts: list[pd.DataFrame], seed: int) -> tuple[float, float]:
    """It never sees the validation pairs."""
    start = time.process_time()
    model = sca.SCA(seed=seed, threads=1).fit(records, pairs=parts[0])
    seconds = time.process_time() - start
    called = model.is_similar(records, parts[2][["first", "second"]])
    return 100 * float(f1_score(parts[2].label, called)), seconds


def matching() -> None:
    show("Set", "Regression", "sca", "Slowest fit, s", "Regression, apart", "sca, apart")
    rows: list[list[Any]] = []
    for name in SETS:
        records, parts = read_set(name)
        ours = np.array([our_f1(records, parts, seed) for seed in SEEDS])
        splits = {seed: disjoint(records, parts, seed) for seed in SEEDS[:3]}
        rows.append(
            [
                regression_f1(records, parts),
                ours[:, 0].mean(),
                ours[:, 1].max(),
                np.mean([regression_f1(records, split) for split in splits.values()]),
                np.mean([our_f1(records, split, seed)[0] for seed, split in splits.items()]),
            ]
        )
        show(name, *rows[-1])
    show("Mean", *np.mean(rows, axis=0))


def draw_pairs(rows: pd.DataFrame, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Return random pairs, and whether each of the rules holds for each."""
    pairs = random.integers(len(rows), size=(count, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]

    def within(column: str, gap: int) -> Array:
        first, second = rows[column].to_numpy()[pairs.T]
        return np.asarray(
            abs(first - second) <= gap if gap else (first == second) & pd.notna(first)
        )

    holds = [np.all([within(*condition) for condition in rule.items()], axis=0) for rule in RULES]
    return pairs, np.transpose(holds)


def planted() -> None:
    adult = pd.read_csv(DATA / "tables/adult-train.csv.gz", na_values="?")
    show("Flipped, %", "Seed", "Components", "Exactly the rules' columns", "Led by its rule, %")
    for flipped in (0, 5):
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            rows = adult.sample(4000, random_state=seed).reset_index(drop=True)
            pairs, holds = draw_pairs(rows, 20000, random)
            labels = holds.any(axis=1) ^ (100 * random.random(len(pairs)) < flipped)
            model = sca.SCA(seed=seed, threads=1).fit(rows, pairs=np.column_stack([pairs, labels]))
            named = [set(re.findall(r"\w+", line)) & set(rows) for line in model.sentences()]
            exact = sorted(map(sorted, named)) == sorted(map(sorted, RULES))
            pairs, holds = draw_pairs(rows, 10000, random)
            alone = holds.sum(axis=1) == 1
            reasons = model.explain(rows, pairs[alone]).reasons
            led = [
                set(text.split(", ")[:2]) == set(RULES[rule])
                for text, rule in zip(reasons, holds[alone].argmax(axis=1), strict=True)
            ]
            show(flipped, seed, len(named), exact, 100 * np.mean(led))


def seeds() -> None:
    def leuven(kind: str) -> tuple[pd.DataFrame, dict[str, Any]]:
        ratings = pd.read_csv(DATA / f"leuven/{kind}_ratings.csv").iloc[:, :3]
        features = pd.read_csv(DATA / f"leuven/{kind}_features.csv", index_col=0)
        return features, {"ratings": ratings, "scale": (0, 1)}

    products, parts = read_set("walmart-amazon")
    topics = pd.read_csv(DATA / "nips0-12/network/topics.csv")
    sections = pd.read_csv(DATA / "nips0-12/network/papers.csv").section.to_numpy()
    every = np.column_stack(np.triu_indices(len(topics), 1))
    alike = sections[every[:, 0]] == sections[every[:, 1]]
    problems = {
        "Leuven animals": leuven("animal"),
        "Leuven artifacts": leuven("artifact"),
        "Walmart-Amazon": (products, {"pairs": parts[0]}),
        "NIPS topics, from sections": (topics, {"y": sections}),
        "NIPS topics, from pairs": (topics, {"pairs": np.column_stack([every, alike])}),
    }
    show("Data", "Components", "Leading fields shared, %")
    for title, (items, evidence) in problems.items():
        models = [sca.SCA(seed=seed, threads=1).fit(items, **evidence) for seed in SEEDS]
        fields = [[fields_in(line, items) for line in model.sentences()] for model in models]
        shared = [
            max(len(own & other) for other in others) / len(own)
            for mine, others in permutations(fields, 2)
            for own in mine
        ]
        counts = ", ".join(str(model.chosen_["components"]) for model in models)
        show(title, counts, 100 * np.mean(shared))


def fields_in(sentence: str, items: pd.DataFrame) -> set[str]:
    conditions = sentence.split("; it counts")[0]
    names = [*items, "text overall"]
    return {name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", conditions)}


if __name__ == "__main__":
    PARTS = {"records": matching, "planted": planted, "seeds": seeds}
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
