import inspect

import pytest

from symbolic_nll import Derivation, Error, StepError
from symbolic_nll.proof.derivation import load


def test_a_chain_keeps_its_reasons_and_verdicts():
    proof = Derivation("Logs", assume=["b > 0"]).start(r"-\log\frac1{2b}")
    proof.equals(r"\log(2b)", "turn the fraction over").equals(r"\log 2 + \log b", "split")
    assert [(step.reason, step.verdict.status) for step in proof.steps] == [
        ("turn the fraction over", "proved"),
        ("split", "proved"),
    ]
    assert "= log(2) + log(b)" in str(proof)


def test_a_false_step_fails_at_its_own_line_with_the_counterexample():
    proof = Derivation("Squares").start("(a + b)^2")
    with pytest.raises(StepError) as failure:
        line = inspect.currentframe().f_lineno + 1
        proof.equals("a^2 + b^2")
    assert f"test_derivation.py:{line}:" in str(failure.value)
    assert "at a = 2, b = 3: left 25, right 13" in str(failure.value)


def test_a_conditional_step_fails_unless_the_derivation_is_lenient():
    with pytest.raises(StepError, match="r > 0"):
        Derivation("Logs").claim(r"\log r^2 = 2\log r")
    (step,) = Derivation("Logs", strict=False).claim(r"\log r^2 = 2\log r").steps
    assert step.verdict.status == "conditional"


def test_definitions_bind_late_and_can_be_replaced():
    proof = Derivation("Cases").define("L(x) = 2q(x)").define("q(r) = r^2").claim("L(3) = 18")
    proof.define("q(r) = |r|").claim("L(3) = 6")
    assert len(proof.steps) == 2


def test_same_optimisers_takes_only_optimisers():
    proof = Derivation("Shift").start(r"\arg\min_c (y-c)^2 + 1")
    assert proof.same_optimisers(r"\arg\max_c -(y-c)^2").steps[0].verdict
    with pytest.raises(Error, match="not an argmin"):
        proof.same_optimisers("y")


def test_a_loaded_file_keeps_its_failed_steps(tmp_path):
    path = tmp_path / "proof.py"
    path.write_text("import symbolic_nll as nll\nnll.Derivation('T').claim('1 = 2').claim('x = x')")
    (proof,) = load(path)
    assert [(step.line, proof.fails(step)) for step in proof.steps] == [(2, True), (2, False)]


def test_prose_stays_text_in_a_notebook():
    shown = Derivation("<b>T</b>").say("Costs $5 and $x^2$ <script>")._repr_markdown_()
    assert "<" not in shown and "$x^{2}$" in shown


def test_only_a_name_or_its_square_or_inverse_is_defined():
    with pytest.raises(Error, match="name = formula"):
        Derivation("T").define("(a + b)^2 = c")


def test_a_square_does_not_define_the_sign():
    with pytest.raises(StepError):
        Derivation("T").define("s^2 = 4").claim("s = 2")


def test_the_variable_of_a_proportion_decides_it():
    with pytest.raises(StepError, match="refuted"):
        Derivation("T", "a > 0").start("a e^x").then("propto", "e^x", variable="a")
    with pytest.raises(Error, match="is for propto"):
        Derivation("T").start("x").then("=", "x", variable="x")


def test_a_claim_of_several_links_gives_its_reason_once():
    d = Derivation("T").claim(r"x x = x^2 \ge 0", "a square")
    assert [step.reason for step in d.steps] == ["a square", ""]
