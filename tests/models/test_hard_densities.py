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


@pytest.mark.parametrize("support", ["counts", r"y \in \{0, \dots, 100000\}"])
def test_a_narrow_peak_among_many_counts_is_no_ground_for_a_refusal(support):
    density = "binomial(100000, y)*mu**y*(1 - mu)**(100000 - y)"
    model = nll.NoiseModel(density, "0 < mu < 1", support)
    assert model.mass.status in ("proved", "tested", "undecided")


def test_a_peak_beyond_a_gap_in_a_series_is_no_ground_for_a_refusal():
    far = "exp(-mu - 5000)*(mu + 5000)**y/factorial(y)/(1 - exp(-mu - 5000))"
    model = nll.NoiseModel(f"Piecewise((1/2, y < 1), ({far}/2, True))", "mu > 0", "counts")
    assert model.mass.status in ("proved", "tested", "undecided")


@pytest.mark.parametrize(
    ("density", "support"),
    [
        ("-log(y/mu)/mu", "0 <= y <= mu"),
        ("1/(2*sqrt(y - mu))", "mu <= y <= mu + 1"),
        ("1/(pi*sqrt(y*(mu - y)))", "0 <= y <= mu"),
        ("3*mu*y**2*(1 - y**3)**(mu - 1)", "0 <= y <= 1"),
    ],
)
def test_a_pole_at_a_closed_end_is_no_ground_for_a_refusal(density, support):
    assert nll.NoiseModel(density, "mu > 0", support).mass.status in ("proved", "tested")


def test_a_mass_that_is_infinite_in_one_case_is_not_called_tested():
    density = "(exp(-(y - mu)**2/2)/sqrt(2*pi))**d*normcdf(mu - y)**(1 - d)"
    with pytest.raises(nll.NotADensityError, match=r"mass is infinite.*d = 0"):
        nll.NoiseModel(density, r"d \in \{0, 1\}")


def test_normalising_is_not_offered_where_it_would_change_the_loss():
    censored = "(k/mu*(y/mu)**(k - 1))**d*exp(-(y/mu)**k)"
    with pytest.raises(nll.NotADensityError, match="would add its log to the loss") as raised:
        nll.NoiseModel(censored, [r"d \in \{0, 1\}", "mu > 0", "k > 0"], "positive")
    assert "--normalise" not in str(raised.value)


def test_normalising_is_offered_where_the_mass_is_seen_not_to_move():
    with pytest.raises(nll.NotADensityError, match="--normalise"):
        nll.NoiseModel("2*mu*beta(y, mu + 1)", "mu > 0", "positive-counts")


@pytest.mark.parametrize(("loss", "value"), [("exp((y - mu)**2)", 2.718282), ("(y - mu)**1000", 1)])
def test_a_very_steep_loss_is_normalised(loss, value):
    result = nll.derive(f"exp(-{loss})", normalise=True)
    assert result.function()(1, 0) == pytest.approx(value)
