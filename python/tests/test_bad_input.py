import copy

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sca


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        ({}, "Give class labels as y"),
        ({"y": [0, 1], "links": [(0, 1)]}, "one kind of evidence"),
        ({"y": [0, 1, 1]}, "3 labels for 200 items"),
        ({"y": np.linspace(0, 1, 200)}, "continuous"),
        ({"pairs": []}, "there are no pairs"),
        ({"pairs": [(0, 1)]}, "first, second, similar"),
        ({"pairs": [(0, 1, 1), (0, 200, 0)]}, "only 200 items"),
        ({"pairs": [(0, 1, 1), (0, -1, 0)]}, "rows run from 0"),
        ({"pairs": [(0, 1, 1), (0, 2**32, 0)]}, "rows run from 0"),
        ({"pairs": [(0, 1, 1), (0, 2.5, 0)]}, "2.5 is no row number"),
        ({"pairs": [("ann", "bob", 1)]}, "'ann' is no row number"),
        ({"pairs": [(0, 1, 1), (0, 2, 0.3)]}, "grades as ratings"),
        ({"pairs": [(0, 1, 1), (0, 2, None)]}, "missing in row 1"),
        ({"pairs": [(0, 1, 1), (0, 2, 0), (0, 3, -1)]}, "both 0 and -1"),
        ({"pairs": [(0, 1, "yes")]}, "must be a number, or True or False"),
        ({"pairs": pd.DataFrame([(0, 1, 0.9, 1)], columns=[*"abps"])}, "one named weight"),
        ({"ratings": [(0, 1, 3)]}, "go with scale"),
        ({"links": [(0, 1, 0)]}, "must have two"),
        ({"tags": np.full((200, 2), 7)}, "only 0 and 1"),
        ({"links": [(0, 1)], "other": np.ones((2, 6))}, "goes with pairs or ratings"),
        ({"pairs": [(200, 0, 1)], "other": np.ones((2, 6))}, "row 200 of X"),
    ],
)
def test_bad_evidence_is_named_and_leaves_the_model_as_it_was(planted, model, evidence, cause):
    X, pairs = planted
    refitted = copy.copy(model)
    with pytest.raises(sca.Error, match=cause):
        refitted.fit(X, **evidence)
    assert np.array_equal(refitted.log_odds(X, pairs), model.log_odds(X, pairs))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"components": 0}, "from 1 to 64"),
        ({"components": 2.5}, "components is 2.5, but must be a whole number"),
        ({"scaling": "minmax"}, "one of standardize, common"),
        ({"gates": "no"}, "True or False"),
        ({"seed": -1}, "0 or more"),
        ({"threads": -1}, "0 for all"),
    ],
)
def test_a_bad_option_is_named(planted, options, cause):
    with pytest.raises(ValueError, match=cause):
        sca.SCA(**options).fit(planted[0], pairs=planted[1])


def test_a_misspelt_keyword_is_a_type_error(planted):
    with pytest.raises(TypeError, match="'pair'"):
        sca.SCA().fit(planted[0], pair=planted[1])


def test_a_damaged_sparse_matrix_is_refused(planted, model):
    damaged = sparse.csr_array(planted[0])
    damaged.indices[3] = 1000
    with pytest.raises(sca.Error, match="damaged"):
        model.log_odds(damaged, [(0, 1)])


def test_there_is_no_such_component(planted, model):
    for call in (model.matrix, lambda k: model.transform(planted[0], k)):
        with pytest.raises(sca.Error, match="no component 2"):
            call(2)


def test_files_that_are_no_models_are_neither_read_nor_replaced(model, tmp_path):
    path = tmp_path / "items.csv"
    with pytest.raises(FileNotFoundError):
        sca.load(path)
    path.write_text("a,b\n1,2\n")
    with pytest.raises(sca.Error, match="not an sca model"):
        sca.load(path)
    with pytest.raises(sca.Error, match="is not a model"):
        model.save(path)
    assert path.read_text() == "a,b\n1,2\n"
