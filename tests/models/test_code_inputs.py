"""What exported code does with its arguments, and when none is returned."""

import math
import re

import numpy as np
import pytest
from scipy import special, stats

import symbolic_nll as nll
from symbolic_nll.models.export import ratios, routines, stable

LIBRARIES = ["numpy", "torch", "jax"]
each_library = pytest.mark.parametrize("library", LIBRARIES)


@each_library
@pytest.mark.parametrize("kind", [np.uint8, np.int64, bool])
def test_labels_may_be_whole_numbers_or_booleans(library, kind, array):
    y, z = array(library, np.array([1, 0], kind)), array(library, [0.5, 0.5])
    found = nll.derive("bernoulli", link="probit").function(library)(y, z)
    assert np.asarray(found) == pytest.approx(-special.log_ndtr([0.5, -0.5]))


@each_library
def test_unsigned_bytes_do_not_wrap_around(library, array):
    y, mu = (array(library, np.array([value], np.uint8)) for value in (10, 30))
    assert nll.derive("gaussian").function(library)(y, mu)[0] == 400


@each_library
def test_a_whole_prediction_does_not_round_the_label(library, array):
    y, mu = array(library, [0.5]), array(library, [2])
    assert nll.derive("gaussian").function(library)(y, mu)[0] == 2.25


@each_library
def test_a_column_of_parameters_is_not_paired_with_every_label(library, array):
    y = array(library, [1.0, 2.0, 3.0])
    loss = nll.derive("gaussian", learn="sigma", per_example="sigma").function(library)
    with pytest.raises(ValueError, match="y, mu, sigma differ in shape"):
        loss(y, y, y[:, None])
    assert loss(array(library, np.ones((3, 2))), 0.0, y[:, None]).shape == (3, 2)


@each_library
@pytest.mark.parametrize("label", [3, 5, -1, -100, 0.5])
def test_a_label_that_is_no_class_is_an_error(library, label, array):
    y, z = array(library, [label]), array(library, [[0.1, 0.2, 0.3]])
    with pytest.raises(ValueError, match="class from 0 to 2"):
        nll.derive("categorical", link="softmax").function(library)(y, z)


@each_library
@pytest.mark.parametrize("shape", [(3,), (1, 3), (2, 3), (3, 3), (3, 3, 3)])
def test_one_hot_labels_are_not_read_as_class_numbers(library, shape, array):
    y, z = array(library, np.zeros(shape) + np.eye(3)[1]), array(library, np.ones(shape))
    loss = nll.derive("categorical", link="softmax").function(library, reduction="mean")
    with pytest.raises(ValueError, match=re.escape(f"each example, in the shape {shape[:-1]}")):
        loss(y, z)
    assert float(loss(y.argmax(-1), z)) == pytest.approx(math.log(3))


@pytest.mark.parametrize(("labels", "shape"), [([0, 1], (3,)), ([0, 1, 0], (1, 3))])
def test_labels_may_share_one_row_of_scores(labels, shape):
    loss = nll.derive("categorical", link="softmax").function()
    assert loss(labels, np.ones(shape)) == pytest.approx([math.log(3)] * len(labels))


def test_under_jit_a_label_that_is_no_class_gives_nan(array):
    y, z = array("jax", [2, 5]), array("jax", np.zeros((2, 3)))
    loss = nll.derive("categorical", link="softmax").function("jax")
    found = pytest.importorskip("jax").jit(loss)(y, z)
    assert np.asarray(found) == pytest.approx([math.log(3), math.nan], nan_ok=True)


@each_library
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("density", "support"),
    [
        ("mu*exp(-mu*y)/(1 - exp(-2*mu))", "0 < y < 2"),
        ("Piecewise((mu*exp(-mu*y)/(1 - exp(-2*mu)), y < 2), (0, True))", "positive"),
    ],
)
def test_a_label_outside_a_truncated_range_has_an_infinite_loss(
    density, support, full, library, array
):
    y, mu = array(library, [-1.0, 0.0, 1.0, 3.0, math.nan]), array(library, 1.0)
    loss = nll.derive(density, assume="mu > 0", support=support).function(library, full=full)
    rest = math.log(1 - math.exp(-2))
    expected = [math.inf, rest, 1 + rest, math.inf, math.nan]
    assert np.asarray(loss(y, mu)) == pytest.approx(expected, nan_ok=True)


def test_labels_in_the_wrong_coding_are_not_scored_but_soft_ones_are():
    plain, signs = (
        nll.derive("bernoulli", link="sigmoid", labels=labels).function()
        for labels in ("given", "signs")
    )
    assert plain([-1, 0.1], 0).tolist() == [math.inf, pytest.approx(math.log(2))]
    assert signs([0, -1], 0).tolist() == [math.inf, pytest.approx(math.log(2))]


def test_an_angle_may_be_given_in_any_turn():
    loss = nll.derive("von_mises").function()
    assert loss(5.0, 0.0) == pytest.approx(loss(5 - 2 * math.pi, 0.0))


