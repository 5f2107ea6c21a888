"""Run the experiments and rewrite the results page."""

import argparse
import os
import sys
import warnings
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from . import ours, page
from .cache import Cache
from .experiments import Baseline, catalogue
from .runner import run


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.reproduce", description=__doc__)
    add = parser.add_argument
    add("experiments", nargs="*", help="the starts of their names, such as mnist; default: all")
    add("--only", choices=["ours", "baselines", "tables"], help="tables runs nothing")
    add("--methods", nargs="+", default=[""], help="the starts of their names, such as default")
    add("--threads", type=int, default=1, help="for sca; the baselines use one")
    add("--data", type=Path, default=os.environ.get("SCA_DATA_DIR"), help="default: $SCA_DATA_DIR")
    add("--generator", type=Path, default="build/default/benchmarks/write_synthetic")
    add("--cache", type=Path, default="build/reproduce")
    add("--page", type=Path, default="docs/results.md")
    return parser


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    if options.data is None or not options.data.is_dir():
        parser.error(
            "give the folder of data sets as --data or SCA_DATA_DIR; see benchmarks/README.md"
        )
    if not options.page.is_file():
        parser.error(f"there is no file {options.page}")

    experiments = catalogue(
        options.data, options.generator.resolve(), options.page.parent / "images"
    )
    names = [experiment.name for experiment in experiments]
    for start in options.experiments:
        if not any(name.startswith(start) for name in names):
            parser.error(f"no experiment starts with {start}; there are {', '.join(names)}")
    cache = Cache(options.cache, dict(zip(names, experiments, strict=True)), ours.digest())

    warnings.filterwarnings("ignore", "'force_all_finite'")  # metric-learn's, on every call.
    failures = 0
    for experiment in experiments:
        if not experiment.name.startswith(tuple(options.experiments or [""])):
            continue
        methods: dict[str, Baseline] = {}
        if options.only in (None, "baselines"):
            methods |= experiment.baselines
        if options.only in (None, "ours"):
            methods |= {
                name: partial(method, options.threads) for name, method in experiment.ours.items()
            }
        wanted = {
            name: methods[name] for name in methods if name.startswith(tuple(options.methods))
        }
        with threadpool_limits(1):
            failures += run(experiment, wanted, cache)

    page.rewrite(options.page, cache)
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as error:
        sys.exit(f"{error}\nbenchmarks/README.md says how to build the programs and get the data")
