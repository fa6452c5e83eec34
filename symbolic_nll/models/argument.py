"""The argument from a density to its loss, as a derivation in which the kernel checks each step."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from symbolic_nll.models.logarithm import without_walls
from symbolic_nll.models.notation import Notation
from symbolic_nll.models.priors import Prior
from symbolic_nll.models.problem import Problem
from symbolic_nll.models.symbols import indexed, renamed, unused
from symbolic_nll.models.terms import Term, terms, total
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.syntax.names import is_bold, name_of, styled
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Neg,
    Node,
    Relation,
    Symbol,
    add,
    call,
    free_names,
    multiply,
    subtract,
)


def inline(*formulas: Node) -> str:
    """Formulas as they stand in a sentence."""
    return " and ".join(f"${latex(formula)}$" for formula in formulas)


def _log(node: Node) -> Node:
    return call("log", node)


class Argument:
    """The names in the problem are turned into those of the notation, and the steps written."""

    def __init__(self, problem: Problem, notation: Notation, *, mean: bool) -> None:
        self.problem, self.notation, self.mean = problem, notation, mean
        family, n = problem.family, notation
        self.taken = (
            family.names | n.names | (problem.prior.family.names if problem.prior else set())
        )
        self.by_weights = n.raised or problem.prior is not None
        self.unknowns: list[Symbol] = [n.weights if self.by_weights else n.function]
        self.definitions: list[Node] = []
        x = n.of_example(n.features)

        function = n.function
        if is_bold(family.prediction.name):
            function = Symbol(styled("mathbf", function.name))
        self.generic: dict[Symbol, Node] = {
            family.label: n.label,
            family.prediction: self._output(function, n.features),
        }
        estimate = family.prediction if problem.link else Symbol(styled("hat", n.label.name))
        self.example: dict[Symbol, Node] = {
            family.label: n.of_example(n.label),
            family.prediction: self._predicted(estimate, function, x, family.has_entries),
        }
        self.extras = tuple(dict.fromkeys(problem.learned + problem.varying))
        for symbol in self.extras:
            bare = replace(symbol, sub=()) if symbol.sub == (Symbol("i"),) else symbol
            self.generic[symbol] = self.example[symbol] = bare
            if symbol not in problem.varying:
                self.unknowns.append(symbol)
            elif symbol not in problem.learned:
                self.example[symbol] = n.of_example(bare)
            else:
                second = self._fresh("g", "h", "u", "v")
                self.unknowns += [] if self.by_weights else [second]
                self.example[symbol] = self._predicted(bare, second, x, False)

    def _fresh(self, *choices: str) -> Symbol:
        symbol = unused(self.taken, *choices)
        self.taken.add(symbol.name)
        return symbol

    def _output(self, function: Symbol, features: Node) -> Node:
        return indexed(Apply(function, (features,)), (self.notation.weights,) * self.by_weights)

    def _predicted(self, name: Symbol, function: Symbol, x: Node, has_entries: bool) -> Node:
        """What the model predicts for an example: f(x_i), or a name that is defined as that."""
        if not self.notation.raised:
            return self._output(function, x)
        estimate = self.notation.of_example(name)
        entry = (unused(self.notation.names, "k"),) * has_entries
        sides = (indexed(side, entry) for side in (estimate, self._output(function, x)))
        self.definitions.append(Relation("=", *sides))
        return estimate

    def at(self, node: Node) -> Node:
        """A formula of the family, for example i."""
        return renamed(node, self.example)

    def over(self, kind: str, body: Node) -> Node:
        return Bind(kind, self.notation.index, (ONE, self.notation.count), body)

    def per_example(self, node: Node) -> Node:
        """A quantity of the whole data set, divided by n where the loss is a mean."""
        return multiply([Div(ONE, self.notation.count) if self.mean else ONE, node])

    def reduced(self, body: Node) -> Node:
        return self.per_example(self.over("sum", body))

    def best(self, kind: str, objective: Node) -> Node:
        first, *rest = self.unknowns
        within = () if self.by_weights else (Relation("in", first, self.candidates),)
        return Bind(kind, Call("tuple", (*rest, first)) if rest else first, within, objective)

    @cached_property
    def candidates(self) -> Symbol:
        return Symbol(styled("mathcal", self.notation.function.name[-1].upper()))

    def objective(self, name: Symbol) -> Node:
        return Apply(name, tuple(self.unknowns), "," * (len(self.unknowns) - 1))

    def named_loss(self, initials: str) -> Node:
        return self.objective(Symbol(r"\mathcal{L}", (Symbol(name_of(initials)),) * bool(initials)))

    def density(self, values: dict[Symbol, Node], features: Node) -> Node:
        """p_f(y | x), and after them any parameter that is learned or varies."""
        head = replace(self.notation.density, sub=(self.unknowns[0],))
        args = (values[self.problem.family.label], features, *(values[s] for s in self.extras))
        return Apply(head, args, "|" + "," * len(self.extras))

    def written(self, *, stepwise: bool) -> Derivation:
        problem, n = self.problem, self.notation
        conditions = [self.at(c) for c in (*problem.family.known, *problem.split.premises)]
        page = Derivation(self._title(), _chained(conditions), strict=False)
        self._set_up(page)
        likelihood, goal = self.objective(n.likelihood), self.reduced(self.at(problem.split.loss))
        if problem.prior:
            self._with_prior(page, problem.prior)
        elif problem.split.loss == ZERO:
            self._average(page)
            page.say(
                "The likelihood is the same for every candidate that keeps all the observations in "
                "the support, so each of those is a maximiser and there is nothing to minimise.",
                role="result",
            )
        else:
            page.say(
                f"The maximum-likelihood candidates are exactly the minimisers of the {self._words}. "
                "Both sides are sets, and we assume that an optimum is attained.",
                role="claim",
            )
            claim = Relation("=", self.best("argmax", likelihood), self.best("argmin", goal))
            page.claim(claim, "shown below", role="claim")
            if stepwise:
                self._move_by_move(page)
            else:
                self._conclude(page, *self._average(page))
            page.say(self._result(), role="result")
        return page

    def _title(self) -> str:
        problem = self.problem
        noun = "noise" if problem.family.is_additive else "model"
        subject = f"{problem.title} {noun}" if problem.title else f"this {noun}"
        subject = f"the {subject}" if problem.title and noun == "model" else subject
        if problem.prior:
            penalty = f" gives the {problem.prior.name} penalty" * bool(problem.prior.name)
            text = f"{subject} with a {problem.prior.title or 'given'} prior{penalty}"
        elif problem.customary:
            text = f"{subject} gives {problem.customary.name}"
        else:
            text = f"the loss of {subject}"
        return text[0].upper() + text[1:]

    @property
    def _words(self) -> str:
        name = self.problem.customary.name if self.problem.customary else "loss"
        return f"{'mean' if self.mean else 'total'} {name}"

    def _set_up(self, page: Derivation) -> None:
        problem, n = self.problem, self.notation
        family, x = problem.family, n.of_example(n.features)
        output = inline(self.generic[family.prediction])
        if problem.link:
            link = renamed(problem.link, {})
            source = f"The model's output is {inline(family.prediction)} = {output}, with the link {inline(link)}."
        else:
            source = f"The model predicts {output} from the features {inline(n.features)}."
        word = "probability" if family.support.discrete else "density"
        page.say(f"{source} A label {inline(n.label)} then has the {word}")
        formula = renamed(family.formula, self.generic)
        page.define(Relation("=", self.density(self.generic, n.features), formula))
        page.say(
            " ".join([*self._remarks(), ""])
            + (
                f"We take the {inline(n.count)} labels to be independent given their features, so "
                "their likelihood is a product:"
            )
        )
        for definition in self.definitions:
            page.define(definition)
        product = self.over("prod", self.density(self.example, x))
        page.define(Relation("=", self.objective(n.likelihood), product))

    def _remarks(self) -> Iterable[str]:
        problem = self.problem
        family = problem.family
        if fixed := [p for p in family.parameters if p not in self.extras]:
            yield f"We hold {inline(*fixed)} fixed across examples and candidates."
        for symbol in self.extras:
            name, value = inline(self.generic[symbol]), inline(self.example[symbol])
            if symbol not in problem.varying:
                yield f"One {name} is learned for all the examples."
            elif symbol in problem.learned:
                yield f"The model also predicts {name} for each example, as {value}."
            else:
                yield f"Each example has a known {name} of its own, {value}."
        if walls := problem.split.walls:
            yield (
                f"The density is zero unless {inline(*_chained(map(self.at, walls)))}. A candidate "
                "that breaks this has an infinite loss, and the steps below concern the others."
            )
        elif premises := problem.split.premises:
            yield f"The observations have positive density: {inline(*map(self.at, premises))}."

    def _log_reason(self) -> str:
        """Names the conditions that make the factors of the density positive."""
        split, family = self.problem.split, self.problem.family
        inside = {name for term in terms(split.opened) for name in _under_logs(term)}
        used = [
            self.at(condition)
            for condition in (*family.known, *split.premises)
            if free_names(condition) & inside and _is_bound(condition)
        ]
        return f", as {inline(*_chained(used))}" if used else ", as each factor is positive"

    def _average(self, page: Derivation) -> tuple[Node, Node]:
        """Up to NLL = constant + scale × loss. Returns the names of the NLL and of the loss."""
        problem, n = self.problem, self.notation
        split, nll = problem.split, self.named_loss("NLL")
        log_density = _log(self.density(self.example, n.of_example(n.features)))
        adjective = "average" if self.mean else "total"
        page.say(f"The {adjective} negative log likelihood is")
        page.define(Relation("=", nll, Neg(self.per_example(_log(self.objective(n.likelihood))))))
        page.start(nll).equals(
            Neg(self.reduced(log_density)), "the log of a product of positive factors is a sum"
        )
        page.say("For one example, the density gives")
        page.start(Neg(log_density)).equals(
            self.at(split.whole), "take the log of each factor" + self._log_reason()
        )
        initials = problem.customary.initials if problem.customary and self.mean else ""
        loss = self.named_loss(initials) if split.loss != ZERO else ZERO
        if loss != ZERO:
            page.say(f"Write {inline(loss)} for the {self._words}:")
            page.define(Relation("=", loss, self.reduced(self.at(split.loss))))
        constant = self._constant()
        scaled = multiply([split.scale, loss]) if loss != ZERO else ZERO
        labels = {constant: "constant", split.scale: "scale", loss: "loss"}
        page.start(nll).equals(
            add([constant, scaled]),
            f"{'average' if self.mean else 'sum'} over the examples",
            labels={part: word for part, word in labels.items() if part not in (ZERO, ONE)},
        )
        return nll, loss

    def _constant(self) -> Node:
        """The constant of the whole data set."""
        summands = terms(self.problem.split.constant)
        varying = [t for t in summands if self.at(t.node) != t.node]
        count = Term() if self.mean else Term.of(self.notation.count)
        shared = [count * term for term in summands if term not in varying]
        sums = [self.reduced(self.at(total(varying)))] if varying else []
        return add([*(term.node for term in terms(total(shared))), *sums])

    def _dropping(self) -> str:
        split, unknowns = self.problem.split, inline(*self.unknowns)
        reasons = [f"the constant does not depend on {unknowns}"] * (split.constant != ZERO)
        reasons += [inline(Relation(">", split.scale, ZERO))] * (split.scale != ONE)
        return ", and ".join(reasons) or "the two are equal"

    def _conclude(self, page: Derivation, nll: Node, loss: Node) -> None:
        page.start(self.best("argmax", self.objective(self.notation.likelihood)))
        factor = Div(ONE, self.notation.count) if self.mean else ONE
        page.same_optimisers(
            self.best("argmin", nll),
            f"the log is increasing, and {inline(Relation('<', Neg(factor), ZERO))}",
        )
        page.same_optimisers(self.best("argmin", loss), self._dropping())

    def _move_by_move(self, page: Derivation) -> None:
        split, n = self.problem.split, self.notation
        density = self.at(without_walls(self.problem.family.formula)[0])
        product, logs = self.over("prod", density), self.over("sum", _log(density))
        moves = [
            ("argmax", product, "put in the density"),
            ("argmax", _log(product), "the log is increasing"),
            ("argmax", logs, "the log of a product of positive factors is a sum"),
            ("argmin", Neg(logs), "a change of sign turns maximisers into minimisers"),
        ]
        summands = [
            (split.logs, "take the log of each factor" + self._log_reason()),
            (split.opened, "the log undoes exp, and brings exponents down"),
            (split.whole, "gather the terms"),
            (split.scaled, f"drop the terms that do not depend on {inline(*self.unknowns)}"),
            (split.loss, f"divide by {inline(Relation('>', split.scale, ZERO))}"),
        ]
        moves += [("argmin", self.over("sum", self.at(body)), why) for body, why in summands]
        last = self.reduced(self.at(split.loss))
        moves.append(("argmin", last, f"divide by {inline(Relation('>', n.count, ZERO))}"))
        page.start(line := self.best("argmax", self.objective(n.likelihood)))
        for kind, objective, reason in moves:
            if self.best(kind, objective) != line:
                page.same_optimisers(line := self.best(kind, objective), reason)

    def _result(self) -> str:
        loss = inline(self.at(self.problem.split.loss))
        return f"Maximising the likelihood is minimising the {self._words}, with {loss} for each example."

    def _with_prior(self, page: Derivation, prior: Prior) -> None:
        n, split = self.notation, self.problem.split
        j, d, q, weight = (
            self._fresh(*c) for c in (("j", "k"), ("d", "D"), ("q", "r"), (r"\lambda", r"\alpha"))
        )
        w = indexed(n.weights, (j,))

        def at(node: Node, value: Node = w) -> Node:
            return prior.family.at_residual(node, value)

        def over(kind: str, body: Node) -> Node:
            return Bind(kind, j, (ONE, d), body)

        page.assume(
            *(
                at(c)
                for c in (*prior.family.known, *prior.split.premises)
                if at(c) not in page.assumptions
            )
        )
        page.say(f"Before any data, the {inline(d)} weights are independent, each with the density")
        t = self._fresh("t", "u")
        page.define(Relation("=", Apply(q, (t,)), at(prior.family.formula, t)))
        posterior = multiply([self.objective(n.likelihood), over("prod", Apply(q, (w,)))])
        penalty = over("sum", at(prior.split.loss))
        goal = Add((self.reduced(self.at(split.loss)), multiply([weight, penalty])))
        page.say(
            "The posterior is proportional to likelihood times prior. The penalty will have the weight"
        )
        page.define(
            Relation("=", weight, penalty_weight(self.problem, n.count if self.mean else ONE))
        )
        page.say(
            f"The most probable weights are exactly the minimisers of the penalised {self._words}.",
            role="claim",
        )
        claim = Relation("=", self.best("argmax", posterior), self.best("argmin", goal))
        page.claim(claim, "shown below", role="claim")
        nll, loss = self._average(page)
        page.say("In the same way, for one weight")
        page.start(Neg(_log(Apply(q, (w,))))).equals(
            at(prior.split.whole), "take the log of each factor"
        )
        page.say("The scale must stay until the prior has been added, since it sets their balance.")
        page.start(self.best("argmax", posterior))
        logs = self.per_example(over("sum", _log(Apply(q, (w,)))))
        page.same_optimisers(
            self.best("argmin", subtract(nll, logs)),
            "the log is increasing, and a negative factor turns maximisers into minimisers",
        )
        strength = Term.of(prior.split.scale) / Term.of(n.count if self.mean else ONE)
        balanced = Add((multiply([split.scale, loss]), multiply([strength.node, penalty])))
        page.same_optimisers(
            self.best("argmin", balanced),
            f"the constants do not depend on {inline(*self.unknowns)}",
        )
        page.same_optimisers(
            self.best("argmin", Add((loss, multiply([weight, penalty])))),
            f"divide by {inline(Relation('>', split.scale, ZERO))}",
        )
        page.say(
            f"The prior adds the {prior.name + ' ' * bool(prior.name)}penalty {inline(multiply([weight, penalty]))} to the {self._words}.",
            role="result",
        )


def penalty_weight(problem: Problem, count: Node) -> Node:
    """The prior's scale over the likelihood's, and over n where the loss is a mean."""
    assert problem.prior
    return (
        Term.of(problem.prior.split.scale) / (Term.of(count) * Term.of(problem.split.scale))
    ).node


def _under_logs(term: Term) -> set[str]:
    from symbolic_nll.syntax.tree import walk

    return {
        name
        for node in walk(term.node)
        if isinstance(node, Call) and node.name == "log"
        for name in free_names(node)
    }


def _is_bound(condition: Node) -> bool:
    return isinstance(condition, Relation) and condition.op in ("<", ">")


def _chained(conditions: Iterable[Node]) -> list[Node]:
    """`0 < p` and `p < 1` as one chain."""
    chains: list[Node] = []
    for condition in dict.fromkeys(conditions):
        match chains[-1:], condition:
            case [Relation("<" | "<=", _, middle) as first], Relation("<" | "<=", same, _) if (
                middle == same
            ):
                chains[-1] = call("and", first, condition)
            case _:
                chains.append(condition)
    return chains
