import random

import pytest
from formulas import SEEDS, expression

from symbolic_nll import Derivation, verify
from symbolic_nll.syntax.parser import parse, read
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Derivative, rebuild

AS_TYPED = {
    r"A - B \succ 0": "A - B ≻ 0",
    r"A \succ B": "A ≻ B",
    r"0 \prec A": "0 ≺ A",
    r"A \preceq B + C": "A ⪯ B + C",
    r"a, b, x \text{ are constant}": "a, b, x are constant",
    r"A, B \text{ are matrices}, c > 0": "A, B are matrices and c > 0",
    r"X_i \text{ are iid}": "X_i are iid",
    r"p \text{ is a density}": "p is a density",
    r"\nabla_w L": "∇_w L",
    r"\nabla_w^{2} L(w)": "∇_w² L(w)",
    r"\frac{\partial^{2}}{\partial \theta^{2}} \log p(x)": "∂²/∂θ² [log(p(x))]",
    r"\frac{\partial L}{\partial z_j}": "∂L/∂z_j",
    r"\frac{\partial^{2} L}{\partial z_j \, \partial z_m}": "∂²L/∂z_j∂z_m",
    r"\frac{\partial^{2} L}{\partial (\sigma^{2})^{2}}": "∂²L/∂(σ²)²",
    r"\frac{\mathrm{d}}{\mathrm{d} a} [a + 1]": "d/da [a + 1]",
    r"\operatorname{tr}(A)": "tr(A)",
    r"r_{i k} x_*": "r_(ik) x_*",
    r"\theta\,\mathrm{Gamma}(\theta \mid a, b)": "θ Gamma(θ | a, b)",
    r"\operatorname{Var}_p[T]": "Var_p[T]",
    r"f \propto_x g": "f ∝_x g",
}


@pytest.mark.parametrize("text", AS_TYPED)
def test_it_prints_as_typed(text):
    tree = read([text])[0].as_typed
    assert (latex(tree), plain(tree)) == (text, AS_TYPED[text])


def test_what_is_checked_has_no_spelling():
    assert parse(r"\nabla_w L") is parse("dL/dw") is parse(r"\frac{\partial}{\partial w} L")
    assert parse(r"A \succ B") is parse(r"B \prec A") is parse(r"A - B \succ 0")


@pytest.mark.parametrize("seed", SEEDS)
def test_any_spelling_reads_back(seed):
    rng = random.Random(seed)

    def spelled(node):
        node = rebuild(node, spelled)
        if isinstance(node, Derivative):
            return Derivative(node.body, node.variable, rng.choice(["", "/", "d", "d/", "∇"]))
        return node

    tree = expression(rng, 4)
    assert parse(text := latex(spelled(tree))) == tree, text


def test_a_derivation_and_a_verdict_keep_the_spelling():
    d = Derivation("T", ["a, b, x are constant", "X_i are iid", r"A \succ B"])
    d.assume(r"A, B \in \mathbb R^{d \times d}")
    text = str(d.claim(r"A - B \succ 0").claim(r"\nabla_w^2 (a w^2) = 2a"))
    for words in ("a, b, x are constant", "X_i are iid", "A ≻ B", "A - B ≻ 0", "∇_w² [a w²]"):
        assert words in text
    assert verify(r"\nabla_w w = 1").claim == r"\nabla_w w = 1"
