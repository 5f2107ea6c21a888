import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import clone, config_context
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import sca


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("estimator", [sca.SCA, sca.SCAClassifier])
def test_every_check_passes(estimator):
    results = check_estimator(estimator(), on_fail=None)
    others = {r["check_name"]: r["exception"] for r in results if r["status"] != "passed"}
    assert not others
    assert len(results) > 40


def test_a_pipeline_beats_plain_neighbours_among_noise():
    X, y = load_wine(return_X_y=True)
    X = np.hstack([X, np.random.default_rng(0).normal(size=(len(X), 40))])
    plain, learned = (
        cross_val_score(make_pipeline(step, KNeighborsClassifier(1)), X, y, cv=3).mean()
        for step in (StandardScaler(), sca.SCA())
    )
    assert learned > plain + 0.05


def test_a_pipeline_passes_pairs_on(planted, model):
    X, pairs = planted
    with config_context(enable_metadata_routing=True):
        routed = make_pipeline(clone(model).set_fit_request(pairs=True)).fit(X, pairs=pairs)
    assert np.array_equal(routed.transform(X), model.transform(X))
    pipeline = make_pipeline("passthrough", sca.SCA(**model.get_params()))
    assert np.array_equal(pipeline.fit(X, sca__pairs=pairs).transform(X), model.transform(X))


@pytest.mark.parametrize("estimator", [sca.SCA, sca.SCAClassifier])
def test_a_grid_search_is_the_same_in_several_jobs(estimator):
    X, y = load_wine(return_X_y=True, as_frame=True)
    grid = {"components": np.arange(1, 3), "gates": np.array([False])}
    one, two = (GridSearchCV(estimator(), grid, cv=2, n_jobs=n).fit(X, y) for n in (1, 2))
    assert np.array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])
    assert two.best_score_ > 0.9


def test_pickles_keep_the_bits(people, matcher):
    frame, pairs = people
    again = pickle.loads(pickle.dumps(matcher))
    assert np.array_equal(again.log_odds(frame, pairs), matcher.log_odds(frame, pairs))
    assert again.report_ == matcher.report_


def test_a_classifier_outlives_changes_to_its_items():
    X, y = load_wine(return_X_y=True)
    queries = X.copy()
    classifier = sca.SCAClassifier(1).fit(X, y)
    before = classifier.predict_proba(queries)
    X[:] = 0
    again = pickle.loads(pickle.dumps(classifier)).set_params(threads=1)
    assert np.array_equal(again.predict_proba(queries), before)


def test_classes_may_be_text_with_gaps_and_come_in_any_order():
    X, y = load_wine(return_X_y=True)
    names = np.array(["z", "a", "m"], object)[y]
    known = pd.Series(names, dtype="string").mask(np.arange(len(y)) % 3 == 0)
    classifier = sca.SCAClassifier(1).fit(X, known)
    assert list(classifier.classes_) == ["a", "m", "z"]
    assert classifier.score(X[::3], names[::3]) > 0.9
    again = sca.SCAClassifier.from_model(classifier.model_, X, known.tolist())
    assert np.array_equal(again.predict_proba(X), classifier.predict_proba(X))


def test_transform_can_give_frames(planted, model):
    framed = pickle.loads(pickle.dumps(model)).set_output(transform="pandas")
    result = framed.transform(planted[0])
    assert result.columns[0] == "sca0_0" and result.columns[-1].startswith("sca1_")
    assert np.array_equal(result, model.transform(planted[0]))
