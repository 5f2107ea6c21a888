"""From a file of people and some labels to all their duplicates, beside Splink."""

import sys
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from . import people
from .program import Cost, Program, run

SEED = 2


def generated(program: Program, size: int) -> Path:
    folder = program.work / f"people-{size}"
    if not (folder / "pairs.npz").exists():
        # In a process of its own, as a child's peak memory starts from its parent's.
        run([sys.executable, "-m", people.__name__, folder, size, SEED], program.output)
    return folder


def quality(file: Path, folder: Path, size: int, best_threshold: bool) -> list[str]:
    """Precision, recall and F1, over all the pairs of the table."""
    truth = np.load(folder / "pairs.npz")["truth"]
    found = pd.read_csv(file).sort_values("probability", ascending=False)
    ends = np.sort(found[["first", "second"]].to_numpy(), axis=1)
    right = np.isin(ends[:, 0] * size + ends[:, 1], truth).cumsum()
    listed = np.arange(1, len(found) + 1)
    f1 = 2 * right / (listed + len(truth))
    may_cut = np.flatnonzero(np.diff(found.probability.to_numpy(), append=-1))
    at = may_cut[f1[may_cut].argmax()] if best_threshold else -1
    return [
        f"{100 * share:.1f}" for share in (right[at] / listed[at], right[at] / len(truth), f1[at])
    ]


def compare(program: Program, sizes: list[int], rounds: int) -> None:
    print(
        "| Records | Tool | Precision | Recall | F1 | Seconds | Peak MB |\n|---:|---|" + "---:|" * 5
    )
    for size in sizes:
        folder = generated(program, size)
        peer = [sys.executable, "-m", f"{__package__}.with_splink", folder, program.threads]
        costs: dict[str, list[Cost]] = {"sca": [], "Splink": []}
        for _ in range(rounds):
            costs["Splink"].append(run(peer, program.output))
            options, fitting = program.fit(folder / "people.csv", folder / "labels.csv")
            costs["sca"].append(fitting.then(program.run("match", *options)))
        for tool, file in (("sca", program.output), ("Splink", folder / "splink.csv")):
            cells = [f"{size:,}", tool, *quality(file, folder, size, tool == "Splink")]
            cells.append(f"{median(cost.seconds for cost in costs[tool]):.1f}")
            cells.append(f"{max(cost.megabytes for cost in costs[tool]):,.0f}")
            print("| " + " | ".join(cells) + " |", flush=True)


def candidates(program: Program, sets: list[Path], sizes: list[int]) -> None:
    print("| Table | Records | Pairs scored a record | True matches held |\n|---|---:|---:|---:|")
    links = program.work / "links.csv"

    def measure(name: str, items: Path, labels: Path) -> None:
        options, _ = program.fit(items, labels)
        run([program.build / "benchmarks/candidates", options[-1], items, links], program.output)
        rows, scored, share = map(float, program.output.read_text().split())
        print(f"| {name} | {rows:,.0f} | {scored / rows:.1f} | {share:.1%} |", flush=True)

    for folder in sets:
        pairs = pd.concat(
            pd.read_csv(folder / f"{part}.csv") for part in ("train", "valid", "test")
        )
        pairs.query("label == 1").to_csv(links, index=False)
        measure(folder.name, folder / "records.csv.gz", folder / "train.csv")
    for size in sizes:
        folder = generated(program, size)
        with np.load(folder / "pairs.npz") as known:
            truth, blocked = known["truth"], known["blocked"]
        pd.DataFrame({"first": truth // size, "second": truth % size}).to_csv(links, index=False)
        measure("People", folder / "people.csv", folder / "labels.csv")
        share = np.isin(truth, blocked).mean()
        print(
            f"| The same, by Splink's rules | {size:,} | {len(blocked) / size:.1f} | {share:.1%} |"
        )
