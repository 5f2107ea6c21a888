"""Data frames of any library, in and out."""

from collections.abc import Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from ._core import Error

Array = NDArray[Any]
Frame = nw.DataFrame[Any]
Series = nw.Series[Any]
Library = Any  # One of nw.Implementation, or None for NumPy.


def as_frame(given: Any) -> Frame | None:
    """Return `given` as a frame, or None if it is not one."""
    if isinstance(given, np.ndarray | list | tuple):
        return None
    frame = nw.from_native(given, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("the frame is lazy: collect it first")
    return frame if isinstance(frame, nw.DataFrame) else None


def library_of(given: Any) -> Library:
    """Return the library of a frame or a series."""
    wrapped = nw.from_native(given, pass_through=True, allow_series=True)
    return wrapped.implementation if isinstance(wrapped, nw.DataFrame | nw.Series) else None


def columns_of(given: Any, name: str) -> list[Array]:
    """Split a frame, an array or a list of rows into columns, each of its own type."""
    if (frame := as_frame(given)) is not None:
        return [column.to_numpy() for column in frame.iter_columns()]
    if hasattr(given, "to_frame") and getattr(given, "nlevels", 1) > 1:  # A pandas MultiIndex.
        return columns_of(given.to_frame(index=False, name=range(given.nlevels)), name)
    rows = np.asarray(given, dtype=object if isinstance(given, list | tuple) else None)
    if rows.ndim != 2:
        raise Error(f"{name} must have rows and columns, but has the shape {rows.shape}")
    if rows.dtype != object:
        return list(rows.T)
    return [narrowed(column) for column in rows.T]


def narrowed(values: Array) -> Array:
    """Give an array of objects a numeric type, if all of them are numbers."""
    if values.dtype == object and all(isinstance(v, int | float | np.number) for v in values):
        return np.array(values.tolist(), dtype=None if len(values) else np.int64)
    return values


def is_gap(value: object) -> bool:
    """Whether a value is None, NaN, NaT or pandas' NA, which cannot say if it equals itself."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def gaps_in(values: Array) -> Array:
    """Mark the values that are missing."""
    if values.dtype.kind in "OT":
        return np.fromiter(map(is_gap, values), bool, len(values))
    return np.asarray(values != values)


def table(columns: Mapping[str, Array], library: Library) -> Any:
    """Return the columns as a frame of that library, or as a structured array."""
    if library is not None:
        # Polars keeps an array of objects opaque, but finds the type of a list.
        listed = {n: c.tolist() if c.dtype == object else c for n, c in columns.items()}
        return nw.from_dict(listed, backend=library).to_native()
    rows = len(next(iter(columns.values())))
    result = np.empty(rows, [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        result[name] = column
    return result


def ranks_within(groups: Array) -> Array:
    """Count from 1 within each run of a sorted array."""
    return np.asarray(np.arange(1, len(groups) + 1) - np.searchsorted(groups, groups))
