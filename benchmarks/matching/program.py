"""Runs a process, and measures it."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def then(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))


def run(command: list[object], output: Path) -> Cost:
    start = time.perf_counter()
    with output.open("wb") as file:
        process = subprocess.Popen([str(word) for word in command], stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"this failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


@dataclass(frozen=True)
class Program:
    build: Path
    work: Path
    threads: int

    @property
    def output(self) -> Path:
        return self.work / "output.csv"

    def run(self, *words: object) -> Cost:
        return run(
            [self.build / "bin/sca", *words, "--quiet", "--threads", self.threads], self.output
        )

    def table(self, *words: object) -> pd.DataFrame:
        self.run(*words)
        return pd.read_csv(self.output)

    def fit(self, items: Path, pairs: Path) -> tuple[list[object], Cost]:
        """Gives the options that use the model on those items."""
        options: list[object] = ["--items", items, "--model", self.work / "model.json"]
        return options, self.run("fit", *options, "--id-column", "id", "--pairs", pairs)
