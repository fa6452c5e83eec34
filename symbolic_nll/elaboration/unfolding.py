"""Putting in what names stand for: the author's definitions, and the listed functions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symbolic_nll.elaboration import distributions, held
from symbolic_nll.elaboration.census import ON_ARRAYS
from symbolic_nll.elaboration.definitions import Definition, Definitions
from symbolic_nll.elaboration.densities import drawn_by, is_covered
from symbolic_nll.elaboration.randomness import as_means
from symbolic_nll.elaboration.spelling import (
    CONSTANTS,
    family,
    head_of,
    is_capital,
    operands,
    scripts_of,
    stem,
    varied_by,
)
from symbolic_nll.elaboration.statements import Statement, declared, is_a_shape
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.functions import CUSTOMARY
from symbolic_nll.syntax.interning import remembered
from symbolic_nll.syntax.names import is_bold, styled
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    MOMENTS,
    OPTIMA,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Mul,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    fresh,
    is_moment,
    is_plain,
    parts,
    rebuild,
    substitute,
    walk,
)
from symbolic_nll.terms.work import Undecidable, spend

_DELTA = r"\delta"


class _Scope(NamedTuple):
    hidden: frozenset[Node] = frozenset()  # bound here, so not defined here
    indices: frozenset[str] = frozenset()  # of the sums around

    def hiding(self, *names: Node) -> "_Scope":
        return self._replace(hidden=self.hidden | {*names})


class Unfolding:
    def __init__(
        self,
        definitions: Definitions,
        facts: Sequence[Statement],
        nodes: Sequence[Node],
        margin: Margin,
    ) -> None:
        self.definitions, self.facts, self.margin = definitions, facts, margin
        relations = [fact.body for fact in facts if isinstance(fact.body, Relation)]
        sure = (fact.body for fact in facts if fact.variables or not fact.guard)
        self.laws = {r.left: r.right for r in sure if isinstance(r, Relation) and r.op == "sim"}
        self.arrays = {
            head_of(r.left).name
            for r in relations
            if isinstance(r.left, Symbol | Apply) and is_a_shape(r.right)
        }
        self.arrays |= {
            node.name for node in nodes if isinstance(node, Symbol) and is_bold(node.name)
        }
        self.totals = {n.variable: n.kind for n in nodes if isinstance(n, Bind) and not n.domain}
        self.distributions = declared(facts, "distribution")
        self.mentioned = {name for r in relations for name in operands(r)}
        shaped = (r.left for r in relations if r.op in ("in", "is") and is_a_shape(r.right))
        self.arbitrary = {*declared(facts, "function")}
        self.arbitrary |= {head_of(name) for name in shaped if isinstance(name, Symbol | Apply)}
        self.constant = {*map(family, declared(facts, "constant"))}
        self.depends: dict[Node, dict[Node, None]] = {}  # names, and what they are functions of
        for relation in relations:
            if relation.op == "depends":
                self.depends.setdefault(relation.left, {})[relation.right] = None

    def note_derivatives(self, nodes: Iterable[Node]) -> None:
        """Whoever writes dy/dx says that y is a function of x."""
        for node in nodes:
            inner = node
            while isinstance(inner, Derivative):
                inner = inner.body
            if isinstance(node, Derivative) and isinstance(inner, Symbol):
                (variable,), key = varied_by(node), family(inner)
                wholes = (inner.name, styled("mathbf", inner.name)) if self.arrays else ()
                known = not self.definitions.table.keys().isdisjoint((key, *wholes))
                known = known or bool(self.definitions.of_function(inner))
                own = isinstance(variable, Symbol) and stem(variable.name) == stem(inner.name)
                if not (known or own or key in self.constant):
                    self.depends.setdefault(inner, {})[variable] = None
                    self.margin.unknown(
                        f"define {plain(inner)} to say how it depends on {plain(variable)}"
                    )

    def statement(self, statement: Statement) -> Statement:
        return statement.changed(lambda node: self(node, _Scope().hiding(*statement.variables)))

    def __call__(self, node: Node, scope: _Scope = _Scope()) -> Node:  # noqa: B008
        spend()
        match node:
            case Symbol() | Apply() if node in scope.hidden:
                return node
            case Symbol() | Apply() if family(node) in self.definitions.table:
                return self._defined(node, scope)
            case Symbol():
                return self._symbol(node, scope)
            case Apply():
                return self._applied(node, scope)
            case Bind(kind, variable, domain, body):
                inner = scope.hiding(*varied_by(node))
                ends = (self(end, inner if kind in OPTIMA else scope) for end in domain)
                if kind in ("sum", "prod") and len(domain) == 2:
                    inner = inner._replace(indices=scope.indices | free_names(variable))
                return Bind(kind, variable, (*ends,), self(body, inner))
            case Derivative():
                return self._derivative(node, scope)
            case Pow(Apply(Symbol("E", (), ()), (Add(),)) as mean, _) if not self._is_own(mean):
                raise Undecidable(f"{plain(node)} has two readings; write E[…] with its brackets")
            case Call("transpose" | "norm", (Apply(head), *_)) | Pow(Apply(head), Symbol("T")):
                self.arbitrary.add(head)  # Φ(x) is a feature map here
            case Call(name, args) if name in MOMENTS and args[MOMENTS[name] :]:
                return self._under_a_measure(node, scope)
            case Relation("is" | "depends" as op, left, word):
                return Relation(op, self(left, scope) if op == "is" else left, word)
            case Relation("sim", left, law):
                return Relation("sim", self(left, scope), self._within(law, scope))
        return self._within(node, scope)

    def _is_own(self, function: Apply) -> bool:
        return family(function) in self.definitions.table or function.function in self.arbitrary

    def _within(self, node: Node, scope: _Scope) -> Node:
        if isinstance(node, Apply):  # a name alone among the arguments may be a function
            functions = (a for a in node.args if is_plain(a) and self.definitions.of_function(a))
            scope = scope.hiding(
                *functions,
                *(s for s in node.function.sub if is_plain(s) and self.definitions.of_function(s)),
            )
        return rebuild(node, lambda child: self(child, scope))

    def _symbol(self, node: Symbol, scope: _Scope) -> Node:
        if variables := [*self.depends.get(node, ())]:
            if self.definitions.of_function(node):
                return self._as_applied(node, scope)
            return self._within(Apply(node, (*variables,), "," * len(variables[1:])), scope)
        if (base := undifferentiated(node)) and (slope := self._primed(node, base)):
            return self(slope, scope)
        for whole in (Symbol(node.name), Symbol(styled("mathbf", node.name))) if node.sub else ():
            if family(whole) in self.definitions.table and self._has_arrays(
                value := self(whole, scope)
            ):
                return call("member", value, self._within(node, scope))
        if node.name == _DELTA and len(node.sub) == 2 and node not in self.mentioned:
            self.margin.remarks["δ with two indices is read as Kronecker's delta"] = None
            return call("indicator", Relation("=", *(self(index, scope) for index in node.sub)))
        if node not in self.mentioned and (function := self.definitions.of_function(node)):
            self.margin.guess(Relation("=", node, function.name))
            return self._as_applied(node, scope)
        return self._within(node, scope)

    def _has_arrays(self, node: Node) -> bool:
        return not self.arrays.isdisjoint(free_names(node))

    def _at(self, variable: Symbol, value: Node, body: Node) -> Node:
        """A function of one number acts on each entry of an array."""
        is_plain_function = free_names(body) - CONSTANTS == {variable.name} and not any(
            isinstance(node, Call) and node.name in ON_ARRAYS for node in walk(body)
        )
        if is_plain_function and self._has_arrays(value) and not self._has_arrays(variable):
            t = fresh("t", free_names(value) | {variable.name})
            inner = (
                Bind("at", variable, (t,), body)
                if isinstance(body, Derivative)
                else substitute(body, {variable: t})
            )
            return Bind("each", t, (value,), inner)
        is_moved = isinstance(body, Derivative)
        return (
            Bind("at", variable, (value,), body)
            if is_moved
            else substitute(body, {variable: value})
        )

    def _primed(self, node: Symbol, base: Symbol) -> Node | None:
        """y' is a derivative if y is said to depend on one variable, and may be if y is defined."""
        if len(variables := [*self.depends.get(base, ())]) == 1:
            slope: Node = base
            for _ in range(max(1, node.name.count("'"))):
                slope = Derivative(slope, *variables)
            return slope
        function = self.definitions.of_function(base)
        for definition in self.definitions.table.get(family(base), [function] if function else [])[
            :1
        ]:
            names = [name for name in dict.fromkeys(operands(definition.value)) if is_plain(name)]
            for variable in children(function.name)[1:] if function else names * (len(names) == 1):
                self.margin.custom(Relation("depends", base, variable))
            self.margin.unknown(f"{plain(node)} may be a derivative of {plain(base)}")
        return None

    def _as_applied(self, name: Node, scope: _Scope) -> Node:
        """L as the L(w) that was defined."""
        function = self.definitions.of_function(name) if isinstance(name, Symbol) else None
        return self(
            function.name if function and family(name) not in self.definitions.table else name,
            scope,
        )

    def _applied(self, node: Apply, scope: _Scope) -> Node:
        """A listed function, a named density, or else an arbitrary function."""
        node = distributions.as_density(node, self.laws)
        head = node.function
        name = CUSTOMARY.get((head.name, len(node.args))) if is_plain(head) else None
        is_deviation = (
            head.name == r"\sigma"
            and is_plain(node.args[0])
            and (is_capital(node.args[0].name) or node.args[0] in self.laws)
        )
        if name and "|" not in node.separators and not (head in self.arbitrary or is_deviation):
            if head.name == r"\sigma":
                self.margin.remarks[f"σ(…) is read as the {name}"] = None
            if not node.derivatives:
                return Call(name, tuple(self(arg, scope) for arg in node.args))
            t = fresh("t", free_names(node))
            slope = Derivative(
                self(Apply(head, (t,), "", node.derivatives[1:]), scope.hiding(t)), t
            )
            return self._at(t, self(node.args[0], scope), slope)
        inner = self._within(node, scope)
        assert isinstance(inner, Apply)
        if is_covered(head, self.distributions):  # a value does not say which variable has it
            inner = replace(inner, args=(*map(_with_its_name, node.args, inner.args),))
        law = distributions.of_density(inner)
        return law.density(inner.args[0]) if law else inner

    def _defined(self, node: Symbol | Apply, scope: _Scope, by: Sequence[Node] = ()) -> Node:
        """Each definition where its guard holds, and elsewhere the name itself."""
        instance, cases = self._within(node, scope), list[Node]()
        for definition in self.definitions.table[family(node)]:
            if (values := definition.arguments(instance)) is None:
                self.margin.unknown(f"{plain(node)} may be an instance of {plain(definition.name)}")
                continue
            cases.append(self._value(node, definition, values, scope, by))
            if not definition.guard:
                break
            cases.append(
                substitute(
                    self(Call("and", definition.guard), _Scope(definition.parameters)), values
                )
            )
        else:
            cases.append(instance)
        if len(cases) > 1 and (by or (isinstance(node, Apply) and node.derivatives)):
            raise Undecidable(f"write this derivative of {plain(node)} as d/dx of it at x")
        return _charged(Call("cases", (*cases,)) if cases[1:] else cases[0])

    def _value(
        self,
        node: Node,
        definition: Definition,
        values: dict[Node, Node],
        scope: _Scope,
        by: Sequence[Node],
    ) -> Node:
        """The value at the node's indices and arguments, differentiated by its primes and `by`."""
        written = Call("and", (definition.value, *definition.guard))
        loose = free_names(written).difference(*map(free_names, values))
        if captured := loose & scope.indices:
            raise Undecidable(f"give {plain(node)} the index {min(captured)} of its definition")
        value = self(definition.value, _Scope(scope.hidden | {*values}))
        values = {old: new for old, new in values.items() if old != new}
        renamed = {stem(old.name) for old in values if is_plain(old)}
        for entry in operands(value) if renamed else ():
            if (
                isinstance(entry, Symbol)
                and entry not in values
                and scripts_of(entry)
                and stem(entry.name) in renamed
            ):
                raise Undecidable(f"cannot tell what {plain(entry)} becomes in {plain(node)}")
        if isinstance(node, Apply):
            by = [*(children(definition.name)[1 + i] for i in node.derivatives), *by]
        is_simple = isinstance(node, Apply) and len(node.args) == len(values) == 1
        for old, given in values.items() if is_simple and not by else ():
            if is_plain(old) and not isinstance(value, Derivative):
                return self._at(old, given, value)
        if not by:
            return substitute(value, values) if values else value
        for slot in by:
            value = Derivative(value, slot)
        (held,) = varied_by(value)
        new = fresh(family(held), free_names(value).union(*map(free_names, values.values())))
        return self._at(new, values.get(held, held), substitute(value, values | {held: new}))

    def _derivative(self, node: Derivative, scope: _Scope) -> Node:
        """By a defined name, the derivative is taken first. L'(a) may be written dL(a)/dx."""
        variable, (symbol,), order, inner = node.variable, varied_by(node), 1, node.body
        while isinstance(inner, Derivative) and inner.variable == variable:
            order, inner = order + 1, inner.body
        if isinstance(inner, Apply) and not free_names(symbol) & free_names(inner):
            for definition in self.definitions.table.get(family(inner), ()):
                for slot in children(definition.name)[1:]:
                    if (
                        variable in (slot, _hatted(slot))
                        and definition.arguments(inner) is not None
                    ):
                        return self._defined(inner, scope, [slot] * order)
            if (estimate := _hatted(symbol)) in walk(inner) and family(
                inner
            ) in self.definitions.table:
                inner = substitute(node.body, {estimate: symbol})
                return self(Bind("at", symbol, (estimate,), Derivative(inner, variable)), scope)
        for definition in self.definitions.table.get(family(inner), ()):
            self._note_partial(definition, symbol)
        held = scope.hiding(symbol)
        body = self._as_applied(node.body, held)
        if not is_plain(symbol) or symbol in self.depends:
            return Derivative(
                body, self(variable, held) if is_plain(symbol) else self._within(variable, scope)
            )
        value = self(symbol, scope)
        slope = Derivative(body, variable)
        return slope if value == symbol else Bind("at", symbol, (value,), slope)

    def _note_partial(self, definition: Definition, variable: Node) -> None:
        """With z = x y and y = x², ∂z/∂x may hold y still."""
        names = operands(definition.value)
        for name in names if variable in names else ():
            values = (each.value for each in self.definitions.table.get(family(name), ()))
            if isinstance(name, Symbol) and variable in walk(*values):
                self.margin.unknown(f"a partial derivative may hold {plain(name)} still")

    def _under_a_measure(self, node: Call, scope: _Scope) -> Node:
        """An integral if the subscript is a known law, or else `measure(drawn, parameters)`."""
        count = MOMENTS[node.name]
        written, drawn = node.args[count:], list[Node]()
        for measure in written:
            match measure:
                case Relation(_, variable, _):
                    drawn += parts(variable, "tuple")
                case Apply():
                    drawn += drawn_by(measure)
                case _ if any(measure in [*operands(arg)] for arg in node.args[:count]):
                    drawn.append(measure)
        source = written[0].right if isinstance(written[0], Relation) else written[0]
        if isinstance(source, Symbol) and (function := self.definitions.of_function(source)):
            source = function.name
            drawn = drawn or [*children(source)[1:2]]
        inner = scope.hiding(*drawn)
        bodies = [self(arg, inner) for arg in node.args[:count]]
        defined = self.definitions.table.get(family(source), [])
        law = distributions.law_named(source, defined, drawn) if len(written) == 1 else None
        is_density = isinstance(source, Apply) and is_covered(source.function, self.distributions)
        is_density &= not defined or all(self.totals.get(x) in ("int", "sum") for x in drawn)
        is_usable = is_density or (law and len(drawn) == 1)
        if is_usable and len(written) == 1 and all(isinstance(x, Symbol) for x in drawn):
            if node.name != "E":
                return self(as_means(node), scope)
            own = (d for x in drawn for d in self.definitions.table.get(family(x), ()))
            plain_facts = (f for f in self.facts if not any(map(is_moment, walk(f.body))))
            links = (self.statement(f) for f in plain_facts if getattr(f.body, "op", "") == "=")
            facts = [*self.facts, *links, *(Statement(Relation("=", d.name, d.value)) for d in own)]
            held.under_a_mean(bodies, drawn, {*scope.hidden, *walk(source)}, facts, self.margin)
            if law and isinstance(x := drawn[0], Symbol):
                parameters = (self(parameter, scope) for parameter in law.parameters)
                return distributions.Law(law.row, (*parameters,)).mean_of(x, bodies[0])
            mean: Node = Mul((self(source, inner), bodies[0]))
            for name in drawn:
                mean = Bind(self.totals[name] if defined else "total", name, (), mean)
            return mean
        unfolded = [self(source, inner)] if defined else []
        every = (name for name in walk(*written, *unfolded) if is_plain(name) and name not in drawn)
        name = Symbol(",".join(map(latex, written)))
        return call(
            node.name, *bodies, call("measure", name, call("tuple", *drawn), *dict.fromkeys(every))
        )


