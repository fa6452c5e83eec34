"""Exported functions against mpmath in the tails, and against PyTorch's own losses."""

import math
import sys

import mpmath
import numpy as np
import pytest
import sympy

import symbolic_nll as nll

LIBRARIES = ["numpy", "torch", "jax"]
RESIDUALS = [(y, 0.0) for y in (-1e4, -800.0, -1e-6, 0.3, 40.0, 1e4)]
LOGITS = [(y, z) for y in (0.0, 1.0) for z in (-800.0, -30.0, 0.2, 30.0, 800.0)]
TAILS = [
    ("gaussian", None, {"sigma": 0.7}, RESIDUALS),
    ("laplace", None, {"b": 0.7}, RESIDUALS),
    ("student_t", None, {"nu": 900.0, "sigma": 0.7}, RESIDUALS),
    ("logistic", None, {"s": 0.7}, RESIDUALS),
    ("hyperbolic_secant", None, {"s": 0.7}, RESIDUALS),
    ("huber", None, {"delta": 1.3, "sigma": 0.7}, RESIDUALS),
    ("gaussian_mixture", None, {"w": 0.1, "sigma": 0.7, "k": 4.0}, RESIDUALS),
    ("skew_normal", None, {"s": 0.7, "a": 2.0}, [(-15.0, 0.0), (0.3, 0.0), (1e4, 0.0)]),
    ("von_mises", None, {"kappa": 2000.0}, [(0.0, 0.0), (3.0, 0.0)]),
    ("poisson", None, {}, [(0.0, 1e4), (1e4, 1e4), (1e4, 1e-3)]),
    ("binomial", None, {"m": 1e4}, [(0.0, 1e-12), (5000.0, 0.5)]),
    ("zero_inflated_poisson", None, {"w": 0.2}, [(0.0, 1e4), (1e4, 3.0)]),
    ("bernoulli_logit", None, {}, LOGITS),
    ("bernoulli", "sigmoid", {}, LOGITS),
    ("negative_binomial", "log", {"r": 2.5}, LOGITS),
    ("poisson", "softplus", {}, [*LOGITS, (3.0, -40.0)]),
    ("bernoulli", "cloglog", {}, [(y, z) for y in (0.0, 1.0) for z in (-800.0, -40.0, 0.2, 5.0)]),
]
INVERSES = {
    None: lambda z: z,
    "log": mpmath.exp,
    "sigmoid": mpmath.sigmoid,
    "softplus": lambda z: mpmath.log1p(mpmath.exp(z)),
    "cloglog": lambda z: -mpmath.expm1(-mpmath.exp(z)),
}


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("name", "link", "parameters", "points"), TAILS)
def test_the_tails_agree_with_mpmath(name, link, parameters, points, library, array):
    result = nll.derive(name, link=link)
    model, inverse = result.model, INVERSES[link]
    density = sympy.lambdify(
        [model.label, model.prediction, *model.parameters], model.density, "mpmath"
    )
    with mpmath.workdps(500):
        fixed = [mpmath.mpf(parameters[symbol.name]) for symbol in model.parameters]
        exact = [
            -mpmath.log(density(mpmath.mpf(y), inverse(mpmath.mpf(z)), *fixed)) for y, z in points
        ]
    y, z = (array(library, column) for column in zip(*points, strict=True))
    found = result.function(library, full=True)(y, z, **parameters)
    assert np.asarray(found) == pytest.approx([float(x) for x in exact], rel=1e-9, abs=1e-10)


@pytest.mark.parametrize(
    ("name", "options", "parameters", "theirs"),
    [
        ("gaussian", {}, {}, lambda f, y, z: f.mse_loss(z, y)),
        ("laplace", {"reduction": "sum"}, {}, lambda f, y, z: f.l1_loss(z, y, reduction="sum")),
        ("huber", {}, {"delta": 0.8}, lambda f, y, z: f.huber_loss(z, y, delta=0.8)),
        (
            "gaussian",
            {"learn": "sigma"},
            {"sigma": 3},
            lambda f, y, z: f.gaussian_nll_loss(z, y, z.new_full(z.shape, 9)),
        ),
        ("poisson", {"link": "log"}, {}, lambda f, y, z: f.poisson_nll_loss(z, y)),
        (
            "bernoulli",
            {"link": "sigmoid"},
            {},
            lambda f, y, z: f.binary_cross_entropy_with_logits(z, y),
        ),
        (
            "bernoulli",
            {"link": "sigmoid", "labels": "signs"},
            {},
            lambda f, y, z: f.soft_margin_loss(z, y),
        ),
    ],
)
def test_values_and_gradients_agree_with_pytorch(name, options, parameters, theirs):
    torch = pytest.importorskip("torch")
    y = torch.tensor([0.0, 1.0, 1.0, 0.0], dtype=torch.float64)
    y = 2 * y - 1 if "labels" in options else y
    z = torch.tensor([-2.5, 0.4, 3.0, 0.1], dtype=torch.float64, requires_grad=True)
    namespace = {}
    exec(nll.derive(name, **options).code("torch"), namespace)
    found, expected = (
        namespace[f"{name}_loss"](y, z, **parameters),
        theirs(torch.nn.functional, y, z),
    )
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(torch.autograd.grad(found, z), torch.autograd.grad(expected, z))


