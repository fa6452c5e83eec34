"""Which hypotheses hold for every index or argument, where they do not say.

By default an index of a family runs over it, and `q(r) = formula in r` holds for every r. Any other
widening is left out, and noted as a custom.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeGuard

from symbolic_nll.elaboration.census import Census, is_sequence
from symbolic_nll.elaboration.spelling import (
    CONSTANTS,
    family,
    head_of,
    is_estimate,
    operands,
    scripts_of,
    stem,
)
from symbolic_nll.elaboration.statements import Statement
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.names import GREEK, letter_of
from symbolic_nll.syntax.tree import (
    MIRRORED,
    OPTIMA,
    TWO,
    Apply,
    Bind,
    Call,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    children,
    free_names,
    is_moment,
    is_plain,
    subjects,
    walk,
)
from symbolic_nll.terms.work import spend


def quantified(statements: list[Statement], census: Census, margin: Margin) -> list[Statement]:
    narrowing: dict[str, list[Node]] = {}  # by letter, what is assumed of it alone
    for body, variables, guard in statements:
        sides = [*subjects(body), *(children(body)[:1] if _is_value(body) else ())]
        if isinstance(body, Relation) and body.op in (*MIRRORED, "!="):
            sides = [*dict.fromkeys(operands(body))]
        has_members = any(isinstance(node, Apply) or scripts_of(node) for node in walk(body))
        for name in filter(is_plain, () if variables or guard or has_members else sides):
            narrowing.setdefault(name.name, []).append(body)
    hidden = _hidden_names(statements)
    return [
        _Reach(each, statements, census, narrowing, hidden).settled(margin) for each in statements
    ]


def _is_equation(body: Node) -> TypeGuard[Relation]:
    return isinstance(body, Relation) and body.op == "="


def _is_value(body: Node) -> bool:
    return _is_equation(body) and is_plain(body.left)


def _hidden_names(statements: list[Statement]) -> Callable[[Node], set[str]]:
    """The names in a formula, with those inside the definitions of its names."""
    values = {
        head_of(body.left).name: body.right
        for body, _, _ in statements
        if isinstance(body, Relation) and body.op == "=" and isinstance(body.left, Symbol | Apply)
    }

    def within(node: Node) -> set[str]:
        found, waiting = set[str](), [node]
        while waiting:
            new = free_names(waiting.pop()) - found
            spend(len(new))
            found |= new
            waiting += [values[name] for name in new if name in values]
        return {*found, *map(stem, found)}

    return within


@dataclass
class _Reach:
    statement: Statement
    others: list[Statement]
    census: Census
    narrowing: dict[str, list[Node]]
    hidden: Callable[[Node], set[str]]

    def settled(self, margin: Margin) -> Statement:
        body, variables, guard = self.statement
        self.members = [
            n for n in dict.fromkeys(walk(body)) if isinstance(n, Apply) or scripts_of(n)
        ]
        if not self.members:
            return self.statement
        self.free = free_names(body)
        parameters = self._parameters()
        sure = [*variables, *parameters]
        supposed: list[Symbol] = []
        for letter, by_default in self._letters().items():
            if letter not in sure and by_default is not None:
                (sure if by_default else supposed).append(letter)
        sure = list(dict.fromkeys(sure))
        if supposed := [name for name in supposed if name.name not in self.census.free] or supposed:
            wider = Statement(body, (*sure, *supposed), (*guard, *self._guard([*sure, *supposed])))
            margin.custom(wider.written())
        indices = [n for n in sure if n not in (*variables, *filter(self._is_argument, parameters))]
        is_told = guard or any(other.body == body and other.variables for other in self.others)
        if not is_told and any(self._may_be_narrow(n) for n in parameters if n not in variables):
            margin.guess(Statement(body, (*sure,)).written())
        own = [name for name in (*indices, *supposed) if name.name in self.census.free]
        if self._guard(own) and not any(map(self._is_argument, own)):  # that may be the claim's own
            margin.custom(Statement(body, (*sure, *supposed), guard).written())
        return Statement(body, (*sure,), (*guard, *self._guard(indices)))

    def _guard(self, letters: list[Symbol]) -> list[Node]:
        found = [fact for letter in letters for fact in self.narrowing.get(letter.name, ())]
        match self.statement.body:  # X_i and X_j are independent only where i and j differ
            case Relation("perp", a, b) | Relation("is", Call("tuple", (a, b)), _) if (
                family(a) == family(b) and len(scripts_of(a)) == 1 and letters
            ):
                found.append(Relation("!=", *scripts_of(a), *scripts_of(b)))
        return [fact for fact in dict.fromkeys(found) if fact not in self.statement.guard]

    def _may_be_narrow(self, letter: Symbol) -> bool:
        """With 0 < x < 1 assumed beside it, f(x) = 2x may say nothing of f(2)."""
        limits, defined = self.narrowing.get(letter.name, []), children(self.statement.body)[0]
        nodes, value = self.census.nodes, children(self.statement.body)[1]
        is_twin = isinstance(value, Apply) and value.args == children(defined)[1:]
        if value == letter or is_twin:  # a fixed point, or where two curves cross
            return True
        elsewhere = any(
            family(use) == family(defined) and letter not in map(_parameter, use.args)
            for use in self.census.applied
        )
        swept = any(
            isinstance(n, Bind) and n.variable == letter and n.kind in _SWEEPS for n in nodes
        )
        if letter.name in CONSTANTS or any(map(_is_value, limits)):
            return elsewhere or swept or any(use.derivatives for use in self.census.applied)
        return bool(limits) and (elsewhere or swept)

    def _is_argument(self, name: Symbol) -> bool:
        return any(isinstance(m, Apply) and name in map(_parameter, m.args) for m in self.members)

    def _parameters(self) -> list[Symbol]:
        """The arguments of `q(r) = formula in r`. A point such as x_0 or x* is not one."""
        match self.statement.body:
            case Relation("=", Apply(head, args, separators, ()), value):
                names = [*map(_parameter, args)]
            case _:
                return []
        used = self.hidden(value)
        own = (
            n
            for n in walk(value)
            if isinstance(n, Apply) and family(n) == family(Apply(head, args, separators))
        )
        given = [name for name in names if name and not _is_point(name, alone=len(args) == 1)]
        mentioned = any(stem(name.name) in used for name in given) or "|" in separators
        if (
            not mentioned
            or len({*given}) < len(given)
            or any(n.args == args or n.function == head for n in own)
        ):
            return []
        indices = [s for s in self.census.indices(head) if is_plain(s) and s.name in used]
        if any(isinstance(n, Apply) and n.function == head for n in walk(value)):
            given, indices = (
                [n for n in given if letter_of(n.name) not in GREEK],
                [],
            )  # of one model
        return [*(name for name in given if is_plain(name) or name in walk(value)), *indices]

    def _letters(self) -> dict[Symbol, bool | None]:
        """For each letter, whether it is general by default; None if not even by custom."""
        census, found = self.census, dict[Symbol, bool | None]()
        heads = {applied.function for applied in census.applied}
        arguments = {arg for applied in census.applied for arg in applied.args}
        for symbol in (each for each in self.members if isinstance(each, Symbol)):
            scripts = [script for script in census.indices(symbol) if not scripts_of(script)]
            for name in (n for each in scripts for n in sorted(free_names(each) & self.free)):
                if not (symbol in heads and Symbol(name) in arguments):  # the θ of f_θ and L(θ)
                    index = Symbol(name)
                    found[index] = found.get(index) or self._of_index(symbol, index)
        for member in self.members:
            for arg in map(_parameter, member.args) if isinstance(member, Apply) else ():
                if arg and is_plain(arg) and arg.name in self.free and arg not in found:
                    found[arg] = self._of_argument(member, arg)
        return found

    def _of_index(self, member: Symbol, letter: Symbol) -> bool | None:
        census, body, name = self.census, self.statement.body, letter.name
        kin = [s for s in census.scripted if s.name == member.name and s != member]
        own = [m for m in self.members if isinstance(m, Symbol) and m.name == member.name]
        if is_sequence(body) and isinstance(body, Relation) and body.left == member:
            return (
                name not in self.narrowing
                or name in census.free
                or not self._is_fixed(name)
                or None
            )
        if _is_value(body) and not any(map(is_moment, walk(body))):
            return None  # m = x_i names one member
        summed = (m for m in own if not free_names(m) - {m.name} <= self.free)
        if self._is_fixed(name) or (
            isinstance(body, Relation) and member in (body.left, body.right) and any(summed)
        ):
            return None  # x_k = min_i x_i singles k out
        if (
            isinstance(body, Relation)
            and body.op == "is"
            and not kin
            and body.right in _OF_A_FAMILY
        ):
            return True
        if not kin and member.name not in census.indexed:
            return None
        if name in census.moved - census.bound and Symbol(name) in own[0].sub and not kin:
            return None
        described = (s.body for s in self.others if s.body != body)
        if member.name not in census.indexed and any(
            k in children(d) and any(map(is_plain, scripts_of(k))) for d in described for k in kin
        ):
            return None  # m_x and m_y, each with a hypothesis of its own
        places = {tuple(s if name in free_names(s) else None for s in scripts_of(m)) for m in own}
        is_local = len(places) == 1 or (isinstance(body, Relation) and body.op in ("is", "perp"))
        taken = name in census.counts or (name in census.free and name not in census.bound)
        is_fixed = member in children(body) and name not in census.bound  # y_c = 1
        singled = _is_equation(body) and (name in census.free or is_fixed)
        return member.name in census.indexed and is_local and not (taken or singled)

    def _is_fixed(self, name: str) -> bool:
        return any(map(_is_value, self.narrowing.get(name, ())))

    def _of_argument(self, member: Node, letter: Symbol) -> bool | None:
        census, body, name = self.census, self.statement.body, letter.name
        if (
            isinstance(body, Relation) and body.op == "sim"
        ) or name in census.averaged - census.moved:
            return None
        in_formula = _is_equation(body) and name in free_names(children(body)[1])
        if _is_point(letter, alone=not in_formula) or self._is_fixed(name) or name in CONSTANTS:
            return None
        binders = (n for n in census.nodes if isinstance(n, Bind) and n.kind not in OPTIMA)
        if name not in census.free and any(node.variable == letter for node in binders):
            return sum(family(m) == family(member) for m in self.members) == 1
        elsewhere = any(family(n) == family(member) and n != member for n in census.applied)
        return False if elsewhere or name in census.moved else None


_SWEEPS = ("int", "sum", "prod", "lim")
_OF_A_FAMILY = (Symbol("iid"), Symbol("independent"), Symbol("uncorrelated"))


def _parameter(argument: Node) -> Symbol | None:
    """The name in x, in σ² and in X = x."""
    match argument:
        case Pow(Symbol() as name, exponent) if exponent == TWO:
            return name
        case Relation(_, _, Symbol() as name) | (Symbol() as name):
            return name
    return None


def _is_point(name: Symbol, *, alone: bool) -> bool:
    numbered = alone and any(isinstance(script, Number) for script in scripts_of(name))
    return numbered or "^{*}" in name.name or (alone and is_estimate(name.name))
