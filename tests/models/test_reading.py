"""Densities as people give them, and the errors for those that cannot be used."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
from sympy import Abs, exp

import symbolic_nll as nll
from symbolic_nll.models.checks import worker

y, mu, b = sympy.symbols("y mu b", real=True)
POSITIVE = sympy.Symbol("b", positive=True)


@pytest.mark.parametrize(
    ("density", "options"),
    [
        ("Laplace", {}),
        ("exp(-abs(y - mu)/b)/(2*b)", {"assume": "b > 0"}),
        (r"p(y \mid \mu) = \frac{1}{2b} e^{-|y-\mu|/b}", {"assume": [r"b \in (0, \infty)"]}),
        (exp(-Abs(y - mu) / POSITIVE) / (2 * POSITIVE), {}),
        (r"\frac{1}{2b} \exp(-|y - f(\mathbf x)|/b)", {"assume": "b is positive"}),
        ("exp(-abs(r)/b)/(2*b)", {"assume": "b > 0", "residual": "r"}),
        ("exp(-abs(u))/(2*b)", {"assume": ["b > 0", "u = (y - mu)/b"]}),
    ],
)
def test_every_form_of_one_density_gives_one_result(density, options):
    result = nll.derive(density, **options)
    assert (result.scale, result.loss, result.name) == (1 / b, Abs(y - mu), "absolute error")
    assert result.model.variance == 2 * b**2


def test_label_and_prediction_can_have_other_names():
    k, rate = sympy.symbols("k rate", real=True)
    options = {"label": "k", "prediction": "rate"}
    typed = nll.derive(
        "rate**k*exp(-rate)/factorial(k)", assume="rate > 0", support="counts", **options
    )
    assert typed.loss == nll.derive("poisson", **options).loss == rate - k * sympy.log(rate)


def test_the_support_of_a_residual_moves_with_the_prediction():
    model = nll.NoiseModel("exp(-r)", support="positive", residual="r")
    assert (model.mean, model.variance) == (mu + 1, 1)


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("gausian", {}, nll.Error, "did you mean gaussian"),
        ("exp(-abs(y - mu)/2", {}, nll.ParseError, "column 4"),
        ("exp(-abs(y - mu)/b)/(2*b)", {}, nll.AssumptionError, 'add --assume "b > 0"$'),
        ("exp(-y/mu)/mu", {"support": "positive"}, nll.AssumptionError, '--assume "mu > 0"'),
        ("laplace", {"assume": "b < 0"}, nll.AssumptionError, "cannot all hold"),
        ("mu**y*(1 - mu)**(1 - y)", {"support": "binary"}, nll.NotADensityError, '"mu < 1"'),
        ("exp(-y/mu)/mu", {"assume": "mu > 0"}, nll.NotADensityError, "--support"),
        ("(1 + (y - mu)**2)**(-a)", {"normalise": True}, nll.AssumptionError, '"a > 1/2"'),
        ("2/pi*sqrt(1 - (y - mu)**2)", {}, nll.NotADensityError, "no real value"),
        ("gaussian", {"prior": "uniform"}, nll.Error, "a constraint"),
        ("exp(-abs(x - mu))/2", {}, nll.Error, "label y does not occur.*--label"),
        ("exp(-y)", {"support": "positive"}, nll.Error, "prediction μ does not occur"),
        ("exp(-y/mu)/mu", {"support": "postive"}, nll.Error, "did you mean positive"),
        ("g(y - mu)", {}, nll.Error, "function g .* is unknown"),
        (
            "laplace",
            {"learn": "sigma"},
            nll.Error,
            "σ is not a parameter of the model, which has b",
        ),
        ("bernoulli", {"link": "sigmiod"}, nll.Error, "did you mean sigmoid"),
        ("gaussian", {"labels": "signs"}, nll.Error, "labels 0 and 1"),
        ("gaussian", {"prior": "poisson"}, nll.Error, "centred on 0"),
        ("gaussian", {"pace": "slow"}, nll.Error, "no pace named"),
        ("gaussian", {"support": "positive"}, nll.Error, "its own support"),
    ],
)
def test_bad_input_names_its_cause(source, options, error, message):
    with pytest.raises(error, match=message):
        nll.derive(source, **options)


def test_typed_text_is_never_run(tmp_path):
    with pytest.raises(nll.Error):
        nll.derive(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


def test_the_integrator_works_from_a_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(worker.evaluated, sympy.Integral(y, (y, 0, 2))).result() == 2


def test_the_integrator_works_from_a_script_without_a_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sympy\nfrom symbolic_nll.models.checks import worker\ny = sympy.Symbol('y')\n"
        "print(worker.evaluated(sympy.Integral(y, (y, 0, 2))))"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "2\n"


def test_an_integral_that_takes_too_much_work_is_given_up(monkeypatch):
    monkeypatch.setattr(worker, "MAX_CALLS", 100)
    assert worker.evaluated(sympy.Integral(y * exp(-y), (y, 0, 2))) is None


def test_a_slow_machine_gets_the_same_answer_from_the_integrator(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(3)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert worker.evaluated(sympy.Integral(y, (y, 0, 2))) == 2


def test_a_stuck_integrator_is_an_error_and_not_another_result(monkeypatch):
    monkeypatch.setattr(worker, "STUCK_SECONDS", 0.01)
    with pytest.raises(nll.Error, match="SymPy was stuck"):
        nll.derive("exp(-(y - mu)**4 - abs(y - mu))", normalise=True)
