import pytest

from symbolic_nll import Derivation, Error, StepError

REFLECTION = r"\Gamma(x) \Gamma(1 - x) = \frac{\pi}{\sin(\pi x)}"


@pytest.fixture
def tangent():
    return Derivation("Logs", "x > 0").claim(r"\log x \le x - 1").lemma("the tangent bound")


@pytest.fixture
def means():
    """The kernel proves each link of this chain, and not the whole."""
    d = Derivation("Means").start("x^4 + y^4 + z^4 + w^4")
    d.equals("(x^2 - y^2)^2 + (z^2 - w^2)^2 + 2 (x y - z w)^2 + 4 x y z w")
    d.then(">=", "(z^2 - w^2)^2 + 2 (x y - z w)^2 + 4 x y z w")
    d.then(">=", "2 (x y - z w)^2 + 4 x y z w").then(">=", "4 x y z w")
    return d.lemma("AM-GM")


@pytest.fixture
def reflection():
    return Derivation("Gamma").cite(REFLECTION, "Euler's reflection", assume="0 < x < 1")


def verdict(claim, using, assume=()):
    try:
        return Derivation("Use", assume, strict=False).claim(claim, using=using).steps[0].verdict
    except StepError:
        pytest.fail("the step is refuted by itself, so it tests no lemma")


def cite(statement, assume=()):
    return Derivation("Source").cite(statement, "the book", assume)


def test_a_chain_is_stated_from_its_first_line_to_its_last():
    d = Derivation("T", ["x > 0", "b > 0"]).define("c = 2b").start(r"\log(x^2)")
    d.equals(r"2 \log x").then("<=", "2x - 2").then("<", "2x")
    assert str(d.lemma("L")) == "L: log(x²) < 2x, if x > 0"


def test_a_chain_that_turns_round_is_no_lemma():
    with pytest.raises(Error, match="cannot be made one statement"):
        Derivation("T").start("x").then("<", "x + 1").then(">", "x - 1").lemma("L")


@pytest.mark.parametrize("claim", [None, "x = x, y = y"])
def test_a_lemma_names_one_result(claim):
    d = Derivation("T").claim(claim) if claim else Derivation("T")
    with pytest.raises(Error, match="right after"):
        d.lemma("L")


def test_equations_up_to_a_constant_do_not_make_values_equal():
    d = Derivation("T").start("x^2/2").equals(r"\int x \, dx")
    first = d.lemma("L")
    assert "no rule proves" in verdict(REFLECTION, first, "0 < x < 1").reason
    with pytest.raises(StepError, match="is no lemma"):
        d.start("x^2/2").equals(r"\int x \, dx").equals("x^2/2 + 1").lemma("L")


def test_an_unproved_step_is_no_lemma():
    with pytest.raises(StepError, match="is conditional"):
        Derivation("T", strict=False).claim(r"\log r^2 = 2\log r").lemma("L")


@pytest.mark.parametrize(
    "claim",
    [
        r"a^4 + b^4 + c^4 + d^4 \ge 4 a b c d",
        r"4 a b c d \le a^4 + b^4 + c^4 + d^4",
        r"a^4 + b^4 + c^4 + d^4 + 1 > 4 a b c d",
    ],
)
def test_a_lemma_proves_what_the_kernel_alone_does_not(means, claim):
    assert not verdict(claim, ())
    found = verdict(claim, means.at({"x": "a", "y": "b", "z": "c", "w": "d"}))
    assert str(found) == "proved: it follows from AM-GM"


def test_several_lemmas_add_up(means, tangent):
    claim = r"x^4 + y^4 + z^4 + w^4 + t \ge 4 x y z w + \log t + 1"
    assert verdict(claim, [means, tangent.at({"x": "t"})], "t > 0")
    assert not verdict(claim, tangent.at({"x": "t"}), "t > 0")


