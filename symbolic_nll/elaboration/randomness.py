"""Which names an expectation may average over: all that nothing shows to be constant.

That some of them are constant after all, as the a of E[aX] is, is a custom.
"""

from collections.abc import Callable, Sequence

from symbolic_nll.elaboration.census import Census
from symbolic_nll.elaboration.spelling import (
    family,
    head_of,
    is_capital,
    is_estimate,
    operands,
    scripts_of,
    stem,
    varied_by,
)
from symbolic_nll.elaboration.statements import Statement, declared, is_a_shape
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import is_bold, letter_of, readable
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MOMENTS,
    Apply,
    Bind,
    Call,
    Mul,
    Node,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_moment,
    parts,
    subtract,
    walk,
)
from symbolic_nll.terms.work import Undecidable

_RANDOM = ("random", "discrete", "random vector", "independent", "uncorrelated", "iid")
_PROCESSES = {*"BNWXYZ", "epsilon", "eta", "xi"}
_LIKELY, _POSSIBLE = {*"RSTUVWXYZ", "epsilon"}, {"x", "y", "z", "u", "e", "eta", "xi"}


def random_names(
    goal: Node, facts: Sequence[Statement], census: Census, margin: Margin
) -> set[str]:
    """By their families."""
    bodies = [fact.body for fact in facts]
    moments = [node for node in walk(goal, *bodies) if is_moment(node)]
    measures = {moment.args[MOMENTS[moment.name] :] for moment in moments}
    stated = {*map(family, declared(facts, *_RANDOM))}
    fixed = {
        family(name)
        for fact in facts
        for name in declared([fact], "constant")
        if is_general(name, fact)
    }
    fixed |= {
        family(name) for node in walk(goal) if not is_moment(node) for name in varied_by(node)
    }
    parameters: list[Symbol | Apply] = []
    for body in bodies:
        match body:
            case Relation("sim", left, right):
                stated.update(map(family, operands(left)))
                parameters += operands(right)
                _note_shape(left, right, census, margin)
            case Relation("perp"):
                stated.update(map(family, operands(body)))
            case Relation("=") if any(map(is_moment, walk(body))):
                parameters += _equal_to_moments(body)
                _note_variables(body, goal, margin)
    conditioned = (arg for m in moments for arg in m.args if getattr(arg, "name", "") == "given")
    given = (each for arg in conditioned for each in arg.children[1:])
    subjects = [operands(each)[0] for each in given if operands(each)]
    stated.update(map(family, subjects))
    if any(head_of(name).name.startswith(r"\mathcal") for name in subjects[1:]):
        margin.unknown("what is given may be σ-fields, one within another")
    fixed |= {family(name) for name in parameters if not _looks_random(name)} - {
        family(name) for moment in moments for name in _wholly_among(moment, parameters)
    }
    if len(measures) > 1:
        margin.unknown("the expectations may be under different distributions")
    if measures != {()}:
        if any(isinstance(body, Relation) and body.op == "sim" for body in bodies):
            margin.unknown("an expectation may be tied to a density")
    elif any(isinstance(node, Bind) and node.kind == "int" for node in walk(goal)):
        margin.unknown("an expectation may be tied to a density")

    def is_open(name: Symbol | Apply) -> bool:
        if family(name) in stated or family(head_of(name)) in stated:
            return True
        is_count = (
            head_of(name).name in census.counts | census.bound or head_of(name).name[0] == "#"
        )
        is_function = isinstance(name, Apply) and not (_is_process(name) or name in alone)
        is_fixed = not fixed.isdisjoint((family(name), family(head_of(name))))
        return not (is_count or is_function or is_fixed)

    def may_vary(name: Node) -> bool:
        if isinstance(name, Apply):
            return _is_process(name) or family(name) in stated
        return family(name) not in fixed

    # Whoever averages f(c) does not take it for a constant.
    alone = {n for m in moments for n in operands(m) if not any(map(may_vary, operands(m)))}
    averaged = {*map(family, (name for moment in moments for name in _drawn_by(moment)))}
    groups: list[dict[str, Symbol | Apply]] = []
    for moment in moments:
        count = MOMENTS[moment.name]
        if any(
            isinstance(arg, Symbol) and arg.name in census.counts for arg in moment.args[:count]
        ):
            raise Undecidable(f"the number of terms in {plain(moment)} seems random")
        names = {family(name): name for name in operands(moment) if is_open(name)}
        if drawn := _drawn_by(moment):
            _hold(
                [name for key, name in names.items() if key not in averaged], drawn, stated, margin
            )
        else:
            groups.append(names)
    stated |= averaged
    if counted := stated & census.counts:
        raise Undecidable(f"the number of terms, {readable(min(counted))}, is random")
    every = {key: name for group in groups for key, name in group.items()}
    for _ in bodies:  # a name that is compared with a random one may be random too
        for body in bodies:
            related = {family(n): n for n in operands(body, averaged=False) if is_open(n)}
            every = related | every if related.keys() & (every.keys() | stated) else every
    outside = {*map(family, operands(goal, averaged=False))}
    outside |= {
        family(b.left)
        for b in bodies
        if isinstance(b, Relation) and len(b.right.children) == 2 and is_a_shape(b.right)
    }
    usual = stated.union(*(_usually_random(group, stated, outside) for group in groups))
    for key, name in every.items():
        if key not in usual:
            margin.custom(saying(head_of(name), "constant"))
    return {*every, *stated} - {""}


