"""The columns of a frame, as the fields of the library's Table."""

from collections.abc import Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from . import _core
from ._core import Error
from ._frames import Array, Frame, Series, is_gap

EXACT_INTEGERS = 2**53  # Past this, a double would make different codes equal.
TAG_SEPARATOR = ";"


def table_of(frame: Frame, kinds: Mapping[str, str]) -> _core.Table:
    """A column's type settles its kind, but for text, where the library looks at the cells."""
    if unknown := sorted(set(kinds) - set(map(str, frame.columns))):
        raise Error(f"kinds names {unknown[0]!r}, but there is no such column")
    result = _core.Table()
    for name in frame.columns:
        _add(result, str(name), frame.get_column(name), kinds.get(str(name)))
    return result


def _add(result: _core.Table, name: str, column: Series, kind: str | None) -> None:
    dtype = column.dtype
    if dtype == nw.Boolean:
        result.add_numbers(name, _numbers(column), kind or "flag")
    elif dtype.is_numeric() and _is_exact(column):
        result.add_numbers(name, _numbers(column), kind)
    elif dtype in (nw.Date, nw.Datetime):
        # A date is a day on the calendar, so the clock on the wall counts, and not UTC.
        moments = column.cast(nw.Datetime) if dtype == nw.Date else column
        days = moments.dt.replace_time_zone(None).to_numpy() - np.datetime64(0, "D")
        result.add_numbers(name, days / np.timedelta64(1, "D"), kind or "date")
    elif dtype == nw.Duration:
        result.add_numbers(name, column.to_numpy() / np.timedelta64(1, "s"), kind)
    else:
        cells = np.fromiter(column.to_list(), object, len(column))
        if any(isinstance(cell, list | tuple | set | frozenset | np.ndarray) for cell in cells):
            _add_lists(result, name, cells, kind)
        else:
            texts = ["" if gap else str(c) for c, gap in zip(cells, column.is_null(), strict=True)]
            categorical = dtype in (nw.Categorical, nw.Enum) or dtype.is_integer()
            result.add_texts(name, texts, kind or ("category" if categorical else None))


def _is_exact(column: Series) -> bool:
    if not column.dtype.is_integer() or column.null_count() == len(column):
        return True
    return max(-int(column.min()), int(column.max())) <= EXACT_INTEGERS


def _numbers(column: Series) -> Array:
    return np.ascontiguousarray(column.cast(nw.Float64).to_numpy(), np.float64)


def _add_lists(result: _core.Table, name: str, cells: Array, kind: str | None) -> None:
    """Lists of floats are an embedding, and any others are tags."""
    lists = [as_list(cell) for cell in cells]
    first = next((values[0] for values in lists if len(values)), None)
    if kind == "vector" or (kind is None and isinstance(first, float | np.floating)):
        width = max(map(len, lists))
        vectors = np.zeros((len(lists), width), np.float32)
        for row, values in enumerate(lists):
            if len(values) not in (0, width):
                raise Error(
                    f"row {row} of the column {name!r} has {len(values)} numbers, "
                    f"but another has {width}"
                )
            vectors[row, : len(values)] = values
        result.add_vectors(name, _core.dense_items(vectors))
    else:
        texts = [TAG_SEPARATOR.join(sorted(map(str, values))) for values in lists]
        result.add_texts(name, texts, kind or "tags")


def as_list(cell: Any) -> Any:
    """A gap is an empty list, and a lone value is a list of one."""
    if isinstance(cell, list | tuple | np.ndarray):
        return cell
    if isinstance(cell, set | frozenset):
        return sorted(cell, key=str)
    return [] if is_gap(cell) else [cell]
