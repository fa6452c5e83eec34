import re

import pytest

from symbolic_nll.handout import breaking
from symbolic_nll.handout.breaking import rows
from symbolic_nll.handout.emphasis import labelled, with_change_coloured
from symbolic_nll.handout.mathml import width
from symbolic_nll.models.catalogue import CATALOGUE
from symbolic_nll.syntax.parser import parse
from symbolic_nll.syntax.printer import latex


def colours(old, new):
    [row] = rows(with_change_coloured(parse(new), parse(old)), 100)
    return row.replace(r"{\color{purple} ", "{NEW ").replace(r"{\color{black} ", "{OLD ")


def test_a_sum_is_cut_between_its_own_terms_not_inside_one():
    cut = rows(parse(r"\log(a + b + c + d) - \log(p + q + r + s) + \log(t + u)"), 16)
    assert cut == [r"\log(a + b + c + d)", r"{}- \log(p + q + r + s)", r"{}+ \log(t + u)"]


def test_a_product_is_cut_between_factors_with_a_times_sign():
    assert rows(parse("(a + b + c)*(p + q + r)"), 9) == ["(a + b + c)", r"{}\times (p + q + r)"]


def test_a_bracket_that_spans_rows_has_one_fixed_size():
    first, second = rows(parse(r"\sum_{i=1}^n [\frac{a_i + b + c}{2} + \frac{p + q + r}{3}]"), 11)
    assert r"\Biggl[" in first
    assert second.endswith(r"\Biggr]")


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_rows_read_back_as_the_formula(name):
    formula = parse(rf"-\log({latex(parse(CATALOGUE[name].density))}) + 1")
    joined = " ".join(row.removeprefix("{}") for row in rows(formula, 8))
    without_signs = re.sub(r"\\times|\\,|\\(left|right|Bigg[lr])|\s", "", joined)
    assert without_signs == re.sub(r"\\times|\\,|\\(left|right)|\s", "", latex(formula))


def test_ten_times_the_terms_take_ten_times_the_measuring_and_all_fit(monkeypatch):
    def measured(count):
        texts = []
        monkeypatch.setattr(breaking, "width", lambda text: texts.append(text) or width(text))
        cut = rows(parse(" + ".join(f"a_{{{1000 + i}}} x" for i in range(count))), 30)
        assert max(map(width, cut)) <= 30
        return sum(map(len, texts))

    assert 0 < measured(1000) <= 12 * measured(100)


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (r"\log a + \log(b^2)", r"\log a + 2\log b", r"\log a + {NEW 2\log b}"),
        (r"c - \frac{a + a}{2}", r"c - \frac{2a}{2}", r"c - \frac{{NEW 2a}}{2}"),
        ("a + b", r"\exp(a + b)", r"{NEW \exp({OLD a + b})}"),
        ("a + b", "x y", "x y"),
    ],
)
def test_only_what_changed_is_coloured(old, new, shown):
    assert colours(old, new) == shown


def test_colour_keeps_the_brackets_that_the_formula_needs():
    assert colours(r"\log(y) z", r"\log(x) z") == r"\log({NEW x}) z"
    assert colours(r"\exp(y) z", r"\log(x) z") == r"{NEW \log(x)} z"
    assert colours(r"2 \times x", r"2 \times 3") == r"2 \times {NEW 3}"


def test_colour_goes_on_across_a_cut():
    changed = with_change_coloured(parse("z (a + b + c + d + p + q + r)"), parse("z w"))
    cut = rows(changed, 9)
    assert len(cut) > 1
    assert all("purple" in row and row.count("{") == row.count("}") for row in cut)


def test_a_label_marks_the_outermost_place_only():
    braced = labelled(parse(r"\log(2b) + b"), {parse("b"): "scale"})
    assert latex(braced) == r"\log(2b) + \underbrace{b}_{\text{scale}}"
