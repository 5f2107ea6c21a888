"""The tables of docs/results.md. Published figures are from the paper's Tables 1 to 3."""

from collections.abc import Iterator

from .cache import Cache
from .experiments import (
    EGOS,
    MNIST_COMPONENTS,
    MNIST_DIMENSIONS,
    NIPS_FEATURES,
    SMALL_TABLES,
    SYNTHETIC_COMPONENTS,
)
from .summary import show

Table = Iterator[list[str]]  # The header, then the rows.

FEATURE_NAMES = ["Words", "Topic words", "Topics"]
RIVALS = {"cosine": "Cosine", "logistic": "Logistic regression", "lightgbm": "LightGBM"}
UNSEEN = {
    **{f"unseen-facebook_{ego}": (f"Facebook ego {ego}", "auc") for ego in EGOS},
    "unseen-lazega": ("Lazega", "auc"),
    **{f"unseen-{name}": (name.replace("_", " ").capitalize(), "error") for name in SMALL_TABLES},
}
# A title, the experiment, our method in it, and the baseline shown beside it.
CALIBRATED = [
    ("Synthetic", "synthetic", "default", "lightgbm"),
    ("By pair, words", "by_pair-words", "default_diagonal", "lightgbm"),
    ("By pair, topic words", "by_pair-topic_words", "default_diagonal", "lightgbm"),
    ("By pair, topics, diagonal", "by_pair-topics", "default_diagonal", "lightgbm"),
    ("By pair, topics, full", "by_pair-topics", "default_full", "lightgbm"),
    ("By paper, words", "by_paper-words", "default", "lightgbm"),
    ("By paper, topic words", "by_paper-topic_words", "default", "lightgbm"),
    ("By paper, topics", "by_paper-topics", "default", "lightgbm"),
    ("Cora", "cora", "default", "lightgbm"),
    *((title, name, "default", "") for name, (title, score) in UNSEEN.items() if score == "auc"),
]


def cell(cache: Cache, experiment: str, method: str, score: str) -> str:
    """Empty if the method is no part of the experiment."""
    entry = cache.experiments[experiment]
    if method not in entry.ours and method not in entry.baselines:
        return ""
    return show(cache.scores(experiment, method, score), score)


def synthetic(cache: Cache) -> Table:
    def accuracy(method: str) -> str:
        return cell(cache, "synthetic", method, "accuracy")

    yield ["Method", "As published", "Paper's recipe here", "Our default", "Baseline here"]
    published = ("72.8", "82.1", "91.5", "91.7", "91.8", "90.2")
    for k, figure in zip(SYNTHETIC_COMPONENTS, published, strict=True):
        yield [f"SCA, K = {k}", figure, accuracy(f"paper_{k}"), accuracy(f"default_{k}"), ""]
    yield ["SCA, K not given", "", "", accuracy("default"), ""]
    yield ["ITML", "72.7", "", "", accuracy("itml")]
    yield ["LMNN", "71.3", "", "", ""]
    for method in ("logistic", "lightgbm"):
        yield [RIVALS[method], "", "", "", accuracy(method)]


def mnist(cache: Cache) -> Table:
    recipe = ("17.7 / 13.8 / 12.1", "16.0 / 12.0 / 10.8", "14.5 / 11.4 / 11.1")
    rows = [
        ("Euclidean", "euclidean", "21.6 / 18.7 / 18.1"),
        ("ITML", "itml", "15.1 / 13.35 / 11.85"),
        ("LMNN, mlpack", "lmnn_mlpack", "20.6 / 16.5 / 13.4"),
        ("LMNN, metric-learn", "lmnn_metric_learn", ""),
        ("MM-LMNN", "", "20.2 / 13.6 / 9.9"),
        ("NCA", "nca", ""),
        ("RBF SVM", "rbf_svm", ""),
        *(
            (f"SCA, paper's recipe, K = {k}", f"paper_{k}", published)
            for k, published in zip(MNIST_COMPONENTS, recipe, strict=True)
        ),
        ("SCA, our default", "default", ""),
    ]
    yield ["Method", "As published, D = 25 / 50 / 100", *(f"D = {d}" for d in MNIST_DIMENSIONS)]
    for title, method, published in rows:
        errors = (cell(cache, f"mnist-{d}", method, "error") for d in MNIST_DIMENSIONS)
        yield [title, published, *errors]


def by_pair(cache: Cache) -> Table:
    rows = [
        ("Linear SVM", "svm", "73.3 / 75.3 / 71.2"),
        ("ITML", "itml", "– / – / 81.1"),
        ("LMNN", "lmnn", "– / – / 80.7"),
        ("LightGBM", "lightgbm", ""),
        ("Diagonal SCA, paper's recipe, K = 1", "paper_diagonal_1", "64.8 / 67.0 / 62.6"),
        ("Diagonal SCA, paper's recipe, K = 9", "paper_diagonal_9", "87.0 / 88.1 / 81.0"),
        ("Diagonal SCA, our default", "default_diagonal", ""),
        ("Full SCA, paper's recipe, K = 1", "paper_full_1", "– / – / 81.0"),
        ("Full SCA, paper's recipe, K = 9", "paper_full_9", "– / – / 87.6"),
        ("Full SCA, our default", "default_full", ""),
        ("Transitive closure", "closure", ""),
    ]
    yield ["Method", "As published, in the same order", *FEATURE_NAMES]
    for title, method, published in rows:
        scores = (cell(cache, f"by_pair-{name}", method, "accuracy") for name in NIPS_FEATURES)
        yield [title, published, *scores]


def by_paper(cache: Cache, score: str) -> Table:
    experiments = [f"by_paper-{name}" for name in NIPS_FEATURES]
    ours = {f"paper_{k}": f"SCA, paper's recipe, K = {k}" for k in (1, 9)}
    yield ["Method", *FEATURE_NAMES]
    for method, title in (RIVALS | ours | {"default": "SCA, our default"}).items():
        yield [title, *(cell(cache, name, method, score) for name in experiments)]


def cora(cache: Cache) -> Table:
    ours = {"paper_4": "Diagonal SCA, paper's recipe, K = 4", "default": "SCA, our default"}
    yield ["Method", "AUC"]
    for method, title in (RIVALS | ours).items():
        yield [title, cell(cache, "cora", method, "auc")]


def calibration(cache: Cache) -> Table:
    yield [
        "Task",
        "Error",
        "Log-loss",
        "Base rate's log-loss",
        "Sampling floor",
        "LightGBM error",
        "LightGBM log-loss",
    ]
    for title, name, method, rival in CALIBRATED:
        scores = ("calibration_error", "log_loss")
        yield [
            title,
            *(cell(cache, name, method, score) for score in (*scores, "base_log_loss", "floor")),
            *(cell(cache, name, rival, score) for score in scores),
        ]


def unseen(cache: Cache) -> Table:
    yield [
        "Data",
        "Score",
        "Cosine",
        "Standardised Euclidean",
        "Our default",
    ]
    for name, (title, score) in UNSEEN.items():
        yield [
            title,
            "AUC" if score == "auc" else "Error, %",
            *(cell(cache, name, method, score) for method in ("cosine", "standardised", "default")),
        ]


def markdown(table: Table) -> str:
    header, *rows = (f"| {' | '.join(row)} |" for row in table)
    return "\n".join([header, "|---" * (header.count("|") - 1) + "|", *rows])
