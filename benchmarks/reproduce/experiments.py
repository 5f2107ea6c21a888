"""Which methods run on which tasks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from . import class_baselines as classes
from . import data, figures, splits
from . import pair_baselines as pairs
from .ours import evaluate
from .tasks import Result

SEEDS = (2027, 2028, 2029)
SYNTHETIC_COMPONENTS = (1, 3, 5, 7, 10, 20)
MNIST_COMPONENTS = (1, 5, 10)
MNIST_DIMENSIONS = (25, 50, 100)
NIPS_FEATURES = ("words", "topic_words", "topics")
LAYOUTS = ("disjoint", "overlapping")
EGOS = (0, 348)
SMALL_TABLES = ("wine", "breast_cancer", "iris")

Baseline = Callable[[Any], Result]
Ours = Callable[[int, Any], Result]  # It takes the number of threads first.


@dataclass(frozen=True)
class Experiment:
    name: str
    task: Callable[[int], Any]  # From a seed to what the methods take.
    ours: Mapping[str, Ours]
    baselines: Mapping[str, Baseline] = field(default_factory=dict)
    seeds: tuple[int, ...] = SEEDS


def sca(**options: str | int) -> Ours:
    """A fit with these options."""
    return partial(evaluate, options)


def protocol(split: Callable[..., Any], load: Callable[..., Any], *source: Any) -> Any:
    """A task for each seed. The data is read only when a task is needed."""
    return lambda seed: split(load(*source), seed=seed)


def synthetic(generator: Path) -> Iterator[Experiment]:
    yield Experiment(
        "synthetic",
        lambda seed: splits.as_generated(data.synthetic(generator, seed), seed),
        {"default": sca()}
        | {f"default_{k}": sca(components=k) for k in SYNTHETIC_COMPONENTS}
        | {
            f"paper_{k}": sca(recipe="paper", noisy=False, components=k)
            for k in SYNTHETIC_COMPONENTS
        },
        {"itml": pairs.itml, "logistic": pairs.logistic, "lightgbm": pairs.boosted_trees},
    )


def mnist(folder: Path) -> Iterator[Experiment]:
    for dimensions in MNIST_DIMENSIONS:
        yield Experiment(
            f"mnist-{dimensions}",
            protocol(partial(splits.digits, dimensions=dimensions), data.mnist, folder),
            {"default": sca()}
            | {f"paper_{k}": sca(recipe="paper", components=k) for k in MNIST_COMPONENTS},
            {
                "euclidean": classes.euclidean,
                "itml": classes.itml,
                "lmnn_mlpack": classes.lmnn_mlpack,
                "lmnn_metric_learn": classes.lmnn_metric_learn,
                "nca": classes.nca,
                "rbf_svm": classes.rbf_svm,
            },
        )


def networks(folder: Path) -> Iterator[Experiment]:
    rivals = {"cosine": pairs.cosine, "logistic": pairs.logistic, "lightgbm": pairs.boosted_trees}
    for features in NIPS_FEATURES:
        narrow = features == "topics"
        ours = {}
        for metric in ("diagonal", "full") if narrow else ("diagonal",):
            ours[f"default_{metric}"] = sca(metric=metric, holdout="pairs")
            for k in (1, 9):
                ours[f"paper_{metric}_{k}"] = sca(metric=metric, recipe="paper", components=k)
        yield Experiment(
            f"by_pair-{features}",
            protocol(splits.by_pair, data.nips, folder, features),
            ours,
            {"closure": pairs.closure, "svm": pairs.linear_svm, "lightgbm": pairs.boosted_trees}
            | ({"itml": pairs.itml, "lmnn": pairs.lmnn} if narrow else {}),
        )
        paper = partial(sca, recipe="paper", metric="full" if narrow else "diagonal")
        yield Experiment(
            f"by_paper-{features}",
            protocol(splits.by_item, data.nips, folder, features),
            {"default": sca(), "paper_1": paper(components=1), "paper_9": paper(components=9)},
            rivals,
        )
    yield Experiment(
        "cora",
        protocol(splits.by_link, data.cora, folder),
        {"default": sca(), "paper_4": sca(recipe="paper", metric="diagonal", components=4)},
        rivals,
    )


def unseen(folder: Path) -> Iterator[Experiment]:
    graphs = {
        f"facebook_{ego}": protocol(splits.by_link, data.facebook, folder, ego) for ego in EGOS
    }
    graphs["lazega"] = protocol(splits.by_node, data.lazega, folder)
    ours = {"default": sca()}
    rivals = {"standardised": pairs.standardised, "cosine": pairs.cosine}
    for name, task in graphs.items():
        yield Experiment(f"unseen-{name}", task, ours, rivals)
    for name in SMALL_TABLES:
        task = protocol(splits.small_table, data.bundled, name)
        yield Experiment(f"unseen-{name}", task, ours, {"standardised": classes.standardised})


def pictures(folder: Path, generator: Path, images: Path) -> Iterator[Experiment]:
    seed = SEEDS[0]
    for layout in LAYOUTS:
        yield Experiment(
            f"figure2-{layout}",
            partial(data.synthetic, generator, layout=layout),
            {"default": partial(figures.recovery, images / f"metrics-{layout}.png", seed)},
            seeds=(seed,),
        )
    yield Experiment(
        "figure3",
        lambda _: data.nips(folder, "topics"),
        {"default": partial(figures.signatures, images / "signatures.png", seed)},
        seeds=(seed,),
    )


def catalogue(folder: Path, generator: Path, images: Path) -> list[Experiment]:
    return [
        *synthetic(generator),
        *mnist(folder),
        *networks(folder),
        *unseen(folder),
        *pictures(folder, generator, images),
    ]
