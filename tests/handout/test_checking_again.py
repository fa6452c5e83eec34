"""A handout, checked as a document, gets the verdicts that its derivation gave."""

import pytest

from symbolic_nll import Derivation, check, write_handout


@pytest.fixture(params=[".md", ".tex"])
def checked(request, tmp_path):
    def statuses(derivation, old="", new=""):
        write_handout(derivation, page := tmp_path / f"page{request.param}", force=True)
        text = page.read_text("utf-8")
        assert old in text
        page.write_text(new.join(text.rsplit(old, 1)) if old else text, "utf-8")
        report = check(page)
        assert report.errors == []
        return [step.status for step in report.steps]

    return statuses


def test_a_defined_name_has_the_shape_of_its_formula(checked):
    d = Derivation("T", [r"X \in \mathbb R^{n \times d}", "X has full column rank"])
    d.define(r"H = X (X^\top X)^{-1} X^\top").claim("H^2 = H").claim(r"X^\top X \succ 0")
    assert checked(d) == ["definition", "proved", "proved"]


def test_a_false_property_is_refuted(checked):
    d = Derivation("T", [r"X \in \mathbb R^{n \times d}", "X has full column rank"])
    assert checked(d.claim(r"X^\top X \succ 0"), r"\succ 0", r"\prec 0") == ["refuted"]


def test_prose_changes_no_verdict(checked):
    d = Derivation("T").say("The noise $a$ is a random matrix that depends on $x$.")
    assert checked(d.claim(r"\frac{d}{dx} (a x) = a")) == ["proved"]


def test_an_arrow_is_one_step_between_two_equations(checked):
    d = Derivation("T", "a > 0").start("a x = 2").then("iff", "x = 2/a")
    d.then("implies", "x > 0")
    assert checked(d) == ["proved", "proved"]
    assert checked(d, r"\frac{2}{a}", r"\frac{3}{a}")[0] == "refuted"


def test_a_step_that_is_short_of_proved_stays_so(checked):
    d = Derivation("T", strict=False).say("Let $x > 0$.").claim(r"1 = \frac{x}{x}")
    assert checked(d) == [step.verdict.status for step in d.steps] == ["conditional"]


def test_a_proportion_keeps_its_variable(checked):
    d = Derivation("T", ["a > 0", "b > 0"]).start("a b e^x")
    d.then("propto", "b e^x", variable="x").then("propto", "e^x", variable="x")
    assert checked(d) == ["proved", "proved"]
    assert checked(d, r"\propto_x", r"\propto_b")[-1] == "refuted"


@pytest.mark.parametrize(
    ("name", "given"),
    [
        (r"\hat\sigma^2", "A > 0"),
        (r"\sigma_N^2", "A > 0"),
        ("S_N^{-1}", [r"A, S_N \in \mathbb R^{d \times d}", r"A \succ 0"]),
    ],
)
def test_a_square_or_an_inverse_is_defined_anew(checked, name, given):
    d = Derivation("T", given).define(f"{name} = 2A").claim(f"{name} + A = 3A")
    d.define(f"{name} = 3A").claim(f"{name} + A = 4A")
    assert checked(d) == ["definition", "proved"] * 2


def test_a_definition_that_is_replaced_within_a_chain_refutes_nothing(checked):
    d = Derivation("T").define("u = 2x", show=False).start("u + 0").equals("2x")
    assert checked(d.define("u = x", show=False).equals("2u")) == ["proved", "proved"]


def test_an_edit_may_rest_on_the_page(checked):
    d = Derivation("T").say("Let $c = 2a + 1$.").claim("2a + 1 + a = 3a + 1")
    assert checked(d, "2a + 1 + a", "c + a") == ["proved"]


def test_a_row_that_is_added_is_a_statement_of_its_own(checked):
    d = Derivation("T").claim("a + a = 2a")
    assert checked(d, "= 2a", r"= 2a \\ b + b + b &= 3b") == ["proved", "proved"]
