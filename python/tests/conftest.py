import os
import subprocess
from pathlib import Path

# scikit-learn skips a check unless this is set before SciPy is imported.
os.environ["SCIPY_ARRAY_API"] = "1"

import numpy as np
import pandas as pd
import pytest

import sca

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def planted():
    """Items, and pairs that are similar if they are near in columns 0 and 1, or in 2 and 3."""
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 6))
    edges = random.integers(200, size=(2000, 2))
    gaps = (X[edges[:, 0]] - X[edges[:, 1]]) ** 2
    similar = np.minimum(gaps[:, :2].sum(1), gaps[:, 2:4].sum(1)) < 0.8
    return X, np.column_stack([edges, similar])


@pytest.fixture(scope="session")
def model(planted):
    X, pairs = planted
    return sca.SCA(2, gates=False, scaling="standardize").fit(X, pairs=pairs)


@pytest.fixture(scope="session")
def people():
    """A frame in which rows 2k and 2k + 1 are one person, and labelled pairs of its rows."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghilmnoprstu"))

    def word():
        return "".join(random.choice(letters, 7)).title()

    rows = []
    for _ in range(120):
        name, city = f"{word()} {word()}", random.choice(["Oslo", "Lyon", "Köln", "Porto"])
        born = pd.Timestamp("1950-01-01") + pd.Timedelta(days=int(random.integers(20000)))
        height, slip = round(random.normal(170, 10)), random.integers(1, 14)
        rows.append((name, city, born, height))
        rows.append((name[:slip] + name[slip + 1 :], city, born, height + random.integers(-1, 2)))
    frame = pd.DataFrame(rows, columns=["name", "city", "born", "height"])
    frame = frame.mask(random.random(frame.shape) < [0, 0.1, 0.1, 0.1])
    pairs = [(k, k + 1, True) for k in range(0, 160, 2)]
    pairs += [(a, b, False) for a, b in random.integers(160, size=(400, 2)) if a // 2 != b // 2]
    return frame, pd.DataFrame(pairs, columns=["first", "second", "similar"])


@pytest.fixture(scope="session")
def matcher(people):
    frame, pairs = people
    return sca.SCA().fit(frame, pairs=pairs)


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Runs the program sca in a new folder, which is also the test's, and reads what it prints."""
    path = Path(os.environ.get("SCA_PROGRAM", ROOT / "build/default/bin/sca")).resolve()
    if not path.exists():
        pytest.skip("build the program with ./run build, or name it in SCA_PROGRAM")
    monkeypatch.chdir(tmp_path)

    def run(line):
        with open("output.csv", "w") as output:
            subprocess.run([path, *line.split()], check=True, stdout=output)
        return pd.read_csv("output.csv") if os.path.getsize("output.csv") else None

    return run
