"""No verdict may disagree with an independent evaluation in mpmath."""

import random
import re
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from formulas import ASSUMPTIONS, EXTRAS, SEEDS, expression, mutated, rewritten_pair
from oracle import COMPARE, DIGITS, NoValue, Unsure, gap, value

from symbolic_nll import AssumptionError, Status, verify
from symbolic_nll.proof.judgement import decide
from symbolic_nll.proof.queries import closed_form, holds
from symbolic_nll.search.inquiry import REPORT
from symbolic_nll.syntax.parser import formula, parse
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import ZERO, Derivative, Neg, Relation, Symbol, walk

VALUES = [0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 0.25, 1.5, -1.75, 0, 1]


@pytest.fixture(autouse=True)
def high_precision():
    with mp.workdps(DIGITS):
        yield


def points(rng, extras, count=40):
    for _ in range(count):
        point = {name: rng.choice(VALUES) for name in "xy"}
        point |= {"a": rng.choice([0.5, 1, 2, 3]), "p": rng.choice([0.25, 0.5, 0.875])}
        point |= {"b": rng.randint(0, 1), "n": rng.randint(1, 4)}
        point |= {("u", i): rng.choice(VALUES) for i in range(7)}
        point |= {("v", i): rng.choice([0.5, 1, 3]) for i in range(7)}
        if "x + y = 1" in extras:
            point["y"] = 1 - point["x"]
        if "u_i >= 0" in extras:
            point |= {("u", i): abs(point["u", i]) for i in range(7)}
        point = {name: mp.mpf(number) for name, number in point.items()} | {"i": 1}
        if all(value(formula(extra), point) for extra in extras):
            yield point


def point_of(counterexample):
    point = dict.fromkeys("xyapbn", mp.mpf(1))
    for label, text in counterexample.point.items():
        name, _, index = label.partition("_")
        exact, index = Fraction(text), index and Fraction(index.strip("()"))
        point[name if index == "" else (name, index)] = mp.mpf(exact.numerator) / exact.denominator
    return point


def confirm(claim, example, shown):
    """The values shown are the oracle's, and they break the relation unless too close to tell."""
    point = point_of(example)
    try:
        difference = gap(claim.left, claim.right, point)
    except Unsure:
        return
    for side, text in ((claim.left, example.left), (claim.right, example.right)):
        assert float(Fraction(text)) == pytest.approx(float(value(side, point)), 1e-3, 1e-20), shown
    assert example.left != example.right or claim.op in ("<", ">"), shown
    assert not difference or not COMPARE[claim.op](difference, 0), shown


def check(rng, claim, extras):
    try:
        verdict = decide(claim, [formula(text) for text in (*ASSUMPTIONS, *extras)])
    except AssumptionError:
        assert not list(points(rng, extras, 400))
        return None
    shown = f"{latex(claim)} under {extras}: {verdict.status}, {verdict.reason}"
    assert REPORT not in verdict.reason, shown
    if verdict.status is Status.REFUTED and "." not in verdict.counterexample.where:
        confirm(claim, verdict.counterexample, shown)
    for point in points(rng, extras) if verdict.status in ("proved", "conditional") else ():
        try:
            value(claim.left, point)
            conditions = [parse(text) for text in verdict.conditions]
            if not all(value(c, point | {"i": i}) for c in conditions for i in range(6)):
                continue
        except (Unsure, NoValue):
            continue
        try:
            difference = gap(claim.left, claim.right, point)
        except Unsure:
            continue
        except NoValue:
            pytest.fail(f"{shown}, but the right side is undefined at {point}")
        strict_and_tiny = not difference and claim.op in ("<", ">") and gap_is_tiny(claim, point)
        assert strict_and_tiny or COMPARE[claim.op](difference, 0), f"{shown} at {point}"
    return verdict


