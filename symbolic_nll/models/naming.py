"""The customary name of a loss, found by proving its formula equal to a known one."""

from collections.abc import Iterator
from dataclasses import dataclass

from symbolic_nll.kernel.queries import holds
from symbolic_nll.models.family import Family
from symbolic_nll.models.symbols import mentions, renamed
from symbolic_nll.models.terms import Term
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import Call, Node, Relation, Symbol, children, subtract, walk


@dataclass(frozen=True, slots=True)
class Loss:
    """A formula in y, mu and the residual r, in which `a` stands for anything fixed."""

    name: str
    formula: str
    initials: str = ""


LOSSES = (
    Loss("squared error", "r**2", "MSE"),
    Loss("absolute error", "abs(r)", "MAE"),
    Loss("weighted squared error", "a*r**2", "WSE"),
    Loss("weighted absolute error", "a*abs(r)", "WAE"),
    Loss("Lp loss", "abs(r)**a"),
    Loss("Huber loss", "Piecewise((r**2/2, abs(r) <= a), (a*(abs(r) - a/2), True))"),
    Loss("pinball loss", "Max(a*r, (a - 1)*r)"),
    Loss("epsilon-insensitive loss", "Max(0, abs(r) - a)"),
    Loss("expectile loss", "Piecewise((a, r >= 0), (1 - a, True))*r**2"),
    Loss("Cauchy loss", "log(1 + a*r**2)"),
    Loss("Cauchy loss", "log(a + r**2)"),
    Loss("log-cosh loss", "log(cosh(a*r))"),
    Loss("pseudo-Huber loss", "sqrt(a + r**2)"),
    Loss("pseudo-Huber loss", "sqrt(1 + a*r**2)"),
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
    y, mu = family.label, family.prediction
    names: dict[Symbol, Node] = {Symbol("y"): y, Symbol(r"\mu"): mu, Symbol("r"): subtract(y, mu)}
    for known in LOSSES:
        pattern, wild = formula(known.formula), Symbol("a")
        if _outline(pattern) != _outline(loss):
            continue
        fillers = dict.fromkeys(_fixed_parts(loss, y, mu)) if mentions(pattern, wild) else [wild]
        for filler in fillers:
            instance = renamed(pattern, names | {wild: filler})
            if instance == loss or holds(Relation("=", loss, instance), family.known):
                return known
    return None


def _outline(loss: Node) -> set[str]:
    """The functions that a formula applies, which spares most comparisons."""
    names = {node.name for node in walk(loss) if isinstance(node, Call)} - {"and", "dot"}
    return {"kink" if name in _KINKS else name for name in names}


def _fixed_parts(node: Node, *varying: Symbol) -> Iterator[Node]:
    """What `a` might be: a fixed part, or the fixed factor of a part that varies."""
    if not mentions(node, *varying):
        yield node
        return
    term = Term.of(node)
    factor = term / term.part(lambda base: mentions(base, *varying))
    yield from (factor.node, (-factor).node)
    for child in children(node):
        yield from _fixed_parts(child, *varying)
