"""What users know about their items, as the library's supervision."""

from collections.abc import Iterable
from typing import Any, TypedDict

import numpy as np
from scipy import sparse
from sklearn.utils.validation import column_or_1d

from ._core import Error, Source
from ._fields import as_list
from ._frames import Array, columns_of, gaps_in, narrowed
from ._items import Items, Joined, Sides


class Evidence(TypedDict, total=False):
    """See `SCA.fit`."""

    pairs: Any
    ratings: Any
    scale: tuple[float, float]
    links: Any
    tags: Any
    triplets: Any
    odd_one_out: Any
    quadruplets: Any


COMPARISONS = {
    "triplets": ("anchor", "closer", "farther"),
    "odd_one_out": ("first", "second", "odd"),
    "quadruplets": ("first", "second", "third", "fourth"),
}


def source_of(items: Items, y: Any, evidence: Evidence) -> Source:
    """Read the one kind of evidence that was given."""
    if unknown := evidence.keys() - Evidence.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {kind: value for kind, value in evidence.items() if value is not None}
    scale = given.pop("scale", None)
    if y is not None:
        given["y"] = y
    if not given:
        raise Error(
            "this requires y to be passed, but the target y is None. Give class labels as y, or "
            "give pairs, ratings, links, tags, triplets, odd_one_out or quadruplets"
        )
    if len(given) > 1:
        raise Error(f"give one kind of evidence, and not {' and '.join(given)}")
    ((kind, value),) = given.items()
    if (kind == "ratings") != (scale is not None):
        raise Error("ratings go with scale=(least_alike, most_alike), and nothing else does")

    if isinstance(items, Joined) and kind not in ("pairs", "ratings"):
        raise Error(f"other goes with pairs or ratings. For {kind}, join the two tables into one")

    match kind:
        case "y":
            return labels_of(*classes_of(value))
        case "pairs":
            return labelled_pairs(items, value)
        case "ratings":
            rows, (ratings,), weights = _split(items, value, kind, ("first", "second"), "rating")
            return Source.ratings(rows, _numbers(ratings, "a rating"), weights, *scale)
        case "links":
            return Source.links(_links(items, value))
        case "tags":
            return Source.tags(_tags(value))
    rows, _, weights = _split(items, value, kind, COMPARISONS[kind])
    source: Source = getattr(Source, kind)(rows, weights)
    return source


def classes_of(y: Any) -> tuple[Array, Array]:
    """Return the sorted classes, and each row's position among them, or -1 for a gap."""
    # NumPy would turn a NaN among text into "nan".
    listed = isinstance(y, list | tuple)
    y = narrowed(column_or_1d(np.asarray(y, dtype=object if listed else None), warn=True))
    known = ~gaps_in(y)
    labels = narrowed(y[known])
    if not len(labels):
        raise Error("y has no label: it is empty, or all NaN")
    classes, numbers = np.unique(labels, return_inverse=True)
    if (
        classes.dtype.kind == "f"
        and not (np.isfinite(classes) & (classes == classes.round())).all()
    ):
        raise Error(
            "Unknown label type: y is continuous or has infinity, but must hold class labels"
        )
    codes = np.full(len(y), -1, np.int64)
    codes[known] = numbers
    return classes, codes


def labels_of(classes: Array, codes: Array) -> Source:
    """The library names classes by text, which must not be empty."""
    return Source.labels(codes, [str(name) or '""' for name in classes])


def labelled_pairs(items: Items | Sides, given: Any) -> Source:
    """Read rows of (first, second, similar), and perhaps a weight."""
    rows, (labels,), weights = _split(items, given, "pairs", ("first", "second"), "similar")
    labels = _numbers(labels, "whether a pair is similar")
    if len(wrong := np.flatnonzero((labels != 0) & (np.abs(labels) != 1))):
        raise Error(
            f"pair {wrong[0]} has the label {labels[wrong[0]]}, but it must be True or 1 for "
            "similar, or else False, 0 or -1. Give grades as ratings"
        )
    if (labels == 0).any() and (labels == -1).any():
        raise Error("the pairs' labels have both 0 and -1: leave out the pairs that are unknown")
    return Source.pairs(rows, labels == 1, weights)


def _split(
    items: Items | Sides,
    given: Any,
    kind: str,
    roles: tuple[str, ...],
    value: str | None = None,
) -> tuple[Array, list[Array], Array]:
    """Return the positions that fill the roles, the column of values if any, and the weights."""
    wanted = [*roles, value] if value else list(roles)
    columns = columns_of(given, kind) if len(given) else [np.zeros(0, np.int64)] * len(wanted)
    extra = [str(name) for name in list(getattr(given, "columns", ()))[len(wanted) :]]
    # A frame says what its columns are, so a stray one is not taken for weights.
    if len(columns) - len(wanted) not in (0, 1) or extra not in ([], ["weight"]):
        found = extra and list(given.columns)
        raise Error(
            f"{kind} has {found or len(columns)} as its columns, but must have these, in order: "
            f"{', '.join(wanted)}, and optionally one named weight"
        )
    weights = columns.pop() if len(columns) > len(wanted) else np.ones(len(columns[0]))
    rows = items.locate(columns[: len(roles)], given)
    return rows, columns[len(roles) :], _numbers(weights, "a weight")


def _numbers(column: Array, what: str) -> Array:
    if len(gaps := np.flatnonzero(gaps_in(column))):
        raise Error(f"{what} is missing in row {gaps[0]}: fill it in, or leave that row out")
    try:
        return np.ascontiguousarray(column, np.float64)
    except (TypeError, ValueError) as error:
        raise Error(f"{what} must be a number, or True or False ({error})") from None


def _links(items: Items, given: Any) -> Array:
    if sparse.issparse(given):
        if given.shape != (items.view.rows,) * 2:
            raise Error(
                f"a matrix of links is {given.shape}, but there are {items.view.rows} items"
            )
        return np.column_stack(given.nonzero()).astype(np.int64)
    columns = columns_of(given, "links")
    if len(columns) != 2:
        raise Error(
            f"links has {len(columns)} columns, but must have two, or be a sparse matrix. "
            "Give labelled pairs as pairs"
        )
    return items.locate(columns, given)


def _tags(given: Any) -> list[list[int]]:
    """A matrix has a column for each tag. Anything else lists each item's tags."""
    lists: Iterable[Any]
    if len(getattr(given, "shape", ())) == 2:
        matrix = sparse.csr_array(given if sparse.issparse(given) else np.asarray(given))
        if not np.isin(matrix.data, (0, 1)).all():
            raise Error("a matrix of tags must hold only 0 and 1. Or give a list for each item")
        lists = (matrix != 0).tolil().rows
    else:
        lists = map(as_list, given.to_list() if hasattr(given, "to_list") else given)
    numbers: dict[object, int] = {}
    return [[numbers.setdefault(tag, len(numbers)) for tag in tags] for tags in lists]
