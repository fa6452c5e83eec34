"""Densities over vectors, as SymPy expressions and as code."""

import math

import numpy as np
import pytest
import sympy
from scipy import special, stats

import symbolic_nll as nll

NAMES = {"label": r"\mathbf y", "prediction": r"\boldsymbol\mu"}
SHAPES = [rf"{symbol} \in \mathbb R^d" for symbol in NAMES.values()]
R = r"(\mathbf y - \boldsymbol\mu)"
Y, MU, L = np.array([[1, -1], [0.5, 2]]), np.array([0.0, 0.0]), np.array([[1, 0], [0.9, 0.5]])
GAUSSIAN = -stats.multivariate_normal(MU, L @ L.T).logpdf(Y)
FACTOR = [r"L \in \mathbb R^{d \times d}", "L is invertible"]


@pytest.mark.parametrize("library", ["numpy", "torch", "jax"])
@pytest.mark.parametrize(
    ("density", "assume", "parameters", "expected"),
    [
        (
            rf"\frac{{\exp(-\frac12 {R}^\top (L L^\top)^{{-1}} {R})}}"
            r"{\sqrt{(2\pi)^d \det(L L^\top)}}",
            FACTOR,
            [L],
            GAUSSIAN,
        ),
        (
            rf"\frac{{\exp(-\frac12 \|L^{{-1}} {R}\|^2)}}{{(2\pi)^{{d/2}} |\det L|}}",
            FACTOR,
            [L],
            GAUSSIAN,
        ),
        (
            rf"\frac{{|\Lambda|^{{1/2}}}}{{(2\pi)^{{d/2}}}} \exp(-\frac12 {R}^T \Lambda {R})",
            [r"\Lambda \succ 0"],
            [np.linalg.inv(L @ L.T)],
            GAUSSIAN,
        ),
        (
            r"\mathcal N(\mathbf y; \boldsymbol\mu, W W^\top + s^2 I)",
            [r"W \in \mathbb R^{d \times k}", "s > 0"],
            [L[:, :1], 0.5],
            -stats.multivariate_normal(MU, L[:, :1] @ L[:, :1].T + np.eye(2) / 4).logpdf(Y),
        ),
        (
            r"\mathcal N(\mathbf y \mid \boldsymbol\mu, \sigma^2 \mathbf I)",
            ["sigma > 0"],
            [[0.5, 2]],
            [-stats.norm(0, s).logpdf(y).sum() for y, s in zip(Y, (0.5, 2), strict=True)],
        ),
        (
            r"(2b)^{-d} \exp(-\|\mathbf y - \boldsymbol\mu\|_1/b)",
            ["b > 0"],
            [2.0],
            -stats.laplace(0, 2).logpdf(Y).sum(-1),
        ),
    ],
)
def test_code_multiplies_matrices_as_matrices(
    density, assume, parameters, expected, library, array
):
    inputs = [array(library, values) for values in (Y, MU, *parameters)]
    result = nll.derive(density, assume=SHAPES + assume, **NAMES)
    assert np.asarray(result.function(library, full=True)(*inputs)) == pytest.approx(expected)
    assert not any(part.is_Matrix for part in (result.constant, result.scale, result.loss))


def test_an_inner_product_is_a_number(in_float32):
    density = r"\frac{\kappa}{4\pi\sinh\kappa}\exp(\kappa\boldsymbol\mu^\top\mathbf y)"
    y, mu = [0.6, 0.0, 0.8], [0.0, 0.0, 1.0]
    value, slopes = in_float32(nll.derive(density, assume="kappa > 0", **NAMES), y, mu, 200.0)
    assert value == pytest.approx(-stats.vonmises_fisher(mu, 200).logpdf(y), rel=1e-5)
    assert slopes[0] == pytest.approx([-120, 0, -160])


def test_a_learned_covariance_keeps_its_determinant():
    result = nll.derive("multivariate_gaussian", learn="Sigma")
    assert result.loss.has(sympy.Determinant)
    expected = 2 * (GAUSSIAN - math.log(2 * math.pi))
    assert result.function()(Y, MU, L @ L.T) == pytest.approx(expected)


def test_vectors_of_unequal_length_are_an_error():
    with pytest.raises(ValueError, match=r"mu has the shape \(1,\), which should end in \(2,\)"):
        nll.derive("multivariate_gaussian").function()(Y, [0.0], L @ L.T)


def test_a_factor_that_may_be_singular_asks_for_a_condition_that_works():
    density = r"\mathcal N(\mathbf y; \boldsymbol\mu, L L^\top)"
    with pytest.raises(nll.AssumptionError, match="--assume") as raised:
        nll.derive(density, assume=[*SHAPES, FACTOR[0]], **NAMES)
    advice = str(raised.value).split('"')[1]
    result = nll.derive(density, assume=[*SHAPES, FACTOR[0], advice], **NAMES)
    assert result.function(full=True)(Y[0], MU, L) == pytest.approx(8.8647, abs=1e-4)


def test_a_sum_over_components_runs_along_the_last_axis():
    density = r"\sum_{k=1}^K w_k \mathcal N(y; \mu_k, \sigma_k^2)"
    assume = ["w_k > 0", r"\sum_{k=1}^K w_k = 1", r"\sigma_k > 0"]
    y, mu, w, sigma = np.array([0.5, 300]), [-1, 2], [0.3, 0.7], [1, 2]
    expected = -special.logsumexp(stats.norm(mu, sigma).logpdf(y[:, None]), -1, w)
    found = nll.derive(density, assume=assume).function(full=True)(y, mu, w, sigma)
    assert found == pytest.approx(expected)


DIAGONAL = r"\prod_{j=1}^d \frac{1}{\sqrt{2\pi} s_j} \exp(-(y_j - \mu_j)^2/(2 s_j^2))"
BY_ENTRIES = [r"y \in \mathbb R^d", r"\mu \in \mathbb R^d"]


def test_entries_without_a_sign_get_a_hint_that_works():
    with pytest.raises(nll.AssumptionError, match='add --assume "s_j > 0"'):
        nll.derive(DIAGONAL, assume=[*BY_ENTRIES, "s > 0"])
    loss = nll.derive(DIAGONAL, assume=[*BY_ENTRIES, "s_j > 0"]).function(full=True)
    assert loss([1, -1], [0, 0], [1, 2]) == pytest.approx(np.log(4 * np.pi) + 5 / 8)


def test_a_product_over_entries_is_checked_in_one_dimension():
    with pytest.raises(nll.NotADensityError, match="in one dimension"):
        nll.derive(DIAGONAL.replace("2 s_j^2", "s_j^2"), assume=[*BY_ENTRIES, "s_j > 0"])


def test_a_label_with_entries_must_be_declared_a_vector():
    with pytest.raises(nll.AssumptionError, match=r"y_k is an entry of the label.*categorical"):
        nll.derive(r"\prod_{k=1}^K \mu_k^{y_k}")


@pytest.mark.parametrize(
    ("assume", "evidence"), [([], "it is negative at"), (["w_k > 0", "s_k > 0"], "its mass is")]
)
def test_a_refusal_lists_no_bounds_that_were_only_tried(assume, evidence):
    with pytest.raises(nll.NotADensityError, match=evidence) as refusal:
        nll.derive(r"\sum_{k=1}^K w_k \mathcal N(y; \mu_k, s_k^2)", assume=assume)
    assert "K <" not in str(refusal.value)
