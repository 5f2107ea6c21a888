"""Class accuracy from raw tables through the program, beside LightGBM.

Run: SCA_DATA_DIR=DATA python benchmarks/tables.py PROGRAM [adult | titanic | penguins]...
"""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold

SEED = 2027
TABLES = Path(os.environ["SCA_DATA_DIR"]).resolve() / "tables"
PROGRAM = Path(sys.argv[1]).resolve()
LABELS = {"adult": "income", "titanic": "survived", "penguins": "species"}


def splits(name: str) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Adult has its own test set. The others have five folds."""
    if name == "adult":
        yield pd.read_csv(TABLES / "adult-train.csv.gz"), pd.read_csv(TABLES / "adult-test.csv.gz")
        return
    # Titanic's column `alive` is its label again.
    table = pd.read_csv(TABLES / f"{name}.csv").drop(columns="alive", errors="ignore")
    folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
    for known, new in folds.split(table, table[LABELS[name]]):
        yield table.iloc[known], table.iloc[new]


def ours(known: pd.DataFrame, new: pd.DataFrame, label: str) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        known.to_csv(f"{folder}/known.csv", index=False)
        new.drop(columns=label).to_csv(f"{folder}/new.csv", index=False)
        options = ["--model=model.json", "--items=known.csv", f"--label-column={label}", "--quiet"]
        subprocess.check_output([PROGRAM, "fit", *options], cwd=folder)
        line = [str(PROGRAM), "classify", "--queries=new.csv", *options]
        output = subprocess.check_output(line, cwd=folder, text=True)
    return pd.read_csv(io.StringIO(output), dtype={"label": str})


def boosted(known: pd.DataFrame, new: pd.DataFrame, label: str) -> pd.DataFrame:
    """Its number of leaves and of trees are chosen by cross-validation."""
    both = pd.concat([known, new]).drop(columns=label)
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude=["number", "bool"]), "category"))
    trees = lightgbm.LGBMClassifier(n_jobs=1, verbose=-1)
    search = GridSearchCV(trees, {"num_leaves": [7, 31], "n_estimators": [40, 100]}, cv=3)
    search.fit(both.iloc[: len(known)], known[label].astype(str))
    chances = search.predict_proba(both.iloc[len(known) :])
    return pd.DataFrame({"label": search.classes_[chances.argmax(1)], "score": chances.max(1)})


def main() -> None:
    print("| Table | Method | Accuracy, % | Mean score, % | Log loss of the scores |")
    print("|---|---|---|---|---|")
    for name in sys.argv[2:] or LABELS:
        label = LABELS[name]
        truth = np.concatenate([new[label].astype(str) for _, new in splits(name)])
        for method, classify in (("sca", ours), ("LightGBM", boosted)):
            found = pd.concat(classify(known, new, label) for known, new in splits(name))
            right = found.label.to_numpy() == truth
            loss = log_loss(right, found.score, labels=[False, True])
            figures = f"{100 * right.mean():.1f} | {100 * found.score.mean():.1f} | {loss:.3f}"
            print(f"| {name} | {method} | {figures} |", flush=True)


main()
