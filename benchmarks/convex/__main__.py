"""Prints the convex figures of docs/results.md. From benchmarks/: python -m convex."""

import argparse
import os
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from .agreement import check
from .peers import compare, from_file
from .problems import factorize, generated

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", choices=["cvxpy", "filmtrust", "large", "kinships"])
given = parser.parse_args()
data = Path(os.environ.get("SCA_DATA_DIR", "."))

with threadpool_limits(1):
    if given.table == "cvxpy":
        sys.exit(0 if check() else 1)
    elif given.table == "filmtrust":
        compare(from_file(data / "filmtrust/ratings.txt", ("user", "film")))
    elif given.table == "large":
        compare(generated({"a": 3000, "b": 2000}, ["a:b"], 10, 0.0625)[0])
    else:
        links = from_file(data / "kinships/triples.tsv", ("head", "relation", "tail"))
        print(factorize([links], method="convex").report_)
