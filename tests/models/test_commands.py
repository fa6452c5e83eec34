import json
import subprocess
import sys

import pytest

from symbolic_nll.cli import main
from symbolic_nll.models.catalogue import CATALOGUE


@pytest.fixture
def run(capsys):
    return lambda *words: (main(words), *capsys.readouterr())


def test_a_typed_density_gives_the_argument_and_a_summary(run):
    status, out, _ = run("derive", "3*exp(-abs((y-mu)/s)**3)/(2*s*gamma(1/3))", "--assume", "s > 0")
    assert status == 0
    assert "argmin[f ∈ F] (1/n) ∑[i=1..n] |y_i - f(x_i)|³" in out
    assert "mass 1: proved" in out


def test_a_density_may_begin_with_a_minus_sign(run):
    options = ("--assume", "0 < mu < 1", "--support", "positive-counts", "--format", "json")
    fields = json.loads(run("derive", "-mu**y/(y*log(1 - mu))", *options)[1])
    assert fields["constant"] == "log(y)"
    assert {step["status"] for step in fields["steps"]} == {"proved"}


def test_latex_holds_the_formulas_of_the_derivation(run):
    out = run("derive", "laplace", "--format", "latex")[1]
    assert r"&= \log(2b) + \frac{\lvert y_i - f(\mathbf{x}_i) \rvert}{b} % proved" in out


def test_json_can_hold_what_the_loss_means(run):
    fields = json.loads(run("derive", "gaussian", "--meaning", "--format", "json")[1])
    assert fields["meaning"]["best_constant"] == {"answer": "the mean", "status": "proved"}


def test_code_is_printed_alone(run):
    namespace = {}
    exec(run("derive", "laplace", "--code", "numpy", "--reduction", "sum")[1], namespace)
    assert namespace["laplace_loss"](3.0, 1.0) == 2


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["exp(-abs(y - mu))"], 1, "its mass is 2"),
        (["tukey", "--from-loss"], 1, "No noise model"),
        (["laplce"], 2, "did you mean laplace"),
        (["exp(-abs(y - mu)/b)/(2*b)"], 2, '--assume "b > 0"'),
        (["laplace", "--full"], 2, "goes with --code"),
    ],
)
def test_a_refusal_prints_only_its_reason(run, words, status, message):
    found, out, error = run("derive", *words)
    assert (found, out) == (status, "")
    assert message in error


def test_models_lists_the_catalogue_or_compares_some_of_it(run):
    assert [line.split()[0] for line in run("models")[1].splitlines()[1:]] == list(CATALOGUE)
    assert "the median" in run("models", "gaussian", "laplace")[1]


def test_deriving_a_common_loss_does_not_import_sympy():
    program = (
        "import sys, symbolic_nll; symbolic_nll.derive('laplace'); print('sympy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
