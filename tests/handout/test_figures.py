from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest

from symbolic_nll import figures
from symbolic_nll.handout.drawing import PENS, Figure
from symbolic_nll.models.catalogue import CATALOGUE

READINGS = [1, 2, 9]


@pytest.fixture(scope="module")
def drawn():
    found = figures(["gaussian", "laplace"], readings=READINGS, prediction=3)
    return dict(zip(["bars", "matched", "optimum", "shapes"], found, strict=True))


def test_each_bar_is_the_loss_of_a_reading(drawn):
    squared, absolute = drawn["bars"].panels
    assert squared.series[0].y == pytest.approx([4, 1, 36])
    assert absolute.series[0].y == pytest.approx([2, 1, 6])


def test_matched_densities_have_variance_one(drawn):
    _, gaussian, _, laplace = drawn["matched"].panels[0].series
    residuals = np.subtract(READINGS, 3)
    assert gaussian.y == pytest.approx(np.exp(-(residuals**2) / 2) / np.sqrt(2 * np.pi))
    assert laplace.y == pytest.approx(np.exp(-np.sqrt(2) * abs(residuals)) / np.sqrt(2))


def test_quartiles_are_matched_where_there_is_no_variance():
    figure = figures("cauchy", readings=[0], prediction=0)[1]
    assert "interquartile" in figure.caption
    assert figure.panels[0].series[1].y == pytest.approx([1 / (np.pi * 0.67449)], rel=1e-3)


def test_likelihood_and_both_losses_share_one_optimum(drawn):
    for panel, pick in zip(drawn["optimum"].panels, (np.argmax, np.argmin, np.argmin), strict=True):
        assert [curve.x[pick(curve.y)] for curve in panel.series] == pytest.approx([4, 2], abs=0.05)
        assert [mark.low for mark in panel.marks] == pytest.approx([4, 2])
    assert "Gaussian: at 4, the mean. Laplace: at 2, the median." in drawn["optimum"].caption


@pytest.mark.parametrize(
    ("model", "readings", "finding"),
    [
        ("laplace", [1, 2, 4, 9], "anywhere from 2 to 4"),
        ("bernoulli", [0, 1, 1, 1], "at 0.75, the mean"),
        ("bernoulli", [1, 1], "still improves at the edge"),
        ("uniform", [0, 100], "no prediction makes all of the readings possible"),
        ("gaussian", [1000.5, 1001, 1003], "at 1001.5, the mean"),
        ("cauchy", [-1, 0.5, 2, 1e8], "at 0.5"),
    ],
)
def test_the_caption_says_when_the_optimum_is_not_one_point(model, readings, finding):
    assert finding in figures(model, readings=readings)[-2].caption


def test_influence_is_the_pull_of_a_reading(drawn):
    squared, absolute = drawn["shapes"].panels[2].series
    assert squared.y == pytest.approx(2 * squared.x, abs=1e-6)
    assert absolute.y == pytest.approx(np.sign(absolute.x.round(9)), abs=1e-6)


def test_an_infinite_loss_is_not_passed_off_as_zero():
    assert "infinite loss" in figures("uniform", readings=[0, 100], prediction=0)[0].caption


def test_a_runaway_loss_does_not_flatten_its_neighbour():
    _, gumbel = figures(["laplace", "gumbel"])[-1].panels[1].series
    assert np.isnan(gumbel.y[0])
    assert np.nanmax(gumbel.y) < 50


def test_pens_differ_in_grey():
    _, dashes, markers = zip(*PENS, strict=True)
    assert len({*dashes}) == len({*markers}) == len(PENS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", sorted({*CATALOGUE} - {"categorical", "multivariate_gaussian"}))
def test_every_model_with_one_number_for_a_prediction_is_drawn(name):
    found = figures(name)
    for panel in (panel for figure in found for panel in figure.panels):
        assert np.isfinite(panel.series[0].y).any(), panel.title
    assert found[-1].image("png", dpi=30).startswith(b"\x89PNG")


def test_threads_draw_the_same_bytes_and_leave_the_callers_settings(drawn):
    figures = [*drawn.values()] * 2
    alone = [figure.image() for figure in figures]
    with matplotlib.rc_context({"font.size": 31}), ThreadPoolExecutor(4) as pool:
        settings = matplotlib.rcParams.copy()
        assert list(pool.map(Figure.image, figures)) == alone
        assert matplotlib.rcParams.copy() == settings
