import pytest

from symbolic_nll import Derivation, Error, StepError, write_handout
from symbolic_nll.models.catalogue import CATALOGUE

AWKWARD = r"100% of R&D_costs #1 <script>alert(1)</script> \input{x} [a] ~ ^ σ ≤ é, for $5"


def written(sources, path, **options):
    write_handout(sources, path, **options)
    return path.read_text("utf-8")


@pytest.fixture
def awkward():
    d = Derivation(AWKWARD).section(AWKWARD).say(AWKWARD)
    return d.start("x + x").equals("2x", AWKWARD, labels={"2x": "a_% <b>&"})


def test_the_whole_catalogue_compiles_with_no_overfull_box(catalogue, tmp_path, typeset):
    source = written(path=tmp_path / "all.tex", **catalogue)
    assert r"\begin{nllwide}" not in source, "a formula was shrunk, not broken"
    assert typeset(tmp_path / "all.tex").count("Result.") >= len(CATALOGUE)


def test_what_cannot_be_cut_is_shrunk_to_fit(tmp_path, typeset):
    top = " + ".join(f"x_{{{i}}}" for i in range(30))
    d = Derivation("Wide").claim(rf"\frac{{{top}}}{{2}} = \frac12 ({top})", "halve " * 40)
    assert r"\begin{nllwide}" in written(d, tmp_path / "wide.tex")
    assert typeset(tmp_path / "wide.tex").count("halve") == 40


def test_a_long_formula_in_a_sentence_is_cut_too(tmp_path, typeset):
    long = "$\\exp(\\frac12 + " + " + ".join(f"x_{{{i}}}" for i in range(30)) + ") > 0$"
    d = Derivation("Long").say(f"Note that {long}.").claim("x + x = 2x", f"as {long}")
    write_handout(d, tmp_path / "long.tex")
    assert typeset(tmp_path / "long.tex").count("exp") == 2


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_a_fragment_can_be_input_twice(size, tmp_path, typeset):
    write_handout(["student_t", "huber"], tmp_path / "part.tex", fragment=True)
    (tmp_path / "main.tex").write_text(
        rf"\documentclass[{size}]{{article}}\usepackage{{amsmath,amssymb,graphicx,xcolor}}"
        r"\begin{document}\input{part}\input{part}\end{document}"
    )
    assert typeset(tmp_path / "main.tex").count("marks a step") == 2


def test_words_stay_text_in_latex(awkward, tmp_path, typeset):
    write_handout(awkward, tmp_path / "page.tex")
    text = " ".join(typeset(tmp_path / "page.tex").split())
    for words in ("100% of R&D_costs #1", "alert(1)", r"\input{x} [a]", "for $5"):
        assert text.count(words) == 4


@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_words_are_never_tags(awkward, suffix, tmp_path):
    page = written(awkward, tmp_path / f"page{suffix}")
    assert "alert(1)" in page
    assert "<script" not in page
    assert "<b>&" not in page


@pytest.mark.parametrize("suffix", [".tex", ".html", ".md", ".pdf"])
def test_output_is_deterministic(suffix, tmp_path, request):
    if suffix == ".pdf":
        request.getfixturevalue("typeset")
    runs = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        write_handout("laplace", folder / f"page{suffix}", figures=True)
        runs.append({f.relative_to(folder): f.read_bytes() for f in folder.rglob("*.*")})
    assert runs[0] == runs[1]


def test_the_formulas_are_those_of_a_lecturer(tmp_path):
    page = written(["gaussian", "laplace"], tmp_path / "page.tex")
    assert r"(y_i - f(\mathbf{x}_i))^{2}" in page
    assert r"\underbrace{\frac{1}{2} \log(2\pi \sigma^{2})}_{\text{constant}}" in page
    assert r"\underbrace{\frac{1}{b}}_{\text{scale}}" in page


def test_only_the_slow_pace_has_colour(proof, tmp_path):
    assert "purple" not in written(proof, tmp_path / "page.md")
    assert r"{\color{purple} " in written(proof, tmp_path / "page.md", pace="stepwise")


def test_a_worksheet_hides_the_middle_and_its_solutions_show_it(proof, tmp_path):
    middle = r"\log a + \log(b^{2})"
    worksheet = written(proof, tmp_path / "page.md", sheet="worksheet")
    assert middle not in worksheet
    assert "a product becomes a sum" in worksheet
    assert r"2\log b" in worksheet
    solutions = written(proof, tmp_path / "page.md", sheet="solutions")
    assert rf"{{\color{{purple}} {middle}}}" in solutions


@pytest.mark.parametrize("suffix", [".tex", ".html", ".md"])
def test_a_step_short_of_proved_is_marked(suffix, tmp_path):
    d = Derivation("Open", strict=False).claim(r"\log(x^2) = 2\log x", "a power").claim("x = x")
    page = written(d, tmp_path / f"page{suffix}")
    assert "a power (conditional: needs " in page
    assert "1 of 2" in page


def test_a_refuted_step_stops_the_build(tmp_path):
    (tmp_path / "wrong.py").write_text(
        "from symbolic_nll import Derivation\nDerivation('No').claim('x + x = x')\n"
    )
    with pytest.raises(StepError, match=r"wrong\.py:2: "):
        write_handout(tmp_path / "wrong.py", tmp_path / "page.html")
    assert not (tmp_path / "page.html").exists()


def test_a_template_can_extend_ours_and_is_escaped_too(proof, tmp_path):
    (tmp_path / "mine.j2").write_text(
        '<% extends "handout.tex.j2" %><% block title %>Week 3: << document.title >><% endblock %>'
    )
    page = written(proof, tmp_path / "page.tex", template=tmp_path / "mine.j2", title="R&D")
    assert r"Week 3: R\&D" in page
    assert "the power comes down" in page


@pytest.mark.parametrize("fault", ["<< document.nothing >>", "<% for %>"])
def test_a_faulty_template_is_named_with_its_line(fault, proof, tmp_path):
    (tmp_path / "mine.j2").write_text(f"fine\n{fault}")
    with pytest.raises(Error, match=r"mine\.j2:2: "):
        write_handout(proof, tmp_path / "page.md", template=tmp_path / "mine.j2")
