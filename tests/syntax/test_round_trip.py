import random

import pytest
from formulas import SEEDS, expression

from symbolic_nll import ParseError, verify
from symbolic_nll.search.inquiry import REPORT
from symbolic_nll.syntax.parser import parse
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import decorated, latex
from symbolic_nll.syntax.tree import Add, Neg, rebuild

PIECES = r"""x y i n e f T I E d \pi \mu \mathbf{x} \hat \bar 0 1 2 10 0.5 + - * / ^ _ ** !
' = < , ; ( ) [ ] { } | \| \left( \right) \{ \} \frac \sqrt \sum \prod \int
\log \exp \max \arg \min \lim
\partial \nabla \top \cdot \dots \infty \to \in \sim \propto \mathbb{R} \mathbb{E} \text{if} & \\
\begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix} _{i=1}^n dx \det \binom ² σ Sum( log( is
\over \langle \rangle \underset \operatorname{Var} \Gamma \mid \quad \, $""".split()  # noqa: SIM905


@pytest.mark.parametrize("seed", SEEDS)
def test_printing_then_parsing_is_the_identity(seed):
    tree = expression(random.Random(seed), 4)
    assert parse(latex(tree)) == tree, latex(tree)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_decoration_adds_nothing_but_its_own_text(seed):
    rng = random.Random(seed)
    tree = expression(rng, 4)

    def decorate(node, *, is_term=False):
        inner = rebuild(node, lambda child: decorate(child, is_term=isinstance(node, Add)))
        keep = rng.random() < 0.6 or (is_term and isinstance(node, Neg))
        return inner if keep or type(node).__name__ == "Relation" else decorated(inner, "«", "»")

    def bare(text):
        return text.translate(str.maketrans("", "", "«»{}"))

    assert bare(latex(decorate(tree))) == bare(latex(tree))


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_is_read_or_its_fault_is_placed(seed):
    rng = random.Random(seed)
    for _ in range(60):
        pieces = PIECES if rng.random() < 0.7 else [p for p in PIECES if "\\" not in p]
        text = " ".join(rng.choices(pieces, k=rng.randint(1, 7)))
        try:
            tree = parse(text)
        except ParseError as error:
            assert 0 <= error.offset <= len(text), text
        else:
            assert latex(tree) and plain(tree)
            assert REPORT not in verify(f"{text} = x").reason, text


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_claim_never_crashes(seed):
    rng = random.Random(seed)
    for _ in range(4):
        text = f"{latex(expression(rng, 2))} = {latex(expression(rng, 2))}"
        for _ in range(rng.randint(1, 2)):
            start = rng.randrange(len(text))
            text = f"{text[:start]} {rng.choice(PIECES)} {text[start + rng.randint(0, 3) :]}"
        assert REPORT not in verify(text).reason, text
