"""Measures whatever the cache lacks."""

import sys
import time
from collections.abc import Mapping

import sca

from .cache import Cache
from .experiments import Baseline, Experiment


def run(experiment: Experiment, methods: Mapping[str, Baseline], cache: Cache) -> int:
    """Return how many runs sca refused. The others go ahead."""
    failures = 0
    for seed in experiment.seeds:
        pending = [name for name in methods if not cache.path(experiment.name, seed, name).exists()]
        task = experiment.task(seed) if pending else None
        for name in pending:
            start = time.perf_counter()
            try:
                result = methods[name](task) | {"seconds": time.perf_counter() - start}
            except sca.Error as error:
                failures += 1
                outcome = f"FAILED: {error}"
            else:
                cache.write(experiment.name, seed, name, result)
                outcome = ", ".join(f"{key} {value:.4g}" for key, value in result.items())
            print(f"{experiment.name} {seed} {name}: {outcome}", file=sys.stderr)
    return failures
