"""Run from benchmarks/: python -m peers.top

Scores the top ten of sca.relational, with every default, beside popularity, EASE and implicit.
The peers choose among six settings on a tenth of the training cells, and are then refitted.
Times are processor seconds on one thread.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_limits

from sca import relational as rel

from .tasks import Array

TOP = 10
Shape = tuple[int, int]
Fit = Callable[[sparse.csr_matrix], Callable[[], Array]]


def chosen(cells: pd.DataFrame, shape: Shape) -> sparse.csr_matrix:
    """One where a user has an item."""
    return sparse.csr_matrix((np.ones(len(cells), np.float32), (cells.user, cells.item)), shape)


def best_unknown(scores: Array, known: sparse.csr_matrix) -> Array:
    """Each user's top items, in order."""
    scores[known.nonzero()] = -np.inf
    top = np.argpartition(-scores, TOP, axis=1)[:, :TOP]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1), 1), 1)


def ndcg(top: Array, wanted: sparse.csr_matrix) -> float:
    """The mean over the users who want something."""
    hits = np.asarray(wanted[np.repeat(np.arange(len(top)), TOP), top.ravel()]).reshape(-1, TOP)
    gains, counts = 1 / np.log2(np.arange(TOP) + 2), np.minimum(np.diff(wanted.indptr), TOP)
    return float(np.mean((hits @ gains / np.cumsum(gains)[counts - 1])[counts > 0]))


def ease(ridge: float, known: sparse.csr_matrix) -> Callable[[], Array]:
    """Steck's model, through the users' Gram matrix, which is the smaller."""
    gram = (known @ known.T).toarray() + ridge * np.eye(known.shape[0], dtype=np.float32)
    solved = np.ascontiguousarray((known.T @ np.linalg.inv(gram)).T)
    diagonal = 1 - np.asarray(known.multiply(solved).sum(0)).ravel()
    return lambda: (known.toarray() - ridge * solved) / diagonal


def implicit_als(ridge: float, weight: float, known: sparse.csr_matrix) -> Callable[[], Array]:
    """At sca's rank, with its own default of 15 iterations."""
    from implicit.cpu.als import AlternatingLeastSquares

    model = AlternatingLeastSquares(64, ridge, weight, num_threads=1, random_state=0)
    model.fit(known, show_progress=False)
    return lambda: model.user_factors @ model.item_factors.T


def tuned(grid: list[Fit], train: pd.DataFrame, shape: Shape) -> tuple[Array, float]:
    """Return the refitted winner's top items, and the seconds of the grid's fits alone."""
    held = np.random.default_rng(0).random(len(train)) < 0.1
    rest, qualities, seconds = chosen(train[~held], shape), [], 0.0
    for fit in grid:
        start = time.process_time()
        scores = fit(rest)
        seconds += time.process_time() - start
        qualities.append(ndcg(best_unknown(scores(), rest), chosen(train[held], shape)))
    known = chosen(train, shape)
    return best_unknown(grid[int(np.argmax(qualities))](known)(), known), seconds


def data_of(cells: pd.DataFrame) -> dict[str, rel.Relation]:
    """Ratings or plays, as sca's one relation."""
    return {"y": rel.Relation(cells[["user", "item"]], cells.value)}


def recommended(model: rel.Model, known: pd.DataFrame, users: int) -> Array:
    """For every user, whether or not the model has them."""
    ranker = rel.Ranker(model.fold_in(data_of(known)), data_of(known))
    return np.reshape(ranker.top("y", np.arange(users), TOP)["id"], (users, TOP))


def compare(name: str, cells: pd.DataFrame, seed: int) -> None:
    """Print a row for one split. A tenth of the users are also fitted without, and folded in."""
    shape = (int(cells.user.max()) + 1, int(cells.item.max()) + 1)
    hidden = np.random.default_rng(seed).random(len(cells)) < 0.2
    train, test = cells[~hidden], cells[hidden]
    known, wanted = chosen(train, shape), chosen(test, shape)
    popular = best_unknown(np.tile(np.asarray(known.sum(0)), (shape[0], 1)), known)
    linear, _ = tuned([partial(ease, r) for r in (30, 60, 100, 200, 400, 1000)], train, shape)
    settings = [(10, 1), (20, 3), (30, 3), (30, 10), (50, 10), (100, 30)]
    factored, theirs = tuned([partial(implicit_als, *s) for s in settings], train, shape)
    start = time.process_time()
    model = rel.Model(threads=1).fit(data_of(train))
    ours = time.process_time() - start
    top = recommended(model, train, shape[0])
    model.fit(data_of(train[train.user % 10 > 0]))
    late = chosen(test[test.user % 10 == 0], shape)
    kept = ndcg(recommended(model, train, shape[0]), late) / ndcg(top, late)
    found = " | ".join(f"{ndcg(t, wanted):.4f}" for t in (popular, linear, factored, top))
    print(f"| {name} | {found} | {theirs:.2f} | {ours:.2f} | {kept:.3f} |", flush=True)


def new_items(plays: pd.DataFrame, tags: pd.DataFrame) -> None:
    """Print the RMSE of log plays for a fifth of the tagged artists, who have only their tags."""
    cells = plays[plays.item.isin(tags.item)].assign(value=lambda t: np.log(t.value))
    cold = np.random.default_rng(0).random(cells.item.max() + 1)[cells.item] < 0.2
    train, test = cells[~cold], cells[cold]
    rest, of_item = train.value - train.value.mean(), 0 * train.value
    for _ in range(20):
        of_users = (rest - of_item).groupby(train.user).sum() / (train.groupby("user").size() + 3)
        left = rest - train.user.map(of_users)
        of_item = train.item.map(
            left.groupby(train.item).sum() / (train.groupby("item").size() + 3)
        )
    biases = train.value.mean() + test.user.map(of_users).fillna(0)
    features = sparse.csr_matrix((np.ones(len(tags)), (tags.item, pd.factorize(tags.tag)[0])))
    ridge = RidgeCV(10.0 ** np.arange(1, 5, 0.5), cv=3).fit(features[train.item], left)
    ours = rel.Model(threads=1).fit(data_of(train) | {"tags": rel.Links(tags)}).predict("y", test)
    found = (biases, biases + ridge.predict(features[test.item]), ours)
    errors = " | ".join(f"{np.sqrt(np.mean((p - test.value) ** 2)):.4f}" for p in found)
    print(f"| New artists' RMSE: biases, biases and a ridge on tags, sca | {errors} |")


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("SCA_DATA_DIR", "."))
    parser.add_argument("--splits", type=int, default=3)
    given = parser.parse_args()
    names = ["user", "item", "value"]
    ratings = pd.read_csv(given.data / "filmtrust/ratings.txt", sep=" ", names=names)
    ratings = ratings.groupby(names[:2], as_index=False).mean()
    plays = pd.read_csv(given.data / "lastfm/user_artists.dat", sep="\t", header=0, names=names)
    tags = pd.read_csv(given.data / "lastfm/user_taggedartists.dat.gz", sep="\t")
    tags = pd.DataFrame({"item": tags.artistID, "tag": tags.tagID}).drop_duplicates()

    print("| Data | Popularity | EASE | implicit | sca | Grid (s) | sca (s) | Folded in |")
    with threadpool_limits(1):
        for name, cells in (("FilmTrust", ratings), ("Last.fm", plays)):
            numbered = cells.assign(**{key: pd.factorize(cells[key])[0] for key in names[:2]})
            for seed in range(given.splits):
                compare(name, numbered, seed)
        new_items(plays, tags)


if __name__ == "__main__":
    main()
