import pytest

from symbolic_nll import Derivation, write_handout

SOURCE = """
from symbolic_nll import Derivation
for title in {}:
    Derivation(title).claim("x + x = 2x")
"""


@pytest.mark.parametrize(
    ("docstring", "titles", "title"),
    [
        ('"""Week 3\n\nMore words."""', "AB", "Week 3"),
        ('"""A sentence is no title."""', "AB", "From likelihood to loss"),
        ("", "AB", "From likelihood to loss"),
        ('"""Week 3"""', "A", "A"),
    ],
)
def test_a_file_of_several_derivations_can_title_itself(docstring, titles, title, tmp_path):
    (source := tmp_path / "week.py").write_text(docstring + SOURCE.format([*titles]), "utf-8")
    write_handout(source, page := tmp_path / "page.md")
    assert f"# {title}" in page.read_text("utf-8").splitlines()


def test_a_named_result_shares_its_box_with_the_words_before_it(tmp_path):
    d = Derivation("T").say("It doubles.", role="result")
    d.claim("x + x = 2x", role="result").lemma("doubling")
    write_handout(d, page := tmp_path / "page.tex")
    text = page.read_text("utf-8")
    assert text.count(r"\begin{nllresult}") == 1
    assert text.index("Result (doubling)") < text.index("It doubles.")


def test_no_page_ends_with_a_heading_or_its_assumptions(tmp_path, typeset):
    derivations = [Derivation(f"Part {i}", "x > 0") for i in range(40)]
    for i, d in enumerate(derivations):
        if i % 2:
            d.section("Opening")
        for _ in range(1 + i % 3):
            d.say("Words.")
        d.claim("x + x = 2x", "closing")
    write_handout(derivations, page := tmp_path / "page.tex")
    for text in typeset(page).split("\f"):
        assert text.count("Part") == text.count("Assumptions")
        assert max(text.rfind("Assumptions"), text.rfind("Opening")) <= text.rfind("Words")
