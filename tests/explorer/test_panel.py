from pathlib import Path

import pytest

import symbolic_nll as nll
from symbolic_nll.cli import main
from symbolic_nll.handout.figures import DRAWINGS

pytest.importorskip("ipywidgets", reason="needs the explore extra")

from symbolic_nll.explorer import chooser


def type_in(choice, density, conditions):
    choice.menu.value = chooser.TYPED
    choice.conditions.value, choice.density.value = conditions, density


def test_a_typed_density_gets_its_loss_and_its_slider():
    panel = nll.explore()
    type_in(panel.first, "exp(-abs(y - mu)/w)/(2*w)", "w > 0")
    assert "absolute error" in panel.loss.value
    assert list(panel.first.sliders) == ["w"]
    assert r"\log(2w)" in panel.latex.value
    panel.library.value = "torch"
    assert "torch" in panel.code.value


@pytest.mark.parametrize(
    ("density", "complaint"), [("exp(-<b>", "column 6"), ("exp(-abs(y - mu))", "mass")]
)
def test_a_mistake_is_shown_in_place_and_the_last_result_stays(density, complaint):
    panel = nll.explore("laplace")
    before = panel.derivation.value, panel.picture.value
    type_in(panel.first, density, "")
    assert complaint in panel.first.error.value
    assert "<b>" not in panel.first.error.value
    assert (panel.derivation.value, panel.picture.value) == before


@pytest.mark.parametrize("view", DRAWINGS)
def test_a_slider_redraws_and_derives_nothing(view, monkeypatch):
    panel = nll.explore("gaussian", compare="laplace")
    panel.view.value = view
    monkeypatch.setattr(nll.Derivation, "then", lambda *_, **__: pytest.fail("derived again"))
    control = panel.first.sliders["sigma"] if "influence" in view else panel.outlier
    pictures = set()
    for _ in range(5):
        control.value += 0.3
        pictures.add(bytes(panel.picture.value))
    assert len(pictures) == 5


def test_sliders_keep_to_the_conditions():
    panel = nll.explore("binomial")
    assert (panel.first.sliders["m"].min, panel.first.sliders["m"].step) == (1, 1)
    assert 0 < panel.prediction.min < panel.prediction.max < 1


def test_models_that_cannot_share_a_figure_say_so():
    assert "another kind of label" in nll.explore("gaussian", compare="poisson").caption.value
    assert "no figure" in nll.explore("categorical").caption.value


def test_without_the_extra_the_command_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr("symbolic_nll.explorer.find_spec", lambda name: None)
    assert main(["explore"]) == 2
    assert "`explore` extra" in capsys.readouterr().err


def test_the_example_notebook_runs_and_typesets(tmp_path):
    nbformat = pytest.importorskip("nbformat", reason="needs the explore extra")
    nbclient = pytest.importorskip("nbclient", reason="needs the explore extra")
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", 4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    *typeset, figure, panel = (
        cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"
    )
    assert [r"\frac" in shown["text/markdown"] for shown in typeset[:3]] == [True] * 3
    assert "refuted" in typeset[3]["text/markdown"]
    assert "image/svg+xml" in figure
    assert "application/vnd.jupyter.widget-view+json" in panel
