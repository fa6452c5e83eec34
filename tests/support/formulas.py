"""Seeded random formulas, and rewrites of them that are right, or tempting and wrong."""

import os

from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import Symbol, children, rebuild, substitute, walk

# `make campaign` raises this.
SEEDS = range(int(os.environ.get("FIRST_SEED", 0)), int(os.environ.get("SEEDS", 120)))

FORMS = [
    *["A + B", "A - B", "A*B", "A/B"] * 3,
    *["A**2", "A**3", "A**(-1)", "A**B", "A**n", "A**(1/3)", "-A", "sqrt(A)", "exp(A)", "log(A)"],
    *["abs(A)", "abs(A)", "log(A)", "sign(A)", "max(A, B)", "min(A, 0)", "tanh(A)", "sigmoid(A)"],
    *["Piecewise((A, x > y), (B, True))", "indicator(A <= 0)", "gamma(A)", "sin(A)", "erf(A)"],
]
BINDERS = ["Sum(A, (i, 1, n))", "Sum(A, (i, 0, n))", "Sum(A, (i, 2, n))", "Product(A, (i, 1, n))"]
LEAVES = ["x", "y", "a", "x", "y", "p", "b", "n", "0", "1", "2", "1/2"]
MEMBERS = ["u_i", "u_i", "v_i", "i", "u_(i+1)"]
REWRITES = [
    line.split(" -> ")
    for line in """\
log(A*B) -> log(A) + log(B)
log(A/B) -> log(A) - log(B)
log(A**B) -> B*log(A)
log(A**2) -> 2*log(abs(A))
log(A + B) -> log(A) + log(1 + B/A)
exp(log(A)) -> A
exp(A + B) -> exp(A)*exp(B)
A**B -> exp(B*log(A))
(A**B)**C -> A**(B*C)
(A*B)**C -> A**C*B**C
A**(B + C) -> A**B*A**C
A**(B - 1)*A -> A**B
sqrt(A**2) -> A
sqrt(A**2) -> abs(A)
sqrt(A)*sqrt(B) -> sqrt(A*B)
sqrt(A/B) -> sqrt(A)/sqrt(B)
sqrt(A)**2 -> abs(A)
A*B/B -> A
A -> A*B/B
A/B + C -> (A + B*C)/B
(A + B)**2 -> A**2 + 2*A*B + B**2
abs(A*B) -> A*abs(B)
abs(A*B) -> abs(A)*abs(B)
abs(A + B) -> abs(A) + abs(B)
abs(A) -> A*sign(A)
sign(A)**2 -> 1
sign(A) -> A/abs(A)
sign(A*B) -> sign(A)*sign(B)
max(A, B) -> (A + B + abs(A - B))/2
C*max(A, B) -> max(C*A, C*B)
max(A, B) -> Piecewise((A, A > B), (B, True))
indicator(A <= 0) -> 1 - indicator(A >= 0)
indicator(A/B <= 0) -> indicator(A*B <= 0)
gamma(A + 1) -> A*gamma(A)
sigmoid(-A) -> 1 - sigmoid(A)
Sum(A + B, (i, 1, n)) -> Sum(A, (i, 1, n)) + Sum(B, (i, 1, n))
Sum(A, (i, 0, n)) -> Sum(A, (i, 0, 1)) + Sum(A, (i, 2, n))
Sum(A, (i, 1, n)) -> Sum(A, (i, 1, 2)) + Sum(A, (i, 3, n))
Sum(abs(A), (i, 1, n)) -> abs(Sum(A, (i, 1, n)))
log(Product(A, (i, 1, n))) -> Sum(log(A), (i, 1, n))
Product(A*B, (i, 1, n)) -> Product(A, (i, 1, n))*Product(B, (i, 1, n))
sqrt(Product(A**2, (i, 1, n))) -> Product(A, (i, 1, n))
sign(Product(A**2, (i, 1, n))) -> 1""".splitlines()
]
ASSUMPTIONS = ["a > 0", "0 < p < 1", "b in {0, 1}", "n in {1, ...}", "v_i > 0"]
EXTRAS = ["x >= 0", "x < y", "x*y > 0", "y <= 0", "x + y = 1", "abs(x) < 1", "u_i >= 0", "x > a"]


def _fill(node, values):
    """Unlike `substitute`, this lets a sum capture the index in what is put in."""
    return values.get(node) or rebuild(node, lambda child: _fill(child, values))


def expression(rng, depth, *, indexed=False):
    if depth <= 0 or rng.random() < 0.15:
        return formula(rng.choice(LEAVES + MEMBERS * 2 * indexed))
    binds = not indexed and rng.random() < 0.12
    holes = {Symbol(name): expression(rng, depth - 1, indexed=indexed or binds) for name in "AB"}
    return _fill(formula(rng.choice(BINDERS if binds else FORMS)), holes)


def rewritten_pair(rng):
    """Two sides that differ by one rewrite, inside a common context."""
    before, after = rng.choice(REWRITES)
    indexed = "(i," in before
    holes = {Symbol(name): expression(rng, rng.randint(0, 2), indexed=indexed) for name in "ABC"}
    context = formula(rng.choice(["A"] * 20 + FORMS))
    other = expression(rng, 1)
    return [
        substitute(context, {Symbol("A"): _fill(formula(text), holes), Symbol("B"): other})
        for text in (before, after)
    ]


def mutated(rng, node):
    """The tree with one small part negated, changed or dropped."""
    target = rng.choice([n for n in walk(node) if n not in (Symbol("i"), Symbol("n"))] or [node])
    edit = formula(rng.choice(["-A", "2*A", "A + 1", "abs(A)", "A**2"]))
    done = []

    def visit(each):
        if each is target and not done:
            done.append(each)
            return _fill(edit, {Symbol("A"): each})
        limits = isinstance(each, Symbol) or (getattr(each, "domain", ()) and target in each.domain)
        return each if limits or not children(each) else rebuild(each, visit)

    return visit(node)
