"""The program's memory on a few wide items, and the size of its model of hashed columns.

Run: python benchmarks/wide.py PROGRAM
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

PROGRAM = Path(sys.argv[1]).resolve()
ITEMS = 200
CLASSES = 4


def fit(name: str, items: Path, *options: str) -> None:
    model = items.with_suffix(".json")
    line = [str(PROGRAM), "fit", f"--model={model}", f"--items={items}", "--threads=1", *options]
    process = subprocess.Popen([*line, "--quiet"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"the fit of {name} failed")
    print(
        f"{name}: a file of {items.stat().st_size / 1e3:,.0f} kB, "
        f"a model of {model.stat().st_size / 1e3:,.0f} kB, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s, peak {usage.ru_maxrss / 1024:.0f} MB"
    )


def main(folder: Path) -> None:
    random = np.random.default_rng(2027)
    labels = np.arange(ITEMS) % CLASSES
    np.save(folder / "labels.npy", labels)
    items = random.normal(size=(ITEMS, 20_000))
    items[:, :300] += random.normal(size=(CLASSES, 300))[labels]
    np.save(folder / "wide.npy", items.astype(np.float32))
    fit("20,000 features", folder / "wide.npy", f"--labels={folder / 'labels.npy'}")

    # Each class draws its words from its own half of a vocabulary, whose hashes have 20 bits.
    hashes = 1 + random.choice(2**20, 200, replace=False)
    lines = []
    for label in labels:
        words = sorted(random.choice(hashes[30 * label : 30 * label + 100], 12, replace=False))
        lines.append(" ".join([str(label), *(f"{word}:1" for word in words)]) + "\n")
    (folder / "hashed.svm").write_text("".join(lines))
    fit("Hashed columns", folder / "hashed.svm")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