def test_a_hypothesis_is_proved_at_the_new_symbols(tangent):
    claim, instance = r"\log(a + b) \le a + b - 1", tangent.at({"x": "a + b"})
    assert verdict(claim, instance, ["a > 0", "b > 0"])
    with pytest.raises(StepError, match=r"the tangent bound needs a \+ b > 0"):
        Derivation("T", "a > 0").claim(claim, using=instance)


def test_a_definition_is_a_hypothesis():
    lemma = Derivation("T").define("q(r) = r^2").claim(r"q(r) \ge 0").lemma("L")
    instance = lemma.at({"q": "g", "r": "y - c"})
    assert Derivation("U").define("g(t) = t t").claim(r"g(y - c) \ge 0", using=instance).steps
    with pytest.raises(StepError, match="L needs g"):
        Derivation("U").define("g(t) = |t|").claim(r"g(y - c) \ge 0", using=instance)


def test_a_false_step_is_refuted_whatever_it_uses(tangent):
    with pytest.raises(StepError, match="refuted"):
        Derivation("T", "x > 0").claim(r"\log x \le x - 2", using=tangent)


def test_a_lemma_holds_for_its_instance_only(means):
    assert not verdict(r"a^4 + b^4 + c^4 + d^4 \ge 4 a b c d", means)


@pytest.mark.parametrize(
    ("statement", "values", "result"),
    [
        ("x + y = y + x", {"x": "y", "y": "x"}, "y + x = x + y"),
        ("x_1 x_2 = x_2 x_1", {"x_1": "a + b"}, "(a + b) x_2 = x_2 (a + b)"),
        ("f(a) = f(a)", {"f(t)": "t^2 + c", "a": "t"}, "t² + c = t² + c"),
        (
            r"\sum_{i=1}^n x_i = \sum_{j=1}^n x_j",
            {"x_k": "y_k^2"},
            "∑[i=1..n] y_i² = ∑[j=1..n] y_j²",
        ),
        (r"\sum_{i=1}^n c = n c", {"c": "x_i", "i": "j"}, "∑[j=1..n] x_i = n x_i"),
    ],
)
def test_names_families_and_functions_are_replaced_at_once(statement, values, result):
    assert str(Derivation("T").claim(statement).lemma("L").at(values)) == f"L: {result}"


@pytest.mark.parametrize(
    ("statement", "values", "message"),
    [
        (r"\sum_{i=1}^n c = n c", {"c": "x_i"}, "both a bound variable"),
        (r"\frac{d}{dx}(a x) = a", {"a": "x^2"}, "both a bound variable"),
        (r"\frac{d}{dx}(a x) = a", {"x": "a"}, "both a bound variable"),
        (r"\frac{d}{dx}(a x) = a", {"x": "2t"}, "only be renamed"),
        (r"\int_0^1 a \, dx = a", {"a": "x"}, "both a bound variable"),
        (r"\min_c (c - y)^2 = 0", {"y": "c + 1"}, "both a bound variable"),
        (r"x_1 + x_i = x_i + x_1", {"x_1": "2"}, "not one of its names"),
        (r"x_i = x_i", {"x": "a + b"}, "has an index"),
        (r"e^x > 0", {"e": "-1"}, "not one of its names"),
        (r"e^x > 0", {"y": "1"}, "not one of its names"),
    ],
)
def test_a_replacement_that_could_change_the_sense_is_refused(statement, values, message):
    with pytest.raises(Error, match=message):
        Derivation("T").claim(statement).lemma("L").at(values)


def test_a_default_of_the_proof_does_not_reach_the_step():
    d = Derivation("T").start("n^n").equals(r"\prod_{i=1}^n n")
    lemma = d.equals("n^n").lemma("L").at({"n": "x"})
    found = verdict(r"x^4 + y^4 + z^4 + w^4 \ge 4 x y z w", lemma)
    assert found.reason == "L supposes that x is an integer, and this step does not"


