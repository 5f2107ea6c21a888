"""Similarity Component Analysis: learn why things are similar, as scikit-learn estimators."""

from . import _processor  # noqa: F401  It must come before anything that imports _core.

# isort: split
from . import relational
from ._classifier import SCAClassifier
from ._core import Error
from ._core import version as __version__
from ._indexes import ItemIndex, SearchIndex
from ._items import featureless
from ._progress import Progress
from ._sca import SCA, FitReport, load

__all__ = [
    "SCA",
    "Error",
    "FitReport",
    "ItemIndex",
    "Progress",
    "SCAClassifier",
    "SearchIndex",
    "__version__",
    "featureless",
    "load",
    "relational",
]
