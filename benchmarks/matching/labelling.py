"""A model from 100 labels that the program asks for, beside cosine."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, precision_recall_curve

from .program import Program

ROUNDS, PAIRS_A_ROUND = 5, 20


def cosine_f1(folder: Path, split: str) -> float:
    records = pd.read_csv(
        folder / "records.csv.gz", dtype=str, keep_default_na=False, index_col="id"
    )
    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True)
    vectors = trigrams.fit_transform(records.agg(" ".join, axis=1))

    def scores(part: str) -> tuple[np.ndarray, np.ndarray]:
        pairs = pd.read_csv(folder / f"{part}.csv")
        first, second = (
            vectors[records.index.get_indexer(pairs[end])] for end in ("first", "second")
        )
        return pairs.label.to_numpy(), np.asarray(first.multiply(second).sum(axis=1)).ravel()

    precision, recall, cuts = precision_recall_curve(*scores("valid"))
    cut = cuts[np.argmax((precision * recall / np.maximum(precision + recall, 1e-9))[:-1])]
    labels, cosines = scores(split)
    return float(f1_score(labels, cosines >= cut))


def asked_f1(program: Program, folder: Path, split: str, seed: int) -> float:
    """The program chooses among the training pairs, whose labels it sees only once it has asked."""
    items, among, labels = (
        folder / "records.csv.gz",
        program.work / "among.csv",
        program.work / "labels.csv",
    )
    train = pd.read_csv(folder / "train.csv")
    train[["first", "second"]].to_csv(among, index=False)
    answers = {frozenset(pair): label for *pair, label in train.itertuples(index=False)}
    options: list[object] = ["--items", items, "--id-column", "id"]
    lists: list[pd.DataFrame] = []
    for _ in range(ROUNDS):
        known = ["--pairs", labels] if lists else []
        asked = program.table(
            "match", *options, *known, "--to-label", PAIRS_A_ROUND, "--among", among, "--seed", seed
        )
        asked["label"] = [
            answers[frozenset(pair)] for pair in zip(asked["first"], asked["second"], strict=True)
        ]
        lists.append(asked)
        pd.concat(lists).to_csv(labels, index=False)
        if pd.concat(lists).label.nunique() == 2:
            options, _ = program.fit(items, labels)
    measures = program.table("evaluate", *options, "--pairs", folder / f"{split}.csv")
    return float(measures.set_index("measure").value["f1"])


def compare(program: Program, sets: list[Path], split: str, seeds: int) -> None:
    print("| Set | Cosine | 100 labels | Worst seed | Best seed |\n|---|---:|---:|---:|---:|")
    rows: list[list[float]] = []
    for folder in sets:
        found = [asked_f1(program, folder, split, seed) for seed in range(seeds)]
        rows.append([cosine_f1(folder, split), float(np.mean(found)), min(found), max(found)])
        print(
            f"| {folder.name} | " + " | ".join(f"{100 * f1:.1f}" for f1 in rows[-1]) + " |",
            flush=True,
        )
    print("| Mean | " + " | ".join(f"{100 * f1:.1f}" for f1 in np.mean(rows, axis=0)) + " |")