@pytest.mark.parametrize(("name", "link"), [("poisson", "softplus"), ("bernoulli", "cloglog")])
def test_a_far_too_low_output_is_still_pulled_up(name, link):
    torch = pytest.importorskip("torch")
    z = torch.tensor([-1e4, -200.0, -40.0, -30.0], requires_grad=True)
    nll.derive(name, link=link).function("torch")(1, z).sum().backward()
    assert z.grad.tolist() == pytest.approx([-1] * 4)


@pytest.mark.parametrize(
    ("density", "residuals", "slopes"),
    [
        ("(1 - tanh(y - mu)**2)/2", [-200, 0, 200], [2, 0, -2]),
        ("sigmoid(y - mu + 1/2) - sigmoid(y - mu - 1/2)", [-200, 0, 20, 200], [1, 0, -1, -1]),
        ("(tanh(y - mu + 1) - tanh(y - mu - 1))/4", [-200, 0, 200], [2, 0, -2]),
        ("normcdf(y - mu + 1/2) - normcdf(y - mu - 1/2)", [-20, 0, 20], [19.551, 0, -19.551]),
        ("Piecewise((1/4, abs(y - mu) <= 1), (1/(4*(y - mu)**2), True))", [0, 4], [0, -0.5]),
        (
            "Piecewise((exp(-sqrt(abs(y - mu))), abs(y - mu) > 1), (exp(-1), True))*exp(1)/10",
            [0, 4],
            [0, -0.25],
        ),
    ],
)
def test_gradients_survive_the_tails_and_the_cases_not_taken(density, residuals, slopes):
    torch = pytest.importorskip("torch")
    mu = torch.zeros(len(residuals), requires_grad=True)
    result = nll.derive(density)
    result.function("torch")(residuals, mu).sum().backward()
    assert mu.grad.tolist() == pytest.approx(slopes, rel=1e-3, abs=1e-5)
    point = {result.model.prediction: 0, result.model.label: residuals[-1]}
    exact = -float(sympy.log(result.model.density.subs(point).evalf(300)))
    assert result.function(full=True)(float(residuals[-1]), 0.0) == pytest.approx(exact)


def test_a_term_that_the_label_switches_off_cannot_overflow():
    torch = pytest.importorskip("torch")
    assert nll.derive("bernoulli", link="cloglog").function("torch")(1, torch.tensor(100.0)) == 0


def test_a_column_of_predictions_is_not_paired_with_every_label():
    torch = pytest.importorskip("torch")
    loss, y = nll.derive("gaussian").function("torch"), torch.arange(3.0)
    with pytest.raises(ValueError, match="shape"):
        loss(y, y[:, None])
    assert loss(y, torch.ones(1)).tolist() == [1, 0, 1]


def test_a_bessel_tail_does_not_underflow():
    loss = nll.derive("besselk(0, abs(y - mu))/pi").function()
    assert loss(1e4, 0.0) == pytest.approx(-float(mpmath.log(mpmath.besselk(0, 1e4))))


def test_the_full_nll_is_the_stated_constant_plus_the_stated_multiple_of_pytorchs_loss():
    torch = pytest.importorskip("torch")
    y, mu = torch.tensor([[0.3, -2.0], [1.0, 0.5]], dtype=torch.float64)
    found = nll.derive("gaussian").function("torch", full=True, reduction="mean")(y, mu, 3)
    assert found == pytest.approx(math.log(18 * math.pi) / 2 + torch.nn.MSELoss()(mu, y) / 18)


@pytest.mark.parametrize("library", LIBRARIES)
def test_softmax_survives_huge_logits(library, array):
    logits = array(library, [[800.0, -800.0, 0.0], [1.0, 1.0, 1.0]])
    loss = nll.derive("categorical", link="softmax").function(library)
    assert np.asarray(loss(array(library, [1, 2]), logits)) == pytest.approx([1600, math.log(3)])


@pytest.mark.parametrize(("reduction", "expected"), [("sum", 5 + 4 * 9), ("mean", (5 + 4 * 9) / 2)])
def test_a_prior_adds_its_penalty(reduction, expected):
    loss = nll.derive("gaussian", prior="gaussian").function(reduction=reduction)
    found = loss(np.array([1.0, 2.0]), np.zeros(2), sigma=2, tau=1, weights=np.array([3.0]))
    assert found == pytest.approx(expected)


def test_a_prior_is_not_left_out_in_silence():
    result = nll.derive("gaussian", prior="gaussian")
    with pytest.warns(UserWarning, match="leaves out the prior's penalty"):
        assert result.function()([1, 2], 0).tolist() == [1, 4]
    with pytest.warns(UserWarning, match='reduction="mean"'):
        assert "The prior's penalty is left out." in result.code(reduction="none")


def test_names_that_python_has_a_use_for_are_changed():
    result = nll.derive(r"\frac{\lambda}{2} e^{-\lambda|y-\mu|}", assume=r"\lambda > 0")
    assert "def model_nll(y, mu, lambda_):" in result.code(full=True)
    assert result.values({"y": 1, "mu": 0, "lambda": 2}, full=True) == pytest.approx(2)


def test_a_title_cannot_become_code():
    model = nll.NoiseModel("exp(-abs(y - mu))/2", name='a():\n  raise SystemExit("""')
    assert nll.derive(model).function()(3.0, 1.0) == 2


def test_a_function_that_cannot_be_written_is_named():
    result = nll.derive("exp(-abs(y - mu - polygamma(1, a)))/2", assume="a > 0")
    with pytest.raises(nll.Error, match="polygamma cannot be written"):
        result.code("jax")


def test_a_library_that_is_not_installed_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(nll.Error, match="needs torch, which is not installed"):
        nll.derive("laplace").function("torch")
