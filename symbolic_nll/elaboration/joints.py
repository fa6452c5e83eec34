"""The densities of each distribution as ratios of its marginals, and the totals over them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbolic_nll.elaboration import distributions, ties
from symbolic_nll.elaboration.densities import OWN_NAME, is_covered, letter
from symbolic_nll.elaboration.spelling import stem
from symbolic_nll.elaboration.statements import Draft, Statement, declared
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.elaboration.uses import Use, Uses, independence
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    fresh,
    is_plain,
    rebuild,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.marginals import Marginal
from symbolic_nll.terms.sequent import Fact
from symbolic_nll.terms.work import Undecidable

_FIRST_SERIAL = 20  # above those of the densities that are only named


def is_about_one_law(fact: Statement, facts: Sequence[Statement]) -> bool:
    """Whether it relates the densities of a distribution, as p(x, y) = p(x) p(y) does."""
    match fact.body:
        case Relation("=", Apply(head), value) if is_covered(head, declared(facts, "distribution")):
            others = (node.function for node in walk(value) if isinstance(node, Apply))
            return letter(head) in map(letter, others)
    return False


class Joints:
    """Each marginal and each space gets a name, by which it is known until it is a term."""

    def __init__(self, draft: Draft, written: Draft, margin: Margin) -> None:
        self.draft, self.uses, self.margin = draft, Uses(draft), margin
        self.marginals: dict[str, Marginal] = {}  # with no values
        self.spaces: dict[str, typed.Space] = {}
        self._names: dict[str, Symbol] = {}  # of the space of each key
        if self.uses.written:
            ties.note(self.uses, written, margin)
            self._note_positivity()

    def rewritten(self) -> Draft:
        used = [fact for fact in self.uses.apart if self._statements(fact)]
        goal, facts = Draft(
            self.draft.goal, [f for f in self.draft.facts if f not in used]
        ).changed(self._rewritten)
        for key, (low, high) in self.uses.ranges.items():
            if key in self._names:
                size = Bind("total", Symbol("x"), (self._names[key],), ONE)
                facts.append(Statement(Relation("=", size, Add((high, Neg(low), ONE)))))
        return Draft(goal, facts)

    def facts(self) -> Iterator[Fact]:
        for fact in self.uses.apart if self.uses.of else ():
            if not (statements := self._statements(fact)):
                self.margin.unknown(f"the assumption {plain(fact.written())} could not be used")
            for each in statements:
                groups = (typed.call("tuple", *map(self._space, keys)) for keys in each)
                yield Fact(typed.call("apart", *groups))

    def _note_positivity(self) -> None:
        """It does no harm, unless a bound is strict or one density is divided by another's."""
        goal, uses = self.draft.goal, self.uses.of
        stated = {fact.body for fact in self.draft.facts}
        for density in uses:
            if not stated.isdisjoint(Relation(op, density, ZERO) for op in ("=", "<=")):
                raise Undecidable(f"densities are taken to be positive, unlike {plain(density)}")
        strict = (link for link in goal.children if getattr(link, "op", "") in ("<", ">", "!="))
        needed = [node for node in walk(*strict) if node in uses]
        for root in (goal, *(node for node in walk(goal) if isinstance(node, Bind))):
            for sides in filter(None, map(_as_a_ratio, _outside_logarithms(root))):
                above, below = ([n for n in walk(side) if n in uses] for side in sides)
                laws = {uses[each][:2] for each in above}
                x = root.variable if isinstance(root, Bind) and not above else None
                needed += [each for each in below if laws - {uses[each][:2]} or x in walk(each)]
        for density in needed:
            if isinstance(density, Apply) and Relation(">", density, ZERO) not in stated:
                self.margin.guess(
                    Relation(">", replace(density, function=letter(density.function)), ZERO)
                )

    def _rewritten(self, node: Node) -> Node:
        if use := self.uses.of.get(node):
            joint = self._marginal(use, use.drawn | use.given)
            return Div(joint, self._marginal(use, use.given)) if use.given else joint
        if not (
            isinstance(node, Bind) and node in self.uses.binders and (key := self._covered(node))
        ):
            return rebuild(node, self._rewritten)
        body, old = self._rewritten(node.body), node.variable
        assert isinstance(old, Symbol)
        new = old if is_plain(old) else fresh(old.name, free_names(body) | {old.name})
        self._space(key)
        return Bind("total", new, (self._names[key],), substitute(body, {old: new}))

    def _covered(self, total: Bind) -> str:
        """The key of the variable over all of whose values it runs, if there is one."""
        uses, x = self.uses, total.variable
        twins = (uses.keys_of(each) for each in uses.binders if each.variable == x)
        keys = uses.keys_of(total) or set[str]().union(*twins)
        if len(keys) > 1:
            raise Undecidable(f"{plain(x)} is summed as the value of two variables")
        applied = [node for node in walk(total.body) if isinstance(node, Apply)]
        if not keys:
            is_open = total.kind == "int" and not total.domain and any(x in f.args for f in applied)
            return uses.key(x) if is_open or total.kind == "total" else ""
        (key,) = keys
        match total.kind, total.domain:
            case (_, ()) | ("int", (Neg(Symbol("\\infty")), Symbol("\\infty"))):
                return key
            case _, (Symbol(name, (), ()),) if _is_the_space(name, key):
                if call("abs", *total.domain) in self.draft.nodes():
                    self.margin.unknown(f"the size of {plain(total.domain[0])} is not used")
                return key
            case "sum", (_, high) if high != INFINITY:
                if uses.ranges.get(key) == total.domain:
                    return key
                values = (arg for each in applied for arg in each.args if isinstance(arg, Relation))
                subject = next((value.left for value in values if value.right == x), x)
                self.margin.custom(Relation("in", subject, Call("integers", total.domain)))
        self.margin.unknown(f"{plain(x)} may run over all of its values")
        return ""

    def _space(self, key: str) -> typed.Space:
        uses, name = self.uses, self._names.setdefault(key, Symbol(f"#s{len(self._names)}"))
        if name.name not in self.spaces:
            own = (b for b in uses.binders if key in (*uses.keys_of(b), uses.key(b.variable)))
            if (kinds := {binder.kind for binder in own}) >= {"sum", "int"}:
                raise Undecidable(f"{plain(Symbol(key))} is both summed and integrated over")
            is_said = key in (*uses.ranges, *map(uses.key, declared(self.draft.facts, "discrete")))
            self.spaces[name.name] = typed.Space(Symbol(key), is_said or "sum" in kinds)
            if key in uses.ranges and uses.ranges[key] != (ZERO, ONE) and self._is_a_number(key):
                self.margin.unknown(f"the values of {plain(Symbol(key))} are not used")
        return self.spaces[name.name]

    def _is_a_number(self, key: str) -> bool:
        """Whether a value of it is computed with, or is written as a number."""
        values = {(use.drawn | use.given).get(key) for use in self.uses.of.values()}
        nodes = (
            node for node in walk(self.draft.goal) if not isinstance(node, Apply | Bind | Relation)
        )
        return ONE in values or any(not values.isdisjoint(node.children) for node in nodes)

    def _marginal(self, use: Use, values: dict[str, Node]) -> Node:
        """A function of its own, whose arguments are the parameters and then the values."""
        for key, value in values.items():
            if value == ZERO and self.uses.ranges.get(key) == (ZERO, ONE):
                others = {k: v for k, v in values.items() if k != key}
                whole = self._marginal(use, others) if others else ONE
                return subtract(whole, self._marginal(use, others | {key: ONE}))
        keys = sorted(values)
        blanks = dict.fromkeys(map(self._space, keys), typed.ZERO)
        shape = Marginal(use.law, (typed.ZERO,) * len(use.parameters), blanks)
        name = next((name for name, each in self.marginals.items() if each == shape), None)
        name = name or stem(use.law) + OWN_NAME * (_FIRST_SERIAL + len(self.marginals))
        self.marginals[name] = shape
        args = (*map(self._rewritten, (*use.parameters, *(values[key] for key in keys))),)
        return Apply(Symbol(name), args, "," * len(args[1:]))

    def _statements(self, fact: Statement) -> list[list[list[str]]]:
        """What it says is independent, if that is of the variables of just one distribution."""
        found = [[[*map(self.uses.key, part)] for part in each] for each in independence(fact.body)]
        groups: dict[str, set[str]] = defaultdict(set)
        for use in self.uses.of.values():
            groups[use.law].update(use.drawn, use.given)
        for a, b, c in found:
            laws = [law for law, keys in groups.items() if keys & {*a} and keys & {*b}]
            every = [*a, *b, *c]
            stated = distributions.stated(self.draft.facts).items()
            theirs = {
                latex(law) for x, law in stated if is_plain(law) and self.uses.key(x) in every
            }
            if (
                fact.guard
                or len(laws) != 1
                or theirs - {*laws}
                or not all(every)
                or len({*every}) < len(every)
            ):
                return []
        return found


def _is_the_space(name: str, key: str) -> bool:
    """Θ is that of θ, and Θ_0 is a part of it."""
    return letter_of(name).lower() == letter_of(key).lower() and not {*"_^'"} & {*name}


def _as_a_ratio(node: Node) -> tuple[Node, Node] | None:
    if isinstance(node, Pow) and isinstance(node.exponent, Neg):
        return ONE, node.base
    return (node.numerator, node.denominator) if isinstance(node, Div) else None


def _outside_logarithms(node: Node) -> Iterator[Node]:
    if not (isinstance(node, Call) and node.name == "log"):
        yield node
        for child in node.children:
            yield from _outside_logarithms(child)
