"""What users have of relations, as the data of sca::relational."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from scipy import sparse

from . import _core
from ._core import Error
from ._frames import Array, as_frame, columns_of, gaps_in, narrowed


class Relation:
    """Numbers in the cells of a matrix or a tensor. By default, unlisted cells are missing.

    Parameters
    ----------
    cells : frame, array or sparse matrix
        A row of ids for each cell. A sparse matrix lists its stored cells, with positions as ids.
    values : array
        A number for each cell. A sparse matrix brings its own.
    types : list of str, optional
        The type of entity in each place. By default they are the names of a frame's columns.
    weights : array, optional
        A weight for each cell. A cell of weight 0 is held out.
    loss : {"gaussian", "bernoulli", "poisson"}, default="gaussian"
        For any numbers, for values from 0 to 1, or for counts.
    unlisted : {"missing", "zero"}, default="missing"
        What a cell that is not listed means.
    weight : float, default=1
        It multiplies the relation's loss.
    biases : bool, default=True
        Whether scores have a mean, and a bias for each entity.
    """

    def __init__(
        self,
        cells: Any,
        values: Any = None,
        *,
        types: Sequence[str] | None = None,
        weights: Any = None,
        loss: Literal["gaussian", "bernoulli", "poisson"] = "gaussian",
        unlisted: Literal["missing", "zero"] = "missing",
        weight: float = 1.0,
        biases: bool = True,
    ) -> None:
        frame = as_frame(cells)
        if types is None and frame is None:
            raise Error("only a frame names the types of its ids, so give types")
        self.types = [str(name) for name in (cells.columns if types is None else types)]
        self.shape: tuple[int, ...] = ()
        if sparse.issparse(cells):
            matrix = sparse.coo_array(cells)
            cells, self.shape = np.column_stack(matrix.coords), matrix.shape
            values = matrix.data if values is None else values
        if values is None:
            raise Error("a Relation needs values. Give cells that have none as Links")
        self.ids = id_columns(cells, self.types, by_name=False)
        self.values = self._for_each_cell(values, "values")
        self.weights = self._for_each_cell(1 if weights is None else weights, "weights")
        self.options = {"loss": loss, "unlisted": unlisted, "weight": weight, "biases": biases}

    def _for_each_cell(self, given: Any, name: str) -> Array:
        numbers, count = np.asarray(given, np.float64), len(self.ids[0])
        if numbers.shape not in ((), (count,)):
            raise Error(f"there are {count} cells, but {name} has the shape {numbers.shape}")
        return np.ascontiguousarray(np.broadcast_to(numbers, count))


class Links(Relation):
    """A network: the listed cells are links, and the others are not. See `Relation`."""

    def __init__(
        self,
        cells: Any,
        *,
        types: Sequence[str] | None = None,
        weights: Any = None,
        weight: float = 1.0,
        biases: bool = True,
    ) -> None:
        super().__init__(
            cells != 0 if sparse.issparse(cells) else cells,
            1,
            types=types,
            weights=weights,
            loss="bernoulli",
            unlisted="zero",
            weight=weight,
            biases=biases,
        )


def triples(rows: Any) -> dict[str, Relation]:
    """Return rows of (head, relation, tail) as `Links` for each relation, of the type "entity"."""
    heads, relations, tails = id_columns(rows, ("head", "relation", "tail"))
    ends = np.column_stack([heads, tails])
    groups: dict[str, list[int]] = {}
    for row, name in enumerate(relations.tolist()):
        groups.setdefault(str(name), []).append(row)
    return {name: Links(ends[some], types=("entity", "entity")) for name, some in groups.items()}


def id_columns(cells: Any, types: Sequence[str], by_name: bool = True) -> list[Array]:
    """Return the ids in each place. A frame that has a column for each type may have others."""
    frame = as_frame(cells)
    if frame is None and len(types) == 1 and np.ndim(cells) <= 1:
        listed = isinstance(cells, list | tuple)
        columns = [np.atleast_1d(np.asarray(cells, dtype=object if listed else None))]
    elif by_name and frame is not None and len(set(types) & set(frame.columns)) == len(types):
        columns = [frame.get_column(name).to_numpy() for name in types]
    else:
        columns = columns_of(cells, "the ids")
    if len(columns) != len(types):
        raise Error(f"there are {len(columns)} columns of ids, for the types {list(types)}")
    return [_checked_ids(column, name) for column, name in zip(columns, types, strict=True)]


def _checked_ids(ids: Array, name: str) -> Array:
    """Return whole numbers as int64, so that 7 and 7.0 are one entity."""
    if len(gaps := np.flatnonzero(gaps_in(ids))):
        raise Error(f"the id of a {name} is missing in row {gaps[0]}")
    ids = narrowed(ids)
    if ids.dtype.kind == "f" and len(wrong := ids[~(np.abs(ids) < 2**53) | (ids != ids.round())]):
        raise Error(f"a {name} has the id {wrong[0]}, but an id must be text or a whole number")
    if ids.dtype.kind in "iuf" and ids.max(initial=0) < 2**63:
        return np.ascontiguousarray(ids, np.int64)
    return ids


def ids_for_core(ids: Array) -> Array | list[str]:
    """The library takes whole numbers as they are, and any other id as text."""
    return ids if ids.dtype == np.int64 else list(map(str, ids.tolist()))


def data_of(relations: Mapping[str, Relation]) -> _core.Data:
    """Hand the relations to the library."""
    valid = isinstance(relations, Mapping)
    if not valid or not all(isinstance(relation, Relation) for relation in relations.values()):
        raise TypeError("the data must be a dictionary from names to Relation or Links")
    data = _core.Data()
    for name, relation in relations.items():
        data.add_relation(name, relation.types, relation.options)
        for kind, count in zip(relation.types, relation.shape, strict=False):
            data.add_entities(kind, np.arange(count))
        ids = list(map(ids_for_core, relation.ids))
        data.add_cells(name, ids, relation.values, relation.weights)
    return data
