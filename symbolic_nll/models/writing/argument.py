"""The argument from a density to its loss, as a derivation in which the kernel checks each step."""

from collections.abc import Iterator

from symbolic_nll.models.algebra.logarithm import without_walls
from symbolic_nll.models.algebra.symbols import indexed, renamed
from symbolic_nll.models.algebra.terms import Term, is_log
from symbolic_nll.models.priors import Prior
from symbolic_nll.models.problem import Problem
from symbolic_nll.models.wording import capitalised, chained, inline
from symbolic_nll.models.writing.setting import Setting
from symbolic_nll.models.writing.shared import Page
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Add,
    Apply,
    Bind,
    Neg,
    Node,
    Relation,
    add,
    call,
    free_names,
    multiply,
    subtract,
    walk,
)

_LOG_OF_PRODUCT = "the log of a product of positive factors is a sum"
_BELOW = "by the steps below"
_SETS = "Both sides are sets, and we assume that an optimum is attained."


def argument(setting: Setting, *, stepwise: bool) -> Derivation:
    problem = setting.problem
    conditions = map(setting.at, (*problem.family.known, *problem.split.premises))
    page = Page(_title(problem), chained(conditions), strict=False)
    _set_up(page, setting)
    if problem.prior:
        _with_prior(page, setting, problem.prior, stepwise)
    elif problem.split.loss == ZERO:
        _average(page, setting, stepwise)
        page.say(
            "The likelihood is the same for every candidate that keeps all the observations in "
            "the support. Each of those is a maximiser: the loss is a constraint.",
            role="result",
        )
    else:
        words, best = _loss_in_words(setting), setting.best("argmax", setting.likelihood)
        page.say(
            f"The maximum-likelihood candidates are exactly the minimisers of the {words}. {_SETS}",
            role="claim",
        )
        page.claim(Relation("=", best, setting.best("argmin", setting.loss)), _BELOW, role="claim")
        _move_by_move(page, setting) if stepwise else _compactly(page, setting)
        page.say(f"To maximise the likelihood, minimise the {words}.", role="result")
    return page


def _title(problem: Problem) -> str:
    if problem.family.is_additive:
        subject = f"{problem.title or 'this'} noise"
    else:
        subject = f"the {problem.title} model" if problem.title else "this model"
    if prior := problem.prior:
        outcome = f" gives the {prior.name} penalty" if prior.name else ""
        return capitalised(f"{subject} with a {prior.title or 'given'} prior{outcome}")
    if problem.customary:
        return capitalised(f"{subject} gives {problem.customary.name}")
    return f"The loss of {subject}"


def _loss_in_words(setting: Setting) -> str:
    customary = setting.problem.customary
    return f"{'mean' if setting.mean else 'total'} {customary.name if customary else 'loss'}"


def _log(node: Node) -> Node:
    return call("log", node)


def _positive(node: Node) -> str:
    return inline(Relation(">", node, ZERO))


def _set_up(page: Page, setting: Setting) -> None:
    problem, notation = setting.problem, setting.notation
    family = problem.family
    output = setting.generic[family.prediction]
    if problem.link:
        raw = inline(Relation("=", family.prediction, output))
        prediction = f"gives {raw}, and predicts {inline(problem.link)}"
    else:
        prediction = f"predicts {inline(output)}"
    page.say(
        f"From the features {inline(notation.features)} a candidate {prediction}. The label "
        f"{inline(notation.label)} then has the "
        + ("probability" if family.support.discrete else "density")
    )
    formula = renamed(family.formula, setting.generic)
    page.define(Relation("=", setting.density(generic=True), formula))
    if setting.definitions:
        page.say(f"For example {inline(notation.index)} we write")
    for definition in setting.definitions:
        page.define(definition)
    independence = (
        f"The {inline(notation.count)} labels are independent given their features, so their "
        "likelihood is a product:"
    )
    page.say(" ".join([*_remarks(setting), independence]))
    page.define(_likelihood(setting))
    page.prove_positive(setting.density())


def _likelihood(setting: Setting) -> Node:
    return Relation("=", setting.likelihood, setting.over("prod", setting.density()))


