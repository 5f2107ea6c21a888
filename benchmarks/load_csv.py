"""Time sca::io::read_items against pandas.read_csv on 100 MB tables.

Run: python benchmarks/load_csv.py PATH_TO_THE_BUILT_load_csv
"""

import csv
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

SIZE = 100_000_000
REPEATS = 5
NAME = "<name>"  # Each becomes an id of its own.

Dialect = dict[str, Any]
DIALECTS: dict[str, Dialect] = {
    "Commas": {},
    "Semicolons, decimal commas": {"sep": ";", "decimal": ","},
    "Every cell quoted": {"quoting": csv.QUOTE_ALL},
}


def write_table(path: Path, block: pd.DataFrame, dialect: Dialect) -> None:
    """Repeat the block's rows under one header until the file has SIZE bytes."""
    header, rows = block.add_prefix("f").to_csv(index=False, **dialect).split("\n", 1)
    parts = (rows * math.ceil(SIZE / len(rows))).split(NAME)
    path.write_text(header + "\n" + parts[0] + "".join(f"p{k}{p}" for k, p in enumerate(parts[1:])))


def compare(program: str, path: Path, dialect: Dialect) -> tuple[float, float]:
    """Return the best seconds of sca and of pandas, which must agree on the values."""
    ours, theirs = math.inf, math.inf
    for _ in range(REPEATS):
        seconds, total = map(float, subprocess.check_output([program, path]).split())
        start = time.perf_counter()
        frame = pd.read_csv(path, **{k: v for k, v in dialect.items() if k != "quoting"})
        ours, theirs = min(ours, seconds), min(theirs, time.perf_counter() - start)
        if not math.isclose(total, frame.select_dtypes("number").to_numpy().sum(), rel_tol=1e-8):
            sys.exit("sca and pandas read different values")
    return ours, theirs


def main() -> None:
    """Print a Markdown table."""
    random = np.random.default_rng(0)
    short = pd.DataFrame(random.normal(size=(5000, 10)).round(4))
    blocks = {
        "100 columns, 17 digits": pd.DataFrame(random.normal(size=(500, 100))),
        "10 columns, 4 decimals": short,
        "The same after a column of ids": pd.DataFrame({"name": NAME, **dict(short.items())}),
        "784 columns of pixels": pd.DataFrame(random.integers(-1000, 256, (200, 784)).clip(0)),
    }
    print(f"| sca / pandas {pd.__version__}, in s | {' | '.join(DIALECTS)} |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, block in blocks.items():
            cells = []
            for dialect in DIALECTS.values():
                write_table(path, block, dialect)
                ours, theirs = compare(sys.argv[1], path, dialect)
                cells.append(f"{ours:.2f} / {theirs:.2f}")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
