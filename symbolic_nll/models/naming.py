"""The customary name of a loss, found by proving its formula equal to a known one."""

from collections.abc import Iterator
from dataclasses import dataclass

from symbolic_nll.models.algebra.symbols import free_symbols, mentions, renamed
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.models.family import Family
from symbolic_nll.proof.queries import estimates, holds
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import (
    INFINITY,
    Call,
    Neg,
    Node,
    Relation,
    Symbol,
    children,
    subtract,
    walk,
)


@dataclass(frozen=True, slots=True)
class Loss:
    """A formula in y, mu and the residual r, in which `a` stands for anything fixed.

    One that can be asked for has a `key`, and a condition on the usual letter for `a`.
    """

    name: str
    formula: str
    initials: str = ""
    key: str = ""
    given: str = ""


LOSSES = (
    Loss("squared error", "r**2", "MSE", key="squared"),
    Loss("absolute error", "abs(r)", "MAE", key="absolute"),
    Loss("weighted squared error", "a*r**2", "WSE"),
    Loss("weighted absolute error", "a*abs(r)", "WAE"),
    Loss("Lp loss", "abs(r)**a", key="lp", given="p > 0"),
    Loss(
        "Huber loss",
        "Piecewise((r**2/2, abs(r) <= a), (a*(abs(r) - a/2), True))",
        key="huber",
        given="delta > 0",
    ),
    Loss("pinball loss", "Max(a*r, (a - 1)*r)", key="pinball", given="0 < tau < 1"),
    Loss(
        "epsilon-insensitive loss",
        "Max(0, abs(r) - a)",
        key="epsilon_insensitive",
        given="epsilon > 0",
    ),
    Loss(
        "expectile loss",
        "Piecewise((a, r >= 0), (1 - a, True))*r**2",
        key="expectile",
        given="0 < tau < 1",
    ),
    Loss("Cauchy loss", "log(1 + a*r**2)", key="cauchy", given="a > 0"),
    Loss("Cauchy loss", "log(a + r**2)"),
    Loss("log-cosh loss", "log(cosh(a*r))", key="log_cosh", given="a > 0"),
    Loss("pseudo-Huber loss", "sqrt(a + r**2)", key="pseudo_huber", given="a > 0"),
    Loss("pseudo-Huber loss", "sqrt(1 + a*r**2)"),
    Loss(
        "Tukey loss",
        "Piecewise((a**2/6*(1 - (1 - r**2/a**2)**3), abs(r) <= a), (a**2/6, True))",
        key="tukey",
        given="c > 0",
    ),
    Loss("Geman-McClure loss", "r**2/(r**2 + a**2)", key="geman_mcclure", given="c > 0"),
    Loss("Welsch loss", "1 - exp(-r**2/(2*a**2))", key="welsch", given="c > 0"),
    Loss("LINEX loss", "a*r + exp(-a*r)"),
    Loss("cosine loss", "-cos(r)"),
    Loss("squared log error", "(log(y) - log(mu))**2"),
    Loss("absolute log error", "abs(log(y) - log(mu))"),
    Loss("binary cross-entropy", "-y*log(mu) - (1 - y)*log(1 - mu)", "BCE"),
    Loss("binary cross-entropy with logits", "log(1 + exp(mu)) - y*mu", "BCE"),
    Loss("logistic loss", "log(1 + exp(-y*mu))"),
    Loss("binomial cross-entropy", "-y*log(mu) - (a - y)*log(1 - mu)"),
    Loss("categorical cross-entropy", "-log(mu_y)", "CE"),
    Loss("categorical cross-entropy with logits", r"\log(\sum_{j=1}^a \exp(\mu_j)) - \mu_y", "CE"),
    Loss("Poisson loss", "mu - y*log(mu)"),
    Loss("Poisson loss with a log rate", "exp(mu) - y*mu"),
    Loss("negative binomial loss", "(y + a)*log(a + mu) - y*log(mu)"),
    Loss("gamma deviance", "log(mu) + y/mu"),
    Loss("inverse Gaussian deviance", "r**2/(mu**2*y)"),
    Loss("Gaussian loss with learned variance", "log(a) + r**2/(2*a**2)"),
    Loss("Laplace loss with learned scale", "log(a) + abs(r)/a"),
    Loss("squared Mahalanobis distance", r"r^\top a^{-1} r"),
)
_KINKS = {"abs", "max", "min", "relu", "cases", "indicator", "sign"}


def recognised(loss: Node, family: Family) -> Loss | None:
    """A loss that is infinite off a support is none of the customary ones."""
    if INFINITY in walk(loss):
        return None
    y, mu = family.label, family.prediction
    names: dict[Symbol, Node] = {Symbol("y"): y, Symbol(r"\mu"): mu, Symbol("r"): subtract(y, mu)}
    fixed = dict.fromkeys([*fixed_parts(loss, y, mu), *family.parameters])
    for known in LOSSES:
        pattern, wild = formula(known.formula), Symbol("a")
        if _outline(pattern) != _outline(loss):
            continue
        fillers = fixed if mentions(pattern, wild) else [wild]
        for filler in fillers:
            instance = renamed(pattern, names | {wild: filler})
            alike = {*free_symbols(instance)} == {*free_symbols(loss)}
            if instance == loss or (alike and _equal(loss, instance, family)):
                return known
    return None


def _equal(loss: Node, instance: Node, family: Family) -> bool:
    """A few values rule most formulas out, far sooner than a failed proof would."""
    try:
        gaps = estimates(subtract(loss, instance), family.known, count=2)
    except OverflowError:  # a gap that no float holds
        return False
    close = all(gap is None or abs(gap) < 1e-6 for _, gap in gaps)
    return close and holds(Relation("=", loss, instance), family.known)


def has_kinks(node: Node) -> bool:
    return "kink" in _outline(node)


def _outline(loss: Node) -> set[str]:
    """The functions that a formula applies, which spares most comparisons."""
    names = {node.name for node in walk(loss) if isinstance(node, Call)} - {"and", "dot"}
    return {"kink" if name in _KINKS else name for name in names}


def fixed_parts(node: Node, *varying: Symbol) -> Iterator[Node]:
    """What `a` might be: a fixed part, or the fixed factor of a part that varies."""
    if not mentions(node, *varying):
        yield node
        return
    term = Term.of(node)
    factor = term / term.part(lambda base: mentions(base, *varying))
    yield from (factor.node, (-factor).node)
    for child in children(node):
        yield from fixed_parts(child.operand if isinstance(child, Neg) else child, *varying)
