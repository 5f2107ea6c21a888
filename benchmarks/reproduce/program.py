"""The sca program, driven through files."""

import hashlib
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import mmwrite

from .scores import pair_scores
from .tasks import Array, ClassTask, PairTask, Result

Options = tuple[str, ...]


@dataclass(frozen=True)
class Program:
    path: Path
    threads: int = 1

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()[:12]

    def run(self, *arguments: str | Path) -> str:
        command = [self.path.resolve(), *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@dataclass(frozen=True)
class Model:
    """A model file, in a folder that also holds the files that are passed with it."""

    program: Program
    folder: Path

    def call(self, command: str, items: Array, *arguments: str | Path) -> str:
        files = ("--model", self.folder / "model.json", "--items", self.matrix("items", items))
        return self.program.run(command, *files, *arguments)

    def matrix(self, name: str, values: Array) -> Path:
        """Counts that are mostly zero go in a sparse file, as a user would have them."""
        if np.mean(values != 0) < 0.25:
            mmwrite(path := self.folder / f"{name}.mtx", sparse.coo_array(values))
        else:
            np.save(path := self.folder / f"{name}.npy", values)
        return path

    def table(self, header: str, *columns: Array) -> Path:
        path = self.folder / "table.csv"
        np.savetxt(path, np.column_stack(columns), "%d", ",", header=header, comments="")
        return path

    def components(self) -> list[dict[str, Array]]:
        return list(json.loads((self.folder / "model.json").read_text())["components"])

    def matrices(self) -> list[Array]:
        """Each component's M, if the metrics are full."""
        return [
            sum(np.outer(row, row) for row in part["factor"]) + np.diag(np.square(part["scales"]))
            if part["scales"]
            else np.transpose(part["factor"]) @ part["factor"]
            for part in self.components()
        ]

    def log_odds(self, items: Array, edges: Array) -> Array:
        output = self.call(
            "predict", items, "--pairs", self.table("first,second", edges), "--log-odds"
        )
        return columns(output, "log_odds")[:, 0]

    def signatures(self, items: Array, edges: Array) -> Array:
        output = self.call("explain", items, "--pairs", self.table("first,second", edges))
        return columns(output, *(f"component_{k}" for k in range(len(self.components()))))

    def classify(self, task: ClassTask) -> Array:
        labels = self.table("label", task.training.labels)
        queries = self.matrix("queries", task.test.items)
        output = self.call(
            "classify", task.training.items, "--labels", labels, "--queries", queries
        )
        return columns(output, "label")[:, 0]


def columns(output: str, *names: str) -> Array:
    header, *rows = output.splitlines()
    positions = [header.split(",").index(name) for name in names]
    return np.loadtxt(rows, delimiter=",", usecols=positions, ndmin=2)


@contextmanager
def fitted(program: Program, task: ClassTask | PairTask, options: Options) -> Iterator[Model]:
    with tempfile.TemporaryDirectory() as folder:
        model = Model(program, Path(folder))
        if isinstance(task, ClassTask):
            flag, items = "--labels", task.training.items
            table = model.table("label", task.training.labels)
        else:
            flag, items, pairs = f"--{task.supervision}", task.items[: task.known], task.training
            if task.supervision == "links":
                table = model.table("first,second", pairs.edges[pairs.similar])
            else:
                table = model.table("first,second,label", pairs.edges, pairs.similar)
        common = ("--seed", str(task.seed), "--threads", str(program.threads))
        model.call("fit", items, flag, table, *common, *options)
        yield model


def evaluate(options: Options, program: Program, task: ClassTask | PairTask) -> Result:
    with fitted(program, task, options) as model:
        if isinstance(task, ClassTask):
            result = {"error": 100 * float(np.mean(model.classify(task) != task.test.labels))}
        else:
            log_odds = model.log_odds(task.items, task.test.edges)
            result = pair_scores(task, log_odds, log_odds > 0)
        return {**result, "components": len(model.components())}
