"""The likelihood and its gradient in PyTorch and JAX, in item space and float32."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import torch

from ..reproduce.tasks import Array, Pairs
from .timing import Run, timed

RELIABILITY = 0.9


def gathered(factors: Any, items: Any, first: Any, second: Any) -> Any:
    """Project each item once, then subtract the rows that the pairs name."""
    components, rank, features = factors.shape
    projected = (items @ factors.reshape(-1, features).T).reshape(-1, components, rank)
    return ((projected[first] - projected[second]) ** 2).sum(2)


def from_gram(left: Any, right: Any, first: Any, second: Any) -> Any:
    """All inner products by one matrix product, which pays where pairs are dense."""
    squares = (left * right).sum(2)
    products = left @ right.swapaxes(1, 2)
    return (squares[:, first] + squares[:, second] - 2 * products[:, first, second]).T


def gram(factors: Any, items: Any, first: Any, second: Any) -> Any:
    projected = items @ factors.swapaxes(1, 2)
    return from_gram(projected, projected, first, second)


def diagonal_gathered(factors: Any, items: Any, first: Any, second: Any) -> Any:
    return (items[first] - items[second]) ** 2 @ (factors[:, 0] ** 2).T


def diagonal_gram(factors: Any, items: Any, first: Any, second: Any) -> Any:
    return from_gram(factors**2 * items, items[None], first, second)


def loss(xp: Any, distances: Any, biases: Any, similar: Any) -> Any:
    odds = xp.exp(biases)
    decay = xp.exp(-distances)
    log_none = xp.log1p(-RELIABILITY * (1 + odds) * decay / (1 + odds * decay)).sum(1)
    return -(similar * xp.log(1e-30 - xp.expm1(log_none)) + (1 - similar) * log_none).mean()


def arrays(factors: Array, items: Array, pairs: Pairs) -> list[Array]:
    floats = [factors, np.zeros(len(factors)), items, pairs.similar]
    return [*(a.astype(np.float32) for a in floats), *pairs.edges.T.copy()]


def warmed(evaluate: Callable[[], tuple[float, Array]]) -> Run:
    """The first call compiles, and does not count."""
    evaluate()

    def run() -> tuple[float, float]:
        seconds, (value, gradient) = min((timed(evaluate) for _ in range(2)), key=lambda r: r[0])
        return seconds, value + float(np.linalg.norm(gradient))

    return run


def with_jax(form: Any, factors: Array, items: Array, pairs: Pairs) -> Run:
    def objective(factor: Any, biases: Any, rows: Any, similar: Any, *ends: Any) -> Any:
        return loss(jax.numpy, form(factor, rows, *ends), biases, similar)

    function = jax.jit(jax.value_and_grad(objective, (0, 1)))
    inputs = [jax.numpy.asarray(a) for a in arrays(factors, items, pairs)]

    def evaluate() -> tuple[float, Array]:
        value, gradients = jax.block_until_ready(function(*inputs))
        return float(value), np.asarray(gradients[0])

    return warmed(evaluate)


def with_torch(form: Any, factors: Array, items: Array, pairs: Pairs) -> Run:
    factor, biases, rows, similar, *ends = map(torch.from_numpy, arrays(factors, items, pairs))
    parameters = factor.requires_grad_(), biases.requires_grad_()

    def evaluate() -> tuple[float, Array]:
        value = loss(torch, form(factor, rows, *ends), biases, similar)
        return value.item(), torch.autograd.grad(value, parameters)[0].numpy()

    return warmed(evaluate)