def _nll(setting: Setting) -> Node:
    average = Neg(setting.shared_out(_log(setting.likelihood)))
    return Relation("=", setting.objective("NLL"), average)


def _remarks(setting: Setting) -> Iterator[str]:
    problem = setting.problem
    if fixed := [p for p in problem.family.parameters if p not in setting.extras]:
        yield f"We hold {inline(*fixed)} fixed across examples and candidates."
    for symbol in setting.extras:
        name, value = inline(setting.generic[symbol]), inline(setting.example[symbol])
        if symbol not in problem.varying:
            yield f"One {name} is learned for all the examples."
        elif symbol in problem.learned:
            yield f"A candidate also predicts {name} for each example, as {value}."
        else:
            yield f"Each example has a known {name} of its own, {value}."
    if walls := problem.split.walls:
        yield (
            f"The density is zero unless {inline(*chained(map(setting.at, walls)))}. A candidate "
            "that breaks this has an infinite loss, and the steps below concern the others."
        )
    if premises := [p for p in problem.split.premises if p not in walls]:
        yield f"The density is positive at the observations: {inline(*map(setting.at, premises))}."


def _openings(setting: Setting) -> list[tuple[Node, str]]:
    """The negative log density of one example, one move at a time."""
    split = setting.problem.split
    logged = {name for node in walk(split.opened) if is_log(node) for name in free_names(node)}
    bounds = [
        setting.at(condition)
        for condition in (*setting.problem.family.known, *split.premises)
        if isinstance(condition, Relation)
        and condition.op in "<>"
        and free_names(condition) & logged
    ]
    proviso = inline(*chained(bounds)) if bounds else "each is positive"
    return [
        (setting.at(split.logs), f"take the log of each factor, as {proviso}"),
        (setting.at(split.opened), "the log undoes exp, and brings exponents down"),
        (setting.at(split.whole), "gather the terms"),
    ]


def _average(page: Page, setting: Setting, stepwise: bool) -> tuple[Node, Node]:
    """Up to NLL = constant + scale × loss. Returns the names of the NLL and of the loss."""
    split, customary = setting.problem.split, setting.problem.customary
    nll, log_density = setting.objective("NLL"), _log(setting.density())
    page.say(f"The {'average' if setting.mean else 'total'} negative log likelihood is")
    page.define(_nll(setting)).from_only(_likelihood(setting), _nll(setting))
    page.start(nll).equals(Neg(setting.reduced(log_density)), _LOG_OF_PRODUCT)

    page.say("For one example, the density gives")
    line: Node = Neg(log_density)
    page.start(line)
    moves = _openings(setting)
    for formula, reason in moves if stepwise else [(moves[-1][0], moves[0][1])]:
        if formula != line:
            page.equals(formula, reason)
        line = formula

    loss: Node = ZERO
    if split.loss != ZERO:
        loss = setting.objective(customary.initials if customary and setting.mean else "")
        page.say(f"Write {inline(loss)} for the {_loss_in_words(setting)}:")
        page.define(Relation("=", loss, setting.loss))
    labels = {setting.constant: "constant", split.scale: "scale", loss: "loss"}
    page.say("The negative log likelihood now falls into its parts:")
    page.start(nll).equals(
        add([setting.constant, multiply([split.scale, loss])]),
        f"{'average' if setting.mean else 'sum'} over the examples",
        labels={part: word for part, word in labels.items() if part not in (ZERO, ONE)},
    )
    return nll, loss


def _compactly(page: Page, setting: Setting) -> None:
    split = setting.problem.split
    nll, loss = _average(page, setting, stepwise=False)
    page.say("The optimum stays where it is at each step:")
    parted = page.steps[-1]
    page.start(setting.best("argmax", setting.likelihood))
    page.from_only(_likelihood(setting), _nll(setting))
    page.same_optimisers(setting.best("argmin", nll), _reversal(setting))
    if parted.verdict:
        page.from_only(parted.claim, assumptions=(*page.assumptions,))
    reasons = {
        f"the constant does not depend on {inline(*setting.unknowns)}": split.constant != ZERO,
        _positive(split.scale): split.scale != ONE,
    }
    because = ", and ".join(reason for reason, used in reasons.items() if used)
    page.same_optimisers(setting.best("argmin", loss), because or "the two are equal")


