import json
import subprocess
import sys

import pytest
import sympy

from symbolic_nll import AssumptionError, verify
from symbolic_nll.cli import main


def test_a_condition_is_only_what_the_right_side_needs():
    verdict = verify(r"\log r^2 = 2\log r")
    assert (verdict.status, verdict.conditions) == ("conditional", ("r > 0",))
    assert verify(r"\log r^2 = 2\log r", verdict.conditions)
    assert verify(r"2\log r = \log r^2")


def test_a_counterexample_is_small_and_gives_both_sides():
    example = verify("(a + b)^2 = a^2 + b^2").counterexample
    assert (example.point, example.left, example.right) == ({"a": "2", "b": "3"}, "25", "13")


@pytest.mark.parametrize(
    ("claim", "hint"),
    [
        (r"\log(2b) + x = \log 2 + \log b - x", "with + here"),
        (r"\frac{d}{dc}(y-c)^2 = y - c + y - c", "multiplied by -1"),
        (r"\log\sqrt{2\pi\sigma^2} = \frac12\log(2\pi\sigma)", "σ² for σ"),
        (r"\sum_{i=1}^n (x_i + b) = b + \sum_{i=1}^n x_i", "a factor n"),
        (r"\log\prod_{i=1}^n e^{x_i} = \prod_{i=1}^n x_i", "∑"),
        (r"\int_0^\infty e^{-2x}dx = 1", "multiplied by 1/2"),
        (r"\sqrt{x^2} = x", "x ≥ 0"),
        (r"\mathbf x^\top A\mathbf y = \mathbf y^\top A\mathbf x", "A is symmetric"),
    ],
)
def test_the_likely_slip_is_named(claim, hint):
    assert hint in verify(claim).hint.message


def test_the_hint_marks_the_wrong_sign():
    claim = "(a + b)^2 = a^2 - 2ab + b^2"
    start, end = verify(claim).hint.span
    assert (start, claim[start:end]) == (16, "-")


def test_an_ambiguous_claim_shows_its_reading_and_is_not_refuted_by_one_of_two():
    assert "read as (1/2) b" in verify("1/2b = b/2").reason
    verdict = verify(r"1/2b = \frac1{2b}")
    assert verdict.status == "undecided" and "add brackets" in verdict.reason
    assert verify("a(b) = ab").conditions == (r"a \text{ is a scalar}",)


def test_an_unreadable_claim_names_the_column():
    verdict = verify("(a+1)(b-2")
    assert (verdict.status, verdict.reason) == ("unread", "( is never closed at column 6")


@pytest.mark.parametrize("assume", [["x > 1", "x < 0"], ["p_i > 1", "p_i < 0"], ["x >"], ["x + 1"]])
def test_faulty_assumptions_are_an_error(assume):
    with pytest.raises(AssumptionError):
        verify("x + p_i = p_i + x", assume)


def test_a_sympy_relation_brings_what_its_symbols_declare():
    s, x = sympy.Symbol("s", positive=True), sympy.Symbol("x")
    assert verify(sympy.Eq(sympy.Abs(s * x + s), s * sympy.Abs(x + 1), evaluate=False))
    assert verify(sympy.Eq(sympy.sqrt(x**2), x)).status == "refuted"
    assert "evaluate=False" in verify(sympy.Eq(x, x)).reason


def test_typed_text_is_never_run(tmp_path):
    target = tmp_path / "ran"
    assert verify(f"open('{target}', 'w') = 1").status != "proved"
    assert not target.exists()


def test_the_command_takes_a_leading_minus_and_sets_its_status(capsys):
    assert main(["verify", "-x = -(x)"]) == 0
    assert main(["verify", "-|x| = x", "--assume", "-x > 0"]) == 0
    capsys.readouterr()
    assert main(["verify", "-x = x", "--format", "json"]) == 1
    assert json.loads(capsys.readouterr().out)["counterexample"]["point"] == {"x": "2"}
    assert main(["verify", "x = x", "--assume", "x >"]) == 2
    assert "column 4" in capsys.readouterr().err


def test_verifying_imports_nothing_heavy():
    script = "import sys, symbolic_nll.cli as c; c.main(['verify', 'x=x']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "flint" in loaded and not {"sympy", "matplotlib", "jinja2", "numpy"} & {*loaded}


def test_a_denominator_in_a_case_not_taken_says_nothing():
    cases = r"\begin{cases} 1/x & x > y \\ -1 & \text{otherwise} \end{cases}"
    assert verify(rf"{cases} = \frac{{x {cases}}}{{x}}", "y < 5").status == "conditional"


@pytest.mark.parametrize(
    "claim",
    [
        r"10 + 9 + \dots + 1 = 55",
        r"100 + 200 + \dots + 1000 = 5500",
        r"x + x^3 + \dots + x^{2n+1} = \sum_{k=0}^n x^{2k+1}",
        r"\int_0^1 x \, dx^2 = 2/3",
        r"\left[ x^2 \right]^1_0 = 1",
        "7 % 2 = 1",
        r"0.5\overline{3} = 8/15",
    ],
)
def test_notation_that_could_be_misread_is_not_judged(claim):
    assert verify(claim).status == "unread"


def test_digamma_is_not_taken_to_need_a_positive_argument():
    verdict = verify(r"x \psi'(x) > 0")
    assert (verdict.status, verdict.conditions) == ("conditional", ("x > 0",))


def test_a_rule_that_divides_lists_what_it_divides_by():
    verdict = verify(r"\nabla_A \det(A) = \det(A) A^{-\top}")
    assert (verdict.status, verdict.conditions) == ("conditional", (r"\det A \ne 0",))
