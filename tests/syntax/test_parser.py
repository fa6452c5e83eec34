import pytest
import sympy

from symbolic_nll import ParseError
from symbolic_nll.syntax.bridge import from_sympy, to_sympy
from symbolic_nll.syntax.parser import parse
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Symbol, substitute


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (r"\frac1n", "1/n"),
        (r"\sigma^{2} b", "sigma**2*b"),
        ("y(1-p)", "y*(1 - p)"),
        ("a {b}_{k} + c", "a*b_k + c"),
        (r"\hat{\beta_1}", r"\hat\beta_1"),
        (r"\bm{\hat y}", r"\hat{\mathbf y}"),
        (r"\sigma^2_i", r"\sigma_i^2"),
        ("ŷᵢ − μ²", r"\hat y_i - \mu^2"),
        (r"\log 2\pi\sigma^2", r"\log(2\pi\sigma^2)"),
        (r"\log(n-k)!", r"\log((n-k)!)"),
        (r"\sum_{i=1}^n x_i - n\mu", r"\left(\sum_{i=1}^n x_i\right) - n\mu"),
        (r"\sum_{i=1}^n x_i - y_i", r"\sum_{i=1}^n (x_i - y_i)"),
        (r"\color{ff0000}- \color{000000}x\,.", "-x"),
        (r"p(y|x)", r"p(y \mid x)"),
        (r"a|b|c", r"a\lvert b\rvert c"),
        (r"x_1 + x_2 + \dots + x_n", r"\sum_{i=1}^n x_i"),
        (r"\underbrace{x+1}_{\text{one more}}", "x + 1"),
        ("$x^2$", "x**2"),
    ],
)
def test_spellings_of_one_formula_give_one_tree(text, same):
    assert parse(text) == parse(same)


def test_a_bracketed_superscript_is_an_index():
    assert parse(r"\hat{y}^{(i)}") == Symbol(r"\hat{y}", (), (Symbol("i"),))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("(a+1)(b-2", 6),
        (r"x + \foo y", 5),
        ("x +", 4),
        (r"\int_0^1 x", 1),
        (r"x \text{ for sure}", 3),
    ],
)
def test_a_fault_is_placed(text, column):
    with pytest.raises(ParseError, match=f"column {column}$"):
        parse(text)


@pytest.mark.parametrize("text", ["(y_i - c)^{2}", r"\frac{1}{\sqrt{2\pi \sigma^{2}}}"])
def test_a_formula_prints_as_written(text):
    assert latex(parse(text)) == text


def test_what_is_put_in_gets_brackets_and_is_not_captured():
    assert latex(substitute(parse("a - z"), {Symbol("z"): parse("u + v")})) == "a - (u + v)"
    summed = substitute(parse(r"\sum_{i=1}^n z x_i"), {Symbol("z"): Symbol("i")})
    assert latex(summed) == r"\sum_{i'=1}^{n} i x_{i'}"


def test_sympy_and_back_keeps_the_value():
    expression = to_sympy(parse("gamma(k)*exp(-abs(y - mu)/b)/(2*b*sqrt(pi))"))
    assert {symbol.name for symbol in expression.free_symbols} == {"k", "y", "mu", "b"}
    assert sympy.simplify(to_sympy(parse(latex(from_sympy(expression)))) - expression) == 0
