"""Events. The probability of one is the mean of its indicator, and a named one is 0 or 1."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.densities import is_density, sides_of
from symbolic_nll.elaboration.spelling import family, is_capital, operands
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.elaboration.uses import independence
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    EVENTS,
    ONE,
    ZERO,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    is_moment,
    is_plain,
    parts,
    rebuild,
    walk,
)
from symbolic_nll.terms.work import Undecidable

MAX_DISJOINT = 4  # events that are intersected at once
_COMPLEMENTS = (Symbol("c"), Symbol("C"))
_EVERYTHING = (Symbol(r"\Omega"), Symbol("S"))


def is_chance(node: Node) -> bool:
    """Whether it is written as a probability, as P(A) is and p(x) is not."""
    return (
        isinstance(node, Apply)
        and is_plain(node.function)
        and letter_of(node.function.name) in ("P", "Pr")
        and not (node.derivatives or "hat" in node.function.name)
    )


class Events:
    def __init__(self, nodes: Sequence[Node], facts: Sequence[Statement], margin: Margin) -> None:
        self.facts, self.margin = facts, margin
        self.named = dict.fromkeys(declared(facts, "event", "disjoint"))
        self.laws = distributions.stated(facts)
        self.nodes, self.random = nodes, {*declared(facts, "random"), *self.laws}
        averaged = (n for moment in nodes if is_moment(moment) for n in walk(moment))
        given = (arg for node in averaged if is_density(node) for arg in sides_of(node)[1])
        self.variables = {*self.random, *(arg for arg in given if isinstance(arg, Symbol))}
        compared = (
            n for n in nodes if isinstance(n, Relation) and n.op not in ("is", "perp", "subseteq")
        )
        self.variables |= {side for each in compared for side in each.children}
        sets = (n for n in nodes if isinstance(n, Call) and n.name in EVENTS)
        self.variables -= {*self.named, *(member for each in sets for member in each.args)}
        self.uses = [node for node in nodes if isinstance(node, Apply) and is_chance(node)]
        self.are_meant = self._are_meant(nodes)

    def _are_meant(self, nodes: Sequence[Node]) -> bool:
        """P(X = x) is left to be a density, unless only an event will do."""
        args = [arg for use in self.uses for arg in use.args]
        functions = declared(self.facts, "function", "distribution")
        bound = {n.variable for n in nodes if isinstance(n, Bind) and n.kind in ("sum", "int")}
        if any(map(_is_defined, self.facts)) or any(u.function in functions for u in self.uses):
            return False
        if not all(map(self._is_event, (use.args[0] for use in self.uses))):
            return False
        if any(isinstance(arg, Symbol) and arg in bound for arg in args):
            return False
        values = [arg for arg in args if isinstance(arg, Relation) and arg.op == "="]
        if values and all(isinstance(value.left, Symbol) for value in values):
            is_lawless = self.laws.keys().isdisjoint(value.left for value in values)
            is_numbered = all(not free_names(value.right) for value in values)
            is_summed = any(value.right in bound for value in values)
            if is_lawless and (is_summed or (len(values) == len(args) and not is_numbered)):
                return False
        if any(not isinstance(arg, Symbol) or arg in self.named for arg in args):
            return True
        is_conditional = any(
            getattr(n, "name", "") == "given" for f in self.facts for n in f.body.children
        )
        is_marked = any(u.separators or u.function != Symbol("P") for u in self.uses)
        is_marked |= any(isinstance(n, Relation) and n.op == "subseteq" for n in nodes)
        is_marked |= any(isinstance(n, Symbol) and letter_of(n.name) == "1" for n in nodes)
        return is_marked and not is_conditional

    def _is_event(self, node: Node) -> bool:
        match node:
            case Relation(op):
                return op in (*COMPARISONS, "in", "notin")
            case Call(name, members) if name in ("and", "or", "neg", *EVENTS):
                return all(map(self._is_event, members))
            case Mul(members):
                return all(
                    isinstance(each, Symbol | Pow) and self._is_event(each) for each in members
                )
            case Pow(inner, mark):
                return mark in _COMPLEMENTS and self._is_event(inner)
        is_named = isinstance(node, Symbol) and is_capital(node.name) and "'" not in node.name
        return node in self.named or (is_named and node not in self.variables)

    def rewritten(self, node: Node) -> Node:
        if isinstance(node, Apply) and is_chance(node) and self.are_meant:
            if distributions.as_density(node, self.laws) is not node:
                return node
            if node.separators.strip(",") not in ("", "|"):
                raise Undecidable(f"cannot tell what {plain(node)} is the probability of")
            count = len(node.separators.partition("|")[0]) + 1
            event = call("indicator", self._condition(Call("and", node.args[:count])))
            return self._given(call("E", event), node.args[count:])
        node = rebuild(node, self.rewritten)
        match node:
            case Call("E", (Call("given", (body, *given)),)):
                return self._given(call("E", body), given, is_written=True)
            case Relation("sim", Call("given", (value, *given)), law):
                named_events = {
                    *self._all_named(),
                    *(
                        n.base
                        for n in self.nodes
                        if isinstance(n, Pow) and n.exponent in _COMPLEMENTS
                    ),
                }
                known = (self._condition(each) if each in named_events else each for each in given)
                return Relation("sim", call("given", value, *known), law)
            case Symbol(name, (named,)) if letter_of(name) in "1I" and named in self._all_named():
                return call("indicator", self._condition(named))
            case Call("indicator", (Symbol() | Call() as inner,)) if self._is_event(inner):
                return call("indicator", self._condition(inner))
        return node

    def _given(self, average: Call, given: Sequence[Node], *, is_written: bool = False) -> Node:
        """Given an event, a mean is a ratio. X = x may have probability 0, so it is kept."""

        def is_variable(each: Node) -> bool:
            if isinstance(each, Relation) and each.op == "=":
                law = distributions.law(self.laws.get(each.left, ONE))
                is_a_parent = any(each.left in walk(other) for other in self.laws.values())
                is_kept = is_written or (
                    each.left in self.laws and (is_a_parent or not (law and law.is_discrete))
                )
                return isinstance(each.left, Symbol) and is_kept and not self._is_random(each.right)
            return not self._is_event(each) or (
                is_written and isinstance(each, Symbol) and each not in self._all_named()
            )

        given = [*map(self._with_its_variable, given)]
        kept = [each for each in given if is_variable(each)]
        (body,), events = average.args, [each for each in given if each not in kept]
        means = [body]
        if events:
            weight = call("indicator", self._condition(Call("and", (*events,))))
            means = [Mul((body, weight)), weight]
        top, *below = (call("E", call("given", each, *kept) if kept else each) for each in means)
        values = (each for each in kept if isinstance(each, Relation))
        laws = ((each.right, distributions.law(self.laws.get(each.left, ONE))) for each in values)
        inside = (
            call("cases", ONE, law.facts(x)[0]) for x, law in laws if law and not law.is_normal
        )
        mean = Div(top, *below) if below else top
        return call("provided", mean, *needs) if (needs := [*inside]) else mean

    def _is_random(self, value: Node) -> bool:
        names = (name for name in operands(value) if isinstance(name, Symbol))
        return any(name in self.random or is_capital(name.name) for name in names)

    def _with_its_variable(self, given: Node) -> Node:
        """Beside X, to be given x is to be given that X = x."""
        twin = Symbol(given.name.upper()) if is_plain(given) and given.name.islower() else given
        is_a_value = twin != given and twin in self.nodes and given not in self.random
        return Relation("=", twin, given) if is_a_value else given

    def _all_named(self) -> set[Node]:
        inside = (name for use in self.uses if self.are_meant for name in walk(*use.args))
        return {*self.named, *filter(self._is_event, inside)}

    def _condition(self, event: Node) -> Node:
        match event:
            case Call("and" | "cap", members) | Mul(members):
                return _joined("and", [*map(self._condition, members)])
            case Call("or" | "cup", members):
                return _joined("or", [*map(self._condition, members)])
            case Call("setminus", (first, *others)):
                return self._condition(call("cap", first, call("neg", call("cup", *others))))
            case Call("neg", (inner,)) | Pow(inner, _):
                return Relation("=", call("indicator", self._condition(inner)), ZERO)
            case Symbol(name, sub, sup) if name.startswith(r"\bar{"):
                return self._condition(call("neg", Symbol(name[5:-1], sub, sup)))
            case Symbol():
                if event in _EVERYTHING and event not in self.named:
                    if event == _EVERYTHING[0]:
                        return Call("and", ())
                    self.margin.unknown(f"{plain(event)} may be the whole space")
                self.named[event] = None
                return Relation("=", event, ONE)
        return rebuild(event, self.rewritten)

    def takes(self, fact: Statement) -> bool:
        """Whether it is a hypothesis about events, which `hypotheses` states in its own way."""
        return bool(declared([fact], "event")) or bool(self._equations(fact.body))

    def _equations(self, fact: Node) -> list[Node]:
        def chance(*events: Node) -> Node:
            return call("E", call("indicator", self._condition(Call("cap", events))))

        match fact:
            case Relation("is", Call("tuple", (_, _, *_) as members), Symbol("disjoint")):
                groups = (g for k in range(2, MAX_DISJOINT + 1) for g in combinations(members, k))
                return [Relation("=", chance(*group), ZERO) for group in groups]
            case Relation("=", Call("cap", members), Symbol("\\emptyset")):
                return [Relation("=", chance(*members), ZERO)]
            case Relation("subseteq", a, b) if self._is_event(a) and self._is_event(b):
                outside = Call("neg", (a,))
                return [
                    Relation("=", chance(a), chance(a, b)),
                    Relation(">=", chance(b, outside), ZERO),
                ]
            case Relation("perp", a, Call("given", (b, *c))) if {a, b, *c} <= self._all_named():
                sides = (chance(a, b, *c), chance(*c)), (chance(a, *c), chance(b, *c))
                return [Relation("=", *map(Mul, sides))]
        return []

    def hypotheses(self) -> Iterator[Statement]:
        for fact in self.facts:
            yield from (fact._replace(body=each) for each in self._equations(fact.body))
        is_bare = not any(independence(fact.body) for fact in self.facts)
        if is_bare and any(event.children for event in self.named):
            self.margin.unknown("numbered events may be meant to be a partition")
        for event in self.named:
            letters = tuple(s for s in walk(*event.children) if is_plain(s))
            yield Statement(Relation("is", event, Symbol("random")), letters)
            yield Statement(Relation("in", event, call("set", ZERO, ONE)), letters)


def _joined(name: str, members: list[Node]) -> Node:
    flat = [part for member in members for part in parts(member, name)]
    return flat[0] if len(flat) == 1 else Call(name, (*flat,))


def _is_defined(fact: Statement) -> bool:
    """Whether it is like P(X = k) = θ^k, which says what P is for every k."""
    match fact.body:
        case Relation("=", Apply(_, args) as chance, value) if is_chance(chance):
            values = (arg.right if isinstance(arg, Relation) else arg for arg in args)
            names = {family(name) for name in values if is_plain(name)}
            is_formula = not any(is_chance(node) or is_moment(node) for node in walk(value))
            return is_formula and not names.isdisjoint(map(family, operands(value)))
    return False
