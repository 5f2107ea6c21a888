"""Run from benchmarks/: python -m peers [TASK...]

Both tools search the same grid on validation cells. The target is within a tolerance of the peer's
best there, and each tool's entry is its quickest way to the target. The entries are kept in --plan.
Then all are timed in one run, and scored on the test cells.
"""

import argparse
import itertools
import json
import os
import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from . import tasks, tools
from .tools import Settings, Tool

LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30)

# The task, its peer, the relative tolerance, the most iterations, and ranks, ridges and weights.
CONTESTS = {
    "lastfm": (tasks.lastfm, "implicit", 0.01, 15, ([32], [10, 30, 100], [3, 10, 30])),
    "generated": (tasks.generated, "implicit", 0.01, 5, ([64], [30, 100], [10])),
    "filmtrust": (tasks.filmtrust, "cmfrec", 0.001, 15, ([16, 32], [10, 14, 20], [0.3, 1, 3])),
    "kinships": (tasks.kinships, "rescal", 0.005, 30, ([48, 64, 80, 96], [2, 5, 10], [1])),
}
LIBMF_GRID = ([16, 32], [0.05, 0.1, 0.2], [0.1])


def validated(tool: Tool, task: tasks.Task, settings: Settings) -> tuple[float, float]:
    """Return the seconds and the quality on validation cells."""
    seconds, scorer = tool(task, settings)
    quality = task.quality(scorer, task.validation)
    print(f"  {settings}: {quality:.4f} in {seconds:.3f} s", file=sys.stderr)
    return seconds, quality


def quickest(tool: Tool, task: tasks.Task, tried: dict[Settings, float], target: float) -> Settings:
    """Find the quickest settings that reach the target, or else the best."""
    best, least = max(tried, key=lambda settings: tried[settings]), float("inf")
    for full in tried:
        # A run may pass the target on its way, and end below it.
        if tried[full] < target - 0.02 * abs(target):
            continue
        for iterations in LADDER[: LADDER.index(full.iterations) + 1]:
            settings = full._replace(iterations=iterations)
            seconds, quality = validated(tool, task, settings)
            if seconds >= least:
                break
            if quality >= target:
                best, least = settings, seconds
                break
    return best


def plan(name: str, task: tasks.Task, entrants: dict[str, Tool]) -> dict[str, Settings]:
    """Choose each entrant's settings."""
    _, peer, tolerance, most, grid = CONTESTS[name]
    tried = {}
    for entrant, tool in entrants.items():
        points = itertools.product(*(LIBMF_GRID if entrant == "LIBMF" else grid))
        every = [Settings(int(rank), ridge, weight, most) for rank, ridge, weight in points]
        tried[entrant] = {settings: validated(tool, task, settings)[1] for settings in every}
    best = max(tried[peer].values())
    target = best - tolerance * abs(best)
    return {who: quickest(tool, task, tried[who], target) for who, tool in entrants.items()}


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(CONTESTS))
    parser.add_argument("--data", type=Path, default=os.environ.get("SCA_DATA_DIR", "."))
    parser.add_argument("--plan", type=Path, default="../build/peers.json")
    parser.add_argument("--rscript", help="an Rscript that has recosystem, for LIBMF")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    plans = json.loads(given.plan.read_text()) if given.plan.exists() else {}
    peers = {"implicit": tools.implicit_als, "cmfrec": tools.cmfrec_als, "rescal": tools.rescal_als}

    print("| Task | Tool | Rank, ridge, weight, iterations | Validation | Test | Seconds |")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for name in given.tasks:
            load, peer, *_ = CONTESTS[name]
            task = load(given.data)
            entrants: dict[str, Tool] = {peer: peers[peer], "sca": tools.sca_als}
            if name == "filmtrust" and given.rscript:
                entrants["LIBMF"] = tools.libmf(given.rscript, Path(folder))
            if not entrants.keys() <= plans.get(name, {}).keys():
                plans[name] = plan(name, task, entrants)
                given.plan.write_text(json.dumps(plans))
            for who, tool in entrants.items():
                settings = Settings(*plans[name][who])
                fits = [tool(task, settings) for _ in range(given.repeats)]
                scores = [
                    abs(task.quality(fits[0][1], part)) for part in (task.validation, task.test)
                ]
                print(
                    f"| {name} | {who} | {', '.join(map(str, settings))} | {scores[0]:.4f} "
                    f"| {scores[1]:.4f} | {min(seconds for seconds, _ in fits):.3g} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
