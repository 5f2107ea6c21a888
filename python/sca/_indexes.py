"""Items that are prepared once, and searched many times."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from . import _core
from ._frames import Array
from ._hits import hits_table
from ._sca import SCA


class SearchIndex:
    """Exact search among the rows of X, which may be any items. A later fit does not change it."""

    def __init__(self, model: SCA, X: Any) -> None:
        items = model._read(X)
        self._model = model._snapshot()
        self._index = model._fitted().search_index(items.view)
        self._namer = items.namer

    def __len__(self) -> int:
        return self._index.size

    def search(self, queries: Any, top: int = 10, component: int | None = None) -> Any:
        """Return what `SCA.search` does."""
        asked = self._model._read(queries)
        return hits_table(self._index.search(asked.view, top, component), asked, self._namer)


class ItemIndex:
    """An index of numeric items that can grow, shrink and be saved. It starts empty.

    If it is `approximate`, it searches graphs where that is quicker, and tunes them to find 99% of
    the ten best hits.
    """

    def __init__(self, model: SCA, approximate: bool = False) -> None:
        self._model = model._snapshot()
        self._index = _core.ItemIndex(model._fitted(), bool(approximate))
        self._numbered = True  # The library keeps ids as text.

    @classmethod
    def load(cls, model: SCA, path: str | os.PathLike[str]) -> Self:
        """Read a file from `save`, the program or C++. Any ids that it has are text."""
        os.stat(path)  # A missing file gets Python's usual error.
        loaded = cls(model)
        loaded._index = _core.ItemIndex(model._fitted(), path)
        loaded._numbered = False
        return loaded

    def __len__(self) -> int:
        return self._index.size

    def add(self, X: Any, ids: Iterable[str | int] | None = None) -> Self:
        """Add items, each in the place of any that has its id.

        The ids are `ids`, or else those that a frame has. Without any, items are numbered from 0
        as they come.
        """
        items = self._model._read(X)
        given = items.ids if ids is None else ids
        names = [] if given is None else list(given)
        self._numbered &= all(isinstance(name, int | np.integer) for name in names)
        self._index.add(items.view, list(map(str, names)))
        return self

    def remove(self, ids: Iterable[str | int] | str | int) -> Self:
        """Remove the items that have these ids or numbers."""
        self._index.remove([str(ids)] if np.isscalar(ids) else list(map(str, ids)))  # type: ignore[arg-type]
        return self

    def search(self, queries: Any, top: int = 10, component: int | None = None) -> Any:
        """Return what `SCA.search` does."""
        asked = self._model._read(queries)
        found = self._index.search(asked.view, top, component)
        return hits_table(found, asked, self._ids if self._index.has_ids else None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the items and any graphs. The model is not part of the file."""
        self._index.save(path)

    def _ids(self, numbers: Array) -> Array:
        texts = self._index.ids(np.ascontiguousarray(numbers))
        return np.array(texts, np.int64 if self._numbered else object)
