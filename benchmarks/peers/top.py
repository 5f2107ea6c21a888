"""Run from benchmarks/: python -m peers.top PATH_TO_THE_BUILT_sca

Scores the top ten of `sca recommend`, with every default, beside popularity, EASE and implicit.
The peers choose among six settings on a tenth of the training cells, and are then refitted.
Times are processor seconds on one thread, and sca's include reading and saving.
"""

import argparse
import io
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_limits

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


class Sca:
    """The program, on files in one folder."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder

    def run(self, *words: str, **relations: pd.DataFrame) -> str:
        """Each relation's types are its first two columns."""
        command = [str(self.program), *words, "--model", "model", "--threads", "1", "--quiet"]
        for name, cells in relations.items():
            cells.to_csv(self.folder / name, index=False)
            command += ["--relation", f"{name}={':'.join(cells.columns[:2])}={name}"]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def fit(self, **relations: pd.DataFrame) -> float:
        """Return the seconds."""
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        self.run("factorize", **relations)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    def top(self, known: pd.DataFrame, users: int) -> Array:
        """For every user, whether or not the model has them."""
        (self.folder / "users").write_text("\n".join(map(str, range(users))))
        found = self.run("recommend", "--for-file", "users", y=known)
        return np.asarray(pd.read_csv(io.StringIO(found))["item"]).reshape(users, TOP)


def compare(sca: Sca, name: str, cells: pd.DataFrame, seed: int) -> None:
    """Print a row for one split. A tenth of the users are also fitted without, and folded in."""
    shape = (int(cells.user.max()) + 1, int(cells.item.max()) + 1)
    hidden = np.random.default_rng(seed).random(len(cells)) < 0.2
    train, test = cells[~hidden], cells[hidden]
    known, wanted = chosen(train, shape), chosen(test, shape)
    popular = best_unknown(np.tile(np.asarray(known.sum(0)), (shape[0], 1)), known)
    linear, _ = tuned([partial(ease, r) for r in (30, 60, 100, 200, 400, 1000)], train, shape)
    settings = [(10, 1), (20, 3), (30, 3), (30, 10), (50, 10), (100, 30)]
    factored, theirs = tuned([partial(implicit_als, *s) for s in settings], train, shape)
    ours = sca.fit(y=train)
    top = sca.top(train, shape[0])
    sca.fit(y=train[train.user % 10 > 0])
    late = chosen(test[test.user % 10 == 0], shape)
    kept = ndcg(sca.top(train, shape[0]), late) / ndcg(top, late)
    found = " | ".join(f"{ndcg(t, wanted):.4f}" for t in (popular, linear, factored, top))
    print(f"| {name} | {found} | {theirs:.2f} | {ours:.2f} | {kept:.3f} |", flush=True)


def new_items(sca: Sca, plays: pd.DataFrame, tags: pd.DataFrame) -> None:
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
    sca.fit(y=train, tags=tags)
    ours = pd.read_csv(io.StringIO(sca.run("score", y=test))).prediction.to_numpy()
    found = (biases, biases + ridge.predict(features[test.item]), ours)
    errors = " | ".join(f"{np.sqrt(np.mean((p - test.value) ** 2)):.4f}" for p in found)
    print(f"| New artists' RMSE: biases, biases and a ridge on tags, sca | {errors} |")


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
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
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        sca = Sca(given.program.resolve(), Path(folder))
        for name, cells in (("FilmTrust", ratings), ("Last.fm", plays)):
            numbered = cells.assign(**{key: pd.factorize(cells[key])[0] for key in names[:2]})
            for seed in range(given.splits):
                compare(sca, name, numbered, seed)
        new_items(sca, plays, tags)


if __name__ == "__main__":
    main()
