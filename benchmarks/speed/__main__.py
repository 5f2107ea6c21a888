"""Prints the table of docs/speed.md."""

import argparse
import os
import tempfile
from pathlib import Path

JOBS = ("evaluations", "digits", "synthetic", "search")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/default/benchmarks"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS)
    arguments = parser.parse_args()
    if "SCA_DATA_DIR" not in os.environ:
        parser.error("set SCA_DATA_DIR to the folder of data sets: see benchmarks/README.md")

    # The peers size their thread pools from this when they are imported.
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    from . import evaluations, fits, search
    from .timing import Setting

    jobs = (evaluations.compare, fits.digits, fits.synthetic, search.compare)
    print("| Work | Contender | ms | Figure | Time over the first |\n|---|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        setting = Setting(
            timings=arguments.build / "timings",
            generator=arguments.build / "write_synthetic",
            data=Path(os.environ["SCA_DATA_DIR"]),
            folder=Path(folder),
            rounds=arguments.rounds,
            cores=cores,
        )
        for name, job in zip(JOBS, jobs, strict=True):
            if name in arguments.only:
                job(setting)


main()
