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


class Training:
    """What a model was fitted on. Describing it can take longer than a small fit, so that waits."""

    def __init__(self, items: _core.ItemView, source: _core.Source, seed: int) -> None:
        self.items, self.source, self.seed = items, source, seed
        self.fingerprint = items.fingerprint()

    def describe(self, model: _core.Model) -> _core.Model:
        """Give the model its sentences and its usual pair, unless the items have changed."""
        try:
            unchanged = self.items.fingerprint() == self.fingerprint
            return model.described(self.items, self.source, self.seed) if unchanged else model
        except _core.Error:  # The items now have a NaN, say.
            return model


def with_sentences(bundle: dict[str, str], sentences: list[str]) -> dict[str, str]:
    """Add them to what a notebook shows of an estimator."""
    shown = {"text/plain": "\n".join([bundle["text/plain"], *sentences])}
    if "text/html" in bundle:
        listed = "".join(f"<li>{html.escape(line)}</li>" for line in sentences)
        # The classes keep a notebook from reading the dollar signs of users' text as formulas.
        classes = "tex2jax_ignore mathjax_ignore"
        shown["text/html"] = f'<ul class="{classes}">{listed}</ul>{bundle["text/html"]}'
    return shown
