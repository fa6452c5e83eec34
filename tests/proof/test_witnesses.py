"""A false claim of a course gets a witness that can be checked by hand, and its likely slip."""

from fractions import Fraction

import pytest
import sympy

from symbolic_nll import verify

RANDOM = ["X is random", "Y is random"]
SQUARE = [r"A \in \mathbb R^{n \times n}", r"B \in \mathbb R^{n \times n}"]
VECTORS = [r"x \in \mathbb R^n", r"b \in \mathbb R^n"]


def numbers(text):
    return [*map(Fraction, text.strip("()[]").split(","))]


def matrix(text):
    return sympy.Matrix([numbers(row) for row in text.split(";")])


def test_events_get_a_table_of_probabilities():
    witness = verify(r"P(A \cap B) = P(A) P(B)").counterexample
    names = ["P(A = 1)", "P(B = 1 | A = 0)", "P(B = 1 | A = 1)"]
    assert [*witness.point] == names
    a, without, given = (Fraction(witness.point[name]) for name in names)
    assert all(0 < chance < 1 and chance.denominator < 10 for chance in (a, without, given))
    assert Fraction(witness.left) == a * given
    assert Fraction(witness.right) == a * (a * given + (1 - a) * without)


def test_densities_get_a_table_and_a_place_in_it():
    witness = verify("p(x, y) = p(x) p(y)", ["p is a density"]).counterexample
    point = {name: Fraction(value) for name, value in witness.point.items()}
    assert len(point) == 5

    def mass(value, chance):
        return chance if value else 1 - chance

    def joint(x):
        return mass(x, point["p(x = 1)"]) * mass(point["y"], point[f"p(y = 1 | x = {x})"])

    assert Fraction(witness.left) == joint(point["x"])
    assert Fraction(witness.right) == mass(point["x"], point["p(x = 1)"]) * (joint(0) + joint(1))


def test_random_variables_get_a_few_outcomes():
    witness = verify("E[XY] = E[X] E[Y]", RANDOM).counterexample
    xs, ys, chances = (numbers(witness.point[name]) for name in ("X", "Y", "their probabilities"))
    outcomes = [*zip(xs, ys, chances, strict=True)]
    assert len(outcomes) <= 3 and sum(chances) == 1
    assert Fraction(witness.left) == sum(x * y * p for x, y, p in outcomes)
    means = sum(x * p for x, _, p in outcomes), sum(y * p for _, y, p in outcomes)
    assert Fraction(witness.right) == means[0] * means[1]


def test_matrices_get_small_whole_entries():
    witness = verify(r"(AB)^\top = A^\top B^\top", SQUARE).counterexample
    a, b = (matrix(witness.point[name]) for name in "AB")
    assert a.shape == b.shape == (2, 2)
    assert all(entry.is_integer and abs(entry) < 10 for entry in (*a, *b))
    assert (matrix(witness.left), matrix(witness.right)) == ((a * b).T, a.T * b.T)


def test_a_matrix_that_lacks_a_property_is_shown():
    witness = verify(r"A^\top A \succ 0", SQUARE[:1]).counterexample
    a = matrix(witness.point["A"])
    assert matrix(witness.left) == a.T * a and a.det() == 0
    assert witness.right == "is not positive definite"


@pytest.mark.parametrize(
    ("before", "slip", "after", "mended", "assumptions"),
    [
        (r"P(A \cup B) = P(A) + P(B) ", "+", r" P(A \cap B)", "-", []),
        (r"p(x, y, z) = p(x \mid y, z) p(y, ", "x", ")", "z", ["p is a density"]),
        (r"Var(X) = E[Var(X \mid Y)] ", "-", r" Var(E[X \mid Y])", "+", RANDOM),
        ("H(X, Y) = H(X) ", "-", r" H(Y \mid X)", "+", RANDOM),
        (r"\nabla_x \|Ax - b\|^2 = 2A^\top (Ax ", "+", " b)", "-", [SQUARE[0], *VECTORS]),
    ],
)
def test_the_slip_is_marked_and_its_mend_is_proved(before, slip, after, mended, assumptions):
    before, after = (text.replace("Var", r"\mathrm{Var}") for text in (before, after))
    hint = verify(before + slip + after, assumptions).hint
    assert hint.span == (len(before), len(before + slip))
    assert hint.message.startswith(f"with {mended} ")
    assert verify(before + mended + after, assumptions)


@pytest.mark.parametrize(
    ("claim", "assumptions", "words"),
    [
        (r"p(x, y) = p(x \mid y) p(x)", ["p is a density"], "p(y | x) for p(x | y)"),
        (r"\nabla_A (x^\top A b) = b x^\top", [SQUARE[0], *VECTORS], "x for b"),
        (r"E[X^2] \le E[X]^2", RANDOM, "the other way round"),
        (r"E[XY] = E[X] E[Y]", RANDOM, "it holds if X ⊥ Y"),
    ],
)
def test_a_mix_up_is_named(claim, assumptions, words):
    assert words in verify(claim, assumptions).hint.message


def test_a_variable_that_is_averaged_by_its_law_has_no_values():
    witness = verify(r"E[X] = \lambda", [r"X \sim \mathrm{Exp}(\lambda)"]).counterexample
    assert [*witness.point] == ["λ"]


def test_a_missing_symmetry_is_named():
    claim, assumptions = r"\nabla_x (x^\top A x) = 2Ax", [SQUARE[0], VECTORS[0]]
    assert verify(claim, assumptions).hint.message == "it holds if A is symmetric"
    assert verify(claim, [*assumptions, "A is symmetric"])


def test_an_estimate_is_not_held_still_in_silence():
    verdict = verify(r"E_{p(x \mid \theta)}[\hat\theta] = \hat\theta")
    assert verdict.status == "conditional" and "θ̂ is constant" in verdict.reason
