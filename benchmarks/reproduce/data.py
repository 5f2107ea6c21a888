"""Readers of the data sets, as their authors distribute them."""

import gzip
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import mmread
from sklearn import datasets

from .tasks import Array, Examples, Pairs


@dataclass(frozen=True)
class Graph:
    """Items, and each undirected link once, with the lower row first."""

    items: Array
    links: Array


@dataclass(frozen=True)
class Synthetic:
    """The result of sca::make_synthetic."""

    items: Array
    metrics: Array
    training: Pairs
    validation: Pairs
    test: Pairs


def graph(ids: Array, items: Array, ends: Array) -> Graph:
    row = {name: index for index, name in enumerate(ids)}
    links = np.sort([(row[first], row[second]) for first, second in ends if first != second])
    return Graph(items.astype(float), np.unique(links, axis=0))


def synthetic(generator: Path, seed: int, layout: str = "disjoint") -> Synthetic:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([generator, folder, str(seed), layout], check=True)
        tables = {path.stem: np.loadtxt(path, delimiter=",") for path in Path(folder).iterdir()}
    features = tables["items"].shape[1]
    training, validation, test = (
        Pairs(tables[part][:, :2].astype(int), tables[part][:, 2] == 1)
        for part in ("training", "validation", "test")
    )
    metrics = tables["metrics"].reshape(-1, features, features)
    return Synthetic(tables["items"], metrics, training, validation, test)


def mnist(folder: Path) -> Examples:
    def values(name: str, header: int) -> Array:
        content = gzip.decompress((folder / "mnist" / name).read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    pixels = values("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28 * 28)
    return Examples(pixels / 255, values("t10k-labels-idx1-ubyte.gz", 8).astype(int))


def nips(folder: Path, features: str) -> Examples:
    """The papers as "words", "topic_words" or "topics", labelled by section."""
    network = folder / "nips0-12" / "network"
    sections = np.loadtxt(network / "papers.csv", str, delimiter=",", skiprows=1, usecols=1)
    if features == "topics":
        return Examples(np.loadtxt(network / "topics.csv", delimiter=",", skiprows=1), sections)
    return Examples(mmread(network / f"{features}.mtx.gz").toarray(), sections)


def cora(folder: Path) -> Graph:
    table = np.loadtxt(folder / "cora" / "cora.content.gz", int, usecols=range(1434))
    return graph(table[:, 0], table[:, 1:], np.loadtxt(folder / "cora" / "cora.cites", int))


def facebook(folder: Path, ego: int) -> Graph:
    table = np.loadtxt(folder / "facebook" / f"{ego}.feat", int)
    return graph(table[:, 0], table[:, 1:], np.loadtxt(folder / "facebook" / f"{ego}.edges", int))


def lazega(folder: Path) -> Graph:
    """Two lawyers are linked if either names the other as a friend."""
    table = np.loadtxt(folder / "lazega" / "ELattr.dat", int)
    ties = np.loadtxt(folder / "lazega" / "triples.tsv", str)
    return graph(table[:, 0], table[:, 1:], ties[ties[:, 1] == "friendship"][:, ::2].astype(int))


def bundled(name: str) -> Examples:
    """One of scikit-learn's small tables, in raw units."""
    return Examples(*getattr(datasets, f"load_{name}")(return_X_y=True))
