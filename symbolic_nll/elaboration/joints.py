"""The densities of each distribution as ratios of its marginals, and the totals over them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from symbolic_nll.elaboration.densities import OWN_NAME, letter, sides_of
from symbolic_nll.elaboration.spelling import family, operands, scripts_of, stem
from symbolic_nll.elaboration.statements import Draft, Statement, declared
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.names import GREEK, letter_of, without_bold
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
    Number,
    Relation,
    Symbol,
    call,
    free_names,
    fresh,
    is_plain,
    parts,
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


class _Use(NamedTuple):
    """A density as it is written. Each value stands under the name of its variable."""

    law: str
    parameters: tuple[Node, ...]
    drawn: dict[str, Node]
    given: dict[str, Node]


def is_about_one_law(fact: Statement, facts: Sequence[Statement]) -> bool:
    """Whether it relates the densities of a distribution, as p(x, y) = p(x) p(y) does."""
    match fact.body:
        case Relation("=", Apply(head), value) if Symbol(stem(head.name)) in declared(
            facts, "distribution"
        ):
            others = (node.function for node in walk(value) if isinstance(node, Apply))
            return letter(head) in map(letter, others)
    return False


class Joints:
    def __init__(self, draft: Draft, defined: set[str], margin: Margin) -> None:
        self.draft, self.margin, nodes = draft, margin, draft.nodes()
        letters = {stem(family(head)) for head in declared(draft.facts, "distribution")}
        self.binders = [
            n for n in nodes if isinstance(n, Bind) and n.kind in ("sum", "int", "total")
        ]
        self.written = [
            node
            for node in dict.fromkeys(nodes)
            if isinstance(node, Apply) and stem(node.function.name) in letters
        ]
        self.small = {latex(a) for node in self.written for a in node.args if isinstance(a, Symbol)}
        self.apart = [fact for fact in draft.facts if _independence(fact.body)]
        self.uses = {node: use for node in self.written if (use := self._use(node))}
        self.uses = self._with_parameters(self.uses)
        self.marginals: dict[str, Marginal] = {}  # with no values, by the name of each
        self.spaces: dict[str, typed.Space] = {}
        self._keys: dict[str, int] = {}
        self.ranges = self._ranges()
        self._note_doubts(defined)

    def _key(self, argument: Node, beside: Sequence[Node] = ()) -> str:
        """The values of X are called x, and x' is one more of them if it is summed over."""
        name = argument.left if isinstance(argument, Relation) and argument.op == "=" else argument
        if not isinstance(name, Symbol):
            return ""
        bare = replace(name, name=name.name.rstrip("'"))
        is_dummy = bare not in beside and any(each.variable == name for each in self.binders)
        key = latex(bare if is_dummy else name)
        return key.lower() if key.lower() in self.small else key

    def _ranges(self) -> dict[str, tuple[Node, ...]]:
        """The ends of each variable that is said to take the whole values between them."""
        found = {}
        for body, variables, guard in self.draft.facts:
            match body:
                case Relation(
                    "in",
                    subject,
                    Call("integers", ends) | Call("set", (Number(0), Number(1)) as ends),
                ):
                    if not (variables or guard or INFINITY in ends):
                        found[self._key(subject)] = ends
        return found

    def _use(self, node: Apply) -> _Use | None:
        marks = node.separators
        count = len(marks.partition(";")[0]) + 1
        drawn, given = sides_of(replace(node, args=node.args[:count]))
        indices = {b.variable for b in self.binders if is_plain(b.variable)} - {*node.args}
        scripts = (s for arg in node.args[:count] for s in walk(*scripts_of(arg)) if s in indices)
        parameters = (*scripts_of(node), *dict.fromkeys(scripts), *node.args[count:])
        keys = [self._key(arg, node.args) for arg in drawn]
        keys += [self._key(arg, node.args) or f"#{latex(arg)}" for arg in given]
        states = [key.rstrip("'") if key not in "ijk" else "i" for key in keys]  # as in p(j | i)
        if node.derivatives or marks.count("|") > 1 or "‖" in marks:
            return None
        if not all(keys) or len({*states}) < len(keys) or "|" in marks.partition(";")[2]:
            return None
        values = [a.right if isinstance(a, Relation) else a for a in (*drawn, *given)]
        pairs, name = [*zip(keys, values, strict=True)], letter(node.function).name
        law = "P" if letter_of(name) in ("P", "Pr") and "_" not in name else name
        return _Use(law, parameters, dict(pairs[: len(drawn)]), dict(pairs[len(drawn) :]))

    def _with_parameters(self, uses: dict[Apply, _Use]) -> dict[Apply, _Use]:
        """What is given in every density of a law, and is never drawn, is a parameter of it."""
        groups: dict[tuple[str, int], list[Apply]] = defaultdict(list)
        for node, use in uses.items():
            groups[use.law, len(use.parameters)].append(node)
        found = {}
        for members in groups.values():
            drawn = {key for node in members for key in uses[node].drawn}
            kinds = [[_kind(key) for key in uses[n].given if key not in drawn] for n in members]
            shared = [k for k in kinds[0] if all(each.count(k) == 1 for each in kinds)]
            named = {_kind(self._key(n)) for f in self.apart for n in operands(f.body)}
            shared = [k for k in shared if not self.apart or (k in GREEK and k not in named)]
            for node in members:
                use = uses[node]
                fixed = {_kind(key): key for key in use.given if key not in drawn}
                keys = [fixed[kind] for kind in shared]
                given = {key: value for key, value in use.given.items() if key not in keys}
                if not any(key[0] == "#" for key in given):
                    parameters = (*use.parameters, *(use.given[key] for key in keys))
                    found[node] = use._replace(parameters=parameters, given=given)
        return found

    def _note_doubts(self, defined: set[str]) -> None:
        """What may tie the variables or the distributions, beyond what is stated."""
        uses, unknown = [*self.uses.values()], self.margin.unknown
        keys = {key for use in uses for key in (*use.drawn, *use.given)}
        laws = {(use.law, len(use.parameters)) for use in uses}
        for (a, _), (b, _) in combinations(laws, 2):
            if a.lower() == b.lower():
                unknown(f"the densities called {plain(Symbol(a))} may be tied to each other")
        if len(uses) < len(self.written) or any(stem(law) in defined for law, _ in laws):
            unknown("its densities may be tied in ways that are not stated")
        for a, b in combinations(sorted(keys), 2):
            if _may_overlap(a, b):
                unknown(f"{plain(Symbol(a))} and {plain(Symbol(b))} may overlap")
        drawn = {key for use in uses for key in use.drawn}
        greek = {key for key in keys if _kind(key) in GREEK}
        if not self.apart and (greek - drawn or (greek and len(keys) > 2)):
            unknown("some variables may be meant to be independent, given a parameter")
        if any(
            len(use.parameters) > len(scripts_of(n))
            and any(map(scripts_of, n.args))
            and any(b.variable in use.parameters for b in self.binders)
            for n, use in self.uses.items()
        ):
            unknown("the members of a family may be meant to be independent")
        lone = {(u.law, *u.drawn) for u in uses if len(u.drawn) == 1 and not u.given}
        for law in {law for law, _ in laws}:
            if (
                sum(each[0] == law for each in lone)
                == len({(*u.drawn, *u.given) for u in uses if u.law == law})
                > 1
            ):
                unknown(f"{plain(Symbol(law))} may be one function at two points")
        subjects = {a.left for n in self.uses for a in n.args if isinstance(a, Relation)}
        subjects |= {Symbol(key.upper()) for key in keys}
        subjects |= {b.variable for b in self.binders if self._keys_of(b)} - {
            *operands(self.draft.goal)
        }
        for body, _, _ in self.draft.facts:
            match body:
                case Relation("=" | "<=", density, value) if density in self.uses and value == ZERO:
                    raise Undecidable(
                        f"densities are taken to be positive, unlike {plain(density)}"
                    )
                case Relation(op, left, _) if op not in ("is", "perp", "sim") and left in subjects:
                    if self.ranges.get(self._key(left)) == (ZERO, ONE):
                        continue
                    unknown(f"{plain(body)} is not used of the density")

    def rewritten(self) -> Draft:
        self._note_positivity()
        used = [fact for fact in self.apart if self._statements(fact)]
        rest = Draft(self.draft.goal, [f for f in self.draft.facts if f not in used])
        rest = rest.changed(self._rewritten)
        for key, (low, high) in self.ranges.items():
            if key in self._keys:
                size = Bind("total", Symbol("x"), (self._name_of(key),), ONE)
                rest.facts.append(Statement(Relation("=", size, Add((high, Neg(low), ONE)))))
        return rest

    def _note_positivity(self) -> None:
        """It does no harm, unless a bound is strict or one density is divided by another's."""
        goal = self.draft.goal
        stated = {fact.body for fact in self.draft.facts}
        strict = (link for link in goal.children if getattr(link, "op", "") in ("<", ">", "!="))
        needed = [node for node in walk(*strict) if node in self.uses]
        for node in _outside_logarithms(goal):
            if isinstance(node, Div):
                above, below = ([n for n in walk(side) if n in self.uses] for side in node.children)
                laws = {self.uses[each][:2] for each in above}
                needed += [each for each in below if laws - {self.uses[each][:2]}]
        for density in needed:
            assert isinstance(density, Apply)
            if Relation(">", density, ZERO) not in stated:
                self.margin.guess(
                    Relation(">", replace(density, function=letter(density.function)), ZERO)
                )

    def _rewritten(self, node: Node) -> Node:
        if isinstance(node, Apply) and node in self.uses:
            use = self.uses[node]
            joint = self._marginal(use, use.drawn | use.given)
            return Div(joint, self._marginal(use, use.given)) if use.given else joint
        if not (isinstance(node, Bind) and node in self.binders and (key := self._covered(node))):
            return rebuild(node, self._rewritten)
        body, old = self._rewritten(node.body), node.variable
        assert isinstance(old, Symbol)
        new = old if is_plain(old) else fresh(old.name, free_names(body) | {old.name})
        return Bind("total", new, (self._name_of(key),), substitute(body, {old: new}))

    def _keys_of(self, total: Bind) -> set[str]:
        inside = (self.uses[node] for node in walk(total.body) if node in self.uses)
        pairs = (pair for use in inside for pair in (use.drawn | use.given).items())
        return {key for key, value in pairs if value == total.variable}

    def _covered(self, total: Bind) -> str:
        """The variable over all of whose values it runs, if there is one."""
        keys, x = self._keys_of(total), total.variable
        keys = keys or {k for b in self.binders if b.variable == x for k in self._keys_of(b)}
        if len(keys) > 1:
            raise Undecidable(f"{plain(x)} is summed as the value of two variables")
        arguments = (
            arg for node in walk(total.body) if isinstance(node, Apply) for arg in node.args
        )
        if not keys:
            is_open = total.kind != "sum" and not total.domain and x in arguments
            return self._key(x) * (is_open or total.kind == "total")
        (key,) = keys
        match total.kind, total.domain:
            case (_, ()) | ("int", (Neg(Symbol("\\infty")), Symbol("\\infty"))):
                return key
            case _, (Symbol(name),) if letter_of(name).lower() == letter_of(key).lower():
                if call("abs", *total.domain) in self.draft.nodes():
                    self.margin.unknown(f"the size of {plain(total.domain[0])} is not used")
                return key
            case "sum", (_, high) if high != INFINITY:
                inside = (a for n in walk(total.body) if n in self.uses for a in n.children)
                subject = next(
                    (a.left for a in inside if isinstance(a, Relation) and a.right == x), x
                )
                within = Relation("in", subject, Call("integers", total.domain))
                if Statement(within) in self.draft.facts:
                    self.margin.unknown(f"{plain(within)} is not used of the density")
                    return key
                self.margin.custom(within)
        self.margin.unknown(f"{plain(x)} may run over all of its values")
        return ""

    def _name_of(self, key: str) -> Symbol:
        is_new = key not in self._keys
        name = Symbol(f"#s{self._keys.setdefault(key, len(self._keys))}")
        if is_new:
            self._space(key)
        return name

    def _space(self, key: str) -> typed.Space:
        if (name := self._name_of(key).name) not in self.spaces:
            own = (b for b in self.binders if key in (*self._keys_of(b), self._key(b.variable)))
            kinds = {binder.kind for binder in own}
            if kinds >= {"sum", "int"}:
                raise Undecidable(f"{plain(Symbol(key))} is both summed and integrated over")
            is_said = key in self.ranges or key in map(
                self._key, declared(self.draft.facts, "discrete")
            )
            self.spaces[name] = typed.Space(Symbol(key), is_said or "sum" in kinds)
        return self.spaces[name]

    def _marginal(self, use: _Use, values: dict[str, Node]) -> Node:
        """A function of its own, whose arguments are the parameters and then the values."""
        for key, value in values.items():
            if value == ZERO and self.ranges.get(key) == (ZERO, ONE):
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

    def _statements(self, fact: Statement) -> list[tuple[list[str], ...]]:
        """What it says is independent, if that is of the variables of just one distribution."""
        found = [
            tuple([*map(self._key, part)] for part in each) for each in _independence(fact.body)
        ]
        groups: dict[str, set[str]] = defaultdict(set)
        for use in self.uses.values():
            groups[use.law].update(use.drawn, use.given)
        for a, b, c in found:
            laws = [law for law, keys in groups.items() if keys & {*a} and keys & {*b}]
            every = [*a, *b, *c]
            if fact.guard or len(laws) != 1 or not all(every) or len({*every}) < len(every):
                return []
        return found

    def facts(self) -> Iterator[Fact]:
        for fact in self.apart if self.uses else ():
            if not (statements := self._statements(fact)):
                self.margin.unknown(f"the assumption {plain(fact.written())} could not be used")
            for each in statements:
                groups = (typed.call("tuple", *map(self._space, keys)) for keys in each)
                yield Fact(typed.call("apart", *groups))


