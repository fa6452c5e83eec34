"""Expectations: linear, by the tower rule, factored by independence, and integrated for a law.

A random variable is a function of an outcome, which the expectation binds. So nothing that a proof
learns of its value outside, as in a case split, reaches inside.
"""

from dataclasses import dataclass
from functools import cached_property, partial

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONZERO, NULL
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    monomial,
    product,
    times,
    total,
)
from symbolic_nll.kernel.algebra.ring import has_denominator
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import elementary, gaussians
from symbolic_nll.kernel.rules.binders import (
    at,
    inherit_sign,
    is_unevaluated,
    opaque,
    signs_of_mean,
)
from symbolic_nll.kernel.rules.independence import (
    are_apart,
    are_mutual,
    is_of_a_mutual_family,
    twins,
)
from symbolic_nll.kernel.rules.instances import applies, instances
from symbolic_nll.terms.term import (
    ANY,
    INFINITY,
    INTEGER,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Pow,
    Term,
    Variable,
    call,
    replaced,
    substitute,
    walk,
)
from symbolic_nll.terms.work import Undecidable

Law = tuple[Poly, ...]  # empty for the law that the hypotheses speak of
Given = dict[Atom, Poly]  # random variables, and their values


def expectation(nf: Normaliser, term: Bind) -> Poly:
    law = (*sorted({*map(nf.value, term.domain)}, key=Poly.atoms),)
    with nf.ranging(None, None, term.variable.sort, law) as outcome:
        body, name = at(nf, term, outcome.poly), outcome.args[0]
        if has_denominator(body) and not has_denominator(whole := nf.cancel(body)):
            body = whole
        given = _given(nf, law, name)
        for variable, known in (given or {}).items():
            body = nf.quietly(replaced(written(body), term_of(variable), written(known)))
    with nf.reserving(outcome):
        groups = body.by(name).items()
        means = (c * _Mean(nf, m, outcome, law, given).value() if m else c for m, c in groups)
        result = total(means)
    if result.free and not (result.atom and result.atom.kind == "E"):
        nf.facts.about_sums.append(partial(inherit_sign, nf, result, body, name, law))
    return result


def _given(nf: Normaliser, law: Law, name: Variable) -> Given | None:
    """None for another law, and if what is given is no plain random variable."""
    found = {}
    for atom in (each.atom for each in law):
        if atom is None or atom.kind != "given":
            return None
        variable = nf.quietly(replaced(written(atom.args[0]), ANY, name)).atom
        if variable is None or not _is_random(variable):
            return None
        found[variable] = atom.args[1]
    return found


def _is_random(atom: Atom) -> bool:
    return atom.kind in ("symbol", "apply") and bool(atom.args[0].sort.random)


def random_variables(poly: Poly, outcome: Variable) -> set[Atom]:
    return {a for a in poly.deep_atoms() if _is_random(a) and outcome in a.free}


