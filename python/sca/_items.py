"""What users pass as X, as the library's items."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from . import _core
from ._core import Error
from ._fields import table_of
from ._frames import Array, Frame, Library, as_frame, columns_of, library_of, table

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
POSITION = np.dtype(np.int64)


@dataclass(frozen=True)
class Featureless:
    """See `featureless`."""

    count: int


def featureless(count: int) -> Featureless:
    """Stand for `count` items that have no features, so that a model learns a position for each."""
    return Featureless(count)


class Items:
    """A view for the library, and how the caller names its rows and columns."""

    names: Sequence[str] = ()  # Of the columns.
    fields: _core.Table | None = None  # If the view is of a table.
    library: Library = None
    ids: Array | None = None  # None if rows go by their positions.
    has_id_column = False
    indexed = False  # Whether the ids are a pandas index, which the caller may have overlooked.

    def __init__(self, view: _core.ItemView) -> None:
        self.view = view

    def ids_of(self, rows: Array) -> Array:
        """Name rows as the caller does."""
        return rows if self.ids is None else self.ids[rows]

    @property
    def namer(self) -> Callable[[Array], Array] | None:
        """The same as a function, unless rows go by their positions."""
        return None if self.ids is None else self.ids.__getitem__

    def titles(self) -> list[str]:
        """Name every row for a reader."""
        return list(map(str, self.ids_of(np.arange(self.view.rows)).tolist()))

    def pairs(self, given: Any) -> Array:
        """Return the positions that rows of (first, second) name. Further columns are ignored."""
        if self.ids is None and _are_positions(given):
            return given  # type: ignore[no-any-return]
        return self._read_pairs(given)

    def table_of_pairs(self, rows: Array, columns: Mapping[str, Array]) -> Any:
        """Return results about the pairs at these positions."""
        return Sides(self).table(rows[:, 0], rows[:, 1], columns)

    def _read_pairs(self, given: Any) -> Array:
        columns = columns_of(given, "pairs") if len(given) else [np.zeros(0, POSITION)] * 2
        if len(columns) < 2:
            raise Error("pairs must have two columns: first and second")
        return self.locate(columns[:2], given)

    def locate(self, columns: Sequence[Array], source: Any) -> Array:
        """Return the positions that columns of ids name. They were taken from `source`."""
        if self.ids is None:
            return np.column_stack([_whole(column) for column in columns])
        try:
            found = [[self._positions[one] for one in column.tolist()] for column in columns]
        except KeyError as missing:
            where = "the frame's index" if self.indexed else "id_column"
            raise Error(f"no row has the id {missing}: rows are named by {where}") from None
        rows = np.array(found, POSITION).T
        if self.indexed and library_of(source) is None:
            _refuse_ambiguity(np.column_stack(columns), rows, len(self.ids))
        return rows

    @cached_property
    def _positions(self) -> dict[object, int]:
        positions: dict[object, int] = {}
        for row, one in enumerate(self.ids_of(np.arange(self.view.rows)).tolist()):
            if positions.setdefault(one, row) != row:
                advice = ": call reset_index(drop=True) on the frame" * self.indexed
                raise Error(f"two rows have the id {one!r}{advice}")
        return positions


class Sides:
    """One set of items, or two. With two, a pair names a row of the first and one of the second."""

    def __init__(self, first: Items, second: Items | None = None) -> None:
        self.first, self.second = first, second

    @property
    def views(self) -> tuple[_core.ItemView, _core.ItemView | None]:
        """Those of both sets."""
        return self.first.view, None if self.second is None else self.second.view

    def locate(self, columns: Sequence[Array], source: Any) -> Array:
        """Return the position of each row in its own set."""
        if self.second is None:
            return self.first.locate(columns, source)
        parts = {"X": self.first, "other": self.second}
        found = []
        for (name, part), column in zip(parts.items(), columns, strict=True):
            found.append(rows := part.locate([column], source))
            if len(wrong := rows[(rows < 0) | (rows >= part.view.rows)]):
                raise Error(f"a pair names row {wrong[0]} of {name}, which has {part.view.rows}")
        return np.hstack(found)

    def table(self, first: Array, second: Array, columns: Mapping[str, Array]) -> Any:
        """Return results about pairs, whose rows are named as the caller names them."""
        ids = {
            "first": self.first.ids_of(first),
            "second": (self.second or self.first).ids_of(second),
        }
        return table(ids | dict(columns), self.first.library)


class Joined(Items):
    """Two sets of items as one, in which the rows of the second follow those of the first."""

    def __init__(self, first: Items, second: Items) -> None:
        self.parts, self.sides = (first, second), Sides(first, second)
        self.starts = np.array([0, first.view.rows])
        self.names, self.library = first.names, first.library
        self.has_id_column = first.has_id_column and second.has_id_column
        if first.fields and second.fields:
            first.fields.append(second.fields)
            super().__init__(first.fields.view())
        else:
            super().__init__(_core.stacked(first.view, second.view))

    def titles(self) -> list[str]:
        return [title for part in self.parts for title in part.titles()]

    def pairs(self, given: Any) -> Array:
        return self._read_pairs(given)

    def locate(self, columns: Sequence[Array], source: Any) -> Array:
        return np.asarray(self.sides.locate(columns, source) + self.starts)

    def table_of_pairs(self, rows: Array, columns: Mapping[str, Array]) -> Any:
        first, second = (rows - self.starts).T
        return self.sides.table(first, second, columns)


def _are_positions(given: Any) -> bool:
    plain = type(given) is np.ndarray and given.dtype == POSITION and given.ndim == 2
    return plain and given.shape[1] >= 2


def _refuse_ambiguity(given: Array, rows: Array, count: int) -> None:
    """After a shuffle or a filter, bare numbers may be meant as labels or as positions."""
    if given.dtype.kind in "iuf" and (given != rows).any() and given.max() < count:
        raise Error(
            "these row numbers could be positions, or labels of the frame's index. For positions, "
            "call reset_index(drop=True) on the frame. For labels, give them as a frame or a series"
        )


def _whole(column: Array) -> Array:
    if column.dtype.kind in "iu":
        return column.astype(POSITION, copy=False)
    if column.dtype.kind == "f":
        wrong = column[~(np.abs(column) < 2**53) | (column != np.floor(column))]
        if not len(wrong):
            return column.astype(POSITION)
    else:
        wrong = column
    raise Error(
        f"{wrong[:1].tolist()[0]!r} is no row number. To name rows by ids, give a frame that has "
        "them as its index, or set id_column"
    )


def read_items(
    X: Any,
    id_column: str | None = None,
    kinds: Mapping[str, str] | None = None,
    names: Sequence[str] = (),
    tabular: bool = False,
) -> Items:
    """Read X. A fitted model gives the `names` of its columns, and says if it took a table."""
    # scikit-learn's checks cost more than scoring a few pairs, and the library makes its own.
    if type(X) is np.ndarray and X.dtype in FLOATS and X.ndim == 2 and X.size and X.flags.aligned:
        return Items(_core.dense_items(X))
    if isinstance(X, Featureless):
        return Items(_core.featureless(X.count))
    if (frame := as_frame(X)) is not None:
        return _read_frame(frame, id_column, kinds or {}, names, tabular)
    return Items(_view_of(X))


def _view_of(X: Any) -> _core.ItemView:
    X = check_array(X, accept_sparse="csr", dtype=FLOATS, ensure_all_finite=False)
    if not sparse.issparse(X):
        return _core.dense_items(np.require(X, requirements="A"))
    if max(X.nnz, X.shape[1]) >= 2**31:
        raise Error("the sparse matrix is past the limit of 2^31 - 1 columns or stored values")
    columns, starts = (np.ascontiguousarray(part, np.int32) for part in (X.indices, X.indptr))
    return _core.sparse_items(np.ascontiguousarray(X.data), columns, starts, X.shape[1])


def _read_frame(
    frame: Frame,
    id_column: str | None,
    kinds: Mapping[str, str],
    names: Sequence[str],
    tabular: bool,
) -> Items:
    index = nw.maybe_get_index(frame)
    ids = None
    if id_column in frame.columns:
        ids, index = frame.get_column(id_column).to_numpy(), None
        frame = frame.drop(id_column)
    elif index is not None and not np.array_equal(index, np.arange(len(frame))):
        ids = index.to_numpy()

    named = all(isinstance(name, str) for name in frame.columns)
    if names and named:
        if missing := [name for name in names if name not in frame.columns]:
            raise Error(f"the frame has no column {missing[0]!r}, which the model was fitted on")
        frame = frame[:, list(names)]
    if 0 in frame.shape:
        raise Error(f"the frame has {frame.shape[0]} rows and {frame.shape[1]} columns of features")

    numeric = not (tabular or kinds) and all(t.is_float() for t in frame.schema.dtypes())
    if numeric and not np.isnan(values := frame.to_numpy().astype(float, copy=False)).any():
        items = Items(_view_of(values))
    else:
        fields = table_of(frame, kinds)
        items = Items(fields.view())
        items.fields = fields
    items.has_id_column = ids is not None and index is None
    items.names = frame.columns if named else ()
    items.library, items.ids, items.indexed = frame.implementation, ids, index is not None
    return items
