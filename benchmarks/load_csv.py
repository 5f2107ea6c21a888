"""Time sca::io::read_items against pandas.read_csv on 100 MB tables.

Run: python benchmarks/load_csv.py PATH_TO_THE_BUILT_load_csv
"""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

SIZE = 100_000_000
REPEATS = 5


def write_table(path: Path, block: pd.DataFrame) -> None:
    """Repeat the block's rows under one header until the file has SIZE bytes."""
    header, rows = block.add_prefix("f").to_csv(index=False).split("\n", 1)
    path.write_text(header + "\n" + rows * math.ceil(SIZE / len(rows)))


def compare(program: str, path: Path) -> tuple[float, float]:
    """Return the best seconds of sca and of pandas, which must agree on the values."""
    ours, theirs = math.inf, math.inf
    for _ in range(REPEATS):
        seconds, total = map(float, subprocess.check_output([program, path]).split())
        start = time.perf_counter()
        frame = pd.read_csv(path)
        ours, theirs = min(ours, seconds), min(theirs, time.perf_counter() - start)
        if not math.isclose(total, frame.to_numpy().sum(), rel_tol=1e-8):
            sys.exit("sca and pandas read different values")
    return ours, theirs


def main() -> None:
    """Print a Markdown table."""
    random = np.random.default_rng(0)
    blocks = {
        "100 columns, 17 digits": random.normal(size=(500, 100)),
        "10 columns, 4 decimals": random.normal(size=(5000, 10)).round(4),
        "784 columns of pixels": random.integers(-1000, 256, (200, 784)).clip(0),
    }
    print(f"| Table | sca (s) | pandas {pd.__version__} (s) |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, block in blocks.items():
            write_table(path, pd.DataFrame(block))
            ours, theirs = compare(sys.argv[1], path)
            print(f"| {name} | {ours:.2f} | {theirs:.2f} |")


if __name__ == "__main__":
    main()
