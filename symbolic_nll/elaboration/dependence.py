"""What moves with the variable of a derivative, an integral, a limit, an optimum or ∝.

By default every other name is held still. One that a hypothesis ties to the variable, or whose
spelling suggests a tie, is held still only as a guess.
"""

from collections.abc import Sequence
from dataclasses import replace

from symbolic_nll.elaboration.census import Census
from symbolic_nll.elaboration.spelling import (
    family,
    head_of,
    is_estimate,
    operands,
    scripts_of,
    stem,
    varied_by,
)
from symbolic_nll.elaboration.statements import Statement, declared, is_a_shape
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.elaboration.unfolding import undifferentiated
from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MIRRORED,
    OPTIMA,
    ZERO,
    Apply,
    Bind,
    Derivative,
    Node,
    Number,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_moment,
    is_plain,
    parts,
    rebuild,
    walk,
)
from symbolic_nll.terms.work import Undecidable


class Dependence:
    def __init__(self, facts: Sequence[Statement], census: Census, margin: Margin) -> None:
        self.census, self.margin = census, margin
        self.held = {
            head_of(n).name for n in declared(facts, "constant") if isinstance(n, Symbol | Apply)
        }
        shaped = (
            f.body for f in facts if isinstance(f.body, Relation) and is_a_shape(f.body.right)
        )
        self.arrays = {fact.left for fact in shaped}
        self.ties: list[tuple[Node, dict[str, Symbol]]] = []
        self.laws: list[tuple[set[str], set[str]]] = []  # random names, and their parameters
        self.bounds: list[dict[str, Symbol]] = []  # the names that an inequality relates
        for body, variables, _ in facts:
            names = _quantities(body, {*census.counts, *(v.name for v in variables)})
            match body:
                case Relation("sim", subject, _):
                    self.laws.append(({*_quantities(subject, set())}, {*names}))
                case Relation("=") if any(map(is_moment, walk(body))):
                    outside = {head_of(name).name for name in operands(body, averaged=False)}
                    self.laws.append((names.keys() - outside, outside))
                case Relation("=") if not any(isinstance(n, Derivative) for n in walk(body)):
                    self.ties.append((body, names))
                case Relation(op) if op in MIRRORED and not variables:
                    self.bounds.append(_quantities(body, set()))

    def settled(self, root: Node) -> Node:
        """The tree, with each optimum naming all that it moves."""
        self._root = root
        symbols = (n for n in self.census.nodes if isinstance(n, Symbol))
        self._primed = {*filter(None, map(undifferentiated, symbols))}
        return self._settled(root)

    def _settled(self, node: Node) -> Node:
        if isinstance(node, Symbol | Number):
            return node
        node = rebuild(node, self._settled)
        variables = [name for name in varied_by(node) if isinstance(name, Symbol)]
        if not variables:
            return node
        moved = [node.body] if isinstance(node, Bind | Derivative) else children(node)
        names = [*dict.fromkeys(name for part in moved for name in operands(part))]
        kin: list[Node] = []
        for variable in variables:
            if isinstance(node, Derivative) and "_" in family(variable).replace("^", "_"):
                self._check_members(node, variable, names)
            self._check_ties(node, variable, names, variables)
            if not (
                isinstance(node, Bind) and node.kind in ("sum", "prod", "total", "normal", "each")
            ):
                kin += self._kin(node, variable, names)
                self._check_spelling(
                    node, variable, [n for n in names if n not in (*kin, *variables)], bool(kin)
                )
        if kin and isinstance(node, Bind):
            return replace(node, variable=call("tuple", *parts(node.variable, "tuple"), *kin))
        return node

    def _check_ties(
        self, node: Node, variable: Symbol, names: list[Symbol | Apply], moved: list[Symbol]
    ) -> None:
        present = {head_of(name).name for name in names}
        self._check_laws(node, variable, names)
        if isinstance(node, Bind) and node.kind in ("int", "lim"):
            for related in (each for each in self.bounds if variable.name in each):
                for name in sorted(related.keys() & present - {variable.name}):
                    self._hold(related[name], variable)
        reached, ties = {variable.name}, [tie for tie in self.ties if tie[0] is not self._root]
        while linked := [tie for tie in ties if tie[1].keys() & reached - self.held]:
            for body, tied in linked:
                ties.remove((body, tied))
                still = {*self.held, variable.name, *_arguments_of(variable, body)}
                others = {n: s for n, s in tied.items() if n not in still and s not in moved}
                must_move = (
                    len(others) == 1
                    and variable.name in tied
                    and all(map(is_plain, others.values()))
                )
                sets = isinstance(node, Relation) or (
                    isinstance(node, Bind) and node.kind in OPTIMA
                )
                if others and (sets or (must_move and others.keys() & present)):
                    listed = ", ".join(map(plain, others.values()))
                    raise Undecidable(
                        f"{plain(body)} ties {listed} to {plain(variable)}; "
                        "write it as a definition of what moves, or say what is constant"
                    )
                for name in sorted(others.keys() & present):
                    self._hold(others[name], variable)
                reached |= others.keys()

    def _check_members(
        self, node: Derivative, variable: Symbol, names: list[Symbol | Apply]
    ) -> None:
        """h_t may be computed from h_{t-1}. Whoever writes its derivative alone says so."""
        kin = [n for n in names if _base(n) == _base(variable) and n != variable]
        for body, _ in self.ties if kin else ():
            if sum(_base(name) == _base(variable) for name in {*operands(body)}) > 1:
                raise Undecidable(f"{plain(body)} ties {plain(kin[0])} to {plain(variable)}")
        for index in filter(is_plain, scripts_of(variable)):
            if any(scripts_of(name) == (ZERO,) for name in kin):  # x_t is not meant to be x_0
                self.margin.custom(Relation(">", index, ZERO))
        places = (frozenset().union(*map(free_names, scripts_of(n))) for n in (node.body, variable))
        if node.body in kin and len({*places}) == 1:
            self._hold(head_of(kin[0]), variable)

    def _check_laws(self, node: Node, variable: Symbol, names: list[Symbol | Apply]) -> None:
        """Data is held still as its law moves. Its mean and its probabilities are not."""
        if not any(variable.name in parameters - random for random, parameters in self.laws):
            return
        random = set().union(*(random for random, _ in self.laws))
        of_laws: tuple[Node, ...] = (
            *filter(is_moment, walk(node)),
            *(n for n in names if isinstance(n, Apply) and variable.name not in free_names(n)),
        )
        if any(free_names(each) & random for each in of_laws):
            raise Undecidable(f"the distribution itself depends on {plain(variable)}")
        for name in names if isinstance(node, Bind) and node.kind == "lim" else ():
            if head_of(name).name in random:
                self._hold(head_of(name), variable)

    def _hold(self, name: Symbol, variable: Symbol) -> None:
        if name.name not in self.held:
            self.margin.guess(saying(name, "constant"))
            self.margin.unknown(
                f"{plain(name)} may depend on {plain(variable)}; define it, or say it is constant"
            )

    def _kin(self, node: Node, variable: Symbol, names: list[Symbol | Apply]) -> list[Node]:
        """The entries of θ and the values of f, which move with it."""
        related = [
            n
            for n in names
            if stem(head_of(n).name) == stem(variable.name) and family(n) != family(variable)
        ]
        labels = (
            s
            for n in names
            for s in scripts_of(n)
            if is_plain(s) and stem(s.name) == stem(variable.name)
        )
        related += [label for label in labels if label != variable]
        is_whole = variable.name == stem(variable.name) or is_bold(variable.name)
        is_whole = is_whole and is_plain(variable) and "_" not in variable.name
        bare = (
            [name for name in related if is_plain(name) and "_" not in name.name]
            if not is_whole
            else [variable]
        )
        computed = any(name in self.arrays or _is_computed_with(name, node) for name in bare)
        is_array = self.census.has_arrays or any(is_bold(head_of(name).name) for name in bare)
        if is_whole:
            kin = [name for name in related if isinstance(name, Apply) or not computed]
        else:  # ∂/∂w_j of an array w is left to its shape
            kin = [*bare] if not computed or (is_array and not isinstance(node, Derivative)) else []
        if kin and not (is_whole and isinstance(node, Bind) and node.kind in OPTIMA):
            raise Undecidable(f"cannot tell how {plain(kin[0])} depends on {plain(variable)}")
        return [call("family", name) for name in kin]

    def _check_spelling(
        self, node: Node, variable: Symbol, others: list[Symbol | Apply], has_kin: bool
    ) -> None:
        for symbol in (each for each in others if isinstance(each, Symbol)):
            if undifferentiated(symbol) not in (None, variable) or self._is_kin(symbol, variable):
                self._hold(symbol, variable)
        if isinstance(node, Bind) and node.kind in ("int", "lim"):
            return
        inside = free_names(node.body if isinstance(node, Bind | Derivative) else node)
        absent = not has_kin and stem(variable.name) not in map(stem, inside)
        functions = {applied.function for applied in self.census.applied}
        for name in others:
            head = head_of(name)
            hatted = is_estimate(head.name) and letter_of(head.name) != letter_of(variable.name)
            hatted = (
                hatted and not is_estimate(variable.name) and variable.name not in free_names(name)
            )
            if head.name in self.census.counts or (
                isinstance(node, Bind) and node.kind == "at" and not absent
            ):
                continue
            if name in self._primed and isinstance(node, Derivative) and head.name not in self.held:
                self.margin.guess(saying(name, "constant"), Relation("depends", name, variable))
                self.margin.unknown(f"{plain(name)}' may be a derivative of {plain(name)}")
            elif absent or hatted or (name in functions and _is_computed_with(name, node)):
                self._hold(head, variable)

    def _is_kin(self, name: Symbol, variable: Symbol) -> bool:
        """The mean x̄ of x_1, and the entries a_11 of a matrix A or the matrix of its entry."""
        own, other = letter_of(name.name), letter_of(variable.name)
        is_part, of_a_part = ("_" in family(each) for each in (name, variable))
        if own == other:
            return of_a_part and r"\bar" in name.name and r"\bar" not in variable.name
        is_entry = is_part != of_a_part and own.islower() == is_part
        return own.lower() == other.lower() and is_entry and self.census.has_arrays | is_part


def _base(name: Symbol | Apply) -> str:
    return stem(name.name) if isinstance(name, Symbol) else ""


def _quantities(node: Node, apart: set[str]) -> dict[str, Symbol]:
    heads = map(head_of, operands(node))
    return {head.name: head for head in heads if head.name not in apart}


def _arguments_of(function: Symbol, fact: Node) -> set[str]:
    """A fact about f(x) limits the functions f, and does not move x."""
    values = (n for n in walk(fact) if isinstance(n, Apply) and n.function.name == function.name)
    return {name for value in values for arg in value.args for name in free_names(arg)}


def _is_computed_with(name: Node, node: Node) -> bool:
    """Whether it stands as an operand, and not only as a whole argument or a label."""
    match node:
        case Apply(_, args):
            return any(arg != name and _is_computed_with(name, arg) for arg in args)
        case Symbol():
            return node == name
        case Bind(body=body) | Derivative(body):
            return _is_computed_with(name, body)
    return any(_is_computed_with(name, child) for child in children(node))
