import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score

import sca


def every_pair(count, others):
    return np.indices((count, others)).reshape(2, -1).T


def test_a_fit_finds_what_was_planted(planted, model):
    X, pairs = planted
    leading = {frozenset(np.argsort(np.diag(model.matrix(k)))[-2:]) for k in range(2)}
    assert leading == {frozenset({0, 1}), frozenset({2, 3})}
    assert np.mean(model.is_similar(X, pairs) == pairs[:, 2]) > 0.95
    expected = average_precision_score(pairs[:, 2], model.log_odds(X, pairs))
    assert model.score(X, pairs=pairs) == pytest.approx(expected, abs=1e-3)
    assert model.report_.model > model.report_.plain
    assert "Components 2" in str(model.report_)


def unsorted(X):
    rows, columns = X.shape
    indices = np.tile(np.arange(columns)[::-1], rows)
    return sparse.csr_array((X[:, ::-1].ravel(), indices, np.arange(rows + 1) * columns))


def unaligned(X):
    records = np.zeros(X.shape, [("pad", "u1"), ("value", "f8")])
    records["value"] = X
    return records["value"]


LAYOUTS = [
    np.asfortranarray,
    lambda X: X.astype(np.float32),
    lambda X: X.astype(np.float16),
    lambda X: X.astype(np.int8),
    lambda X: X.astype(">f8"),
    lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    lambda X: X.tolist(),
    unaligned,
    unsorted,
    sparse.csr_matrix,
    sparse.csc_array,
    sparse.coo_array,
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_scores_alike(planted, model, layout):
    X, pairs = planted[0].round(), planted[1]
    assert np.array_equal(model.log_odds(layout(X), pairs), model.log_odds(X, pairs))


@pytest.mark.parametrize("layout", [np.asfortranarray, np.float32, sparse.csr_array])
def test_items_are_not_copied(model, layout):
    X = layout(np.random.default_rng(0).normal(size=(50_000, 6)))
    tracemalloc.start()
    model.log_odds(X, np.array([[0, 1]]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000


def test_transform_has_each_components_distance(planted, model):
    X = planted[0][:20]
    for k in range(model.n_components_):
        vectors = model.transform(X, k)
        expected = cdist(X, X, "mahalanobis", VI=model.matrix(k)) ** 2
        assert np.allclose(cdist(vectors, vectors, "sqeuclidean"), expected, rtol=1e-4)


def test_searches_agree_with_scoring_every_pair(planted, model):
    X, queries = planted[0][:150], planted[0][150:]
    scores = model.log_odds(queries, every_pair(50, 150), other=X).reshape(50, 150)
    hits = model.search(X, queries, top=5)
    assert np.allclose(hits["log_odds"], -np.sort(-scores)[:, :5], atol=1e-3)
    assert np.allclose(hits["log_odds"], np.take_along_axis(scores, hits["item"], 1), atol=1e-3)
    assert np.array_equal(sca.SearchIndex(model, X).search(queries, 5), hits)
    assert np.array_equal(sca.ItemIndex(model).add(X).search(queries, 5), hits)
    assert (model.search(X, queries, component=1)["component"] == 1).all()
    own = model.neighbors(X, top=1000)["item"]
    assert own.shape == (150, 149) and (own != np.arange(150)[:, None]).all()


def test_an_index_grows_shrinks_and_is_saved(planted, model, tmp_path):
    X = planted[0]
    index = sca.ItemIndex(model, approximate=True).add(X[:100], ids=range(1000, 1100))
    index.add(X[100:], ids=range(1100, 1200)).remove(range(1000, 1050)).remove(1050)
    expected = 1051 + model.search(X[51:], X[:9], 3)["item"].ravel()
    assert len(index) == 149
    assert np.array_equal(index.search(X[:9], 3)["item"], expected)
    index.save(tmp_path / "index")
    found = sca.ItemIndex.load(model, tmp_path / "index").search(X[:9], 3)["item"]
    assert list(found) == list(map(str, expected))


def test_each_kind_of_evidence_teaches_the_one_column_that_counts():
    random = np.random.default_rng(0)
    X = random.normal(size=(80, 4))
    a, b, c, d = np.array([random.choice(80, 4, replace=False) for _ in range(600)]).T
    ab, ac, bc, cd = (abs(X[i, 2] - X[j, 2]) for i, j in ((a, b), (a, c), (b, c), (c, d)))
    bands = np.floor(X[:, 2] * 2)
    near = abs(X[:, 2, None] - X[:, 2]) < 0.2
    for evidence in (
        {"y": bands},
        {"pairs": np.column_stack([a, b, np.where(ab < 0.5, 1, -1), np.full(600, 0.5)])},
        {"ratings": np.column_stack([a, b, np.minimum(ab, 2)]), "scale": (2, 0)},
        {"links": np.argwhere(near)},
        {"links": sparse.csr_array(near)},
        {"tags": [{f"band {band}"} for band in bands]},
        {"tags": bands[:, None] == np.unique(bands)},
        {"triplets": np.column_stack([a, b, c])[ab < ac]},
        {"odd_one_out": np.column_stack([a, b, c])[ab < np.minimum(ac, bc)]},
        {"quadruplets": np.column_stack([a, b, c, d])[ab < cd].tolist()},
    ):
        model = sca.SCA(1, gates=False, scaling="common").fit(X, **evidence)
        weights = np.diag(model.matrix())
        assert weights[2] > 0.8 * weights.sum(), evidence.keys()
        assert model.score(X, **evidence) > 0.7, evidence.keys()


def test_items_without_features_get_positions():
    ends = np.random.default_rng(0).integers(20, size=(1500, 3))
    triplets = ends[abs(ends[:, 0] - ends[:, 1]) < abs(ends[:, 0] - ends[:, 2])]
    items = sca.featureless(20)
    assert (
        sca.SCA(1).fit(items, triplets=triplets[:500]).score(items, triplets=triplets[500:]) > 0.9
    )


def test_a_warm_start_keeps_the_shape(planted):
    X, pairs = planted
    model = sca.SCA(2, gates=False, max_iterations=2, holdout="none").fit(X, pairs=pairs)
    early = model.score(X, pairs=pairs)
    model.set_params(components=5, max_iterations=30, warm_start=True).fit(X, pairs=pairs)
    assert model.n_components_ == 2 and model.score(X, pairs=pairs) > early
