"""Runs the code of docs/python.md, in order, on small files of the kinds that it describes."""

import re

import numpy as np
import pandas as pd
from conftest import ROOT


def blocks_of(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_page_runs(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    people[0].to_csv("people.csv", index=False)
    people[1].to_csv("pairs.csv", index=False)
    intents = np.arange(400) % 4
    embeddings = random.normal(size=(400, 24))
    embeddings[:, :4] = embeddings[:, :4] / 5 + np.eye(4)[intents]
    np.save("embeddings.npy", embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True))
    pd.DataFrame({"intent": [f"intent {k}" for k in intents]}).to_csv("sentences.csv")
    cells = random.integers([30, 20, 5], size=(200, 3))
    pd.DataFrame(cells, columns=["user", "film", "stars"]).to_csv("ratings.csv")

    printed = []
    names = {"print": lambda *values, **_: printed.append(values)}
    for block in blocks_of("docs/python.md"):
        assert len(block.splitlines()) <= 10
        exec(block, names)

    assert (
        np.mean(names["people"]["person"][::2].to_numpy() == names["people"]["person"][1::2]) > 0.95
    )
    assert names["duplicates"]["reasons"].str.contains("name").mean() > 0.5
    plain, learned = (values[1] for values in printed if hasattr(values[0], "fit"))
    assert learned > plain + 0.1
    assert len(names["asked"]) == 50 and len(names["recommended"]) == 15


def test_the_readme_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (block,) = blocks_of("README.md")
    printed = []
    exec(block, {"print": printed.append})
    assert len(printed[0]) > 0