def gap_is_tiny(claim, point):
    saturating = any(
        getattr(node, "name", "") in ("erf", "tanh", "sigmoid") for node in walk(claim)
    )
    return saturating or value(claim.left, point) != value(claim.right, point)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rewrite_and_its_mutant_are_proved_only_if_they_hold(seed):
    rng = random.Random(seed)
    left, right = rewritten_pair(rng)
    extras = rng.sample(EXTRAS, rng.randint(0, 2))
    if check(rng, Relation("=", left, right), extras):
        check(rng, Relation("=", left, mutated(rng, right)), extras)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sign_is_proved_only_if_it_holds(seed):
    rng = random.Random(seed)
    body, extras = expression(rng, 3), rng.sample(EXTRAS, rng.randint(0, 3))
    for op in (">", ">=", "<="):
        if holds(Relation(op, body, ZERO), [formula(text) for text in (*ASSUMPTIONS, *extras)]):
            check(rng, Relation(op, body, ZERO), extras)
            return
    check(rng, Relation(">=", body, Neg(expression(rng, 2))), extras)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_normal_form_or_derivative_keeps_the_value(seed):
    rng = random.Random(seed)
    body, extras = expression(rng, 3), rng.sample(EXTRAS, rng.randint(0, 2))
    # The derivative of a bare name says that it depends on a, which no point here allows for.
    if seed % 3 == 0 and not isinstance(body, Symbol):
        body = Derivative(body, Symbol("a"))
    closed = closed_form(body, [formula(text) for text in (*ASSUMPTIONS, *extras)])
    for point in points(rng, extras, 15) if closed else ():
        try:
            if all(value(c, point | {"i": i}) for c in closed.conditions for i in range(6)):
                assert not gap(body, closed.value, point), f"{latex(body)} {extras} at {point}"
        except (Unsure, NoValue):
            continue


INTEGRANDS = [
    "x**J*exp(-K*x)", "x**K*exp(-L*x**M)", "x**K*log(x)**J*exp(-x)", "x**J*exp(-K*x**2 + M*x)",
    "x**M*(1 + x)**(-K)", "x**M*(1 - x)**K", "abs(x - M)**J*exp(-K*abs(x))",
    "x**M", "x**J/(K + x**2)",
    "exp(M*x)/(1 + exp(x))**K", "x**J*exp(-abs(x - M)/K)", "max(x, M)*exp(-x**2)", "1/(x - M)**J",
    "x**J*sin(K*x)*exp(M*x)", "x**M*exp(-K*x - L/x)", "exp(-log(x)**2/K)*x**M", "log(x)**J*x**M",
]  # fmt: skip
RANGES = [
    ("0", "oo"),
    ("-oo", "oo"),
    ("0", "1"),
    ("1", "oo"),
    ("-1", "2"),
    ("-oo", "0"),
    ("2", "1"),
]


def numbers(rng, text):
    draws = {"J": "0 1 2 3", "K": "1/2 1 2 3", "L": "1/2 2", "M": "-2 -1 -1/2 0 1/2 1 2"}
    chosen = {letter: f"({rng.choice(values.split())})" for letter, values in draws.items()}
    return re.sub("[JKLM]", lambda letter: chosen[letter[0]], text)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_table_of_integrals_agrees_with_quadrature_and_knows_divergence(seed):
    rng = random.Random(seed)
    integrand, (low, high) = numbers(rng, rng.choice(INTEGRANDS)), rng.choice(RANGES)
    closed = closed_form(parse(f"Integral({integrand}, (x, {low}, {high}))"), [])
    if closed is None or closed.conditions:
        return
    body, exact = parse(integrand), value(closed.value, {})

    def height(x):
        try:
            return value(body, {"x": x})
        except Unsure:
            return 0

    ends = [float(end.replace("oo", "inf")) for end in (low, high)]
    cuts = [c for c in (-50, -2, -1, -0.5, 0, 0.5, 1, 2, 7, 50) if min(ends) < c < max(ends)]
    with mp.workdps(15):
        estimate, error = mp.quad(height, [ends[0], *cuts, ends[1]], error=True, maxdegree=5)
    slack = 0.05 if "exp" in integrand and "inf" in str(ends) else 1e-4
    assert abs(estimate - exact) <= slack * (1 + abs(exact)) + 10 * error, (integrand, low, high)


