"""A problem in a notation: the data set, the candidates, the likelihood and the objectives."""

from dataclasses import replace

from symbolic_nll.models.algebra.symbols import indexed, mentions, renamed, unused
from symbolic_nll.models.algebra.terms import Term, terms, total
from symbolic_nll.models.problem import Problem
from symbolic_nll.models.writing.notation import Notation
from symbolic_nll.syntax.names import letter_of, name_of, styled
from symbolic_nll.syntax.tree import (
    ONE,
    Apply,
    Bind,
    Call,
    Div,
    Node,
    Relation,
    Symbol,
    add,
    multiply,
)


class Setting:
    """`generic` says what the family's symbols are at any features, and `example` at example i."""

    def __init__(self, problem: Problem, notation: Notation, *, mean: bool) -> None:
        self.problem, self.notation, self.mean = problem, notation, mean
        family = problem.family
        self._taken = family.names | notation.names | {s.name for s in problem.parameters}
        self.by_weights = notation.raised or problem.prior is not None
        self.definitions: list[Node] = []

        function = notation.function
        self.unknowns = [notation.weights if self.by_weights else function]
        estimate = family.prediction if problem.link else Symbol(styled("hat", notation.label.name))
        self.generic: dict[Symbol, Node] = {
            family.label: notation.label,
            family.prediction: self._output(function, notation.features),
        }
        self.example: dict[Symbol, Node] = {
            family.label: notation.of_example(notation.label),
            family.prediction: self._predicted(estimate, function, family.has_entries),
        }
        self.extras = tuple(dict.fromkeys(problem.learned + problem.varying))
        for parameter in self.extras:
            self._include(parameter)

    def _include(self, parameter: Symbol) -> None:
        bare = replace(parameter, sub=()) if parameter.sub == (Symbol("i"),) else parameter
        self.generic[parameter] = self.example[parameter] = bare
        if parameter not in self.problem.varying:
            self.unknowns.append(parameter)
        elif parameter not in self.problem.learned:
            self.example[parameter] = self.notation.of_example(bare)
        else:
            second = self.fresh("g", "h", "u", "v")
            self.unknowns += [] if self.by_weights else [second]
            self.example[parameter] = self._predicted(bare, second, has_entries=False)

    def _output(self, function: Symbol, features: Node) -> Node:
        return indexed(Apply(function, (features,)), (self.notation.weights,) * self.by_weights)

    def _predicted(self, name: Symbol, function: Symbol, has_entries: bool) -> Node:
        """What the model predicts for example i: f(x_i), or a name that is defined as that."""
        output = self._output(function, self.notation.of_example(self.notation.features))
        if not self.notation.raised:
            return output
        estimate = self.notation.of_example(name)
        entry = (unused(self.notation.names, "k"),) * has_entries
        self.definitions.append(Relation("=", indexed(estimate, entry), indexed(output, entry)))
        return estimate

    def fresh(self, *choices: str) -> Symbol:
        symbol = unused(self._taken, *choices)
        self._taken.add(symbol.name)
        return symbol

    def at(self, node: Node) -> Node:
        """A formula of the family, for example i."""
        return renamed(node, self.example)

    def density(self, *, generic: bool = False) -> Node:
        """p_f(y | x), with any parameter that is learned or varies after x."""
        values, x = self.generic if generic else self.example, self.notation.features
        given = (x if generic else self.notation.of_example(x), *(values[s] for s in self.extras))
        head = indexed(self.notation.density, (self.unknowns[0],))
        assert isinstance(head, Symbol)
        return Apply(head, (values[self.problem.family.label], *given), "|" + "," * len(given[1:]))

    @property
    def likelihood(self) -> Node:
        return self._of_unknowns(self.notation.likelihood)

    def objective(self, initials: str) -> Node:
        if not initials:
            return self._of_unknowns(self.fresh("J", "R"))
        return self._of_unknowns(Symbol(r"\mathcal{L}", (Symbol(name_of(initials)),)))

    def _of_unknowns(self, name: Symbol) -> Node:
        return Apply(name, tuple(self.unknowns), "," * len(self.unknowns[1:]))

    def best(self, kind: str, objective: Node) -> Node:
        """The argmin or argmax over all that is learned."""
        first, *rest = self.unknowns
        candidates = Symbol(styled("mathcal", letter_of(first.name)[0].upper()))
        within = () if self.by_weights else (Relation("in", first, candidates),)
        return Bind(kind, Call("tuple", (*rest, first)) if rest else first, within, objective)

    def over(self, kind: str, body: Node) -> Node:
        return Bind(kind, self.notation.index, (ONE, self.notation.count), body)

    @property
    def divisor(self) -> Term:
        return Term.of(self.notation.count if self.mean else ONE)

    def shared_out(self, node: Node) -> Node:
        """A quantity of the whole data set, divided by n where the loss is a mean."""
        return multiply([Div(ONE, self.notation.count), node]) if self.mean else node

    def reduced(self, body: Node) -> Node:
        return self.shared_out(self.over("sum", body))

    @property
    def loss(self) -> Node:
        return self.reduced(self.at(self.problem.split.loss))

    @property
    def constant(self) -> Node:
        """Of the whole data set. Only the terms that differ between examples need a sum."""
        summands = terms(self.problem.split.constant)
        changing = (self.problem.family.label, *self.problem.varying)
        varying = [term for term in summands if mentions(term.node, *changing)]
        times = Term.of(self.notation.count) / self.divisor
        shared = terms(total(times * term for term in summands if term not in varying))
        sums = [self.reduced(self.at(total(varying)))] if varying else []
        return add([*(term.node for term in shared), *sums])

    @property
    def penalty_weight(self) -> Node:
        return (self.problem.penalty_weight * self.divisor**-1).node
