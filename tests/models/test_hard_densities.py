"""Formulas that hide their mass from quadrature, or that make a search run away."""

import subprocess
import sys

import pytest

import symbolic_nll as nll
from symbolic_nll.models.checks import worker

VECTORS = {"label": r"\mathbf y", "prediction": r"\boldsymbol\mu"}
SQUARES = r"\exp(-\|\mathbf y - \boldsymbol\mu\|^2/2)"


def over_vectors(density, size="d"):
    shapes = [rf"{symbol} \in \mathbb R^{size}" for symbol in VECTORS.values()]
    return nll.NoiseModel(density, shapes, **VECTORS)


def test_a_small_peak_far_away_counts_towards_the_mass():
    with pytest.raises(nll.NotADensityError, match=r"1\.000177"):
        nll.NoiseModel("exp(-(y - mu)**2/2)/sqrt(2*pi) + exp(-(y - mu - 1000)**2)/10000")


def test_a_wrong_normaliser_over_vectors_is_refused():
    with pytest.raises(nll.NotADensityError, match="in one dimension"):
        over_vectors(rf"(2\pi)^{{-d}} {SQUARES}")


def test_one_dimension_proves_nothing_about_the_others():
    mass = over_vectors(rf"(2\pi)^{{-1/2}} {SQUARES}").mass
    assert mass.status == "undecided"
    assert "in one dimension a mass of 1 is proved" in mass.reason


def test_vectors_of_a_fixed_length_are_not_tried_at_another():
    assert over_vectors(rf"(2\pi)^{{-1}} {SQUARES}", size=2).mass.status == "undecided"


def test_a_mixture_of_distant_peaks_has_a_gradient():
    density = "(exp(-(y - mu)**2) + exp(-(y - mu - 1000)**2))/(2*sqrt(pi))"
    script = f"import symbolic_nll as nll; assert nll.derive({density!r}).meaning.gradient"
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


@pytest.mark.parametrize("shift", [30, 1000])
def test_a_distant_peak_off_the_table_is_no_ground_for_a_refusal(shift):
    peak = f"exp(-(y - mu - {shift})**2 - (y - mu - {shift})**4)/1.368427"
    model = nll.NoiseModel(f"exp(-(y - mu)**2)/(2*sqrt(pi)) + {peak}/2")
    assert model.mass.status in ("tested", "undecided")


def test_a_distant_peak_off_the_table_counts_towards_the_mass():
    with pytest.raises(nll.NotADensityError, match=r"2\.368"):
        nll.NoiseModel("exp(-(y - mu)**2)/sqrt(pi) + exp(-(y - mu - 30)**2 - (y - mu - 30)**4)")


def test_a_symmetric_density_off_the_table_has_its_mean_without_sympy(monkeypatch):
    monkeypatch.setattr(worker, "evaluated", lambda integral: None)
    model = nll.NoiseModel("sqrt(3)/(pi*(1 + (y - mu)**2 + (y - mu)**4))")
    assert model.mean == model.prediction


def test_a_mass_that_is_off_in_the_ninth_digit_does_not_pass():
    model = nll.NoiseModel("exp(-(y - mu)**2/2)/sqrt(2*pi)", support="y is an integer")
    assert model.mass.status == "undecided"
    assert "1.000000005" in model.mass.reason


def test_a_normaliser_that_stays_an_integral_is_estimated_once():
    model = nll.derive("exp(-(y - mu)**4 - abs(y - mu))", normalise=True).model
    assert model.mass.status == "tested"
