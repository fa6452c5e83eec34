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
