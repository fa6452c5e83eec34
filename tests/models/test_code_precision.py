"""Double precision inside, the caller's type outside, and the gradients that the check uses."""

import numpy as np
import pytest
from scipy import special

import symbolic_nll as nll
from symbolic_nll.models.export import tape

AT_A_MILLION = 7.826694  # the Poisson NLL at y = μ = 10⁶, which is log(2πy)/2 + 1/(12y)


def poisson(library):
    return nll.derive("poisson").function(library, full=True)


@pytest.mark.parametrize("kind", ["bfloat16", "float32", "float64"])
def test_pytorch_returns_the_type_of_the_prediction(kind):
    torch = pytest.importorskip("torch")
    mu = torch.tensor(2.0**20, dtype=getattr(torch, kind), requires_grad=True)
    value = poisson("torch")(mu=mu, y=torch.tensor(2**20 + 1024))
    value.backward()
    assert value.dtype == mu.dtype
    assert value.item() == pytest.approx(8.3507, rel=4e-3)
    assert mu.grad.item() == pytest.approx(-(2**-10))


def test_pytorch_compiles_the_function_as_one_graph():
    torch = pytest.importorskip("torch")
    loss = torch.compile(poisson("torch"), fullgraph=True, backend="eager")
    assert loss(torch.tensor(1e6), torch.tensor(1e6)).item() == pytest.approx(AT_A_MILLION)


def test_the_function_beneath_stays_in_single_precision():
    torch = pytest.importorskip("torch")
    narrow = poisson("torch").__wrapped__
    assert narrow(2, torch.tensor(1.0)).item() == pytest.approx(1 + np.log(2))
    assert narrow(1e6, torch.tensor(1e6)).item() != pytest.approx(AT_A_MILLION, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "widened"), [("gaussian", False), ("laplace", False), ("huber", True)]
)
def test_a_lone_power_of_the_residual_is_not_widened(name, widened):
    assert ("float64" in nll.derive(name).code("torch")) == widened


@pytest.mark.filterwarnings("error")
def test_jax_needs_no_x64_under_its_transformations():
    jax = pytest.importorskip("jax")

    def loss(mu):
        return poisson("jax")(1e6, mu)

    def scanned(mu):
        return jax.lax.scan(lambda total, _: (total + loss(mu), None), 0.0, length=1)[0]

    with jax.enable_x64(False):
        peak, mu = jax.numpy.float32(1e6), jax.numpy.float32(1e6 + 1)
        assert jax.jit(loss)(peak) == pytest.approx(AT_A_MILLION)
        slopes = [
            jax.jacfwd(loss)(mu),
            jax.grad(jax.jit(loss))(mu),
            jax.grad(scanned)(mu),
            jax.grad(jax.checkpoint(loss))(mu),
            jax.vmap(jax.grad(loss))(mu[None])[0],
            jax.jit(jax.hessian(loss))(mu),
        ]
        assert {slope.dtype for slope in slopes} == {np.dtype("float32")}
        assert np.array(slopes) == pytest.approx(1e-6, rel=1e-5)
        assert not jax.config.jax_enable_x64


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reduction", ["none", "mean"])
def test_compiled_jax_gradients_reach_shared_and_own_arguments(reduction):
    jax = pytest.importorskip("jax")
    loss = nll.derive("von_mises").function("jax", full=True, reduction=reduction)
    y, weight = np.array([[0.0, 0.5, 2.0]] * 2), 1 if reduction == "none" else 1 / 6
    with jax.enable_x64(False):
        slopes = jax.jit(jax.grad(lambda *xs: loss(y, *xs).sum(), (0, 1)))
        by_mu, by_kappa = slopes(jax.numpy.zeros(3), 2.0)
    assert np.asarray(by_mu) == pytest.approx(-4 * np.sin(y[0]) * weight)
    assert by_kappa == pytest.approx((special.i1(2) / special.i0(2) - np.cos(y)).sum() * weight)


@pytest.mark.filterwarnings("error")
def test_compiled_jax_gradients_keep_vectors_and_matrices_whole():
    jax = pytest.importorskip("jax")
    loss = nll.derive("multivariate_gaussian").function("jax", full=True)
    y, mask = np.array([[1.0, 2.0], [3.0, -1.0], [9.0, 9.0]]), np.array([1, 1, 0])
    with jax.enable_x64(False):
        slopes = jax.jit(jax.grad(lambda *xs: (mask * loss(y, *xs)).sum(), (0, 1)))
        by_mu, by_sigma = slopes(jax.numpy.zeros(2), jax.numpy.eye(2))
    assert np.asarray(by_mu) == pytest.approx([-4, -1])
    assert np.asarray(by_sigma) == pytest.approx(np.eye(2) - y[:2].T @ y[:2] / 2)


def test_jax_takes_no_slope_by_an_argument_that_stays_fixed():
    jax = pytest.importorskip("jax")
    loss = nll.derive("mu*exp(-mu*sqrt(y))/(2*sqrt(y))", assume="mu > 0", support="positive")
    with jax.enable_x64(False):
        # The slope by the label is infinite at 0, and 0 times that would be NaN.
        assert jax.jacfwd(lambda mu: loss.function("jax")(0.0, mu))(2.0) == pytest.approx(-0.5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "shift",
    ["tan(a) + asin(a) + acos(a) + atan(a)", "acosh(1 + a) + atanh(a) + asinh(a) + tanh(a)",
     "erf(a) + erfc(a) + normcdf(a) + sigmoid(a)", "digamma(a) + gamma(a) + sinh(a) + cosh(a)"],
)  # fmt: skip
def test_each_function_compiles_in_double_precision(shift, in_float32):
    result = nll.derive(f"exp(-abs(y - mu - ({shift})))/2", assume="0 < a < 1")
    value, (_, slope) = in_float32(result, 20.0, 0.0, 0.5)
    low, middle, high = result.function(full=True)(20, 0, [0.5 - 1e-6, 0.5, 0.5 + 1e-6])
    assert (value, slope) == pytest.approx((middle, (high - low) / 2e-6))


def test_a_root_of_a_label_of_zero_passes_on_no_nan():
    torch = pytest.importorskip("torch")
    mu = torch.tensor(2.0, requires_grad=True)
    nll.derive("weibull").function("torch")(0, mu, 0.5).backward()
    assert mu.grad.item() == pytest.approx(0.25)


@pytest.mark.parametrize("function", tape._SLOPES, ids=lambda function: function.__name__)
def test_each_slope_on_the_tape_is_the_derivative(function):
    point = np.array([[1.3 if function is np.arccosh else 0.3], [0.8]])[: function.nin]
    steps = 1e-6 * np.eye(function.nin)[..., None]
    expected = [(function(*(point + h)) - function(*(point - h))) / 2e-6 for h in steps]
    found = tape.gradients(lambda _, *xs: function(*xs), None, *point)
    assert np.array(found) == pytest.approx(np.array(expected), rel=1e-6)
