"""What each name does in a claim and its hypotheses: index, count, label, or constant.

Nothing here looks at which letter was chosen.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from symbolic_nll.elaboration.labels import labelled
from symbolic_nll.elaboration.spelling import family, is_capital, operands, stem, varied_by
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.syntax.names import GREEK, is_bold, without_bold
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    EULER,
    INFINITY,
    MOMENTS,
    PI,
    TWO,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    children,
    free_names,
    is_moment,
    is_plain,
    number,
    rebuild,
)
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES
from symbolic_nll.terms.work import spend

ON_ARRAYS = {"transpose", "norm", "inner", "trace", "det", "inverse", "matrix", "diag", "odot"}
ARRAY_WORDS = {"vector", "matrix", "random vector", "square", "full row rank", *MATRIX_PROPERTIES}
_E_TRANSPOSED = Pow(EULER, Symbol("T"))
_ARITHMETIC = {Add, Mul, Number, Div, Neg, Pow}
_SIZED = ("I", r"\mathbf{I}", r"\mathbf{0}", r"\mathbf{1}")


def limit_names(end: Node) -> Iterator[Symbol]:
    """The n of a limit such as n, n - 1 or 2n, but not the x of floor(x)."""
    match end:
        case Symbol() if end != INFINITY:
            yield end
        case Add() | Neg() | Mul((Number(), _)):
            for child in children(end):
                yield from limit_names(child)


class Census:
    def __init__(self, goal: Node, statements: Sequence[Statement]) -> None:
        self.nodes: list[Node] = []
        self.bound: set[str] = set()  # by a sum or a product, or by `for`
        self.moved: set[str] = set()  # by any operator, or as the argument of a definition
        self.counts: set[str] = set()  # in the limits of a sum or the size of an array
        self.values: set[str] = set()  # outside every subscript
        self.averaged: set[str] = set()  # those of them under an expectation
        self.scripted: list[Symbol] = []
        self.calls: set[str] = set()
        self.applied: list[Apply] = []
        self.constant = {*declared(statements, "constant")}
        spend(goal.size + sum(each.body.size for each in statements))
        self._visit(goal)
        self.in_goal = {*self.values}
        for body, variables, guard in statements:
            self.bound.update(variable.name for variable in variables)
            for node in (body, *guard):
                self._visit(node)
            if isinstance(body, Relation) and body.op == "=" and isinstance(body.left, Apply):
                self.moved.update(arg.name for arg in body.left.args if is_plain(arg))
        self.free = free_names(goal) if self.scripted or self.applied else self.in_goal
        self.counts -= (
            self.bound - self.free - self._limited() if self.counts & self.bound else set()
        )
        self.has_arrays = bool(self.calls & (ON_ARRAYS | ARRAY_WORDS)) or "T" in self.values
        self.has_accents = any(name.startswith((r"\bar", r"\dot")) for name in self.values)
        self.taken = self._constants_taken(statements) if self.values & {"e", r"\pi"} else set()
        # Stems with evidence that they are families, and not a few names with labels.
        self.labelled = (
            labelled(self.nodes, statements, self.bound, self.moved) if self.scripted else set()
        )
        self.indexed = {s.name for s in self.scripted if any(map(self._runs, s.sub + s.sup))}
        self.indexed |= {s.body.left.name for s in statements if is_sequence(s.body)}  # type: ignore[union-attr]
        self.indexed -= self.labelled
        self.slotted = {
            symbol.name
            for symbol in self.scripted
            for script in symbol.sub + symbol.sup
            if not isinstance(script, Number) and not self._is_label(symbol, script)
        }

    def _visit(self, node: Node, is_script: bool = False, averaged: bool = False) -> None:
        self.nodes.append(node)
        inner = node.children
        if type(node) is Symbol:
            if not is_script:
                self.values.add(node.name)
                if averaged:
                    self.averaged.add(node.name)
            if inner:
                self.scripted.append(node)
                is_script, averaged = True, False
        elif type(node) not in _ARITHMETIC:
            inner, averaged = self._operator(node) or inner, averaged or is_moment(node)
        for child in inner[::-1]:
            self._visit(child, is_script, averaged)

    def _operator(self, node: Node) -> tuple[Node, ...] | None:
        """Note what it does, and give its operands if they are not all its children."""
        names = [name.name for name in varied_by(node) if isinstance(name, Symbol)]
        self.moved.update(names)
        ends: tuple[Node, ...] = ()
        match node:
            case Bind("sum" | "prod", _, domain):
                self.bound.update(names)
                ends = domain if len(domain) == 2 else ()
            case Bind("min" | "max", variable, (), body) if variable not in [*operands(body)]:
                self.bound.update(names)
            case Call(name, args):
                self.calls.add("matrix" if name == "reals" and args else name)
                ends = args if name in ("reals", "integers") else ()
            case Apply():
                self.applied.append(node)
            case Relation("is", subject, Symbol(word)):
                self.calls.add(word)
                return (subject,)
        for end in ends:
            self.counts.update(name.name for name in limit_names(end))
        return None

    def _limited(self) -> set[str]:
        """The limits that `for all n` ranges over are counts all the same."""
        summed = (n for n in self.nodes if isinstance(n, Bind) and n.kind in ("sum", "prod"))
        return self.bound.difference(*(free_names(node.variable) for node in summed))

    def _constants_taken(self, statements: Sequence[Statement]) -> set[str]:
        """e or π used as a variable. `x < pi` does not declare π."""
        names = {*self.moved}
        for body, _, _ in statements:
            if isinstance(body, Relation):
                about = body.op in ("in", "is", "sim", "=") or not free_names(body.right)
                sides = [body.left] * about + [body.right] * (not free_names(body.left))
                names.update(side.name for side in sides if is_plain(side))
                chance = body.op == "sim" and re.search("Bern|Bin|Geo", family(body.right))
                names.update([PI.name] * bool(chance and PI in children(body.right)))
                noisy = body.op == "=" and isinstance(body.right, Add) and EULER in body.right.terms
                names.update(["e"] * (noisy and bool(self.averaged or self.has_arrays)))
        names.update(["e"] * (_E_TRANSPOSED in self.nodes and "T" not in self.counts))
        for node in self.nodes if self.calls else ():
            if isinstance(node, Call) and (node.name in MOMENTS or node.name in ON_ARRAYS):
                names.update(["e"] * any(map(_has_bare_e, node.args)))
        return names & {"e", r"\pi"}

    def _runs(self, script: Node) -> bool:
        if isinstance(script, Symbol):
            return not is_plain(script) or script.name in self.bound or script.name in self.counts
        return isinstance(script, Add | Mul) and not self._is_label(Symbol(""), script)

    def _is_label(self, symbol: Symbol, script: Node) -> bool:
        """Whether a script is part of the name, as in y_true and σ_X, and is no index."""
        if symbol.name in self.labelled:
            return True
        if "softmax" in self.calls and symbol.name in map(without_bold, self.whole_names):
            return False  # an entry of the scores
        if symbol.name == r"\delta" and len(symbol.sub) == 2 and is_plain(script):
            return False  # Kronecker's
        if isinstance(script, Number):
            whole = self.has_arrays or any(map(is_bold, self.values))
            whole = whole and any(is_plain(n) and stem(n.name) == symbol.name for n in self.nodes)
            return symbol.name not in self.slotted and not (whole and script != ZERO)
        if not is_plain(script):
            if free_names(script) & self.bound:
                return False
            names = free_names(script)
            labels = (is_capital(n) or n in self.averaged for n in names - self.counts - self.bound)
            return isinstance(script, Relation | Call) or any(labels)
        name = script.name
        if name in self.moved:
            return name not in self.bound and symbol in self.constant
        if name in self.counts or name in self.bound:
            return False
        if name in self.averaged or not (name[1:] in GREEK or re.fullmatch("[A-Za-z]'*", name)):
            return True
        return symbol.name not in self.indexed and (is_capital(name) or name in self.in_goal)

    @cached_property
    def has_labels(self) -> bool:
        """Whether `folded` may change anything."""
        heads = (applied.function for applied in self.applied if not is_plain(applied.function))
        labelled = (
            len(self.indices(s)) < len(s.sub + s.sup)
            or isinstance(s.sub[:1] and s.sub[0], Number | Mul)
            for s in self.scripted
        )
        return bool(self.taken) or any(heads) or any(labelled)

    @cached_property
    def whole_names(self) -> set[str]:
        return {node.name for node in self.nodes if is_plain(node)}

    def indices(self, symbol: Symbol) -> list[Node]:
        return [s for s in symbol.sub + symbol.sup if not self._is_label(symbol, s)]

    def folded(self, node: Node) -> Node:
        r"""With labels made part of their names: `\sigma_X` is not a function of X."""
        match node:
            case Symbol(name, (), ()):
                return Symbol(f"{{{name}}}") if name in self.taken else node
            case Symbol(name, (Number(n),), ()) if n in range(11, 100) and self.is_table(name):
                return self.folded(Symbol(name, (*map(number, divmod(int(n), 10)),)))
            case Symbol(name, (Mul((Number(), Symbol()) as pair),), ()) if self.is_table(name):
                return self.folded(Symbol(name, pair))
            case Symbol(name) if name in _SIZED and (self.has_arrays or name != "I"):
                return node
            case Symbol():
                return self._with_labels(node, lambda script: self._is_label(node, script))
            case Apply(head, args, separators, derivatives) if not is_plain(head):
                own = {
                    arg.name for arg in args if is_plain(arg)
                }  # the x of p_x(x) names a variable
                new = self._with_labels(
                    head, lambda s: self._is_label(head, s) or (is_plain(s) and s.name in own)
                )
                return Apply(new, (*map(self.folded, args),), separators, derivatives)
            case Bind(kind, variable, domain, body):
                ends = (*map(self.folded, domain),)
                return Bind(kind, self.folded(variable), ends, self.folded(body))
            case Relation("is", left, word):
                return Relation("is", self.folded(left), word)
        return rebuild(node, self.folded)

    def is_table(self, name: str) -> bool:
        whole = self.has_arrays and is_capital(name) and name in self.whole_names
        has_two = any(s.name == name and len(s.sub) == 2 for s in self.scripted)
        return (whole or has_two) and name not in self.labelled

    def _with_labels(self, symbol: Symbol, is_label: Callable[[Node], bool]) -> Symbol:
        sub, sup = ([s for s in group if not is_label(s)] for group in (symbol.sub, symbol.sup))
        if not (sub or sup):
            return Symbol(latex(symbol))
        labels = [[s for s in group if is_label(s)] for group in (symbol.sub, symbol.sup)]
        name = (
            f"{{{latex(Symbol(symbol.name, *map(tuple, labels)))}}}" if any(labels) else symbol.name
        )
        return Symbol(name, (*map(self.folded, sub),), (*map(self.folded, sup),))


def is_sequence(body: Node) -> bool:
    """Whether it reads like `a_n = 2n`: a formula in the index, with no other member of a."""
    match body:
        case Relation("=", Symbol(name, sub, sup), value) if sub or sup:
            used = free_names(value)
            return name not in used and any(is_plain(s) and s.name in used for s in sub + sup)
    return False


def _has_bare_e(node: Node) -> bool:
    if isinstance(node, Pow) and node.base == EULER:
        return node.exponent == TWO
    is_open = isinstance(node, Add | Neg | Mul) and PI not in children(node)  # 2πe is a number
    return node == EULER or (is_open and any(map(_has_bare_e, children(node))))