TERMS = [
    "k**J*X**k",
    "k**J*X**k/factorial(k + J)",
    "X**k/(k + 1)",
    "k**J*X**k*gamma(k + K)/factorial(k)",
]


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_the_table_of_series_agrees_with_partial_sums(seed):
    rng = random.Random(seed)
    term = numbers(rng, rng.choice(TERMS)).replace(
        "X", rng.choice(["(1/3)", "(-1/4)", "1", "(-2)"])
    )
    start = rng.randint(0, 3)
    if closed := closed_form(parse(f"Sum({term}, (k, {start}, oo))"), []):
        partial = value(parse(f"Sum({term}, (k, {start}, 50))"), {})
        assert abs(partial - value(closed.value, {})) < 1e-12, (term, start)


def test_the_tables_lose_no_entry():
    """The tests above pass where there is no closed form."""
    rng = random.Random(0)
    integrals = [f"Integral({f}, (x, {a}, {b}))" for f in INTEGRANDS for a, b in RANGES]
    series = [f"Sum({term}, (k, {start}, oo))" for term in TERMS for start in range(4)]
    found = [
        sum(bool(closed_form(parse(numbers(rng, t).replace("X", "(1/3)")), [])) for t in texts)
        for texts in (integrals, series)
    ]
    assert found[0] >= 65
    assert found[1] >= 12


def test_no_fewer_random_formulas_are_settled():
    """The tests above pass on `undecided`, and where there is no normal form."""
    given, statuses, forms = [*map(formula, ASSUMPTIONS)], [], 0
    for seed in range(60):
        statuses.append(decide(Relation("=", *rewritten_pair(random.Random(seed))), given).status)
        forms += bool(closed_form(expression(random.Random(seed), 3), given))
    assert statuses.count("proved") >= 44
    assert statuses.count("refuted") >= 4
    assert forms >= 44


def matrix_expression(rng, depth, arrays):
    """LaTeX, the same after a random rewrite that may be wrong, and the value of each."""
    if depth == 0:
        name = rng.choice("AB")
        return name, name, arrays[name], arrays[name]
    a, a2, x, x2 = matrix_expression(rng, depth - 1, arrays)
    b, b2, y, y2 = matrix_expression(rng, rng.randrange(depth), arrays)
    inv, trace, det = np.linalg.inv, np.trace, np.linalg.det
    options = [
        lambda: (f"({a})({b})", f"({a2})({b2})", x @ y, x2 @ y2),
        lambda: (f"({a})({b})", f"({b2})({a2})", x @ y, y2 @ x2),
        lambda: (f"{a} + {b}", f"{b2} + {a2}", x + y, y2 + x2),
        lambda: (rf"(({a})({b}))^\top", rf"({b2})^\top({a2})^\top", (x @ y).T, y2.T @ x2.T),
        lambda: (rf"({a})^\top", a2, x.T, x2),
        lambda: (f"(({a})({b}))^{{-1}}", f"({b2})^{{-1}}({a2})^{{-1}}", inv(x @ y), inv(x2 @ y2)),
        lambda: (f"({a})^{{-1}}({a})({b})", b2, y, y2),
        lambda: (
            rf"\tr(({a})({b}))A",
            rf"\tr(({b2})({a2}))A",
            trace(x @ y) * arrays["A"],
            trace(y2 @ x2) * arrays["A"],
        ),
        lambda: (
            rf"\det(2({a}))B",
            rf"2^n\det(({a2})^\top)B",
            det(2 * x) * arrays["B"],
            8 * det(x2) * arrays["B"],
        ),
    ]
    return rng.choice(options)()


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_matrices_never_commute_by_accident(seed):
    arrays = dict(zip("AB", np.random.default_rng(seed).normal(size=(2, 3, 3)), strict=True))
    left, right, x, y = matrix_expression(random.Random(seed), 2, arrays)
    shapes = [rf"{name} \in \mathbb R^{{n \times n}}" for name in "AB"]
    verdict = verify(f"{left} = {right}", shapes)
    equal = np.allclose(x, y, rtol=1e-6)
    assert verdict.status not in (("refuted",) if equal else ("proved", "conditional")), (
        left,
        right,
    )
    assert verdict.status != "unread"
    assert REPORT not in verdict.reason
