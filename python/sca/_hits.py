"""The hits of a search, as a table."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._frames import Array, table
from ._items import Items

# It matches Found in hits.hpp.
HIT = np.dtype([("item", "i8"), ("probability", "f8"), ("log_odds", "f8"), ("component", "i8")])


def hits_table(found: Array, queries: Items, ids_of: Callable[[Array], Array] | None) -> Any:
    """Arrays get a row of hits for each query, and frames a row for each hit."""
    hits = found.view(HIT)
    if queries.library is None and ids_of is None:
        return hits
    count, top = hits.shape
    rows = hits.ravel()
    columns = {
        "query": queries.ids_of(np.repeat(np.arange(count), top)),
        "rank": np.tile(np.arange(1, top + 1), count),
        "item": rows["item"] if ids_of is None else ids_of(rows["item"]),
    }
    columns |= {name: rows[name] for name in ("probability", "log_odds", "component")}
    return table(columns, queries.library)
