"""Hypotheses in normal form. An equation is solved for one of its atoms, which then disappears."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeGuard

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, NONZERO, NULL
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Atom, Poly, product
from symbolic_nll.kernel.algebra.signs import Contradiction, Facts
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules import matrices
from symbolic_nll.kernel.rules.instances import applies, instances
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES, Fact
from symbolic_nll.terms.term import INTEGER, Bind, Call, Member, Relation, Term, Variable, walk
from symbolic_nll.terms.work import Allowance, TooLarge, Undecidable, Undefined, spend

_NOTED = {"whole", "among", *MATRIX_PROPERTIES}
WORK_FOR_A_HYPOTHESIS = 1500
FEW_TERMS = 4  # of an equation that is worth testing for a contradiction
MAX_NESTED_INSTANCES = 3  # x_i < x_{i+1} brings in new members without end


def take_in(nf: Normaliser) -> None:
    """A hypothesis is defined, since it holds. The facts of a case are ours, and may not be."""
    ground = nf.sequent.ground
    for fact in ground:
        _note(nf, fact)
    _assume_ground(nf)
    for fact in (*ground, *nf.case):
        if _is_of_arrays(fact):
            with _unless_stuck():
                matrices.assume(nf, fact)
    guarded = (f for f in nf.sequent.facts if f.guard and not f.variables)
    implied = [fact.body for fact in guarded if applies(nf, fact)]
    for fact in implied:
        _note(nf, fact)
    if implied:
        nf.case = (*nf.case, *implied)
        _assume_ground(nf)
    for equation in filter(_is_equation, (*ground, *nf.case)):
        if equation.left.is_array:
            matrices.assume(nf, equation)
        else:
            with _unless_stuck():
                _solve(nf, nf.value(equation.left) - nf.value(equation.right))
        # What was known of the solved atom is now known of its value.
        nf.facts = Facts(nf)
        _assume_ground(nf)
    for atom in list(nf.solved):
        instantiate(nf, atom)
    _assume_ground(nf, equations=True)


def _assume_ground(nf: Normaliser, *, equations: bool = False) -> None:
    for mode, group in ((Mode.ASSUME, nf.sequent.ground), (Mode.IGNORE, nf.case)):
        with nf.under(mode, {}):
            for fact in sorted(group, key=_difficulty):
                if _is_equation(fact) == equations:
                    spend(fact.size)
                    is_heavy = group is nf.case or any(isinstance(t, Bind) for t in walk(fact))
                    work = (WORK_FOR_A_HYPOTHESIS + 30 * fact.size) * (10 if is_heavy else 1)
                    with suppress(TooLarge), Allowance(work):
                        _assume(nf, fact)


def _difficulty(fact: Term) -> tuple[bool, bool]:
    """Counts come first and then single names, since the sign of all else may rest on theirs."""
    return any(name.sort is not INTEGER for name in fact.free), len(fact.free) > 1


def _is_of_arrays(fact: Term) -> bool:
    """Apart from equations, which are taken in last."""
    if isinstance(fact, Relation):
        return fact.op == "!=" and fact.left.is_array
    return isinstance(fact, Call) and fact.name in MATRIX_PROPERTIES


def _is_equation(fact: Term) -> TypeGuard[Relation]:
    return isinstance(fact, Relation) and fact.op == "="


@contextmanager
def _unless_stuck() -> Iterator[None]:
    """A hypothesis that is not used cannot make a proof wrong."""
    try:
        yield
    except TooLarge:
        raise
    except Undecidable:
        pass


def _assume(nf: Normaliser, fact: Term) -> None:
    with _unless_stuck():
        if isinstance(fact, Call) and fact.name == "defined":
            matrices.any_value(nf, fact.args[0])
        else:
            nf.assume(fact)


def _note(nf: Normaliser, fact: Term) -> None:
    """What a hypothesis says of one name. y**2 is y in {0, 1}, and is 1 in {-1, 1}."""
    match fact:
        case Call(word, (Call("array", (name, _, _)),)) if word in MATRIX_PROPERTIES:
            if (atom := nf.quietly(name).atom) is not None:
                nf.properties.setdefault(atom, set()).update({word}, MATRIX_PROPERTIES[word])
        case Call("whole" | "among", (Variable() | Member() as name, *values)):
            if (atom := nf.quietly(name).atom) is None:
                return
            members = [*map(nf.quietly, values)]
            if all(map(nf.is_integer, members)):
                nf.whole.add(atom)
            if values:
                nf.finite[atom] = (*values,)
            if {*members} in ({ZERO, ONE}, {-ONE, ONE}):
                atom.power_rule = (2, atom.poly if ZERO in members else ONE, False)


def _solve(nf: Normaliser, difference: Poly, among: frozenset[Variable] = frozenset()) -> None:
    if len(difference.terms) <= FEW_TERMS and not nf.facts.signs(difference) & NULL:
        raise Contradiction
    if not nf.factor(difference)[0]:
        return
    factors = nf.factor(difference)[1].items()
    core = product(f for f, power in factors if power > 0 and not nf.facts.has(f, NONZERO))
    candidates = [atom for atom in core.atoms() if atom.free and among <= atom.free]
    candidates = [atom for atom in candidates if atom.kind not in ("base", "exp", "holds")]
    candidates.sort(
        key=lambda a: (nf.is_integer(a.poly), a.kind != "symbol" or len(a.args) > 2, -a)
    )
    moments = sorted((a for a in candidates if a.kind == "E"), key=lambda atom: -_degree(atom))
    for atom in (*moments, *candidates):
        line = core.coefficients(atom, deep=True)
        if line and len(line) == 2 and nf.facts.has(line[1], NONZERO):
            nf.solved[atom] = written(nf.divide(-line[0], line[1]))
            return
    for atom in candidates:
        row = core.coefficients(atom, deep=True)
        if row and row[-1].number and not any(row[1:-1]) and not atom.power_rule:
            atom.power_rule = (len(row) - 1, nf.divide(-row[0], row[-1]), False)
            return


def _degree(moment: Atom) -> Any:
    return sum(power for m in moment.args[0].terms for _, power in m)


def instantiate(nf: Normaliser, atom: Atom) -> None:
    """Learn, in the present scope, what quantified hypotheses say of this member."""
    depth = nf.memo.get("instances", 0)
    nf.memo["instances"] = depth + 1
    try:
        for fact in instances(nf, atom) if depth < MAX_NESTED_INSTANCES else ():
            match fact.body:
                case Relation("=") if _is_of_means(fact.body) and nf.memo.get("solving"):
                    pass  # to ask for the sign of a mean brings in another member
                case Relation() | Call("among") if applies(nf, fact):
                    with nf.under(Mode.IGNORE, {}), suppress(Undefined):
                        _assume(nf, fact.body)
    finally:
        nf.memo["instances"] = depth


def _is_of_means(fact: Term) -> bool:
    return any(isinstance(term, Bind) and term.kind == "E" for term in walk(fact))


def of_entry(nf: Normaliser, atom: Atom) -> None:
    """Learn what is assumed of every entry of an array, at the indices of this one."""
    for fact in nf.sequent.ground:
        if isinstance(fact, Bind) and not atom.args[0].free.isdisjoint(fact.free):
            low, high = map(nf.quietly, fact.domain)
            for k in atom.args[1:]:
                if all(nf.facts.has(gap, NONNEGATIVE) for gap in (k - low, high - k)):
                    with nf.under(Mode.IGNORE, {fact.variable: k}), suppress(Undefined):
                        _assume(nf, fact.body)


def on_first_sight(nf: Normaliser, atom: Atom) -> None:
    """What is noted or solved here outlives the present scope, so it may not lean on that."""
    for fact in instances(nf, atom):
        equation = _is_equation(fact.body) and not nf.memo.get("solving")
        noted = isinstance(fact.body, Call) and fact.body.name in _NOTED
        if noted and not fact.guard:
            _note(nf, fact.body)
        elif noted or equation:
            with _in_any_scope(nf, atom), _unless_stuck():
                if applies(nf, fact):
                    _note(nf, fact.body) if noted else _solve_instance(nf, fact)


def _solve_instance(nf: Normaliser, fact: Fact) -> None:
    left, right = fact.body.children
    bound = frozenset(variable for variable in fact.free if variable in nf.gaps)
    nf.memo["solving"] = True
    try:
        if not left.is_array:
            _solve(nf, nf.value(left) - nf.value(right), bound)
    finally:
        nf.memo["solving"] = False


@contextmanager
def _in_any_scope(nf: Normaliser, atom: Atom) -> Iterator[None]:
    """With only what is known wherever this atom stands: the hypotheses, and its ranges."""
    with nf.under(Mode.IGNORE, {}), nf.scope():
        nf.facts = Facts(nf)
        for fact in (*nf.sequent.ground, *nf.case):
            if not (_is_equation(fact) or any(isinstance(term, Bind) for term in walk(fact))):
                _assume(nf, fact)
        for variable, gaps in list(nf.gaps.items()):
            for poly, mask in gaps if variable in atom.free else ():
                nf.facts.learn(poly, mask)
        yield
