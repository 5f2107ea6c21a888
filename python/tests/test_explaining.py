import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import sca


def test_reasons_name_the_columns_that_were_planted(planted, model):
    X, pairs = planted
    gaps = (X[pairs[:, 0]] - X[pairs[:, 1]]) ** 2
    chosen = pairs[(gaps[:, 2:4].sum(1) < 0.3) & (gaps[:, :2].sum(1) > 3)]
    frame = pd.DataFrame(X, columns=[*"abcdef"])
    named = sca.SCA(**model.get_params()).fit(frame, pairs=pairs)
    found = named.explain(frame, chosen)
    assert len(found) > 10 and all({*text.split(", ")[:2]} == {"c", "d"} for text in found.reasons)
    assert np.allclose(found.probability, model.similarity(X, chosen), atol=1e-4)

    reasons = named.reasons(frame, chosen[:1])
    assert reasons.groupby("component").share.first().sum() == pytest.approx(1)
    assert {*reasons.field[:2]} == {"c", "d"}
    assert len(model.explain(X, [])) == 0
    alone = frame.iloc[chosen[0, :2]].reset_index(drop=True)
    assert np.allclose(named.reasons(alone, [(0, 1)]).evidence, reasons.evidence)


def test_a_pair_is_shown_side_by_side(people, matcher):
    frame = people[0].sample(frac=1, random_state=0)
    lines = matcher.side_by_side(frame, 4, 5).set_index("field")
    assert list(lines.loc["name", ["first", "second"]]) == list(frame.name[[4, 5]])
    assert "agrees" in set(lines.verdict)


def test_sentences_are_shown_saved_and_pickled(tmp_path):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X = X.rename(columns=lambda name: f"<b>{name}")
    classifier = sca.SCAClassifier(1).fit(X, y)
    (sentence,) = pickle.loads(pickle.dumps(classifier)).model_.sentences()
    assert "<b>petal" in sentence
    classifier.model_.save(tmp_path / "model.json")
    assert sca.load(tmp_path / "model.json").sentences() == [sentence]
    for estimator in (classifier, classifier.model_):
        shown = estimator._repr_mimebundle_()
        assert sentence in shown["text/plain"]
        assert "&lt;b&gt;petal" in shown["text/html"] and "<b>petal" not in shown["text/html"]


@pytest.mark.parametrize("factor", [100, np.nan])
def test_items_that_changed_after_the_fit_give_no_sentences(factor):
    X, y = load_iris(return_X_y=True)
    model = sca.SCA(1).fit(X, y)
    X *= factor
    assert model.sentences() == []


def test_the_report_names_rows_and_classes_as_the_caller_does(tmp_path):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X, y = X.rename(index="flower {}".format), y.map("<i>species {}".format)
    page = sca.SCA(2).fit(X, y).report(X, y, path=tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == page
    assert "flower " in page and "species 2" in page and "<i>species" not in page
