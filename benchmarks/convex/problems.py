"""Relations as arrays, and the program's fits of them."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
BIAS_RIDGE = 3.0


@dataclass(frozen=True)
class Relation:
    types: tuple[str, ...]
    shape: tuple[int, ...]
    cells: Array  # One row of positions for each value.
    values: Array
    loss: str = "gaussian"
    unlisted: str = "missing"

    def where(self, kept: Array) -> "Relation":
        return replace(self, cells=self.cells[kept], values=self.values[kept])

    def with_zeros_listed(self) -> "Relation":
        if self.unlisted == "missing":
            return self
        dense = np.zeros(self.shape)
        dense[tuple(self.cells.T)] = self.values
        cells = np.argwhere(np.ones(self.shape))
        return replace(self, cells=cells, values=dense.ravel(), unlisted="missing")


@dataclass(frozen=True)
class Fit:
    """A saved model, and what the program said of it."""

    arrays: dict[str, Any]
    report: str

    def said(self, pattern: str) -> str:
        found = re.search(pattern, self.report)
        if not found:
            raise RuntimeError(f"no {pattern} in: {self.report}")
        return found[1]

    @property
    def seconds(self) -> float:
        return float(self.said(r"(\S+) s in all"))

    @property
    def gap(self) -> float:
        return float(self.said(r"is within (\S+) of the global optimum"))

    @property
    def model(self) -> Any:
        return json.loads(self.arrays["model.json"])

    def number_of(self, kind: str) -> int:
        return [t["name"] for t in self.model["types"]].index(kind)

    def biases(self, index: int, mode: int) -> Array:
        return np.asarray(self.arrays[f"biases_{index}_{mode}"][:, 0], float)

    def by_position(self, kind: str, rows: Any, size: int) -> Array:
        """Ids are positions. An entity that the model never saw gets zeros."""
        number = self.number_of(kind)
        ends = self.arrays[f"id_ends_{number}"][:-1, 0]
        ids = [part.tobytes() for part in np.split(self.arrays[f"ids_{number}"], ends)]
        result = np.zeros((size, *np.shape(rows)[1:]))
        result[[int(name) for name in ids]] = rows
        return result

    def embedding(self, kind: str, size: int) -> Array:
        rows = self.arrays[f"embeddings_{self.number_of(kind)}"]
        return self.by_position(kind, rows, size)

    def scores(self, index: int, relation: Relation) -> Array:
        mean = self.arrays[f"mean_{index}"].item()
        offsets, products = np.full(len(relation.cells), mean), np.ones(1)
        for mode, (kind, size) in enumerate(zip(relation.types, relation.shape, strict=True)):
            offsets += self.by_position(kind, self.biases(index, mode), size)[
                relation.cells[:, mode]
            ]
            products = products * self.embedding(kind, size)[relation.cells[:, mode]]
        return np.asarray(offsets + products.sum(axis=1))


def factorize(program: str, relations: list[Relation], **options: object) -> Fit:
    """Runs `sca factorize` on one thread."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.npz")
        words = [program, "factorize", "--model", str(model), "--threads", "1"]
        for index, relation in enumerate(relations):
            name, path = f"r{index}", Path(folder, f"{index}.txt")
            formats = ["%d"] * len(relation.types) + ["%.9g"]
            np.savetxt(path, np.column_stack([relation.cells, relation.values]), formats)
            words += ["--relation", f"{name}={':'.join(relation.types)}={path}"]
            words += ["--loss", f"{name}={relation.loss}"]
            words += ["--unlisted", f"{name}={relation.unlisted}"]
        for flag, value in options.items():
            words += [f"--{flag}", str(value)]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return Fit(dict(np.load(model)), done.stderr)


def generated(
    sizes: dict[str, int], kinds: list[str], rank: int, share: float, loss: str = "gaussian"
) -> list[Relation]:
    """Relations such as "a:b" from one set of embeddings, with `share` of their cells listed."""
    random = np.random.default_rng(0)
    embeddings = {kind: random.normal(size=(size, rank)) for kind, size in sizes.items()}
    relations = []
    for kind in kinds:
        types = tuple(kind.split(":"))
        shape = tuple(sizes[t] for t in types)
        total = int(np.prod(shape))
        drawn = np.sort(random.choice(total, int(share * total), replace=False))
        cells = np.column_stack(np.unravel_index(drawn, shape))
        rows = [embeddings[t][cells[:, mode]] for mode, t in enumerate(types)]
        scores = 1 + 2 * np.prod(rows, axis=0).sum(axis=1) / np.sqrt(rank)
        if loss == "gaussian":
            values = scores + random.normal(size=len(scores))
        else:
            values = 1.0 * (scores + random.logistic(size=len(scores)) > 0)
        relations.append(Relation(types, shape, cells, values.astype(np.float32), loss))
    return relations
