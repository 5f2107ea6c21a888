"""One likelihood and gradient. The figure is the loss plus the length of the gradient."""

import numpy as np
from scipy.spatial.distance import cdist

from ..reproduce import data, splits
from ..reproduce.tasks import Array, Examples, Pairs
from . import autodiff
from .timing import Run, Setting

SEED = 2027


def mined(examples: Examples) -> Pairs:
    """The paper's 15 similar and 80 dissimilar neighbours."""
    distances = cdist(examples.items, examples.items)
    np.fill_diagonal(distances, np.inf)
    same = examples.labels[:, None] == examples.labels

    def nearest(allowed: Array, count: int) -> Array:
        seconds = np.argpartition(np.where(allowed, distances, np.inf), count)[:, :count]
        return np.column_stack([np.repeat(np.arange(len(same)), count), seconds.ravel()])

    return Pairs.join(nearest(same, 15), nearest(~same, 80))


def prepare(setting: Setting, items: Array, pairs: Pairs, components: int, rank: int) -> Array:
    """Write the job, with random factors that put a typical pair a few units apart."""
    factors = np.random.default_rng(SEED).normal(size=(components, rank, items.shape[1]))
    first, second = pairs.edges[::50].T
    factors *= np.sqrt(3 / rank / ((items[first] - items[second]) ** 2).sum(1).mean())
    np.save(setting.folder / "items.npy", items)
    np.save(setting.folder / "factors.npy", factors.reshape(components * rank, -1))
    np.save(setting.folder / "biases.npy", np.zeros((components, 1)))
    setting.write_pairs("pairs.csv", pairs)
    return factors


def peers(forms: dict[str, object], factors: Array, items: Array, pairs: Pairs) -> dict[str, Run]:
    """Each library in whichever form it runs faster. Pairs are sorted, which helps them too."""
    pairs = pairs[np.lexsort(pairs.edges.T[::-1])]
    result = {}
    for library, make in (("JAX", autodiff.with_jax), ("PyTorch", autodiff.with_torch)):
        runs = {name: make(form, factors, items, pairs) for name, form in forms.items()}
        best = min(runs, key=lambda name: runs[name]()[0])
        result[f"{library}, {best}"] = runs[best]
    return result


def compare(setting: Setting) -> None:
    full: dict[str, object] = {"gathered": autodiff.gathered, "Gram": autodiff.gram}
    synthetic = data.synthetic(setting.generator, SEED)
    items, pairs = synthetic.items, synthetic.training
    factors = prepare(setting, items, pairs, 5, 30)
    setting.compare(
        "Evaluation: synthetic, K = 5, rank 30",
        {
            "sca": setting.ours("full"),
            "Per pair, in double": setting.ours("per_pair"),
            **peers(full, factors, items, pairs),
        },
    )

    for dimensions, components, rank in ((25, 5, 25), (100, 10, 32)):
        training = splits.digits(data.mnist(setting.data), dimensions, SEED).training
        items, pairs = training.items, mined(training)
        factors = prepare(setting, items, pairs, components, rank)
        setting.compare(
            f"Evaluation: MNIST, PCA {dimensions}, K = {components}, rank {rank}",
            {
                "sca": setting.ours("full"),
                "sca on two threads": setting.ours("full", threads=2),
                **peers(full, factors, items, pairs),
            },
        )

    task = splits.by_pair(data.nips(setting.data, "words"), SEED)
    items, pairs = task.items, task.training
    factors = prepare(setting, items, pairs, 9, 1)
    diagonal: dict[str, object] = {
        "gathered": autodiff.diagonal_gathered,
        "Gram": autodiff.diagonal_gram,
    }
    setting.compare(
        "Evaluation: NIPS words, diagonal, K = 9",
        {"sca": setting.ours("diagonal"), **peers(diagonal, factors, items, pairs)},
    )
