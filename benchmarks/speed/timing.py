"""How contenders are timed and compared."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np

from ..reproduce.tasks import Pairs

Value = TypeVar("Value")

# One run gives its seconds, and a figure that shows what was computed.
Run = Callable[[], tuple[float, float]]


@dataclass(frozen=True)
class Setting:
    timings: Path
    generator: Path
    data: Path
    folder: Path  # For the files of the job in hand.
    rounds: int
    cores: list[int]

    def ours(self, job: str, threads: int = 1) -> Run:
        def run() -> tuple[float, float]:
            pinned = ["taskset", "--cpu-list", ",".join(map(str, self.cores[:threads]))]
            command = [*pinned, str(self.timings), job, str(self.folder), str(threads)]
            output = subprocess.run(command, check=True, capture_output=True)
            seconds, figure = map(float, output.stdout.split())
            return seconds, figure

        return run

    def write_pairs(self, name: str, pairs: Pairs) -> None:
        table = np.column_stack([pairs.edges, pairs.similar])
        np.savetxt(self.folder / name, table, "%d", ",", header="first,second,label", comments="")

    def compare(self, work: str, contenders: dict[str, Run]) -> None:
        """Take turns, and print a row each. A ratio is the median over rounds, to the first."""
        rounds = [[run() for run in contenders.values()] for _ in range(self.rounds)]
        for index, name in enumerate(contenders):
            seconds = median(results[index][0] for results in rounds)
            ratio = median(results[index][0] / results[0][0] for results in rounds)
            cells = [work if index == 0 else "", name, f"{1000 * seconds:,.1f}"]
            cells += [f"{rounds[0][index][1]:.4g}", f"{ratio:.2f}" if index else ""]
            print("| " + " | ".join(cells) + " |", flush=True)


def timed(work: Callable[[], Value]) -> tuple[float, Value]:
    start = time.perf_counter()
    value = work()
    return time.perf_counter() - start, value
