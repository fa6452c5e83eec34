import pytest

from symbolic_nll import Derivation, Error, check, write_handout
from symbolic_nll.proof.blocks import Chain, Step
from symbolic_nll.proof.verdict import undecided
from symbolic_nll.syntax.parser import parse
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Relation, unspelled


@pytest.fixture
def lecture():
    d = Derivation("Bounds", ["0 < t < 1", "u > 0"])
    tangent = d.claim(r"\log u \le u - 1").lemma("the tangent bound")
    d.claim(r"\log t \le t - 1", "as $t$ is positive", using=tangent.at({"u": "t"}))
    series = d.cite(r"e^x \ge 1 + x + x^2/2", "Taylor & Lagrange", assume="x > 0")
    d.start("2 e^t").then(">=", "2 + 2t + t^2", using=series.at({"x": "t"}))
    d.then(">", "2 + 2t", "drop a square").lemma("growth")
    return d.claim(r"\sqrt{x^2} = |x|")


@pytest.mark.parametrize("suffix", [".tex", ".html", ".md"])
def test_names_and_trust_are_shown(lecture, suffix, tmp_path):
    write_handout(lecture, page := tmp_path / f"page{suffix}")
    text = page.read_text("utf-8")
    for words in (
        "Lemma (the tangent bound).",
        "is positive, by the tangent bound",
        "Cited without proof (Taylor",
        "(conditional: rests on Taylor",
        "Taken on trust: Taylor",
        "4 of 5",
    ):
        assert words in text


def test_the_terminal_and_a_notebook_show_them(lecture):
    for text in (str(lecture), lecture._repr_markdown_()):
        assert "Lemma (growth)." in text
        assert "Cited without proof (Taylor" in text
        assert "conditional: rests on Taylor" in text


@pytest.mark.parametrize("suffix", [".tex", ".md"])
def test_a_check_of_the_page_neither_refutes_nor_trusts_a_citation(lecture, suffix, tmp_path):
    write_handout(lecture, page := tmp_path / f"page{suffix}")
    statuses = [step.status for step in check(page).steps]
    assert statuses == ["proved", "proved", "tested", "proved", "proved"]


def test_it_compiles(lecture, tmp_path, typeset):
    write_handout(lecture, tmp_path / "page.tex")
    assert "Cited without proof (Taylor & Lagrange)" in typeset(tmp_path / "page.tex")


@pytest.mark.parametrize(
    "claim",
    [
        parse(r"X \sim N(0, 1)"),
        parse(r"A \succ 0"),
        Relation("iff", parse("2x = 2"), parse("x = 1")),
        Relation("implies", parse("x = 1"), parse("x^2 = 1")),
    ],
    ids=lambda claim: claim.op,
)
@pytest.mark.parametrize("sheet", ["handout", "worksheet"])
def test_a_statement_that_is_no_chain_is_printed_whole(claim, sheet, tmp_path):
    d = Derivation("T", strict=False)
    d.blocks.append(Chain((Step(claim, "", undecided("")),)))
    assert plain(claim) in str(d)
    assert latex(claim) in d._repr_markdown_()
    for suffix in (".html", ".md", ".tex"):
        write_handout(d, page := tmp_path / f"page{suffix}", sheet=sheet, pace="stepwise")
    assert latex(claim) in page.read_text("utf-8")


def test_a_claim_of_a_property_is_kept_whole():
    claims = [r"A \succ 0", r"X \sim N(0, 1)"]
    d = Derivation("T", claims, strict=False).claim(claims[0]).claim(claims[1])
    assert [unspelled(step.claim) for step in d.steps] == [*map(parse, claims)]
    with pytest.raises(Error, match="begins with start"):
        d.equals("Y")


def test_equations_are_chained_by_arrows(tmp_path, monkeypatch):
    monkeypatch.setattr(Derivation, "_checked", lambda *_: undecided("layout alone is tested"))
    d = Derivation("T", strict=False).start("2x = 2").then("iff", "x = 1")
    write_handout(d.then("implies", "x^2 = 1"), page := tmp_path / "page.md", pace="stepwise")
    text = page.read_text("utf-8")
    assert r"\iff x = 1" in text and r"\implies x^{2} = 1" in text
    with pytest.raises(Error, match="join it with iff"):
        d.equals("1")
    with pytest.raises(Error, match="joins statements"):
        d.start("x").then("iff", "x = 1")
