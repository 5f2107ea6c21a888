"""Prints the tables of docs/duplicates.md."""

import argparse
import os
from pathlib import Path

from . import at_scale, labelling
from .program import Program


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.matching", description=__doc__)
    parser.add_argument("job", choices=("people", "labelling", "candidates"))
    parser.add_argument("--build", type=Path, default=Path("build/default"))
    parser.add_argument("--work", type=Path, default=Path("build/matching"), help="for its files")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--records", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=3, help="of timing, or seeds of labelling")
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    arguments = parser.parse_args()
    if arguments.job != "people" and "SCA_DATA_DIR" not in os.environ:
        parser.error("set SCA_DATA_DIR to the folder of data sets: see benchmarks/README.md")

    arguments.work.mkdir(parents=True, exist_ok=True)
    program = Program(arguments.build, arguments.work, arguments.threads)
    if arguments.job == "people":
        at_scale.compare(program, arguments.records, arguments.rounds)
        return
    sets = sorted((Path(os.environ["SCA_DATA_DIR"]) / "records").iterdir())
    if arguments.job == "labelling":
        labelling.compare(program, sets, arguments.split, arguments.rounds)
    else:
        at_scale.candidates(program, sets, arguments.records)


main()
