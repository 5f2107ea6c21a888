"""How a fit tells where it has got to."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

QUIET_SECONDS = 2  # A fit that ends sooner needs no bar.
BAR_LENGTH = 20
LINE_LENGTH = 79


class Progress(NamedTuple):
    """Where a fit has got to. `fraction` is an estimate, and never falls."""

    stage: str
    fraction: float
    loss: float
    evaluations: int
    seconds: float


ProgressOption = bool | Callable[[Progress], bool | None] | None
Listener = Callable[[str, float, float, int, float], bool]


def _is_watched() -> bool:
    """Whether a person sees stderr. The workers of a grid search would draw over each other."""
    visible = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return visible and multiprocessing.parent_process() is None


class _Bar:
    def __init__(self, delay: float) -> None:
        self.delay = delay
        self.shown = False

    def __call__(self, stage: str, fraction: float, _: float, __: int, seconds: float) -> bool:
        if seconds >= self.delay:
            bar = "#" * int(fraction * BAR_LENGTH)
            self.draw(f"[{bar:.<{BAR_LENGTH}}] {fraction:4.0%} {seconds:5.0f} s  {stage}")
            self.shown = True
        return True

    @staticmethod
    def draw(line: str) -> None:
        print(f"\r{line:{LINE_LENGTH}.{LINE_LENGTH}}", end="\r", file=sys.stderr, flush=True)


@contextmanager
def listening(option: ProgressOption) -> Iterator[Listener | None]:
    """Give what the library is to call during a fit, and wipe any bar afterwards."""
    if callable(option):

        def listener(*state: object) -> bool:
            answer = option(Progress._make(state))
            return answer is None or bool(answer)

        yield listener
    elif option or (option is None and _is_watched()):
        bar = _Bar(0 if option else QUIET_SECONDS)
        try:
            yield bar
        finally:
            if bar.shown:
                bar.draw("")
    else:
        yield None
