"""The package, the program and C++ share their files. The program loads them as C++ users do."""

import numpy as np
import pandas as pd
from conftest import ROOT

import sca


def agree_both_ways(program, model, X, pairs, items, options=""):
    pd.DataFrame(pairs).set_axis(["first", "second", "similar"], axis=1).to_csv(
        "p.csv", index=False
    )
    model.save("ours.json")
    program(f"fit --model its.json --items {items} --pairs p.csv --quiet {options}")
    for name in ("ours.json", "its.json"):
        printed = program(f"predict --model {name} --items {items} --pairs p.csv --log-odds")
        loaded = sca.load(name)
        assert np.allclose(loaded.log_odds(X, pairs), printed.log_odds, atol=1e-4)
        assert np.array_equal(loaded.is_similar(X, pairs), printed.similar)
    assert np.array_equal(sca.load("ours.json").log_odds(X, pairs), model.log_odds(X, pairs))


def test_arrays(program, planted, model):
    X, pairs = planted
    np.save("items.npy", X)
    agree_both_ways(program, model, X, pairs, "items.npy", "--components 2")


def test_frames(program, people, matcher):
    frame, pairs = people
    frame.to_csv("items.csv", index=False)
    agree_both_ways(program, matcher, frame, pairs, "items.csv")


def test_a_released_file_opens_with_its_names():
    model = sca.load(ROOT / "tests/io/fixtures/model_v1.json")
    assert model.n_features_in_ == len(model.feature_names_in_) == len(model.matrix())
