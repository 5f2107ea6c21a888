"""Reasons as tables, and a model's sentences."""

import html
from typing import Any

import numpy as np

from . import _core
from ._frames import Array, table
from ._items import Items

# They match Leader and Reason in explaining.cpp.
LEADER = np.dtype([("probability", "f8"), ("component", "i8"), ("share", "f8")])
REASON = np.dtype([("pair", "i8"), ("component", "i8"), ("share", "f8"), ("evidence", "f8")])


def explanations(model: _core.Model, items: Items, rows: Array) -> Any:
    """See `SCA.explain`."""
    found, fields = model.leaders(items.view, rows)
    columns = {name: found.view(LEADER)[name] for name in LEADER.fields or ()}
    columns["reasons"] = np.array([", ".join(names) for names in fields], object)
    return items.table_of_pairs(rows, columns)


def reasons(model: _core.Model, items: Items, rows: Array) -> Any:
    """See `SCA.reasons`."""
    found, fields = model.reasons(items.view, rows)
    parts = found.view(REASON)
    columns = {name: parts[name] for name in ("component", "share")}
    columns |= {"field": np.array(fields, object), "evidence": parts["evidence"]}
    return items.table_of_pairs(rows[parts["pair"]], columns)


def side_by_side(model: _core.Model, items: Items, rows: Array) -> Any:
    """See `SCA.side_by_side`."""
    lines = np.array(model.side_by_side(items.view, rows), object).reshape(-1, 5)
    columns = dict(zip(("field", "first", "second", "verdict"), lines.T, strict=False))
    return table(columns | {"evidence": lines[:, 4].astype(float)}, items.library)


class Sentences:
    """What a model's components mean. Writing that can take as long as a small fit, so it waits.

    Until then this refers to the training items. If they have changed, there are no sentences.
    """

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._pending: tuple[_core.Model, _core.ItemView, _core.Source, int, int] | None = None

    @classmethod
    def later(
        cls, model: _core.Model, items: _core.ItemView, source: _core.Source, seed: int
    ) -> "Sentences":
        """Note what they will be written from."""
        sentences = cls()
        sentences._pending = model, items, source, seed, items.fingerprint()
        return sentences

    def __str__(self) -> str:
        if pending := self._pending:
            model, items, source, seed, fingerprint = pending
            try:
                if items.fingerprint() == fingerprint:
                    self._text = model.describe(items, source, seed)
            except _core.Error:  # Such as for a NaN that the items have since been given.
                pass
            self._pending = None
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return Sentences, (str(self),)

    def shown_above(self, bundle: dict[str, str]) -> dict[str, str]:
        """Add them to what a notebook shows of an estimator."""
        lines = str(self).splitlines()
        shown = {"text/plain": "\n".join([bundle["text/plain"], *lines])}
        if "text/html" in bundle:
            listed = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
            # The classes keep a notebook from reading the dollar signs of users' text as formulas.
            classes = "tex2jax_ignore mathjax_ignore"
            shown["text/html"] = f'<ul class="{classes}">{listed}</ul>{bundle["text/html"]}'
        return shown
