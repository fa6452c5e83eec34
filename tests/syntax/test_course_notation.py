"""The notation of probability and of matrices: read, printed, and read back."""

import pytest

from symbolic_nll import ParseError
from symbolic_nll.syntax.parser import parse
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex

PRINTED = [
    (r"P(A \cup B \cup C)", "P(A ∪ B ∪ C)"),
    (r"P((A \cup B) \cap C)", "P((A ∪ B) ∩ C)"),
    (r"P(A \setminus B)", "P(A ∖ B)"),
    (r"P(\neg (A \cap B))", "P(¬(A ∩ B))"),
    (r"P(A^{c} \mid B)", "P(A^c | B)"),
    (r"A \subseteq B", "A ⊆ B"),
    (r"(A + B) \otimes C", "(A + B) ⊗ C"),
    (r"(a \odot b)^\top c", "(a ⊙ b)ᵀ c"),
    (r"\operatorname{diag}(a)", "diag(a)"),
    (r"X^\top X \succ 0", "Xᵀ X ≻ 0"),
    (r"x = 1 \iff 2x = 2", "x = 1 ⇔ 2x = 2"),
    (r"x = 1 \implies y = 2 \implies z = 3", "x = 1 ⇒ y = 2 ⇒ z = 3"),
    (r"x \perp y \mid z, w", "x ⊥ y | z, w"),
    (r"x \perp (y, z) \mid w", "x ⊥ (y, z) | w"),
    (r"y \mid x, w \sim \mathcal{N}(w x, 1)", "y | x, w ~ N(w x, 1)"),
    (r"y \mid x = 1 \sim \mathcal{N}(0, 1)", "y | x = 1 ~ N(0, 1)"),
    (r"p(x_{1:t})", "p(x_(1:t))"),
    (r"\mathbb{E}[X \mid Y, Z]", "E[X | Y, Z]"),
    (r"\operatorname{Cov}(X, Y \mid Z)", "Cov(X, Y | Z)"),
    (r"\operatorname{Cov}_q[x, y]", "Cov_q[x, y]"),
    (r"X \text{ has full column rank}", "X has full column rank"),
    (r"A + B \text{ is invertible}", "A + B is invertible"),
    (r"A \text{ is an event}", "A is an event"),
    (r"A, B \text{ are disjoint}", "A, B are disjoint"),
    (r"\theta \text{ is a regular parameter}", "θ is a regular parameter"),
]
SPELLINGS = [
    ("P(A ∪ (B ∩ ¬C))", r"P(A \cup (B \cap \lnot C))"),
    (r"P\{X > 1\}", "P(X > 1)"),
    (r"P(A^\complement \mid B)", r"P(A^c \mid B)"),
    (r"A \cap B = \varnothing", r"A \cap B = \emptyset"),
    (r"A \subset B", r"A \subseteq B"),
    (r"A B \odot C", r"(A B) \odot C"),
    (r"a - b \otimes c", r"a - (b \otimes c)"),
    (r"\mathbf{diag}(a)", r"\operatorname{diag}(a)"),
    (
        r"\begin{vmatrix} a & b \\ c & d \end{vmatrix}",
        r"\det\begin{pmatrix} a & b \\ c & d \end{pmatrix}",
    ),
    (r"A \preceq B", r"B - A \succeq 0"),
    (r"0 \prec A", "A is positive definite"),
    (r"x = 1 \Leftrightarrow y = 2", r"x = 1 \iff y = 2"),
    (r"x = 1 \Rightarrow y = 2", r"x = 1 \implies y = 2"),
    (r"x \perp y, z \mid w", r"x \perp (y, z) \mid w"),
    ("x and y are conditionally independent given z", r"x \perp y \mid z"),
    (r"x_1, \dots, x_n > 0", r"x_i > 0 \text{ for } i \in \{1, \dots, n\}"),
    (r"p(x_{<t})", "p(x_{1:t-1})"),
    (r"p(x_{\le t})", "p(x_{1:t})"),
    (r"\pi(\cdot | s)", r"\pi(\cdot \mid s)"),
    (r"E\{X\}", r"\mathbb E[X]"),
    (r"E(Y \mid X)", r"\mathbb E[Y \mid X]"),
    (r"\mathbb V_{q(z)}[z]", r"\operatorname{Var}_{q(z)}(z)"),
    (r"\iint f(x, y) dx dy", r"\int \int f(x, y) dx dy"),
    (r"\arg\min_{x \colon Ax = b} \|x\|", r"\arg\min_{x : Ax = b} \|x\|"),
    ("p is a probability mass function", "p is a distribution"),
    ("A and B are mutually exclusive", "A, B are disjoint"),
    ("A is nonsingular", "A is invertible"),
    ("f is twice differentiable", "f is differentiable"),
    (r"\psi is the digamma function", r"\psi is the digamma"),
    (r"\Phi is the standard normal CDF", r"\Phi is the standard normal cdf"),
    ("const does not depend on x", "x is the variable"),
]


@pytest.mark.parametrize(("text", "words"), PRINTED)
def test_it_prints_as_written_and_in_plain_text(text, words):
    assert latex(parse(text)) == text
    assert plain(parse(text)) == words


@pytest.mark.parametrize(("text", "same"), SPELLINGS)
def test_its_spellings_give_one_tree_that_reads_back(text, same):
    tree = parse(text)
    assert tree == parse(same)
    assert parse(latex(tree)) == tree


def test_iid_may_stand_over_or_under_the_sign():
    over = parse(r"x_i \overset{iid}{\sim} p")
    assert over == parse(r"x_i \sim_{iid} p") != parse(r"x_i \sim p")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"P(A \cup B \cap C)", "brackets must show .* column 12"),
        (r"x \sim_{a} p", "only iid can stand under this sign at column 7"),
        (r"x_1, \dots, y_n > 0", "cannot tell what the dots stand for at column 19"),
        ("A is rather large", "cannot read the words `is rather large` at column 3"),
    ],
)
def test_what_is_unclear_is_refused_at_its_place(text, message):
    with pytest.raises(ParseError, match=f"{message}$"):
        parse(text)
