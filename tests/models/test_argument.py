"""What the page says, under each option."""

import pytest
import sympy
from sympy import exp, log

import symbolic_nll as nll
from symbolic_nll.syntax.printer import latex

y, mu, z, b, sigma, n = sympy.symbols("y mu z b sigma n", real=True)


def formulas(result):
    return [latex(step.claim) for step in result.steps]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        (
            "gaussian",
            r"-\log p_f(y_i \mid \mathbf{x}_i) = \frac{1}{2} \log(2\pi \sigma^{2})"
            r" + \frac{(y_i - f(\mathbf{x}_i))^{2}}{2\sigma^{2}}",
        ),
        (
            "laplace",
            r"\mathcal{L}_{\mathrm{NLL}}(f) = \log(2b) + \frac{1}{b} \mathcal{L}_{\mathrm{MAE}}(f)",
        ),
        (
            "bernoulli",
            r"-\log p_f(y_i \mid \mathbf{x}_i)"
            r" = -y_i \log f(\mathbf{x}_i) - (1 - y_i) \log(1 - f(\mathbf{x}_i))",
        ),
    ],
)
def test_formulas_are_typeset_as_a_lecturer_would(name, line):
    assert line in formulas(nll.derive(name))


def test_the_three_parts_are_labelled_and_reasons_name_their_conditions():
    steps = nll.derive("laplace").steps
    labels = {word: latex(part) for step in steps for part, word in step.labels.items()}
    assert labels == {
        "constant": r"\log(2b)",
        "scale": r"\frac{1}{b}",
        "loss": r"\mathcal{L}_{\mathrm{MAE}}(f)",
    }
    assert any("$b > 0$" in step.reason for step in steps)
    assert r"$\frac{1}{b} > 0$" in steps[-1].reason


@pytest.mark.parametrize("pace", ["compact", "stepwise"])
@pytest.mark.parametrize(("notation", "reduction"), [("function", "mean"), ("indexed", "sum")])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gaussian", {}),
        ("gamma", {}),
        ("uniform", {}),
        ("gaussian", {"learn": "sigma"}),
        ("gaussian", {"learn": "sigma", "per_example": "sigma"}),
        ("gaussian", {"per_example": "sigma"}),
        ("gaussian", {"prior": "gaussian"}),
        ("bernoulli", {"link": "sigmoid", "prior": "laplace"}),
        ("bernoulli", {"link": "probit", "labels": "signs"}),
        ("categorical", {"link": "softmax"}),
    ],
)
def test_every_way_of_writing_it_is_proved(name, options, notation, reduction, pace):
    result = nll.derive(name, notation=notation, reduction=reduction, pace=pace, **options)
    assert [str(step) for step in result.steps if not (step.verdict and step.reason)] == []


def test_the_indexed_notation_and_the_users_own():
    assert (
        r"(y^{(i)} - \hat{y}^{(i)})^{2}" in formulas(nll.derive("gaussian", notation="indexed"))[0]
    )
    own = nll.derive("laplace", notation="label=t, count=m, function=h, index=j")
    assert r"\sum_{j=1}^{m} \lvert t_j - h(\mathbf{x}_j) \rvert" in formulas(own)[0]


@pytest.mark.parametrize(
    ("name", "options", "loss"),
    [
        ("bernoulli", {"link": "sigmoid"}, log(1 + exp(z)) - y * z),
        ("bernoulli", {"link": "1/(1 + exp(-z))", "labels": "signs"}, log(1 + exp(-y * z))),
        ("poisson", {"link": "log"}, exp(z) - y * z),
        ("poisson", {"link": "1 + mu**2"}, z**2 - y * log(1 + z**2)),
        ("lognormal", {"link": "log"}, (log(y) - z) ** 2),
    ],
)
def test_a_link_gives_the_loss_of_the_raw_output(name, options, loss):
    result = nll.derive(name, **options)
    assert (result.prediction, result.loss) == (z, loss)


def test_a_link_must_keep_the_prediction_in_range():
    with pytest.raises(nll.AssumptionError, match="not shown to keep μ < 1"):
        nll.derive("bernoulli", link="log")


def test_a_laplace_prior_gives_the_lasso_whether_named_or_typed():
    named = nll.derive("gaussian", prior="laplace")
    typed = nll.derive("gaussian", prior="exp(-abs(w)/b)/(2*b)", assume="b > 0")
    assert named.weight == typed.weight == 2 * sigma**2 / (n * b)
    assert "lasso" in named.derivation.title and "lasso" in typed.derivation.title


def test_results_display_as_mathematics():
    result = nll.derive("laplace")
    assert r"\lvert y_i - f(\mathbf{x}_i) \rvert" in result._repr_markdown_()
    assert r"$$p(y \mid \mu) = \frac{1}{2b}" in result.model._repr_markdown_()
