"""Gradients of NumPy code in reverse mode, with the rounding and the NaNs that this brings.

PyTorch and JAX work the same way, and the check of their code must not need them installed.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy import special

# The derivative by each argument, from the value f and the arguments.
_SLOPES: dict[Any, Callable[..., list[Any]]] = {
    np.add: lambda f, x, y: [1, 1],
    np.subtract: lambda f, x, y: [1, -1],
    np.negative: lambda f, x: [-1],
    np.multiply: lambda f, x, y: [y, x],
    np.divide: lambda f, x, y: [1 / y, -f / y],
    np.power: lambda f, x, y: [np.where(y == 0, 0, y * x ** (y - 1.0)), special.xlogy(f, x)],
    np.absolute: lambda f, x: [np.sign(x)],
    np.sqrt: lambda f, x: [0.5 / f],
    np.hypot: lambda f, x, y: [x / f, y / f],
    np.exp: lambda f, x: [f],
    np.expm1: lambda f, x: [f + 1],
    np.log: lambda f, x: [1 / x],
    np.log1p: lambda f, x: [1 / (1 + x)],
    np.logaddexp: lambda f, x, y: [np.exp(x - f), np.exp(y - f)],
    np.sin: lambda f, x: [np.cos(x)],
    np.cos: lambda f, x: [-np.sin(x)],
    np.tan: lambda f, x: [1 + f**2],
    np.sinh: lambda f, x: [np.cosh(x)],
    np.cosh: lambda f, x: [np.sinh(x)],
    np.tanh: lambda f, x: [1 - f**2],
    np.arcsin: lambda f, x: [1 / np.sqrt(1 - x**2)],
    np.arccos: lambda f, x: [-1 / np.sqrt(1 - x**2)],
    np.arctan: lambda f, x: [1 / (1 + x**2)],
    np.arctan2: lambda f, x, y: [y / (x**2 + y**2), -x / (x**2 + y**2)],
    np.arcsinh: lambda f, x: [1 / np.sqrt(x**2 + 1)],
    np.arccosh: lambda f, x: [1 / np.sqrt(x**2 - 1)],
    np.arctanh: lambda f, x: [1 / (1 - x**2)],
    special.xlogy: lambda f, x, y: [np.log(y), x / y],
    special.xlog1py: lambda f, x, y: [np.log1p(y), x / (1 + y)],
    special.expit: lambda f, x: [f * (1 - f)],
    special.erf: lambda f, x: [2 * np.exp(-(x**2)) / np.sqrt(np.pi)],
    special.erfc: lambda f, x: [-2 * np.exp(-(x**2)) / np.sqrt(np.pi)],
    special.ndtr: lambda f, x: [np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)],
    special.log_ndtr: lambda f, x: [np.exp(-(x**2) / 2 - f) / np.sqrt(2 * np.pi)],
    special.gammaln: lambda f, x: [special.digamma(x)],
    special.digamma: lambda f, x: [special.polygamma(1, x)],
}


class Traced(NDArrayOperatorsMixin):
    """An array that remembers its operands. `back` turns its gradient into theirs."""

    def __init__(
        self, value: Any, tape: list["Traced"], operands: Sequence[Any], back: Callable[[Any], Any]
    ) -> None:
        self.value, self.tape, self.operands, self.back = value, tape, operands, back
        self.shape = np.shape(value)
        self.gradient: Any = None
        tape.append(self)

    def __getitem__(self, index: Any) -> "Traced":
        """Scalar code only adds or drops an axis of length 1."""
        return Traced(self.value[index], self.tape, [self], lambda g: [g.reshape(self.shape)])

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **named: Any) -> Any:
        return self.__array_function__(ufunc, (), args, named)

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        values = [*map(detached, args)]
        f = function(*values, **named)

        def back(g: Any) -> list[Any]:
            if function is np.sum:
                return [g[..., None] + np.zeros(self.shape), None]
            if function is np.where:
                return [None, np.where(values[0], g, 0), np.where(values[0], 0, g)]
            if function in _SLOPES:
                return [g * slope for slope in _SLOPES[function](f, *map(np.float64, values))]
            # Those that tie for a maximum or a minimum share its gradient.
            return [np.where(x == f, g / sum(each == f for each in values), 0) for x in values]

        moves = function in (*_SLOPES, np.sum, np.where, np.maximum, np.minimum, np.clip)
        return Traced(f, self.tape, args, back) if moves else f


def detached(x: Any) -> Any:
    return x.value if isinstance(x, Traced) else x


def gradients(function: Callable[..., Any], labels: Any, *others: Any) -> list[Any]:
    """By each argument but the first. All of them hold one number for each example."""
    tape: list[Traced] = []
    inputs = [Traced(x, tape, (), lambda _: ()) for x in others]
    if isinstance(result := function(labels, *inputs), Traced):
        result.gradient = np.ones(result.shape)
    for node in (node for node in reversed(tape) if node.gradient is not None):
        for x, g in zip(node.operands, node.back(node.gradient), strict=True):
            if isinstance(x, Traced) and g is not None:
                g = g if g.shape == x.shape else g.sum(-1, keepdims=True)
                x.gradient = g if x.gradient is None else x.gradient + g
    return [np.zeros(x.shape) if x.gradient is None else x.gradient for x in inputs]
