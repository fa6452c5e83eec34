from functools import cache

import numpy as np
import pytest


@pytest.fixture
def array():
    """Makes a double-precision array in a library, or skips where that is not installed."""

    def make(library, values):
        module = pytest.importorskip(library)
        if library == "jax":
            module.config.update("jax_enable_x64", True)
            return module.numpy.asarray(values)
        return module.tensor(np.asarray(values)) if library == "torch" else np.asarray(values)

    return make


@pytest.fixture(params=["torch", "jax"])
def in_float32(request):
    """Gives a result's full NLL at one point, and its gradient by each argument but the label."""
    module = pytest.importorskip(request.param)

    def by_torch(function, y, *others):
        inputs = [module.tensor(x, dtype=module.float32, requires_grad=True) for x in others]
        value = function(module.tensor(y), *inputs)
        assert value.dtype == module.float32
        return value.item(), [g.numpy() for g in module.autograd.grad(value, inputs)]

    @cache
    def compiled(function):
        return module.jit(module.value_and_grad(lambda xs, y: function(y, *xs)))

    def by_jax(function, y, *others):
        with module.enable_x64(False):
            inputs = [module.numpy.asarray(x, dtype="float32") for x in others]
            value, slopes = compiled(function)(inputs, module.numpy.asarray(y))
        assert value.dtype == np.float32
        return float(value), [np.asarray(slope) for slope in slopes]

    run = by_torch if request.param == "torch" else by_jax
    return lambda result, *point: run(result.function(request.param, full=True), *point)