def test_a_proof_about_numbers_is_not_one_about_matrices():
    lemma = Derivation("T").claim("a b = b a").lemma("L").at({"a": "A", "b": "B"})
    found = verdict(r"e^{\det(AB)} \ge \det(AB)^5 - 10^9", lemma, ["A is square", "B is square"])
    assert "L is not proved at these symbols" in found.reason


def test_what_rests_on_a_citation_is_conditional_and_does_not_raise(reflection):
    d = Derivation("T", "0 < t < 1").start(r"2 \Gamma(t) \Gamma(1 - t)")
    d.equals(r"\frac{2\pi}{\sin(\pi t)}", using=reflection.at({"x": "t"}))
    double = d.lemma("twice").at({"t": "1/3"})
    d.claim(r"\frac{2\pi}{\sin(\pi/3)} = 2 \Gamma(1/3) \Gamma(1 - 1/3)", using=double)
    for step in d.steps:
        assert (step.verdict.status, step.verdict.cited) == ("conditional", ("Euler's reflection",))
        assert "Euler's reflection" in step.verdict.reason
    assert "[conditional: rests on Euler's reflection, cited] by twice" in str(d)


def test_a_citation_is_no_assumption(reflection):
    d = Derivation("T", "0 < x < 1")
    d.cite(REFLECTION, "Euler's reflection")
    with pytest.raises(StepError, match="tested"):
        d.claim(REFLECTION)
    with pytest.raises(StepError, match="no rule proves"):
        d.claim(r"x^4 + y^4 + z^4 + w^4 \ge 4 x y z w", using=reflection)


def test_a_false_citation_raises():
    with pytest.raises(StepError, match=r"(?s)cannot be cited.*refuted"):
        cite("(a + b)^2 = a^2 + b^2")


def test_a_citation_keeps_the_assumptions_of_its_derivation():
    lemma = Derivation("T", "0 < x < 1").cite(REFLECTION, "the book")
    assert "the book needs 0 < x" in verdict("x = x", lemma).reason


@pytest.mark.parametrize(
    ("statement", "provided", "values", "assume", "need"),
    [
        ("a b = b a", (), {"a": "A"}, "A is square", "A is a scalar"),
        (r"\sum_{i=1}^n 1 = n", (), {"n": "5/2"}, (), "5/2 is integer"),
        (r"\sum_{i=1}^n 1 = n", (), {"n": "-2"}, (), "-2 ≥ 1"),
        ("E[a X] = a E[X]", (), {"a": "Y"}, "Y is random", "Y is constant"),
        ("E[a X] = a E[X]", "a is constant", {"a": "Y"}, (), "Y is constant"),
        (r"\log r^2 = 2 \log r", (), {"r": "y"}, (), "y > 0"),
        (r"\frac{d}{dx}(a x) = a", (), {}, "a = x^2", "move alone"),
        (r"\frac{d}{dx}(a x) = a", (), {}, ["a = 2u", "u = x^2"], "move alone"),
        (r"\min_c c^2 = 0", (), {}, "c > 1", "move alone"),
        (
            r"p_i \le \sum_{j=1}^n p_j",
            "p_i > 0",
            {"i": "1"},
            ["p_1 > 0", "n > 2"],
            "> 0 for all i'",
        ),
        ("f(2x) = 4 f(x)", "f(x) = x^2", {"x": "3"}, "f(3) = 9", "for all x"),
    ],
)
def test_a_citation_needs_all_that_its_reading_supplied(statement, provided, values, assume, need):
    found = verdict("0 = 0", cite(statement, provided).at(values), assume)
    assert found.status == "undecided"
    assert need in found.reason