def _reversal(setting: Setting) -> str:
    factor = inline((-(setting.divisor**-1)).node)
    return f"the log is increasing, and the factor {factor} is negative"


def _move_by_move(page: Page, setting: Setting) -> None:
    split = setting.problem.split
    density = setting.at(without_walls(setting.problem.family.formula)[0])
    product, logs = setting.over("prod", density), setting.over("sum", _log(density))
    summands = [
        *_openings(setting),
        (setting.at(split.scaled), f"drop what does not depend on {inline(*setting.unknowns)}"),
        (setting.at(split.loss), f"divide by {_positive(split.scale)}"),
    ]
    moves = [
        ("argmax", product, "put in the density"),
        ("argmax", _log(product), "the log is increasing"),
        ("argmax", logs, _LOG_OF_PRODUCT),
        ("argmin", Neg(logs), "a change of sign turns maximisers into minimisers"),
        *(("argmin", setting.over("sum", summand), reason) for summand, reason in summands),
        ("argmin", setting.loss, f"divide by {_positive(setting.notation.count)}"),
    ]
    page.start(line := setting.best("argmax", setting.likelihood))
    for kind, objective, reason in moves:
        if setting.best(kind, objective) != line:
            page.same_optimisers(line := setting.best(kind, objective), reason)


def _with_prior(page: Page, setting: Setting, prior: Prior, stepwise: bool) -> None:
    j, size, q = setting.fresh("j", "l", "m"), setting.fresh("d", "D"), setting.fresh("q", "r")
    strength, any_weight = setting.fresh(r"\lambda", r"\alpha"), setting.fresh("t", "u")
    weight, scale = indexed(setting.notation.weights, (j,)), setting.problem.split.scale

    def at(node: Node) -> Node:
        return prior.family.at_residual(node, weight)

    def over(kind: str, body: Node) -> Node:
        return Bind(kind, j, (ONE, size), body)

    conditions = chained(map(at, (*prior.family.known, *prior.split.premises)))
    page.assume(*(condition for condition in conditions if condition not in page.assumptions))
    page.say(f"Before any data, the {inline(size)} weights are independent, each with the density")
    density = prior.family.at_residual(prior.family.formula, any_weight)
    page.define(Relation("=", Apply(q, (any_weight,)), density))
    page.say("The posterior is proportional to the likelihood times this prior. Let")
    page.define(Relation("=", strength, setting.penalty_weight))

    words, belief = _loss_in_words(setting), Apply(q, (weight,))
    best = setting.best("argmax", multiply([setting.likelihood, over("prod", belief)]))
    sizes = over("sum", at(prior.split.loss))
    penalty = multiply([strength, sizes])
    page.say(
        f"The most probable weights are exactly the minimisers of the penalised {words}. {_SETS}",
        role="claim",
    )
    goal = setting.best("argmin", Add((setting.loss, penalty)))
    page.claim(Relation("=", best, goal), _BELOW, role="claim")

    nll, loss = _average(page, setting, stepwise)
    page.say("In the same way, for one weight")
    page.start(Neg(_log(belief))).equals(at(prior.split.whole), "take the log of each factor")
    page.say("The scale stays until the prior has been added, since it sets their balance:")
    unscaled = multiply([(Term.of(prior.split.scale) / setting.divisor).node, sizes])
    page.start(best)
    for objective, reason in {
        subtract(nll, setting.shared_out(over("sum", _log(belief)))): _reversal(setting),
        add([multiply([scale, loss]), unscaled]): (
            f"the constants do not depend on {inline(*setting.unknowns)}"
        ),
        add([loss, penalty]): f"divide by {_positive(scale)}" if scale != ONE else "by definition",
    }.items():
        page.same_optimisers(setting.best("argmin", objective), reason)
    name = " ".join(filter(None, (prior.name, "penalty")))
    page.say(f"The prior adds the {name} {inline(penalty)} to the {words}.", role="result")
