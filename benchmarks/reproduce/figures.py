"""Figures 2 and 3. Each function fits a model, saves a picture and measures what it shows."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from . import splits
from .data import Synthetic
from .ours import fitted
from .tasks import Examples, Result

EMBEDDED_LINKS = 2000


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def recovery(path: Path, seed: int, threads: int, data: Synthetic) -> Result:
    """Figure 2: the true metrics, each above the learned one that is matched with it."""
    count = len(data.metrics)
    model = fitted(splits.as_generated(data, seed), threads, components=count)
    learned = np.array([model.matrix(k) for k in range(count)])
    cosines = normalize(data.metrics.reshape(count, -1)) @ normalize(learned.reshape(count, -1)).T
    rows, matches = linear_sum_assignment(cosines, maximize=True)

    figure = Figure((9, 4), layout="constrained")
    axes = figure.subplots(2, count, subplot_kw={"xticks": [], "yticks": []})
    for k, match in zip(rows, matches, strict=True):
        for axis, metric in zip(axes[:, k], (data.metrics[k], learned[match]), strict=True):
            limit = np.abs(metric).max()
            axis.imshow(metric, cmap="RdBu_r", vmin=-limit, vmax=limit)
        axes[1, k].set_xlabel(f"cosine {cosines[k, match]:.3f}")
    axes[0, 0].set_ylabel("True")
    axes[1, 0].set_ylabel("Learned")
    save(figure, path)
    return {"cosine": float(cosines[rows, matches].min())}


def signatures(path: Path, seed: int, threads: int, papers: Examples) -> Result:
    """Figure 3: the test links' mean signature in each section, and a map of the signatures."""
    task = splits.by_pair(papers, seed)
    names = np.unique(papers.labels)
    links = task.test.edges[task.test.similar]
    model = fitted(task, threads, components=len(names), holdout="pairs")
    values = model.signatures(task.items, links)
    sections = papers.labels[links[:, 0]]
    means = np.array([values[sections == name].mean(axis=0) for name in names])
    order = linear_sum_assignment(means, maximize=True)[1]

    figure = Figure((10, 4.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    figure.colorbar(left.imshow(means[:, order], cmap="Greys", vmin=0))
    left.set(title="(a) Mean signature", xlabel="Component", ylabel="Section")
    left.set_xticks(range(len(order)), order)
    left.set_yticks(range(len(names)), names)
    points = TSNE(random_state=seed).fit_transform(values[:EMBEDDED_LINKS])
    for name in names:
        right.scatter(*points[sections[:EMBEDDED_LINKS] == name].T, s=6, label=name)
    right.set(title="(b) t-SNE of the signatures", xticks=[], yticks=[])
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5), markerscale=2, frameon=False)
    save(figure, path)
    return {"dominant": len(set(means.argmax(axis=1)))}
