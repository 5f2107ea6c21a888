"""The default fit and approximate search beside their peers, on one thread. See docs/speed.md."""

import argparse
import gzip
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from .reproduce import class_baselines, data, splits
from .reproduce.tasks import Array, Pairs

SEED = 2027
FASHION = Path("/usr/share/datasets/fashion-mnist")
QUERIES = 300
RECALL = 0.99


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    value = work(*arguments)
    return time.process_time() - start, value


def show(name: str, figures: dict[str, float]) -> None:
    print(
        f"{name}: " + ", ".join(f"{key} {value:.4g}" for key, value in figures.items()), flush=True
    )


class Bench:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def ours(self, job: str, **arrays: Array) -> dict[str, float]:
        for name, values in arrays.items():
            np.save(self.folder / f"{name}.npy", values.reshape(len(values), -1).astype(float))
        output = subprocess.check_output([self.program, job, self.folder], text=True)
        return {name: float(value) for name, value in map(str.split, output.splitlines())}


def fashion_images() -> dict[str, Array]:
    def read(name: str, header: int) -> Array:
        content = gzip.decompress((FASHION / f"{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    known, new = (read(f"{p}-images-idx3", 16).reshape(-1, 784) / 255 for p in ("train", "t10k"))
    axes = PCA(40, svd_solver="covariance_eigh").fit(known)
    return {
        "items": axes.transform(known),
        "labels": read("train-labels-idx1", 8),
        "queries": axes.transform(new),
        "truth": read("t10k-labels-idx1", 8),
    }


def fashion(bench: Bench) -> None:
    images = fashion_images()
    tenth = images | {name: images[name][:6000] for name in ("items", "labels")}
    show("sca, 6,000 images", bench.ours("classify", **tenth))
    show("sca, 60,000 images", bench.ours("classify", **images))
    fit, svm = timed(SVC(C=10).fit, images["items"], images["labels"])
    predict, right = timed(svm.score, images["queries"], images["truth"])
    show("RBF SVM, C = 10", {"fit": fit, "predict": predict, "error": 100 * (1 - right)})


def digits(bench: Bench) -> None:
    """Each peer runs at the settings that validation chose for it in docs/results.md."""
    task = splits.digits(data.mnist(Path(os.environ["SCA_DATA_DIR"])), 25, SEED)
    items, labels = task.training.items, task.training.labels
    queries, truth = task.test.items, task.test.labels
    show("sca", bench.ours("classify", items=items, labels=labels, queries=queries, truth=truth))
    nca = NeighborhoodComponentsAnalysis(init=np.eye(25), max_iter=1)
    peers: dict[str, Callable[[], Array]] = {
        "NCA": lambda: nca.fit(items, labels).components_,
        "LMNN": lambda: class_baselines.lmnn_factor(task.training, SEED),
    }
    for name, learn in peers.items():
        fit, factor = timed(learn)
        voters = (KNeighborsClassifier(k, weights="distance") for k in (1, 3, 5, 9))
        right = max(
            v.fit(items @ factor.T, labels).score(queries @ factor.T, truth) for v in voters
        )
        show(f"{name}, at its best k", {"fit": fit, "error": 100 * (1 - right)})


def faiss_graphs(folder: Path, count: int) -> dict[str, float]:
    """HNSW on each component, with as few candidates as reach the recall if they are re-ranked
    exactly. The queries go in one batch and the re-ranking is not timed, which both favour it."""
    best = np.loadtxt(folder / "best.txt", int)
    graphs = []
    build = 0.0
    for path in folder.glob("vectors*"):
        vectors = np.fromfile(path, np.float32).reshape(count + QUERIES, -1)
        path.unlink()
        graph = faiss.IndexHNSWFlat(vectors.shape[1], 16)
        build += timed(graph.add, vectors[:count])[0]
        graphs.append((graph, vectors[count:]))
    breadth = 10
    while True:
        for graph, _ in graphs:
            graph.hnsw.efSearch = breadth
        times, hits = zip(*(timed(g.search, q, breadth) for g, q in graphs), strict=True)
        found = np.hstack([labels for _, labels in hits])
        recall = float(np.mean([np.isin(b, f) for b, f in zip(best, found, strict=True)]))
        if recall >= RECALL or breadth > count / 100:
            return {"build": build, "query": sum(times) / QUERIES, "recall": recall, "k": breadth}
        breadth += breadth // 3


def compare_search(bench: Bench, items: Array, queries: Array) -> None:
    show(f"sca, {len(items):,} items", bench.ours("search", items=items, queries=queries[:QUERIES]))
    show("Faiss", faiss_graphs(bench.folder, len(items)))


def search_images(bench: Bench) -> None:
    images = fashion_images()
    bench.ours("classify", **images | {name: images[name][:10] for name in ("queries", "truth")})
    compare_search(bench, images["items"], images["queries"])


def search_respects(bench: Bench, count: int) -> None:
    bench.ours("respects")
    vectors = np.random.default_rng(SEED).normal(size=(count + QUERIES, 12))
    compare_search(bench, vectors[:count], vectors[count:])


def evaluations(bench: Bench) -> None:
    """The program `kernel`, and JAX in its quicker form on random pairs of the same two sizes."""
    from .speed import autodiff

    subprocess.run(bench.program.with_name("kernel"), check=True)
    random = np.random.default_rng(SEED)
    for count, features, components, rank, wanted in (
        (4200, 100, 10, 32, 300_000),
        (500, 30, 5, 30, 74_850),
    ):
        edges = np.column_stack(np.triu_indices(count, 1))
        edges = edges[np.sort(random.choice(len(edges), wanted, replace=False))]
        pairs = Pairs(edges, random.random(wanted) < 0.2)
        factors = random.normal(size=(components, rank, features)) * np.sqrt(1.5 / rank / features)
        run = autodiff.with_jax(
            autodiff.gram, factors, random.normal(size=(count, features)), pairs
        )
        show(f"JAX, {count} items", {"ms": 1000 * float(np.median([run()[0] for _ in range(3)]))})


def main() -> None:
    jobs = {
        "fashion": fashion,
        "digits": digits,
        "images": search_images,
        "evaluations": evaluations,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks.large", description=__doc__)
    parser.add_argument("job", choices=[*jobs, "respects"])
    parser.add_argument("--items", type=int, default=100_000, help="for respects")
    parser.add_argument("--program", type=Path, default=Path("build/default/benchmarks/large"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        bench = Bench(arguments.program, Path(folder))
        if arguments.job in jobs:
            jobs[arguments.job](bench)
        else:
            search_respects(bench, arguments.items)


if __name__ == "__main__":
    main()