def _independence(body: Node) -> list[tuple[Sequence[Node], ...]]:
    match body:
        case Relation("perp", a, Call("given", (b, *given))):
            return [(parts(a, "tuple"), parts(b, "tuple"), given)]
        case Relation("perp", a, b):
            return [(parts(a, "tuple"), parts(b, "tuple"), ())]
        case Relation("is", Call("tuple", members), Symbol("independent" | "iid")):
            return [((a,), [b for b in members if b != a], ()) for a in members]
    return []


def _kind(key: str) -> str:
    """θ, θ' and an estimate of θ are values of one parameter."""
    return word if (word := letter_of(key.lstrip("#"))) in GREEK else key


def _may_overlap(a: str, b: str) -> bool:
    """As x and x_1 do, or x_{1:n} and x_t. Runs that end at the same letter have been cut apart."""
    (first, _, own), (second, _, other) = (without_bold(key).partition("_") for key in (a, b))
    if first.strip("{}") != second.strip("{}"):
        return False
    letters = [{c for c in script if c.isalpha()} for script in (own, other)]
    is_run = ":" in own + other
    return not (own and other) or (letters[0] != letters[1] and (is_run or all(letters)))


def _outside_logarithms(node: Node) -> Iterator[Node]:
    if not (isinstance(node, Call) and node.name == "log"):
        yield node
        for child in node.children:
            yield from _outside_logarithms(child)