@dataclass
class _Mean:
    """Of one monomial, in which nothing that is given still stands."""

    nf: Normaliser
    m: Monomial
    outcome: Atom
    law: Law
    given: Given | None

    @cached_property
    def name(self) -> Variable:
        name: Variable = self.outcome.args[0]
        return name

    @cached_property
    def body(self) -> Poly:
        return monomial(self.m)

    @cached_property
    def variables(self) -> set[Atom]:
        return random_variables(self.body, self.name)

    def value(self) -> Poly:
        found = self._of_a_sum()
        found = self._of_a_product() if found is None and not self.law else found
        nested = (slot for atom in self.variables for slot in atom.args[2:-1])
        if self.given is not None and not any(self.name in slot.free for slot in nested):
            for rule in (self._tower, self._less_given, self._factored, self._by_law, self._bayes):
                found = rule(self.given) if found is None else found
        if found is None:
            return opaque(self.nf, "E", self.body, self.outcome, *self.law)
        return found

    def _of(self, body: Term, given: Given) -> Term:
        keys = (replaced(term_of(variable), self.name, ANY) for variable in given)
        pairs = (
            call("given", *pair) for pair in zip(keys, map(written, given.values()), strict=True)
        )
        new = self.name.twin(body.free)  # a value may be that at this very outcome
        return Bind("E", new, (*pairs,), substitute(body, {self.name: new}))

    def _of_a_sum(self) -> Poly | None:
        for atom, power in self.m:
            finite = atom.kind == "sum" and not is_unevaluated(atom) and power in range(1, 5)
            if finite and not any(self.name in end.free for end in atom.args[1:3]):
                inner, rest = term_of(atom), written(monomial(times(self.m, ((atom, -1),))))
                assert isinstance(inner, Bind)
                index = inner.variable.twin(rest.free | inner.body.free)
                summand = Mul((rest, substitute(inner.body, {inner.variable: index})))
                mean = Bind("E", self.name, (*map(written, self.law),), summand)
                return self.nf.quietly(Bind("sum", index, inner.domain, mean))
        return None

    def _of_a_product(self) -> Poly | None:
        """E[exp ∑ g(X_i)] = ∏ E[exp g(X_i)], if the members of the family are independent."""
        nf, exponents = self.nf, (a.args[0] * k for a, k in self.m if a.kind == "exp")
        groups = [(monomial(m).atom, c) for m, c in total(exponents).by(self.name).items()]
        sums = [(atom, c) for atom, c in groups if atom and atom.kind == "sum"]
        ranges = {atom.args[1:3] for atom, _ in sums}
        if (
            not len(sums) == len(groups) > 0
            or len(ranges) > 1
            or any(a.kind != "exp" for a, _ in self.m)
        ):
            return None
        ((low, high),) = ranges
        if not isinstance(high, Poly) or self.name in low.free | high.free:
            return None
        with nf.ranging(low, high, INTEGER) as i:
            term = total(nf.put(atom.args[0], atom.args[-1], i.poly) * c for atom, c in sums)
            member, *others = random_variables(term, self.name)
            if others or member.args[2:-1] != (i.poly,) or not is_of_a_mutual_family(nf, member):
                return None
        factor = Bind("E", self.name, (), call("exp", written(term)))
        return nf.quietly(Bind("prod", i.args[0], (written(low), written(high)), factor))

    def _finer(self, atom: Atom, given: Given) -> Given:
        """What an inner expectation is given, if that is all of ours and more, at this outcome."""
        inner = _given(self.nf, atom.args[1:-1], self.name) if atom.kind == "E" else None
        fits = inner and all(known == given.get(v, v.poly) for v, known in inner.items())
        if not (inner and fits and inner.keys() > given.keys()):
            return {}
        return inner if random_variables(atom.poly, self.name) <= inner.keys() else {}

    def _tower(self, given: Given) -> Poly | None:
        """E[Y Z] = E[E[Y | G] Z] for a Z that G determines. A lone E[Y | G] is opened."""
        finer = {atom: self._finer(atom, given) for atom, _ in self.m}
        inner = max(finer, key=lambda atom: len(finer[atom]))
        if not (known := finer[inner]):
            return None
        free = (p for p in self.m if not random_variables(p[0].poly, self.name) <= known.keys())
        if loose := (*free,):
            rest = written(self.body * monomial(loose) ** -1)
            return self.nf.quietly(
                self._of(Mul((rest, self._of(written(monomial(loose)), known))), given)
            )
        if [power for atom, power in self.m if finer[atom] == known] != [1]:
            return None
        opened = self.nf.put(inner.args[0], inner.args[-1], self.outcome.poly)
        return self.nf.quietly(self._of(written(self.body * inner.poly**-1 * opened), given))

    def _less_given(self, given: Given) -> Poly | None:
        for variable in given:
            others = {v: known for v, known in given.items() if v != variable}
            if are_apart(self.nf, self.variables, [variable], others):
                return self.nf.quietly(self._of(written(self.body), others))
        return None

    def _factored(self, given: Given) -> Poly | None:
        """X_i and X_j are one variable where i = j, so that case is taken by itself."""
        nf, variables = self.nf, sorted(self.variables)
        owners = {pair: random_variables(pair[0].poly, self.name) for pair in self.m}
        if len(variables) < 2 or any(self.name in a.free and a.height for a in self.body.atoms()):
            return None
        linear = len(self.m) == 2 and all(a in variables and k == 1 for a, k in self.m)
        for first in variables:
            own = tuple(pair for pair in self.m if first in owners[pair])
            others = self.variables - {first}
            if any(owners[pair] != {first} for pair in own):
                continue
            close = [each for each in twins(nf, variables) if first in each[:2]]
            if any(gap is None for _, _, gap in close):
                return None
            parts = monomial(own), self.body * monomial(own) ** -1
            with nf.scope():
                for _, _, gap in close:
                    nf.facts.learn(gap or ONE, NONZERO)
                is_mutual = not given and are_mutual(nf, variables, linear=linear)
                if not (is_mutual or (not close and are_apart(nf, [first], others, given))):
                    continue
            result = product(nf.quietly(self._of(written(part), given)) for part in parts)
            for a, b, gap in close:
                merged = replaced(written(self.body), term_of(b), term_of(a))
                same = elementary.indicator(nf, gap or ONE, NULL)
                result += same * (nf.quietly(self._of(merged, given)) - result)
            return result
        return None

    def _law_of(self, variable: Atom) -> tuple[Bind, set[Atom]] | None:
        """What averages over it, and the variables that this is given."""
        for fact in instances(self.nf, variable):
            match fact.body:
                case Call("law", (subject, Bind() as mean, *parents)) if applies(self.nf, fact):
                    atoms = {self.nf.quietly(parent).atom for parent in parents}
                    if subject is term_of(variable) and None not in atoms:
                        return mean, {*filter(None, atoms)}
        return None

    def _by_law(self, given: Given) -> Poly | None:
        """A variable is integrated out if its law holds whatever the others are."""
        for variable in sorted(self.variables):
            found = self._law_of(variable)
            if not (found or given):
                found = gaussians.stand_in(self.nf, self.body, variable)
            if found:
                mean, parents = found
                others = (self.variables | given.keys()) - parents - {variable}
                if not are_apart(self.nf, [variable], others, parents):
                    continue
                x = mean.variable.twin(self.body.free | mean.body.free)
                function = replaced(written(self.body), term_of(variable), x)
                density = substitute(mean.body, {mean.variable: x})
                inner = Bind(mean.kind, x, mean.domain, Mul((function, density)))
                closed = self.nf.quietly(self._of(inner, given))
                if parents and not given and not self._is_integrable(mean):
                    raise Undecidable("this expectation may not exist, since a scale is random")
                is_arbitrary = any(name.sort.function for name in function.free)
                if not any(map(is_unevaluated, closed.deep_atoms())):
                    return closed
                if is_arbitrary and mean.domain == (Neg(INFINITY), INFINITY):
                    return closed
                if not is_arbitrary:
                    raise Undecidable(
                        "this expectation is not in the table of integrals, and may not exist"
                    )
        return None

    def _is_integrable(self, law: Bind) -> bool:
        """Signs may cancel at each value of a parameter. A finite square shows that they may."""
        below = (t.right for t in walk(law) if isinstance(t, Div) and self.name in t.right.free)
        inverses = (t for each in below for t in walk(each) if isinstance(t, Div | Pow))
        may_be_large = any(
            isinstance(t, Div) or isinstance(t.right, Neg) for t in inverses if self.name in t.free
        )
        if not may_be_large or not signs_of_mean(self.nf, self.body, self.name, ()) & NEGATIVE:
            return True
        listed, self.nf.conditions = self.nf.conditions, {}
        try:
            self.nf.quietly(self._of(written(self.body**2), {}))
            return not self.nf.conditions
        finally:
            self.nf.conditions = listed

    def _bayes(self, given: Given) -> Poly | None:
        """Given y, the law of what y was drawn from is weighted by the density of y."""
        for variable, known in given.items():
            mean, parents = self._law_of(variable) or (None, set[Atom]())
            others = {v: value for v, value in given.items() if v != variable}
            if mean and parents >= self.variables | others.keys():
                if mean.kind == "normal":
                    weight = gaussians.density(mean, written(known))
                elif any(self.name in end.free for end in mean.domain):
                    continue
                else:
                    weight = substitute(mean.body, {mean.variable: written(known)})
                top = self._of(Mul((written(self.body), weight)), others)
                return self.nf.quietly(Div(top, self._of(weight, others)))
        return None
