"""Terms back to written trees, as a person would write them. Nothing is decided from these."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from symbolic_nll.syntax import tree
from symbolic_nll.syntax.plain import plain
from symbolic_nll.terms.sequent import INDEPENDENCE, MATRIX_PROPERTIES, Fact
from symbolic_nll.terms.term import (
    ONE,
    Add,
    Bind,
    Call,
    Div,
    Member,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Space,
    Term,
    Variable,
    conjuncts,
    is_conditional,
    shape_of,
    substitute,
)

SLOT = tree.Symbol("·")  # in the spelling of a family or function, where a slot is written
_CONSTANTS: dict[str, tree.Node] = {
    "pi": tree.PI,
    "infinity": tree.INFINITY,
    "identity": tree.Symbol("I"),
    "ones": tree.Symbol(r"\mathbf{1}"),
    "smooth": tree.ONE,
}
_INTEGERS = tree.call("integers", tree.Neg(tree.INFINITY), tree.INFINITY)


def words(term: Term) -> str:
    return plain(shown(term))


def shown(term: Term) -> tree.Node:
    match term:
        case Number(value):
            return tree.number(Fraction(int(value.p), int(value.q)))
        case Variable(spelling) | Space(spelling):
            return spelling
        case Member(variable, slots, orders):
            written = filled(variable, map(shown, slots))
            if isinstance(written, tree.Apply):
                return replace(written, derivatives=orders)
            return replace(written, name=written.name + "'" * len(orders))
        case Bind():
            return _bound(term)
        case Call():
            return _call(term)
        case Relation(op, left, right):
            return tree.Relation(op, shown(left), shown(right))
        case Add(terms):
            return tree.Add((*map(shown, terms),))
        case Mul(factors):
            return tree.multiply(map(shown, factors))
        case Neg(operand):
            return tree.Neg(shown(operand))
    assert isinstance(term, Div | Pow)
    return (tree.Div if isinstance(term, Div) else tree.Pow)(shown(term.left), shown(term.right))


def filled(variable: Variable, slots: Iterator[tree.Node]) -> tree.Symbol | tree.Apply:
    """Its spelling with these in its slots. Unwritten slots, as an outcome, come last."""

    def fill(node: tree.Node) -> tree.Node:
        return next(slots, SLOT) if node == SLOT else tree.rebuild(node, fill)

    written = fill(variable.spelling)
    assert isinstance(written, tree.Symbol | tree.Apply)
    return written


def _bound(term: Bind) -> tree.Node:
    variable, body = term.variable, term.body
    domain = (*map(shown, term.domain),)
    if is_conditional(term):
        return tree.call("E", tree.call("given", shown(body), *domain))
    if term.kind == "E" and isinstance(body, Call) and body.name == "indicator" and not domain:
        return tree.Apply(tree.Symbol("P"), (shown(body.args[0]),))
    if term.kind == "E":
        return tree.call("E", shown(body), *domain)
    taken = tree.free_names(shown(substitute(body, {variable: Number(0)})))
    letter = "i" if variable.sort.kind == "integer" else "t"
    if isinstance(variable.spelling, tree.Symbol) and not variable.mark.startswith("@"):
        letter = variable.spelling.name
    name = tree.fresh(letter, taken)
    body = substitute(body, {variable: Variable(name, variable.sort, "shown")})
    if term.kind == "all":
        return tree.call("for", shown(body), name)
    match term.domain:
        case (Space(_, is_discrete),):
            return tree.Bind("sum" if is_discrete else "int", name, (), shown(body))
        case _ if term.kind == "normal":
            law = tree.Relation("sim", name, tree.Apply(tree.Symbol(r"\mathcal{N}"), domain, ","))
            return tree.call("E", shown(body), law)
    return tree.Bind(term.kind, name, domain, shown(body))


def _call(term: Call) -> tree.Node:
    name, args = term.name, (*map(shown, term.args),)
    match name:
        case _ if name in _CONSTANTS:
            return _CONSTANTS[name]
        case "array" | "provided" | "operator" | "slope":
            return args[0]
        case "matmul" | "scaled":
            return tree.Mul(args)
        case "inverse":
            return tree.Pow(args[0], tree.Neg(tree.ONE))
        case "entry":
            array, indices = args[0], args[1 : 2 + (args[2] != tree.ONE)]
            return (
                replace(array, sub=indices)
                if tree.is_plain(array)
                else tree.call(name, array, *indices)
            )
        case "trace" if shape_of(term.args[0])[0] is ONE:
            return args[0]
        case "mean" | "covariance":
            return tree.Call("E" if name == "mean" else "Cov", args)
        case "row":
            return tree.Call("tuple", args)
        case "unit":
            return tree.Symbol(r"\mathbf{e}", args[:1])
        case "whole":
            return tree.Relation("in", args[0], _INTEGERS)
        case "among":
            return tree.Relation("in", args[0], tree.Call("set", args[1:]))
        case "defined":
            return tree.Relation("in", args[0], tree.call("reals"))
        case "law":
            subject = tree.call("given", args[0], *args[2:]) if args[2:] else args[0]
            law = tree.children(args[1])[-1]
            return law if isinstance(law, tree.Relation) else tree.Relation("sim", subject, law)
        case "given":
            return args[0] if args[0] == args[1] else tree.Relation("=", *args)
        case "apart":
            first, second, known = (each.children for each in args)
            sides = [tree.Call("tuple", side) if side[1:] else side[0] for side in (first, second)]
            given = tree.call("given", sides[1], *known) if known else sides[1]
            return tree.Relation("perp", sides[0], given)
        case "convex" | "concave":
            return tree.Relation("is", args[0].children[0], tree.Symbol(name))
        case "propto":
            return tree.Relation(name, args[0], tree.Call("given", args[1:]))
        case "argmin" | "argmax" | "minimum" | "maximum":
            variables = args[2] if len(args) == 3 else tree.Call("tuple", args[2:])
            limits = (*map(shown, conjuncts(term.args[1])),)
            return tree.Bind(name.removesuffix("imum"), variables, limits, args[0])
        case "candidate":
            return tree.Relation("in", args[1], args[0])
        case _ if name in INDEPENDENCE:
            word = {"mutual": "independent", "mutual iid": "iid"}.get(name, name)
            return tree.Relation("is", tree.Call("tuple", args), tree.Symbol(word))
        case _ if name in MATRIX_PROPERTIES:
            return tree.Relation("is", args[0], tree.Symbol(name))
    return tree.Call(name, args)


def shown_fact(fact: Fact) -> tree.Node:
    guard = [*map(shown, fact.guard)]
    guarded = frozenset().union(*(each.free for each in fact.guard))
    bare = (v for v in fact.variables if v not in guarded and v.sort.kind != "outcome")
    riders = [*map(shown, bare), *guard]
    return tree.call("for", shown(fact.body), *riders) if riders else shown(fact.body)
