import decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sca

TWINS = {(k, k + 1) for k in range(0, 240, 2)}


def in_polars(frame):
    return pl.DataFrame({n: [None if pd.isna(v) else v for v in c] for n, c in frame.items()})


def pairs_in(table):
    return set(zip(table["first"], table["second"], strict=True))


def test_duplicates_are_found_among_rows_that_had_no_labels(people, matcher):
    frame, _ = people
    found = matcher.match(frame)
    assert isinstance(found, pd.DataFrame)
    assert len(pairs_in(found) ^ TWINS) <= 3
    assert np.allclose(found.log_odds, matcher.log_odds(frame, found), atol=1e-3)
    clusters = matcher.clusters(frame)
    assert (clusters[found["first"]] == clusters[found["second"]]).all()
    assert len(matcher.match(frame, threshold=1)) == 0


def test_polars_gives_the_same_model_and_its_own_frames(people, matcher):
    frame, pairs = in_polars(people[0]), in_polars(people[1])
    model = sca.SCA().fit(frame, pairs=pairs)
    assert np.array_equal(model.log_odds(frame, pairs), matcher.log_odds(*people))
    assert isinstance(model.match(frame), pl.DataFrame)
    hits = model.neighbors(frame, top=2)
    assert hits.columns == ["query", "rank", "item", "probability", "log_odds", "component"]
    assert np.mean(hits.filter(rank=1)["item"].to_numpy() == np.arange(240) ^ 1) > 0.98


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f[f.columns[::-1]].assign(note="unused"),
        lambda f: f.convert_dtypes(),
        lambda f: f.astype(object),
        lambda f: f.astype({"city": "category"}),
        lambda f: f.assign(born=f.born.dt.strftime("%Y-%m-%d")),
        lambda f: f.assign(born=f.born.dt.tz_localize("Etc/GMT-9")),
        lambda f: f.assign(height=f.height.map(decimal.Decimal, na_action="ignore")),
        lambda f: in_polars(f).with_columns(
            pl.col("born").cast(pl.Date), pl.col("city").cast(pl.Categorical)
        ),
    ],
)
def test_the_same_cells_score_alike_in_any_types(people, matcher, change):
    frame, pairs = people
    assert np.array_equal(matcher.log_odds(change(frame), pairs), matcher.log_odds(frame, pairs))


def test_a_frame_of_numbers_is_a_matrix_with_names(planted, model):
    X, pairs = planted
    frame = pd.DataFrame(X, columns=[*"abcdef"])
    named = sca.SCA(**model.get_params()).fit(frame, pairs=pairs)
    assert list(named.feature_names_in_) == [*"abcdef"]
    assert np.array_equal(named.log_odds(frame[[*"fedcba"]], pairs), model.log_odds(X, pairs))
    with pytest.raises(sca.Error, match="no column 'b'"):
        named.log_odds(frame.drop(columns="b"), pairs)
    with pytest.raises(sca.Error, match='row 0 of the column "a"'):
        named.log_odds(frame.assign(a=np.nan), pairs)


def test_rows_go_by_their_ids(people, matcher):
    frame, pairs = people
    ids = np.array([f"p{k}" for k in range(240)], object)
    named = pairs.assign(first=ids[pairs["first"]], second=ids[pairs["second"]])
    expected = matcher.log_odds(frame, pairs)
    assert np.array_equal(matcher.log_odds(frame.set_index(ids)[::-1], named), expected)
    with_column = in_polars(frame.assign(id=ids))
    model = sca.SCA(id_column="id").fit(with_column, pairs=named)
    assert np.array_equal(model.log_odds(with_column, named), expected)
    assert ("p238", "p239") in pairs_in(model.match(with_column))


def test_row_numbers_that_could_mislead_are_refused(people, matcher):
    frame, pairs = people
    shuffled = frame.sample(frac=1, random_state=0)
    assert np.array_equal(matcher.log_odds(shuffled, pairs), matcher.log_odds(frame, pairs))
    with pytest.raises(sca.Error, match="could be positions"):
        matcher.log_odds(shuffled, [(0, 1)])
    with pytest.raises(sca.Error, match="no row has the id 0"):
        matcher.log_odds(frame[1:], pairs)
    with pytest.raises(sca.Error, match="two rows have the id 0"):
        matcher.log_odds(pd.concat([frame, frame]), pairs)


def test_two_frames_are_linked_from_pairs_that_the_model_asks_about(people):
    left, right = people[0][::2], people[0][1::2][::-1]
    asked = sca.SCA().pairs_to_label(left, right, count=60)[["first", "second"]]
    asked["similar"] = asked["second"] == asked["first"] + 1
    model = sca.SCA().fit(left, other=right, pairs=asked)
    assert len(pairs_in(model.match(left, right, one_to_one=True)) ^ TWINS) <= 6
    assert not pairs_in(model.pairs_to_label(left, right, labelled=asked)) & pairs_in(asked)
    clusters = model.clusters(left[:50], right, one_to_one=True)
    assert np.mean(clusters[:50] == clusters[:-51:-1]) > 0.9


@pytest.mark.parametrize("library", [pd, pl])
def test_cells_may_be_lists_flags_and_long_codes(library):
    """Each column alone tells the class, unless it is misread."""
    y = np.arange(60) % 2
    noise = np.random.default_rng(0).normal(size=(60, 2)) / 5
    columns = {
        "vector": (noise + np.eye(2)[y]).tolist(),
        "tags": [["all", "odd" if k else "even"] for k in y],
        "flag": [bool(k) for k in y],
        "code": [2**60 + int(k) for k in y],
    }
    for name, cells in columns.items():
        frame = library.DataFrame(
            {name: [*cells, None]}, **({"dtype": object} if library is pd else {})
        )
        assert sca.SCAClassifier().fit(frame, [*y, 0]).score(frame[:60], y) == 1, name


def test_kinds_overrule_types(people):
    frame, pairs = people
    with pytest.raises(sca.Error, match="no such column"):
        sca.SCA(kinds={"zip": "category"}).fit(frame, pairs=pairs)
    with pytest.raises(sca.Error, match='column "name"'):
        sca.SCA(kinds={"name": "number"}).fit(frame, pairs=pairs)
