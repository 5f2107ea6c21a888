"""One JSON file for each experiment, split and method."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .experiments import Experiment
from .tasks import Array, Result


@dataclass(frozen=True)
class Cache:
    folder: Path
    experiments: dict[str, Experiment]
    digest: str  # Of the build of sca.

    def path(self, experiment: str, seed: int, method: str) -> Path:
        ours = method in self.experiments[experiment].ours
        name = f"{method}-{self.digest}" if ours else method
        return self.folder / experiment / str(seed) / f"{name}.json"

    def write(self, experiment: str, seed: int, method: str, result: Result) -> None:
        path = self.path(experiment, seed, method)
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        unfinished.write_text(json.dumps(result))
        unfinished.replace(path)

    def scores(self, experiment: str, method: str, score: str) -> Array:
        """The score on each split, or NaN where it has not been measured."""
        paths = (self.path(experiment, seed, method) for seed in self.experiments[experiment].seeds)
        return np.array([json.loads(p.read_text())[score] if p.exists() else np.nan for p in paths])
