"""Formulas in sentences come out as they were typed, and nothing else in them can run."""

import re
from pathlib import Path

import pytest

from symbolic_nll import Derivation, write_handout
from symbolic_nll.cli import main
from symbolic_nll.handout.words import html_words, tex_words
from symbolic_nll.proof import vocabulary
from symbolic_nll.proof.prose import unset_formulas
from symbolic_nll.proof.views import markdown_words, plain_words

TYPED = {
    r"\{(x_i,y_i)\}_{i=1}^n": "{(x_i, y_i)}_(i = 1)^n",
    r"O(d^{10})": "O(d¹⁰)",
    r"\mathcal O(n d^2)": "𝒪(nd²)",
    r"n \to \infty": "n → ∞",
    r"\mathrm{KL}(p \| q) + p(x)": "KL(p‖q) + p(x)",
    r"\frac{a+b}2^2 \mapsto \frac12 x": "((a + b)/2)² ↦ (1/2) x",
    r"\hat\theta_\text{MLE} \in [0, 1)": "θ̂_(MLE) ∈ [0, 1)",
    r"\sqrt{2\pi} \pm \log x": "√(2π) ± log x",
}
NOT_MATHEMATICS = [
    r"\input{secret}",
    r"\text{\input{secret}}",
    r"\csname input\endcsname{secret}",
    r"^^5cinput{secret}",
    r"\text{^^5cinput secret}",
    r"\def\x{1}\x",
    r"\href{javascript:alert(1)}{x}",
    r"\begin{document}x\end{document}",
    r"\color{nothing} x",
    r"x % y",
    r"x} y {",
    r"\left( x",
    r"x^2^3",
    r"a & b",
    r"a \\ b",
]


@pytest.mark.parametrize(("typed", "in_terminal"), TYPED.items())
def test_a_formula_is_printed_as_it_was_typed(typed, in_terminal):
    assert tex_words(f"${typed}$") == markdown_words(f"${typed}$") == f"${typed}$"
    assert plain_words(f"${typed}$") == in_terminal


@pytest.mark.parametrize(
    ("typed", "shown"),
    [(r"\{(x_i,y_i)\}_{i=1}^n", "{(xi,yi)}i=1n"), ("O(d^3)", "O(d3)"), (r"a \to b", "a→b")],
)
def test_html_shows_the_same_marks(typed, shown):
    assert re.sub(r"<[^>]*>", "", html_words(f"${typed}$")) == shown


@pytest.mark.parametrize(
    ("typed", "set_as"),
    [
        ("exp(-mu**2)", r"\exp(-\mu^{2})"),
        ("O(n log n)", r"O(n \log n)"),
        ("x <= 1", r"x \le 1"),
        ("σ² → ŷ₁", r"\sigma^{2} \to \hat{y}_{1}"),
        (r"\bm{w} \coloneqq \mathds{1}", r"\boldsymbol{w} := \mathbf{1}"),
    ],
)
def test_other_spellings_become_stock_latex(typed, set_as):
    assert tex_words(f"${typed}$").replace(" ", "") == f"${set_as}$".replace(" ", "")


@pytest.mark.parametrize("earlier", [r"\mathrm{KL}(p \| q) = \mathrm{KL}(p \| q)", "p + p = 2p"])
def test_a_density_keeps_its_brackets_whatever_came_before(earlier):
    proof = Derivation("Densities").claim(earlier).claim("p(x) + p(x) = 2p(x)")
    proof.claim("p(1 - p) = p - p^2").say("So $p(x)$ it is.")
    assert "p(x) + p(x)" in str(proof)
    assert "So p(x) it is." in str(proof)
    assert "p(x) + p(x)" in proof._repr_markdown_()


def test_every_listed_command_compiles(tmp_path, typeset):
    special = {r"\left", r"\middle", r"\right", r"\limits", r"\nolimits"}
    commands = sorted({*vocabulary.COMMANDS, *vocabulary.SYNONYMS} - special)
    formulas = [
        r"\left(\sum\limits_i \middle| \sum\nolimits_\max\right)",
        *(f"{c}( x" if re.match(r"\\[bB]igg?[lrm]?$", c) else f"a {c}{{x}}{{y}}" for c in commands),
        *(rf"\{text}{{é 5\%}}" for text in (*vocabulary.TEXTS, "mbox")),
        *(rf"\begin{{{e}}} a & b \\ c & d \end{{{e}}}" for e in vocabulary.ENVIRONMENTS),
        *(rf"\textcolor{{{colour}}}{{x}}" for colour in vocabulary.COLOURS),
    ]
    proof = Derivation("All")
    for formula in formulas:
        assert unset_formulas(f"${formula}$") == []
        assert plain_words(f"${formula}$")
        proof.say(f"Here ${formula}$").claim("x = x", f"as ${formula}$")
    write_handout(proof, tmp_path / "all.html")
    write_handout(proof, tmp_path / "all.tex")
    assert typeset(tmp_path / "all.tex").count("Here") == len(formulas)


def test_anything_else_stays_text(tmp_path, typeset):
    (tmp_path / "secret.tex").write_text("LEAKED")
    proof = Derivation("Text")
    for source in NOT_MATHEMATICS:
        assert plain_words(f"${source}$") == f"${source}$"
        assert "<math" not in html_words(f"${source}$")
        assert "$" not in markdown_words(f"${source}$")
        proof.say(f"${source}$")
    write_handout(proof, tmp_path / "page.tex")
    text = typeset(tmp_path / "page.tex")
    assert "LEAKED" not in text
    assert text.count("$") == 2 * len(NOT_MATHEMATICS)


@pytest.mark.parametrize("source", ["<i>x</i>", r"\text{<i>x}", "![a](b)", "{{a}}^{{b}}"])
def test_a_formula_is_no_markup_of_the_page(source):
    assert not re.search(r"</?i>|\]\(|\{\{", markdown_words(f"${source}$"))
    assert "<i>" not in html_words(f"${source}$")


def test_a_long_typed_formula_can_wrap_and_loses_nothing():
    terms = [rf"\{{a_{{-{i}}}\}}^+" for i in range(20)]
    pieces = html_words("$" + " + ".join(terms) + r" = \left(a + b\right)$").split("<wbr>")
    shown = [re.sub(r"<[^>]*>", "", piece) for piece in pieces]
    assert shown == [*(f"{{a−{i}}}++" for i in range(19)), "{a−19}+=", "(a+b)"]


def test_the_command_names_what_it_printed_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("proof.py").write_text(
        r"import symbolic_nll as nll; nll.Derivation('T').say(r'$\mine x$ and $a \to b$')"
    )
    assert main(["handout", "proof.py", "-o", "page.md"]) == 0
    (said,) = capsys.readouterr().err.splitlines()
    assert said.startswith(r"symbolic-nll: $\mine x$ is printed as text")
