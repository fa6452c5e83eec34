"""Links from a model's raw output z to the prediction, and labels coded as -1 and 1."""

from symbolic_nll.errors import AssumptionError, Error
from symbolic_nll.models.algebra.conditions import follows
from symbolic_nll.models.algebra.symbols import indexed, mentions, renamed, rewritten, unused
from symbolic_nll.models.algebra.terms import Term, negated
from symbolic_nll.models.customs import closed
from symbolic_nll.models.family import Family, assembled, unknown
from symbolic_nll.models.model import is_name
from symbolic_nll.models.support import SUPPORTS
from symbolic_nll.proof.claims import Formula, read_with
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Call,
    Div,
    Mul,
    Node,
    Relation,
    Symbol,
    call,
    rebuild,
    substitute,
)

# The prediction in terms of z. As is customary, a link is named for this map or for its inverse.
LINKS = {
    "identity": "z",
    "sigmoid": "sigmoid(z)",
    "logit": "sigmoid(z)",
    "probit": "normcdf(z)",
    "cloglog": "1 - exp(-exp(z))",
    "softmax": r"\frac{\exp(z)}{\sum_{j=1}^K \exp(z_j)}",
    "log": "exp(z)",
    "exp": "exp(z)",
    "softplus": "log(1 + exp(z))",
}
# With F(-z) = 1 - F(z), either label has the probability F(y z).
_SYMMETRIC = ("sigmoid(z)", "normcdf(z)")
_Z = Symbol("z")


def linked(family: Family, link: Formula) -> tuple[Family, Relation]:
    """The family in terms of the raw output, and the link as an equation."""
    mu = family.prediction
    z = unused(family.names, "z", r"\eta")
    if is_name(link):
        if link not in LINKS:
            raise unknown("link", link, LINKS)
        if (link == "softmax") != family.has_entries:
            raise Error("softmax is the link for one probability per class, as in `categorical`")
        value = renamed(formula(LINKS[link]), {_Z: z, Symbol("K"): family.support.high})
    else:
        value = closed(read_with(link, ())[0].tree)
        value = renamed(value, {mu: z} if mentions(value, mu) else {_Z: z})
        if not mentions(value, z) or mentions(value, family.label):
            raise Error(f"a link is a formula in z without the label, which `{link}` is not")

    def through(node: Node) -> Node:
        return rewritten(node, mu, lambda indices: substitute(value, {z: indexed(z, indices)}))

    entry = indexed(mu, (Symbol("k"),) * family.has_entries)
    equation = Relation("=", entry, through(entry))
    kept = [c for c in family.known if not mentions(c, mu) or mentions(c, family.label)]
    for condition in family.conditions:
        if condition not in kept and not follows(through(condition), kept):
            raise AssumptionError(
                f"the link {plain(equation)} is not shown to keep {plain(condition)}"
            )
    density = _undone(through(family.formula))
    return assembled(density, map(through, kept), family.support.name, family.label, z), equation


def _undone(node: Node) -> Node:
    """What a log link leaves behind: log(exp(z)) is z, and y/exp(z) is y exp(-z)."""
    match node := rebuild(node, _undone):
        case Call("log", (Call("exp", (inner,)),)):
            return inner
        case Div(top, Call("exp", (inner,))):
            return (Term.of(top) * Term.of(call("exp", negated(inner)))).node
    return node


def with_signs(family: Family) -> Family:
    """The family for labels -1 and 1, where it has 0 and 1."""
    y, z = family.label, family.prediction
    if set(family.support.values) != {ZERO, ONE}:
        raise Error("only a model of labels 0 and 1 can take the labels -1 and 1")
    conditions = [*family.conditions, substitute(formula(SUPPORTS["signs"]), {Symbol("y"): y})]
    recoded = substitute(family.formula, {y: substitute(formula("(1 + y)/2"), {Symbol("y"): y})})
    margins = (substitute(formula(link), {_Z: Mul((y, z))}) for link in _SYMMETRIC)
    density = next((m for m in margins if follows(Relation("=", m, recoded), conditions)), recoded)
    return assembled(density, conditions, "signs", y, z)