def test_a_range_of_whole_numbers_may_move_with_the_prediction():
    result = nll.derive("1/(mu + 1)", assume=r"\mu \in \mathbb N", support=r"y \in \{0,\dots,\mu\}")
    assert result.function()([3, 4], 3).tolist() == [pytest.approx(math.log(4)), math.inf]
    assert result.loss.subs({result.model.label: 4, result.prediction: 3}) == math.inf


@each_library
def test_gamma_keeps_its_sign(library, array):
    a = array(library, [-0.5, -1.5, 2.5])
    loss = nll.derive("exp(-abs(y - mu - gamma(a)))/2").function(library)
    expected = abs(1 - special.gamma(np.asarray(a)))
    assert np.asarray(loss(1.0, 0 * a, a)) == pytest.approx(expected)


@each_library
def test_a_cube_root_of_a_negative_number_is_real(library, array):
    z, result = array(library, [-8.0, 8.0]), nll.derive("gaussian", link="cbrt(z)")
    assert np.asarray(result.function(library)(1.0, z)) == pytest.approx([9, 1])
    assert result.loss.subs({result.model.label: 1, result.prediction: -8}) == 9


def test_code_that_disagrees_with_the_kernel_is_not_returned(monkeypatch):
    monkeypatch.setitem(routines.ROUTINES, "log1ppower", "ARRAYS.log1p({}/{}**{})")
    with pytest.raises(nll.Error, match=r"at y = .* the code gives .* and the value is"):
        nll.derive("cauchy").code("torch")


def test_code_that_fails_only_in_a_tail_is_not_returned(monkeypatch):
    spellings = routines.LIBRARIES["numpy"].spellings
    monkeypatch.setitem(spellings, "lognormcdf", "np.log(special.ndtr({}))")
    with pytest.raises(nll.Error, match="cannot be written safely"):
        nll.derive("bernoulli", link="probit").code()


def test_log_gammas_that_cancel_far_out_are_not_returned(monkeypatch):
    naive = "(SPECIAL.gammaln({0} + {1}) - SPECIAL.gammaln({0}) - {1}*ARRAYS.log({0}))"
    monkeypatch.setitem(routines.ROUTINES, "gammarest", naive)
    result = nll.derive("mu*B(y, mu + 1)", assume="mu > 0", support="positive-counts", link="log")
    with pytest.raises(nll.Error, match="cannot be written safely"):
        result.code()


def test_terms_that_cancel_only_at_a_narrow_peak_are_not_returned(monkeypatch):
    monkeypatch.setattr(ratios, "by_growth", lambda *_: None)
    density = "mu**mu*y**(mu - 1)*exp(-mu*y)/gamma(mu)"
    with pytest.raises(nll.Error, match=r"cannot be written safely: at y = 1\.0, z = "):
        nll.derive(density, assume="mu > 0", support="positive", link="log").code()


def test_code_with_right_values_and_a_wrong_gradient_is_not_returned(monkeypatch):
    monkeypatch.setattr(stable, "may_tie", lambda _: False)
    density = "w*exp(-mu)*mu**y/y! + (1 - w)*exp(-mu - 1)*(mu + 1)**y/y!"
    result = nll.derive(density, assume=["mu > 0", "0 < w < 1"], support="counts", link="log")
    assert result.function()(0, 0, 0.5) == pytest.approx(1 - math.log(0.5 + 0.5 / math.e))
    with pytest.raises(nll.Error, match=r"z = 40\.0, w = \S+ the code has the gradient"):
        result.code("jax")


def test_a_gradient_of_nan_is_not_returned(monkeypatch):
    monkeypatch.setitem(routines.ROUTINES, "cusp", "({})**{}")
    with pytest.raises(nll.Error, match="has the gradient nan by a, not"):
        nll.derive("generalized_normal", learn="a").code("torch")


def test_code_without_the_limit_at_a_residual_of_zero_is_not_returned(monkeypatch):
    monkeypatch.setitem(routines.ROUTINES, "logexprel", "ARRAYS.log(ARRAYS.expm1({0})/({0}))")
    result = nll.derive("(1 - exp(-(y - mu)**2))/(2*sqrt(pi)*(y - mu)**2)")
    with pytest.raises(nll.Error, match=r"at y = (\S+), μ = \1 the code gives nan"):
        result.code()


def test_a_point_beside_a_pole_does_not_count_against_the_code():
    loss = nll.derive("3/4*Max(0, 1 - (y - mu)**2)").function(full=True)
    assert loss([0.5, 2], 0).tolist() == [pytest.approx(-math.log(9 / 16)), math.inf]


def test_a_mixture_survives_a_weight_of_zero():
    density = r"w \mathcal N(y; \mu, 1) + (1 - w) \mathcal N(y; \mu, 4)"
    loss = nll.derive(density, assume="0 <= w <= 1").function(full=True)
    assert loss(60, 0, 1) == pytest.approx(-stats.norm.logpdf(60))
