"""A sequent about any distribution, in the special case where each variable takes two values.

The special case has only finite sums, so a point can refute it, and with it the sequent. For an
integral, read each value as a cell on which all functions are constant.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product

from symbolic_nll.kernel.networks import Apart, Parents, Sides, mass, network
from symbolic_nll.kernel.rules.consequences import Consequence
from symbolic_nll.syntax import tree
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.marginals import Marginal, marginal_of
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.sequent import INDEPENDENCE, Fact, Sequent
from symbolic_nll.terms.showing import SLOT, shown
from symbolic_nll.terms.term import (
    ANY,
    INTEGER,
    ONE,
    OUTCOME,
    ZERO,
    Add,
    Bind,
    Call,
    Div,
    Member,
    Number,
    Pow,
    Relation,
    Sort,
    Space,
    Term,
    Variable,
    call,
    is_conditional,
    multiply,
    rebuild,
    substitute,
    walk,
)
from symbolic_nll.terms.work import spend

MAX_VARIABLES = 7
TWO_VALUED = "two-valued"  # the mark of what is made here
_BOTH = (ZERO, ONE)
_CHANCE = ("P", -1)  # the law of the random variables
Law = tuple[str, int]  # a name, and its number of parameters


class _NoSuchCase(Exception):
    """Two values would not do justice to the sequent."""


def has_marginals(sequent: Sequent) -> bool:
    """A point gives them values one by one, so they need not be those of any distribution."""
    return any(map(marginal_of, _terms(sequent)))


def _terms(sequent: Sequent) -> list[Term]:
    return [*walk(sequent.goal, *(t for f in sequent.facts for t in (f.body, *f.guard)))]


def special_case(test: Consequence) -> Consequence | None:
    if not any(map(_calls_for_it, terms := _terms(test.sequent))):
        return None
    try:
        case = _Case(test.sequent, terms)
        return test._replace(shown=(*map(case.term, test.shown),), sequent=case.sequent())
    except _NoSuchCase:
        return None


def _calls_for_it(term: Term) -> bool:
    match term:
        case Bind("total") | Bind("E", _, (), Call("indicator")) | Call("given" | "apart"):
            return True
    return isinstance(term, Member) and bool(term.variable.sort.coordinates)


def _variable(term: Term) -> Term | None:
    """A random variable, apart from its outcome."""
    if not (isinstance(term, Member) and term.variable.sort.random):
        return None
    if term.variable.sort.kind == "array" or not all(
        isinstance(slot, Number) for slot in term.slots[:-1]
    ):
        raise _NoSuchCase
    return Member(term.variable, (*term.slots[:-1], ANY))


class _Case:
    def __init__(self, general: Sequent, terms: list[Term]) -> None:
        self.general, self.added = general, dict[Fact, None]()
        self.marginals = [*filter(None, map(marginal_of, terms))]
        nodes: dict[Law, dict[Term, None]] = defaultdict(dict)
        for each in self.marginals:
            nodes[each.law, len(each.parameters)].update(dict.fromkeys(each.values))
        nodes[_CHANCE] = dict.fromkeys(filter(None, map(_variable, terms)))
        means = (term for term in terms if isinstance(term, Bind) and term.kind == "E")
        if general.stating("law", *INDEPENDENCE[2:]) or any(
            mean.domain and not is_conditional(mean) for mean in means
        ):
            raise _NoSuchCase
        self.is_conditioned = any(map(is_conditional, terms))  # so no value may have chance 0
        self.events = {
            _variable(fact.body.children[0])
            for fact in general.stating("among")
            if fact.body.children[1:] == _BOTH
        }
        self.graphs = {law: self._graph([*found]) for law, found in nodes.items()}
        self.sides: dict[Term, Sides] = {}  # for each outcome that is bound
        self._masses: dict[object, Term] = {}
        self._done: dict[Term, Term] = {}
        self.spiked: set[Space] = set()  # spaces whose cells need no width
        spaces = (space for each in self.marginals for space in each.values)
        for space in {*spaces, *(term for term in terms if isinstance(term, Space))}:
            self._check_cells(space, terms)

    def _graph(self, nodes: list[Term]) -> Parents:
        def among(group: tuple[Term, ...]) -> set[Term]:
            return {_variable(member) or member for member in group}

        statements: list[Apart] = []
        for fact in self.general.stating("apart"):
            a, b, c = (among(part.children) for part in fact.body.children)
            if a & {*nodes} and b & {*nodes}:
                nodes += sorted((a | b | c) - {*nodes}, key=repr)
                statements.append((a, b, c))
        for fact in self.general.stating("independent", "uncorrelated"):
            if (group := among(fact.body.children)) <= {*nodes}:
                statements += [({node}, group - {node}, set()) for node in group]
        if len(nodes) > MAX_VARIABLES:
            raise _NoSuchCase
        return network(nodes, statements)

    def _check_cells(self, space: Space, terms: list[Term]) -> None:
        """Functions of x are constant on cells, but x is not. A lone density may be two spikes."""
        totals = [term for term in terms if isinstance(term, Bind) and term.domain == (space,)]
        is_bare = False
        for total in totals:
            x = total.variable
            for term in (term for term in walk(total.body) if x in term.free):
                if not isinstance(term, Member):
                    is_bare |= x in term.children
                elif any(
                    x in slot.free and (slot is not x or i in term.orders)
                    for i, slot in enumerate(term.slots)
                ):
                    raise _NoSuchCase
            if x.sort.kind == "array":
                raise _NoSuchCase
        if is_bare or not totals:
            self.spiked.add(space)
        if is_bare and not space.is_discrete:
            at = {m.values[space] for m in self.marginals if space in m.values}
            if not (at <= {t.variable for t in totals} and all(map(_is_a_mean, totals))):
                raise _NoSuchCase

    def sequent(self) -> Sequent:
        said = (
            f for f in self.general.facts if f not in self.general.stating("apart", *INDEPENDENCE)
        )
        facts = [instance for fact in said for instance in self._instances(fact)]
        goal = self.term(self.general.goal)
        if any(name.sort is OUTCOME for name in goal.free):
            raise _NoSuchCase
        return Sequent(goal, (*self.added, *facts), self.general.opaque)

    def _instances(self, fact: Fact) -> Iterator[Fact]:
        """What is said of every value or outcome is said of each."""
        parts = (fact.body, *fact.guard)
        found = (m.values.values() for m in map(marginal_of, walk(*parts)) if m)
        values = {value for group in found for value in group}
        valued = [name for name in fact.variables if name in values]
        outcome = next((name for name in fact.variables if name.sort is OUTCOME), ANY)
        rest = tuple(v for v in fact.variables if v not in valued and v is not outcome)
        for sides in self._cells(outcome, parts):
            for chosen in product(_BOTH, repeat=len(valued)):
                put = dict(zip(valued, chosen, strict=True))
                body, *guard = (self._at(substitute(t, put), outcome, sides) for t in parts)
                yield Fact(body, rest, (*guard,))

    def _cells(self, outcome: Term, parts: tuple[Term, ...], *more: Term) -> Iterator[Sides]:
        met = (t for t in walk(*parts) if isinstance(t, Member) and t.slots[-1:] == (outcome,))
        nodes = dict.fromkeys(
            filter(None, map(_variable, (*(met if outcome is not ANY else ()), *more)))
        )
        spend(10 * 2 ** len(nodes))
        return (dict(zip(nodes, s, strict=True)) for s in product(_BOTH, repeat=len(nodes)))

    def _at(self, term: Term, outcome: Term, sides: Sides) -> Term:
        outer, self.sides = self.sides, self.sides | {outcome: sides}
        try:
            return self.term(term)
        finally:
            self.sides = outer

    def term(self, term: Term) -> Term:
        spend()
        if not term.children:
            return term
        if self.sides:
            return self._converted(term)
        if term not in self._done:
            self._done[term] = self._converted(term)
        return self._done[term]

    def _converted(self, term: Term) -> Term:
        if density := marginal_of(term):
            return self._marginal(density)
        if node := _variable(term):
            return self._value(node, self._side(term))
        match term:
            case Bind("total", x, (Space() as space,), body):
                cells = Add(tuple(self.term(substitute(body, {x: side})) for side in _BOTH))
                return self._scaled(self._width(space), cells)
            case Bind("E"):
                return self._mean(term)
        return rebuild(term, self.term)

    def _side(self, member: Term) -> Term:
        """Outside every expectation, a random variable has either of its values."""
        node, outcome = _variable(member), member.children[-1]
        if node and outcome in self.sides:
            return self.sides[outcome][node]
        name = tree.Symbol(rf"\text{{which value of}} {_name(member).name}")
        return self._two_valued(Variable(name, INTEGER, TWO_VALUED + repr(member)))

    def _value(self, node: Term, side: Term) -> Term:
        if node in self.events:
            return side
        assert isinstance(node, Member)
        sort = Sort(node.variable.sort.kind, 1)
        values = Variable(tree.Apply(_name(node), (SLOT,)), sort, TWO_VALUED + repr(node))
        self.added[Fact(Relation("!=", *(Member(values, (each,)) for each in _BOTH)))] = None
        return Member(values, (side,))

    def _mean(self, mean: Bind) -> Term:
        given = {pair.children[0]: pair.children[1] for pair in mean.domain}
        if not all(map(_variable, given)):
            raise _NoSuchCase
        known = {node: self._known_side(node, value) for node, value in given.items()}
        cells = (
            {**cell, **known}
            for cell in self._cells(mean.variable, (mean.body,), *known)
            if all(cell[node] is ZERO for node in known)
        )
        terms = (
            multiply((self._mass(_CHANCE, (), cell), self._at(mean.body, mean.variable, cell)))
            for cell in cells
        )
        whole = Add((*terms,))
        return Div(whole, self._mass(_CHANCE, (), known)) if known else whole

    def _known_side(self, node: Term, value: Term) -> Term:
        if _variable(value) is node:
            return self._side(value)
        self.added[Fact(Relation("=", self._value(node, ONE), self.term(value)))] = None
        if any(name.mark == "bound" for name in value.free):
            raise _NoSuchCase
        return ONE

    def _two_valued(self, value: Term) -> Term:
        match value:
            case Variable():
                self.added[Fact(call("among", value, *_BOTH))] = None
            case Member(variable, slots) if not variable.sort.random:
                every = tuple(own(f"k_{i}", mark="all") for i in range(len(slots)))
                self.added[Fact(call("among", Member(variable, every), *_BOTH), every)] = None
            case _ if value not in _BOTH:
                raise _NoSuchCase
        if any(name.mark.startswith("bound") for name in value.free) and isinstance(
            value, Variable
        ):
            raise _NoSuchCase
        return value

    def _marginal(self, density: Marginal) -> Term:
        law = density.law, len(density.parameters)
        slots = tuple(own(f"a_{i}") for i in range(law[1]))
        sides: Sides = {space: self._two_valued(x) for space, x in density.values.items()}
        found = self._mass(law, slots, sides)
        for by in density.orders:
            if isinstance(by, Space):
                raise _NoSuchCase
            found = derivative(found, slots[by])
        found = substitute(found, dict(zip(slots, map(self.term, density.parameters), strict=True)))
        return Div(found, multiply(map(self._width, density.values)))

    def _mass(self, law: Law, parameters: tuple[Term, ...], sides: Sides) -> Term:
        if (key := (law, frozenset(sides.items()))) not in self._masses:
            chance = partial(self._chance, law, parameters)
            self._masses[key] = mass(self.graphs[law], chance, sides)
        return self._masses[key]

    def _width(self, space: Space) -> Term:
        if space.is_discrete or space in self.spiked:
            return ONE
        width = Variable(
            tree.Symbol(rf"\text{{width of a cell of}} {space.name.name}"), mark=TWO_VALUED
        )
        self.added[Fact(Relation(">", width, ZERO))] = None
        return width

    def _scaled(self, c: Term, term: Term) -> Term:
        return call("scaled", c, term) if term.is_array else multiply((c, term))

    def _chance(self, law: Law, parameters: tuple[Term, ...], node: Term, parents: Sides) -> Term:
        """A density is positive, but a random variable may never take one of its values."""
        args = (self._event(node, tree.ONE), *(self._event(each, SLOT) for each in parents))
        head = tree.Symbol(law[0], (SLOT,) * len(parameters))
        spelling = tree.Apply(head, args, "|"[: len(parents)] + "," * (len(parents) - 1))
        slots = (*parameters, *parents.values())
        sort = Sort(slots=len(slots), function=bool(parameters))
        name = Variable(spelling, sort if slots else Sort(), TWO_VALUED + repr(node))
        every = tuple(own(f"k_{i}", mark="all") for i in range(len(slots)))
        general = Member(name, every) if slots else name
        op = "<=" if law == _CHANCE and not self.is_conditioned else "<"
        for bound in (Relation(op, ZERO, general), Relation(op, general, ONE)):
            self.added[Fact(bound, every)] = None
        return Member(name, slots) if slots else name

    def _event(self, node: Term, side: tree.Node) -> tree.Node:
        if isinstance(node, Space) or node in self.events:
            return tree.Relation("=", _name(node), side)
        return tree.Apply(_name(node), (side,))


def _name(node: Term) -> tree.Symbol:
    written = shown(node)
    return written if isinstance(written, tree.Symbol) else written.children[0]  # type: ignore[return-value]


def _is_a_mean(total: Bind) -> bool:
    """Whether its variable is an argument of one function only, of which it takes no other."""
    x, terms = total.variable, [*walk(total.body)]
    weights = [term for term in terms if isinstance(term, Member) and x in term.free]
    curved = (term for term in terms if isinstance(term, Call | Pow))
    return len(weights) == 1 and weights[0] not in walk(*curved)
