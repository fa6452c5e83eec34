from collections import Counter
from pathlib import Path

import pytest

from symbolic_nll import Status, check, write_handout
from symbolic_nll.cli import main
from symbolic_nll.proof.derivation import load
from symbolic_nll.proof.views import continuation
from symbolic_nll.syntax.plain import plain

FOLDER = Path(__file__).parents[2] / "derivations"
FILES = sorted(FOLDER.glob("*.py"))
each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


@each_file
def test_every_step_is_proved(file):
    steps = [step for derivation in load(file) for step in derivation.steps]
    assert len(steps) > 10
    assert [f"{s.line}: {s}" for s in steps if s.verdict.status is not Status.PROVED] == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("dr = 2b^2", "dr = b^2"), (r'"\frac1b"', r'"\frac{1}{2b}"'), ("= -y", "= y")],
)
def test_a_slip_stops_the_build_at_its_line(right, wrong, tmp_path, capsys):
    source = (FOLDER / "likelihood_and_loss.py").read_text("utf-8")
    assert source.count(right) == 1
    (tmp_path / "slip.py").write_text(source.replace(right, wrong), "utf-8")
    assert main(["handout", str(tmp_path / "slip.py"), "-o", str(tmp_path / "slip.md")]) == 1
    said = capsys.readouterr().err
    assert "slip.py:" in said
    assert "refuted" in said
    assert not (tmp_path / "slip.md").exists()


def test_a_coloured_product_that_is_cut_into_rows_is_read_whole(tmp_path):
    page = str(tmp_path / "page.md")
    assert (
        main(["handout", "huber", "--pace", "stepwise", "--notation", "indexed", "-o", page]) == 0
    )
    assert main(["check", "--strict", page]) == 0


@each_file
@pytest.mark.parametrize("sheet", ["handout", "worksheet", "solutions"])
def test_it_compiles(file, sheet, tmp_path, typeset):
    [first, *_] = write_handout(file, tmp_path / "page.tex", pace="stepwise", sheet=sheet)
    assert first.title in typeset(tmp_path / "page.tex")


def line(claim):
    """A chain may go on from a definition, and a labelled brace may stand for a bracket."""
    return continuation(claim, plain).replace("(", "").replace(")", "")


@pytest.mark.parametrize("suffix", [".tex", ".md"])
@pytest.mark.parametrize("pace", ["compact", "stepwise"])
def test_handouts_pass_a_strict_check(suffix, pace, tmp_path):
    page = tmp_path / f"page{suffix}"
    models = ["gaussian", "laplace", "bernoulli", "student_t"]
    derivations = write_handout([*FILES, *models], page, pace=pace)
    report = check(page)
    assert report.errors == []
    assert [f"{s.place.line}: {s.verdict}" for s in report.steps if not s.passes] == []
    written = Counter(line(step.claim) for d in derivations for step in d.steps)
    proved = Counter(line(s.verdict.written) for s in report.steps if s.verdict)
    assert [*(written - proved)] == []
