import _thread
import copy
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import sca


def test_ctrl_c_ends_a_search_that_would_take_hours(model):
    """The timer's thread can run only if the search has let the GIL go."""
    X = np.random.default_rng(0).normal(size=(2_000_000, 6)).astype(np.float32)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.neighbors(X)


def test_what_a_listener_raises_ends_the_fit_and_keeps_nothing(planted):
    def interrupt(_):
        raise KeyboardInterrupt

    model = sca.SCA(progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(planted[0], pairs=planted[1])
    with pytest.raises(NotFittedError):
        model.transform(planted[0])


def test_a_listener_may_cancel_and_keep_the_model_so_far(planted):
    X, pairs = planted
    seen = []
    model = sca.SCA(progress=lambda progress: bool(seen.append(progress))).fit(X, pairs=pairs)
    assert len(seen) == 1 and seen[0].stage and 0 <= seen[0].fraction < 1
    assert model.report_.stop == "cancelled"
    assert np.isfinite(model.log_odds(X, pairs)).all()


@pytest.mark.parametrize("progress", [True, False, None])
def test_a_log_gets_a_bar_only_if_it_is_asked_for(planted, capfd, progress):
    sca.SCA(1, progress=progress).fit(planted[0], pairs=planted[1])
    output, errors = capfd.readouterr()
    assert not output and ("%" in errors) == bool(progress)


def test_threads_share_a_model_and_change_no_bit(planted, model):
    X, pairs = planted
    alone = copy.copy(model).set_params(threads=1).fit(X, pairs=pairs).neighbors(X)
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(found, alone) for found in pool.map(model.neighbors, [X] * 8))