def _drawn_by(moment: Call) -> list[Node]:
    measures = moment.args[MOMENTS[moment.name] :]
    return [name for measure in measures for name in parts(children(measure)[1], "tuple")]


def _hold(
    others: Sequence[Symbol | Apply], drawn: Sequence[Node], stated: set[str], margin: Margin
) -> None:
    """Under E_x, that the other names do not move with x is a guess."""
    stems = {stem(name) for each in drawn for name in free_names(each)}
    for name in others:
        if family(name) in stated or stem(head_of(name).name) in stems:
            raise Undecidable(f"cannot tell how {plain(name)} depends on {plain(drawn[0])}")
        margin.guess(saying(head_of(name), "constant"))


def _is_process(name: Apply) -> bool:
    return is_estimate(name.function.name) or letter_of(name.function.name) in _PROCESSES


def _looks_random(name: Symbol | Apply) -> bool:
    """A look never makes a name constant. It only keeps it from being taken for one."""
    head = head_of(name).name
    return is_estimate(head) or letter_of(head) in _LIKELY | _POSSIBLE


def _equal_to_moments(equation: Node) -> list[Symbol | Apply]:
    """The μ of E[X] = μ. An equation between random values fixes nothing."""
    inside = {*map(family, operands(Call("and", (*filter(is_moment, walk(equation)),))))}
    outside = [*operands(equation, averaged=False)]
    given = any(isinstance(node, Call) and node.name == "given" for node in walk(equation))
    return [] if given or inside & {*map(family, outside)} else outside


def _note_variables(equation: Node, goal: Node, margin: Margin) -> None:
    """E[exp(tX)] = exp(t²/2) may be meant for every t."""
    inside = operands(Call("and", (*filter(is_moment, walk(equation)),)))
    for name in {*inside} & {*operands(equation, averaged=False)} - {*operands(goal)}:
        if not _looks_random(name):
            margin.unknown(f"{plain(equation)} may be meant for every {plain(name)}")


def _wholly_among(moment: Call, names: Sequence[Node]) -> list[Symbol | Apply]:
    """Whoever writes Var(θ) does not take θ for a constant."""
    own = [*operands(moment)]
    return own if all(name in names for name in own) else []


def _note_shape(subject: Node, law: Node, census: Census, margin: Margin) -> None:
    names = free_names(law)
    is_multivariate = any(map(is_bold, names)) or names & {"I", r"\Sigma"}
    if is_multivariate and not (census.has_arrays or any(map(is_bold, free_names(subject)))):
        margin.guess(saying(subject, "scalar"))


def is_general(name: Node, fact: Statement) -> bool:
    """Whether what is said of this member is said of its whole family."""
    scripts = scripts_of(name)
    return not fact.guard and len({*scripts} & {*fact.variables}) == len(scripts)


def _usually_random(
    group: dict[str, Symbol | Apply], stated: set[str], outside: set[str]
) -> set[str]:
    """Under one expectation: what stands nowhere else, and looks the part."""
    letters = {key: letter_of(head_of(name).name) for key, name in group.items()}
    likely = {
        key
        for key, name in group.items()
        if letters[key] in _LIKELY or is_estimate(head_of(name).name)
    }
    possible = {key for key in group if letters[key] in _POSSIBLE or is_capital(key.rstrip("_^"))}
    if sure := (likely | possible) - outside - stated:
        return sure if likely & sure or not group.keys() & stated else set()
    if group.keys() & stated:
        return set()
    return group.keys() - outside or likely or possible


def as_means(moment: Call, turned: Callable[[Node], Node] = lambda node: node) -> Node:
    """A variance or covariance, as E[XY] - E[X] E[Y]."""
    count = len(moment.args) if moment.name == "Cov" else 1
    measure = moment.args[MOMENTS[moment.name] :] or tuple(filter(_is_measure, moment.args[:count]))
    *values, last = (arg for arg in moment.args if arg not in measure)
    second, *given = last.args if isinstance(last, Call) and last.name == "given" else (last,)
    first = (*values, second)[0]
    product, left, right = (
        call("E", call("given", each, *given) if given else each, *measure)
        for each in (Mul((first, turned(second))), first, second)
    )
    return subtract(product, Mul((left, turned(right))))


def _is_measure(node: Node) -> bool:
    return isinstance(node, Call) and node.name == "measure"
