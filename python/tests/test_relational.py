import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import sca
from sca import relational as rel


@pytest.fixture(scope="module")
def ratings():
    """Half of a matrix of rank 2, in random order."""
    random = np.random.default_rng(0)
    full = random.normal(size=(40, 2)) @ random.normal(size=(2, 30))
    users, films = np.divmod(random.permutation(1200)[:600], 30)
    stars = full[users, films] + 0.1 * random.normal(size=600)
    return pd.DataFrame({"user": users + 100, "film": [f"f{k}" for k in films], "stars": stars})


def data_of(cells):
    return {"rates": rel.Relation(cells[["user", "film"]], cells["stars"])}


@pytest.fixture(scope="module")
def factors(ratings):
    return rel.Model(4, method="als").fit(data_of(ratings[:500]))


def test_predictions_are_those_of_the_parameters(ratings, factors):
    test = ratings[500:]
    users = pd.Index(factors.ids("user")).get_indexer(test.user)
    films = pd.Index(factors.ids("film")).get_indexer(test.film)
    mean, (of_users, of_films) = factors.offsets("rates")
    products = factors.embeddings("user")[users] * factors.embeddings("film")[films]
    found = factors.predictions("rates", test[["stars", "film", "user"]])
    assert np.allclose(
        found.score, mean + of_users[users] + of_films[films] + products.sum(1), atol=1e-5
    )
    error = np.sqrt(np.mean((factors.predict("rates", test) - test.stars) ** 2))
    figures = factors.evaluate(data_of(test), data_of(ratings[:500]))
    assert figures["rmse"] == pytest.approx(error, rel=1e-4)
    assert error < figures["baseline_rmse"] / 3
    assert list(factors.predictions("rates", [(100.0, "f0"), (7, "f0")])["unseen"]) == [False, True]


def test_rankings_leave_out_what_is_known(ratings, factors):
    ranker = rel.Ranker(factors, data_of(ratings))
    top = ranker.top("rates", pl.Series([100, 101]), top=3)
    for user in (100, 101):
        films = sorted(set(ratings.film) - set(ratings.film[ratings.user == user]))
        scores = factors.predictions("rates", [(user, film) for film in films])["score"]
        assert top.filter(query=user)["id"].to_list() == [films[k] for k in np.argsort(-scores)[:3]]
    assert top["rank"].to_list() == [1, 2, 3] * 2
    assert ranker.top("rates", "f3", open=0)["id"].dtype == np.int64


def test_similar_entities_are_nearest_by_cosine(factors):
    rows = factors.embeddings("film")
    cosines = rows @ rows[0] / np.linalg.norm(rows, axis=1)
    ids = factors.ids("film")
    assert list(factors.similar("film", ids[0], 3)["id"]) == list(ids[np.argsort(-cosines)[1:4]])


def test_a_pickle_can_fold_in_a_newcomer(ratings, factors):
    grown = pickle.loads(pickle.dumps(factors))
    twin = ratings[ratings.user == 100].assign(user="twin")
    grown.fold_in(data_of(twin))
    assert np.array_equal(grown.predict("rates", ratings), factors.predict("rates", ratings))
    assert np.corrcoef(grown.predict("rates", twin), twin.stars)[0, 1] > 0.9
    assert "twin" in grown.ids("user") and len(factors.ids("user")) == 40


def test_links_come_from_sparse_matrices_and_triples():
    groups = np.arange(40) % 2
    within = groups[:, None] == groups
    seen = within & (np.random.default_rng(0).random((40, 40)) < 0.6)
    rows = [(a, "knows", b) for a, b in np.argwhere(seen)]
    matrix = {"knows": rel.Links(sparse.csr_array(seen), types=["a", "b"])}
    for data in (matrix, rel.triples(rows)):
        found = rel.Model().fit(data).predict("knows", np.argwhere(~seen))
        assert found[within[~seen]].mean() > 3 * found[~within[~seen]].mean()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rel.Relation([(1, 2)], [3]), "give types"),
        (lambda: rel.Relation([(1, 2)], types="ab"), "needs values"),
        (lambda: rel.Relation([(1, 2)], [3, 4], types="ab"), "there are 1 cells"),
        (lambda: rel.Links([(1, 2, 3)], types="ab"), "3 columns of ids"),
        (lambda: rel.Links([(1, None)], types="ab"), "missing in row 0"),
        (lambda: rel.Links([(1, 4.5)], types="ab"), "text or a whole number"),
        (lambda: rel.Relation([(1, 2)], [np.nan], types="ab"), "has value nan"),
        (lambda: rel.Relation([(1, 2)], [1], types="ab", loss="hinge"), "one of gaussian"),
    ],
)
def test_bad_cells_are_named(make, cause):
    with pytest.raises(sca.Error, match=cause):
        rel.Model().fit({"y": make()})


def test_the_program_shares_its_files(ratings, factors, program):
    ratings[:500].to_csv("train.csv", index=False)
    ratings[500:].to_csv("test.csv", index=False)
    factors.save("ours.npz")
    program("factorize --model its.npz --relation rates=user:film=train.csv --method als --rank 4")
    expected = factors.predict("rates", ratings[500:])
    scored = program("score --model ours.npz --relation rates=user:film=test.csv")
    assert np.allclose(scored.prediction, expected, atol=1e-5)
    assert np.allclose(rel.load("its.npz").predict("rates", ratings[500:]), expected, atol=1e-3)
