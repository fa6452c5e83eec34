"""Entropy, divergence and mutual information, as the expectations that they stand for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.densities import drawn_by, is_density, is_probability, sides_of
from symbolic_nll.elaboration.events import is_chance
from symbolic_nll.elaboration.spelling import family, is_capital, operands
from symbolic_nll.elaboration.statements import Statement, declared, equations_in
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.grammar.symbols import BLANK
from symbolic_nll.syntax.names import GREEK, letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MOMENTS,
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    fresh,
    is_moment,
    is_plain,
    multiply,
    parts,
    rebuild,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms.work import Undecidable

_PARAMETERS = {*GREEK} - {"pi", "mu", "nu", "rho"}
_OF_ALL = Symbol(r"\mathbb{P}")  # the joint distribution of the random variables


class Information:
    """`heads` gathers the letters that the notation shows to be distributions."""

    def __init__(self, nodes: Sequence[Node], facts: Sequence[Statement], margin: Margin) -> None:
        self.nodes, self.facts, self.margin = nodes, facts, margin
        self.taken = frozenset(node.name for node in nodes if isinstance(node, Symbol))
        self.laws = distributions.stated(facts)
        self.random = {*declared(facts, "random", "discrete"), *self.laws}
        self.heads = dict.fromkeys(
            n for n in declared(facts, "distribution") if isinstance(n, Symbol)
        )
        divergences = (n for n in nodes if isinstance(n, Apply) and n.separators == "‖")
        self.compared = {arg for each in divergences for arg in each.args}
        defined = (each.left for each in equations_in(facts))
        relations = (f.body for f in facts if isinstance(f.body, Relation))
        self.tied = {each.left for each in relations if each.op in ("=", "depends")}
        self.own = {*declared(facts, "function")}
        self.defined = {
            family(n) for n in defined if isinstance(n, Apply) and _is_pattern(n, facts)
        }
        self.densities = [n for n in nodes if isinstance(n, Apply) and self._is_head(n.function)]

    def _is_head(self, name: Node) -> bool:
        letters = {head.name for head in self.heads}
        return isinstance(name, Symbol) and (is_probability(name) or name.name in letters)

    def rewritten(self, node: Node) -> Node:
        is_open = isinstance(node, Apply) and not (node.function in self.own or node.derivatives)
        is_open = is_open and family(node) not in self.defined
        if is_open and isinstance(node, Apply) and (found := self._quantity(node)):
            self._note_base()
            return found
        node = rebuild(node, self.rewritten)
        return self._with_its_law(node) if is_moment(node) else node

    def _note_base(self) -> None:
        """Bits and nats differ only where a number is compared with."""
        logs = {node.name for node in self.nodes if isinstance(node, Call)} & {
            "log",
            "logb",
            "log2",
        }
        sizes = (n.args[0] for n in self.nodes if isinstance(n, Call) and n.name == "abs")
        for space in (each for each in sizes if "mathcal" in family(each)):
            self.margin.unknown(f"the size of {plain(space)} is not used")
        if logs - {"log"} or (self.laws and not logs):
            self.margin.unknown("information may be measured in bits")

    def _quantity(self, node: Apply) -> Node | None:
        letter, label = letter_of(node.function.name), "".join(map(plain, node.function.sub))
        match letter, label.upper(), node.separators, node.args:
            case ("KL" | "D", "" | "KL", "‖", (a, b)) | ("KL", "", ",", (a, b)):
                first, second = self._pair(a, b)
                self._note_averaging(node, first)
                return self._mean(subtract(call("log", first), call("log", second)), first)
            case "H", "", "" | ",", (a, *_) if self._is_a_law(a) and len(node.args) <= 2:
                first, second = self._pair(a, node.args[-1])
                return Neg(self._mean(call("log", second), first))
            case "H", "", marks, args if self._are_variables(args, marks) and ";" not in marks:
                return self._entropy(node)
            case "h", "", marks, args if ";" not in marks and self._stand_alone(args):
                self.margin.guess(Relation("=", node, replace(node, function=Symbol("H"))))
                return self._entropy(node, is_discrete=False)
            case "I", "", marks, args if marks and self._are_variables(args, marks):
                marks = marks if ";" in marks else marks.replace(",", ";", 1)
                before = replace(node, separators=marks.replace(";", ","))
                both, given = sides_of(before)
                count = marks.index(";") + 1
                if marks.count(";") > 1 or count >= len(both):
                    return None
                these, those = both[:count], both[count:]
                return subtract(
                    *(self._entropy(_of(these, known)) for known in (given, (*those, *given)))
                )
        return None

    def _note_averaging(self, divergence: Apply, density: Node) -> None:
        """Some texts average the divergence of two conditionals over what they are given."""
        is_open = isinstance(density, Apply) and self._is_head(density.function)
        given = sides_of(density)[1] if isinstance(density, Apply) and is_open else ()
        others = (n for n in self.nodes if isinstance(n, Apply) and "‖" in n.separators)
        drawn = {name for other in others for name in drawn_by(other.args[0])}
        is_bare = not any(is_moment(n) and divergence in walk(n) for n in self.nodes)
        if is_bare and drawn & {*given}:
            self.margin.unknown(f"{plain(divergence)} may be averaged over what is given")

    def _is_a_law(self, node: Node) -> bool:
        head = node.function if isinstance(node, Apply) else node
        is_known = head in self.compared or any(each.function == head for each in self.densities)
        letter = letter_of(head.name) if isinstance(head, Symbol) else "none"
        is_known |= any(letter_of(family(script)) in GREEK for script in head.children)
        is_small = (letter in "pq" and is_known) or (letter in "PQ" and head not in self.random)
        return is_small or head in self.heads or bool(distributions.law(node))

    def _are_variables(self, args: Sequence[Node], marks: str) -> bool:
        names = [arg.left if isinstance(arg, Relation) else arg for arg in args]
        if not all(
            isinstance(n, Symbol) and (is_capital(n.name) or n in self.random) for n in names
        ):
            return False
        for name in names if not marks.strip(",") else ():
            if name not in self.random:
                self.margin.guess(saying(name, "random"))
        return True

    def _stand_alone(self, names: Sequence[Node]) -> bool:
        """h(X) is a differential entropy if nothing random is averaged, or stands beside it."""
        outside = (n for n in self.nodes if isinstance(n, Add | Mul | Div | Pow) or is_moment(n))
        return self.random >= {*names} and all(
            not is_moment(node) and self.random.isdisjoint(node.children) for node in outside
        )

    def _entropy(self, node: Apply, *, is_discrete: bool = True) -> Node:
        these, given = sides_of(node)
        self._check_variables(node.args)
        if any(name in self.laws and distributions.law(self.laws[name]) for name in node.args):
            joint, known = (self._named_density({*names}) for names in (node.args, given))
            return call("E", subtract(call("log", known), call("log", joint)))
        if any(isinstance(name, Relation) for name in these):
            raise Undecidable(f"cannot tell what {plain(node)} means")
        averaged = [name for name in node.args if isinstance(name, Symbol)]
        head = self._law_of(averaged)
        for name in averaged if is_discrete else ():
            if name not in declared(self.facts, "continuous"):
                self.margin.custom(saying(name, "discrete"))
        fixed = [name for name in given if name not in averaged]
        density, weight = _of(these, given, head), _of(averaged, fixed, head)
        return Neg(self._mean(call("log", density), weight))

    def _check_variables(self, names: Sequence[Node]) -> None:
        laws = (distributions.law(self.laws.get(name, name)) for name in names)
        if len({*names}) < len(names) and any(law and not law.is_discrete for law in laws):
            raise Undecidable("a continuous variable has no density given itself")
        is_moved = any(isinstance(node, Derivative) for node in self.nodes)
        for name in names if is_moved else ():
            if name in self.tied:
                raise Undecidable(f"cannot tell how the law of {plain(name)} moves")

    def _named_density(self, names: set[Node]) -> Node:
        """Of a variable with a named law, or of one whose law is given it, or of both."""
        relations = [fact.body for fact in self.facts if isinstance(fact.body, Relation)]
        laws = [each for each in relations if each.op == "sim"]
        families = {*map(family, (*self.random, *(n for r in laws for n in operands(r.left))))}
        varying: set[Node] = {node for node in self.nodes if family(node) in families}
        for _ in relations:
            varying |= {r.left for r in relations if r.op == "=" and varying & {*operands(r.right)}}
        whole = (r for r in laws if not any(isinstance(n, Relation) for n in walk(r.left)))
        parents = {distributions.subject_of(r): {*operands(r)} & varying for r in whole}
        own = {x: distributions.law(self.laws.get(x, x)) for x in sorted(names, key=repr)}
        needed = set[Node]().union(*(parents.get(name, ()) for name in names))
        if (
            all(own.values())
            and names <= parents.keys()
            and len(needed) <= 2
            and (len(names) < 2 or needed in parents.values())
        ):
            if needed == names:
                return multiply(law.on_support(x) for x, law in own.items() if law)
            (parent,) = needed - names
            if parents.get(parent) == {parent}:
                t, (x,) = fresh(r"\mathsf{t}", self.taken), names
                density = substitute(self._at(self.laws[x], (x,)), {parent: t})
                return call("E", density, Relation("sim", t, self.laws[parent]))
        raise Undecidable("there is no rule for the joint density of these variables")

    def _law_of(self, names: Sequence[Symbol]) -> Symbol:
        """The p of p(x) is by custom the density of X."""
        letters = {letter_of(name.name).lower() for name in names}
        about = (
            d
            for d in self.densities
            if letters & {letter_of(n).lower() for a in d.args for n in free_names(a)}
        )
        stated = (self.laws[name] for name in names if name in self.laws)
        heads = [law.function if isinstance(law, Apply) else law for law in stated]
        for used in [] if heads else sorted({d.function for d in about}, key=plain)[:1]:
            heads.append(used)
            if letter_of(used.name) not in ("P", "Pr"):
                self.margin.guess(Relation("sim", names[0], used))
        head = next((each for each in heads if isinstance(each, Symbol)), _OF_ALL)
        self.heads[head] = None
        return head

    def _pair(self, first: Node, second: Node) -> tuple[Node, Node]:
        """Two distributions, as their densities at the same variables."""
        groups = (each.factors if isinstance(each, Mul) else (each,) for each in (first, second))
        whole = (g for g in groups if all(is_density(d) and BLANK not in d.args for d in g))
        written = (tuple(name for d in group for name in drawn_by(d)) for group in whole)
        used = (drawn_by(use) for each in (first, second) if (use := self._only_use(each)))
        variables = next(written, None) or next(used, None) or self._usual_variables(())
        named = (
            distributions.law(each) or distributions.of_density(each) for each in (first, second)
        )
        if len({law.is_discrete for law in named if law}) > 1:
            raise Undecidable("a mass function cannot be compared with a density")
        return self._at(first, variables), self._at(second, variables)

    def _usual_variables(self, bodies: Sequence[Node]) -> tuple[Node, ...]:
        """Of a distribution that is never applied: the one name that functions are applied to."""
        means = bodies or [node.args[0] for node in self.nodes if is_moment(node)]
        applied = (node for node in walk(*means) if isinstance(node, Apply))
        names = {*(arg for node in applied for arg in node.args if isinstance(arg, Symbol))}
        if len(names) == 1:
            return (*names,)
        return () if bodies else (fresh(r"\mathsf{x}", self.taken),)

    def _only_use(self, head: Node, variables: Sequence[Node] = ()) -> Apply | None:
        uses = {
            d
            for d in self.densities
            if d.function == head and not (d.derivatives or BLANK in d.args)
        }
        uses = {d for d in uses if not variables or {*drawn_by(d)} == {*variables}}
        if len({(drawn_by(d), sides_of(d)[1]) for d in uses}) > 1:
            raise Undecidable(f"say which of the densities called {plain(head)} is meant")
        return next(iter(uses), None)

    def _at(self, law: Node, variables: Sequence[Node]) -> Node:
        head = law.function if isinstance(law, Apply) else law
        if head in self.tied and any(isinstance(node, Derivative) for node in self.nodes):
            raise Undecidable(f"write what {plain(head)} depends on as its index")
        match law := _filled(law, variables) if isinstance(law, Apply) else law:
            case Mul(factors) if all(map(is_density, factors)):
                drawn = [name for factor in factors for name in drawn_by(factor)]
                factors = (*sorted(factors, key=lambda each: len(each.children)),)
                later = ({*drawn_by(b)} & {*a.children} for a, b in combinations(factors, 2))
                if sorted(drawn, key=repr) == sorted(variables, key=repr) and not any(later):
                    return Mul(tuple(self._at(each, drawn_by(each)) for each in factors))
            case Apply(head, args, separators) if distributions.law(law) and not variables[1:]:
                return Apply(head, (*variables, *args), ";" + separators)
            case Apply(head) if is_density(law) and {*drawn_by(law)} == {*variables}:
                self.heads.update({} if distributions.of_density(law) else {head: None})
                return law
            case Symbol(name) if letter_of(name) not in _PARAMETERS:
                self.heads[law] = None
                if use := self._only_use(law, variables):
                    return use
                if not any(d.function == law and {*variables} < {*d.args} for d in self.densities):
                    return _of(variables, (), law)
                raise Undecidable(f"say which of the densities called {plain(law)} is meant")
        raise Undecidable(f"cannot tell that {plain(law)} is a distribution of the same variables")

    def _mean(self, body: Node, density: Node) -> Node:
        for factor in density.factors[::-1] if isinstance(density, Mul) else (density,):
            body = call("E", body, factor)
        return body

    def _with_its_law(self, moment: Call) -> Node:
        """With a subscript that names a distribution written out as its density."""
        count = MOMENTS[moment.name]
        values, law = moment.args[:count], moment.args[count:]
        variables: Sequence[Node] = ()
        match law:
            case ():
                return self._under_its_own_law(moment)
            case (*names, Relation("sim", last, source)) if all(map(is_plain, names)):
                variables = (*names, *parts(last, "tuple"))
            case (source,):
                pass
            case _:
                return moment
        head = source.function if isinstance(source, Apply) else source
        if not self._is_head(head) or head in operands(Call("tuple", values)):
            return moment
        use = source if isinstance(source, Apply) else self._only_use(head, variables)
        use = use and _filled(use, variables)
        variables = variables or (drawn_by(use) if use else self._usual_variables(values))
        if not variables or not all(isinstance(each, Symbol) for each in variables):
            return moment
        letters = (v for v in variables if is_plain(v) and len(v.name) == 1)
        twins: dict[Node, Node] = {Symbol(v.name.upper()): v for v in letters}
        if {*variables}.isdisjoint(walk(*values)):  # the X of E_p[g(X)] has the values x
            values = tuple(substitute(value, twins) for value in values)
        arguments = {arg for node in walk(*values) if isinstance(node, Apply) for arg in node.args}
        for name in (n for value in values for n in operands(value) if isinstance(n, Symbol)):
            if name not in (*variables, *walk(use or head)):
                if name in self.random:
                    raise Undecidable(
                        f"cannot tell how {plain(name)} depends on {plain(variables[0])}"
                    )
                if source is head and name not in (*arguments, *declared(self.facts, "constant")):
                    self.margin.guess(saying(name, "constant"))
        return call(moment.name, *values, self._at(use or head, variables))

    def _under_the_chances(self, moment: Call) -> Node | None:
        """E[X | Y = y] beside P(X = x), as a mean under that P."""
        chances = [d for d in self.densities if is_chance(d)]
        subjects = {a.left for d in chances for a in d.args if isinstance(a, Relation)} - {
            *self.laws
        }
        *values, last = moment.args
        value, *given = last.args if isinstance(last, Call) and last.name == "given" else (last,)
        inside = [
            n for n in dict.fromkeys(operands(Call("tuple", (*values, value)))) if is_plain(n)
        ]
        names = [name for name in inside if name in subjects or name in self.random - {*self.laws}]
        if not (subjects and names) or not all(getattr(each, "op", "") == "=" for each in given):
            return None
        for name in (n for n in inside if n not in (*names, *declared(self.facts, "constant"))):
            if name in self.random:
                return None
            self.margin.guess(saying(name, "constant"))
        return call(moment.name, *values, value, _of(names, given, chances[0].function))

    def _moves(self, law: Node, moment: Node) -> bool:
        """Whether the moment is differentiated by a parameter of this named law."""
        slopes = (n for n in self.nodes if isinstance(n, Derivative) and moment in walk(n.body))
        moved = {name for slope in slopes for name in operands(slope.variable)}
        is_fixed = self.random.isdisjoint(operands(law))
        return bool(distributions.law(law) and is_fixed and moved & {*operands(law)})

    def _under_its_own_law(self, moment: Call) -> Node:
        """E[f(X)], where X ~ p and nothing else in it is said to be random."""
        if (found := self._under_the_chances(moment)) is not None:
            return found
        if len(names := {*operands(moment)} & self.random) != 1:
            return moment
        law = self.laws.get(name := next(iter(names)), name)
        head = law.function if isinstance(law, Apply) else law
        is_given = any(isinstance(arg, Call) and arg.name == "given" for arg in moment.args)
        is_given |= not self.random.isdisjoint({*walk(law)} - names) or any(
            isinstance(f.body, Relation) and f.body.right == law and f.body.left != name
            for f in self.facts
        )
        if is_given or law in names or not (self._is_head(head) or self._moves(law, moment)):
            return moment
        if is_density(law) and len(drawn_by(law)) == 1:
            law = replace(law, args=(*names, *law.args[1:]))
        for other in operands(moment):
            if is_plain(other) and other not in (
                *names,
                *walk(law),
                *declared(self.facts, "constant"),
            ):
                self.margin.guess(saying(other, "constant"))
        own = fresh(r"\mathsf{t}", self.taken) if distributions.law(law) else name
        values = (substitute(arg, {name: own}) for arg in moment.args)
        return call(moment.name, *values, self._at(law, (own,)))


def _of(these: Sequence[Node], given: Sequence[Node], head: Symbol = _OF_ALL) -> Apply:
    marks = "," * len(these[1:]) + "|" * bool(given) + "," * len(given[1:])
    return Apply(head, (*these, *given), marks)


def _filled(density: Apply, variables: Sequence[Node]) -> Apply:
    """p(· | x) as p(y | x)."""
    is_blank = density.args[0] == BLANK and len(variables) == 1
    return replace(density, args=(*variables, *density.args[1:])) if is_blank else density


def _is_pattern(name: Apply, facts: Sequence[Statement]) -> bool:
    """Whether a hypothesis defines it, as H(p) = -∑ p log p does and H(X) = 1 does not."""
    equations = (fact.body for fact in facts if isinstance(fact.body, Relation))
    inside = walk(*(each.right for each in equations if each.left == name))
    letters = {letter_of(each).lower() for arg in name.args for each in free_names(arg)}
    names = (node.name for node in inside if isinstance(node, Symbol))
    return name.function not in inside and any(letter_of(n).lower() in letters for n in names)
