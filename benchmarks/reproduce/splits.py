"""The protocols, which turn a data set and a seed into a task."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split

from .data import Graph, Synthetic
from .tasks import Array, ClassTask, Examples, Pairs, PairTask

NON_LINKS_PER_LINK = 5  # For the baselines. sca draws its own.
MOST_NON_LINKS = 200_000  # Shared out in the same proportions as the links.


def all_edges(count: int) -> Array:
    return np.column_stack(np.triu_indices(count, 1))


def same_class(labels: Array) -> Pairs:
    edges = all_edges(len(labels))
    return Pairs(edges, labels[edges[:, 0]] == labels[edges[:, 1]])


def linked(count: int, links: Array) -> Pairs:
    adjacent = np.zeros((count, count), bool)
    adjacent[links[:, 0], links[:, 1]] = True
    edges = all_edges(count)
    return Pairs(edges, (adjacent | adjacent.T)[edges[:, 0], edges[:, 1]])


def among(pairs: Pairs, start: int, stop: int) -> Pairs:
    """The pairs that have both items in a range of rows."""
    return pairs[np.all((start <= pairs.edges) & (pairs.edges < stop), axis=1)]


def non_links(pairs: Pairs, most: int, random: np.random.Generator) -> Array:
    edges = pairs.edges[~pairs.similar]
    return np.array(random.choice(edges, min(most, len(edges)), replace=False))


def balanced(pairs: Pairs, random: np.random.Generator) -> Pairs:
    """Every similar pair, and as many dissimilar ones."""
    links = pairs.edges[pairs.similar]
    return Pairs.join(links, non_links(pairs, len(links), random))


def cut(rows: Array, *shares: float) -> list[Array]:
    """Cut where the given shares of the rows end."""
    return np.split(rows, [round(share * len(rows)) for share in shares])


def stratified(labels: Array, seed: int, validation: float) -> list[Array]:
    """Rows to fit, to validate and to test. 30% test, and `validation` is a share of the rest."""
    rows = np.arange(len(labels))
    rest, test = train_test_split(rows, test_size=0.3, stratify=labels, random_state=seed)
    parts = train_test_split(rest, test_size=validation, stratify=labels[rest], random_state=seed)
    return [*parts, test]


def digits(examples: Examples, dimensions: int, seed: int) -> ClassTask:
    """4,200 / 1,800 / 2,000 images, in the principal components of the first 4,200."""
    order = np.random.default_rng(seed).permutation(len(examples.labels))
    parts = np.split(order[:8000], [4200, 6000])
    pca = PCA(dimensions, svd_solver="covariance_eigh").fit(examples.items[parts[0]])
    reduced = Examples(np.ascontiguousarray(pca.transform(examples.items)), examples.labels)
    return ClassTask(seed, *(reduced[rows] for rows in parts))


def small_table(examples: Examples, seed: int) -> ClassTask:
    """50 / 20 / 30% of each class."""
    return ClassTask(seed, *(examples[rows] for rows in stratified(examples.labels, seed, 2 / 7)))


def as_generated(data: Synthetic, seed: int) -> PairTask:
    training = data.training
    return PairTask(
        seed, data.items, len(data.items), training, training, data.validation, data.test
    )


def by_pair(examples: Examples, seed: int) -> PairTask:
    """Balanced pairs, split 70/30. The same items are on both sides."""
    random = np.random.default_rng(seed)
    pairs = balanced(same_class(examples.labels), random)
    training, test = cut(random.permutation(len(pairs)), 0.7)
    fitting, validation = cut(training, 0.85)
    return PairTask(
        seed,
        examples.items,
        known=len(examples.items),
        training=pairs[training],
        fitting=pairs[fitting],
        validation=pairs[validation],
        test=pairs[test],
        counts=True,
    )


def by_item(examples: Examples, seed: int) -> PairTask:
    """Items split 70/30 within each class, and balanced pairs within each side."""
    random = np.random.default_rng(seed)
    parts = stratified(examples.labels, seed, 0.25)
    ordered = examples[np.concatenate(parts)]
    fitted, known, count = np.cumsum([len(rows) for rows in parts]).tolist()
    pairs = same_class(ordered.labels)
    training, fitting, validation, test = (
        balanced(among(pairs, *rows), random)
        for rows in ((0, known), (0, fitted), (fitted, known), (known, count))
    )
    return PairTask(seed, ordered.items, known, training, fitting, validation, test, counts=True)


def by_node(graph: Graph, seed: int) -> PairTask:
    """Nodes split 70/30, and every pair within each side."""
    count = len(graph.items)
    order = np.random.default_rng(seed).permutation(count)
    pairs = linked(count, np.argsort(order)[graph.links])
    fitted, known = count // 2, round(0.7 * count)
    training, fitting, validation, test = (
        among(pairs, *rows) for rows in ((0, known), (0, fitted), (fitted, known), (known, count))
    )
    return PairTask(seed, graph.items[order], known, training, fitting, validation, test)


def by_link(graph: Graph, seed: int) -> PairTask:
    """Links split 85/5/10. A held-out link may be drawn as a non-link for training."""
    random = np.random.default_rng(seed)
    count = len(graph.items)
    truth = linked(count, graph.links)
    links = cut(random.permutation(graph.links), 0.85, 0.9)
    others = cut(non_links(truth, MOST_NON_LINKS, random), 0.85, 0.9)
    drawn = non_links(linked(count, links[0]), NON_LINKS_PER_LINK * len(links[0]), random)
    training = Pairs.join(links[0], drawn)
    return PairTask(
        seed,
        graph.items,
        known=count,
        training=training,
        fitting=training,
        validation=Pairs.join(links[1], others[1]),
        test=Pairs.join(links[2], others[2]),
        supervision="links",
        counts=True,
        base_rate=float(truth.similar.mean()),
    )