@pytest.mark.parametrize(
    ("statement", "provided", "values", "assume", "claim"),
    [
        ("E[a X] = a E[X]", "a is constant", {"a": "2"}, (), "E[2X] = 2E[X]"),
        (r"\sum_{i=1}^n 1 = n", (), {"n": "m + 1"}, (), r"\sum_{i=1}^{m + 1} 1 = m + 1"),
        (
            r"\prod_{i=1}^n x_i \le (\frac1n \sum_{i=1}^n x_i)^n",
            "x_i > 0",
            {"x_i": "2 a_i", "n": "m"},
            "a_i > 0",
            r"\prod_{i=1}^m 2 a_i \le 1 + (\frac1m \sum_{i=1}^m 2 a_i)^m",
        ),
        (
            r"\det(I + A B) = \det(I + B A)",
            ["A is square", "B is square"],
            {"A": "P", "B": "Q"},
            ["P is square", "Q is square"],
            r"2\det(I + P Q) = 2\det(I + Q P)",
        ),
        (
            r"e^x \ge 1 + x + x^2/2",
            "x > 0",
            {"x": "t"},
            "t > 0",
            r"2 e^t \ge 2 + 2t + t^2",
        ),
        (
            r"\sum_{i=1}^n p_i \log(q_i/p_i) \le 0",
            ["p_i > 0", "q_i > 0", r"\sum_{i=1}^n p_i = 1", r"\sum_{i=1}^n q_i = 1"],
            {"p": "r", "q_i": "1/K", "n": "K"},
            ["r_k > 0", r"\sum_{k=1}^K r_k = 1"],
            r"-\sum_{k=1}^K r_k \log r_k \le \log K",
        ),
        (
            r"\int_0^\infty \frac{\sin x}{x} dx = \pi/2",
            (),
            {},
            (),
            r"\pi = 2 \int_0^\infty \frac{\sin x}{x} dx",
        ),
        (r"2Y \sim N(0, 4)", r"Y \sim N(0, 1)", {}, r"Y \sim N(0, 1)", r"2Y \sim N(0, 4)"),
    ],
)
def test_a_citation_is_used_at_other_symbols(statement, provided, values, assume, claim):
    found = verdict(claim, cite(statement, provided).at(values), assume)
    assert found.cited == ("the book",), found


def test_an_instance_does_not_make_its_own_left_side_defined():
    lemma = cite(r"\log x \le x - 1")
    found = verdict(r"x^4 + y^4 + z^4 + w^4 \ge 4 x y z w", lemma)
    assert found.reason == "the book needs log(x) to be defined here"


def test_using_takes_only_lemmas():
    with pytest.raises(Error, match="takes what lemma"):
        Derivation("T").claim("x = x", using="Jensen")


def test_an_expectation_binds_its_variable_and_not_the_parameters_of_its_law():
    claim = r"\mathbb E_{x \sim \mathcal N(\mu, \sigma^2)}[x^2] = \sigma^2 + \mu^2"
    square = Derivation("T", r"\sigma > 0").claim(claim).lemma("the mean square")
    at = square.at({r"\mu": "2a", r"\sigma": r"\sqrt{v}"})
    assert Derivation("T", "v > 0").claim(at.statement, using=at).steps[0].verdict
    for values in ({"x": "2y"}, {r"\mu": "x + 1"}):
        with pytest.raises(Error, match="bound variable"):
            square.at(values)


def test_an_expression_in_a_random_name_is_random():
    claim = r"\mathbb E[(Y - c)^2] = \operatorname{Var}(Y) + (\mathbb E[Y] - c)^2"
    split = Derivation("T", ["Y is random", "c is constant"]).claim(claim).lemma("the split")
    d = Derivation("T", ["Z is random", "a, c are constant"])
    at = split.at({"Y": "a Z"})
    assert d.claim(at.statement, using=at).steps[0].verdict
    with pytest.raises(StepError, match="needs 2a is random"):
        d.claim("a = a", using=split.at({"Y": "2a"}))
    at = split.at({"Y": "a Z", "c": "2Z"})
    with pytest.raises(StepError):
        d.claim(at.statement, using=at)


def test_a_lemma_serves_any_spelling_of_a_derivative():
    slope = Derivation("T").claim(r"\nabla_x x^2 = 2x").lemma("the slope")
    assert Derivation("T").claim("d/dt t^2 = 2t", using=slope.at({"x": "t"})).steps[0].verdict
