"""A proof that rests on a guess says so, in words that can be assumed."""

import pytest

from symbolic_nll import verify
from symbolic_nll.cli import main

GUESSES = [
    ("E[aX] = a E[X]", [], r"a \text{ is constant}"),
    (r"x^\top A x = x^\top A^\top x", [], r"x \text{ is a vector}"),
    (r"\det(X^\top X) = \det(X)^2", [], r"X \text{ is square}"),
    (r"\det(2S) = 2 \det(S)", ["S > 0"], r"S \text{ is a scalar}"),
    (r"\log|2\Sigma| = \log 2 + \log|\Sigma|", [], r"\Sigma \text{ is a scalar}"),
    ("A^{-1} B A = B", [], r"A \text{ is a scalar}"),
    ("f'(c) = 1", ["f(c) = c"], r"f(c) = c \text{ for all } c"),
    (r"\sum_{k=1}^K y_k = K", ["y_c = 1"], r"y_c = 1 \text{ for all } c"),
    ("D(X - Y) = DX - DY", [], r"D \text{ is a scalar}"),
    ("V[2X] = 2 V[X]", [], r"V \text{ is a scalar}"),
    (r"\sum_{i=m}^n 1 = n - m + 1", [], r"m \le n"),
    ("(-1)^{2n} = 1", [], r"n \in \mathbb{Z}"),
    ("f(b) > 0", ["f(a) > 0"], r"f(a) > 0 \text{ for all } a"),
    ("f(3) = 6", ["f(x) = 2x", "0 < x < 1"], r"f(x) = 2x \text{ for all } x"),
    (r"\frac{d}{dx}(xy) = y", ["y' = 1"], r"y \text{ is constant}"),
    (r"\mathbb E_{x \sim p}[x y] = y \mathbb E_{x \sim p}[x]", [], r"y \text{ is constant}"),
    (r"\int x^n dx = \frac{x^{n+1}}{n+1}", ["x > 0"], r"n + 1 \ne 0"),
    (r"\frac{d}{dx}|x| = \operatorname{sign}(x)", [], r"x \ne 0"),
]


@pytest.mark.parametrize(("claim", "assume", "condition"), GUESSES)
def test_the_guess_is_listed_and_assuming_it_gives_a_proof(claim, assume, condition):
    assert verify(claim, assume).conditions == (condition,)
    assert verify(claim, [*assume, condition]).status == "proved"


def test_explain_prints_the_sorts_and_the_suppositions(capsys):
    assert main(["verify", "--explain", "E[aX] = a E[X]"]) == 1
    printed = capsys.readouterr().out
    assert "X: random real number" in printed
    assert "supposing\n  a is constant" in printed