def _with_its_name(written: Node, unfolded: Node) -> Node:
    match written, unfolded:
        case Relation("=", name, _), Relation(_, _, value):
            return Relation("=", name, value)
        case Symbol(), _ if family(written) != family(unfolded):
            return Relation("=", written, unfolded)
    return unfolded


def may_unfold(node: Node) -> bool:
    """Whether it may stand for something else, even with no definition or function about."""
    if isinstance(node, Symbol):
        return node.name == _DELTA or "'" in node.name or "dot" in node.name
    return (
        isinstance(node, Derivative)
        or (is_moment(node) and bool(node.args[1:]))
        or (isinstance(node, Relation) and node.op == "depends")
    )


@remembered
def undifferentiated(symbol: Symbol) -> Symbol | None:
    r"""The y of y' and of `\dot y`."""
    found = re.fullmatch(r"(.+?)'+|\\dot\{(.+)\}", symbol.name)
    return replace(symbol, name=found[1] or found[2]) if found else None


def _hatted(slot: Node) -> Node:
    if isinstance(slot, Pow):
        return replace(slot, base=_hatted(slot.base))
    return replace(slot, name=styled("hat", slot.name)) if isinstance(slot, Symbol) else slot


def _charged(node: Node) -> Node:
    """Pay for a tree that shares its parts, since every later pass visits each of them anew."""
    spend(node.size)
    return node
