"""The way back: from a loss to the noise that it assumes, or the reason that there is none."""

from dataclasses import dataclass, replace

from symbolic_nll.errors import NotADensityError
from symbolic_nll.models.algebra.conditions import follows
from symbolic_nll.models.algebra.symbols import free_symbols, mentions, named, renamed, unused
from symbolic_nll.models.algebra.terms import Term, is_log, product, terms, total
from symbolic_nll.models.catalogue import CATALOGUE
from symbolic_nll.models.checks.normalising import divided, mass_of
from symbolic_nll.models.checks.scan import divergence
from symbolic_nll.models.family import Conditions, Family, listed, read_family
from symbolic_nll.models.model import NoiseModel, built_in, is_name, key_among
from symbolic_nll.models.naming import LOSSES, fixed_parts, recognised
from symbolic_nll.models.split import split
from symbolic_nll.models.wording import chained, inline
from symbolic_nll.proof.claims import Formula, read_with
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.proof.judgement import decide
from symbolic_nll.proof.views import plain_words
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import ONE, Apply, Call, Neg, Node, Pow, Relation, Symbol, add, call


@dataclass(frozen=True, repr=False)
class Origin:
    """`model` is None where no density was found with the loss as its negative log."""

    model: NoiseModel | None
    reason: str
    derivation: Derivation

    def __repr__(self) -> str:
        return f"<Origin: {self.reason}>"

    def __str__(self) -> str:
        return str(self.derivation)

    def _repr_markdown_(self) -> str:
        return self.derivation._repr_markdown_()


def noise_for(
    loss: Formula,
    assume: Conditions = (),
    support: Formula | None = None,
    *,
    residual: str | None = None,
    label: str | None = None,
    prediction: str | None = None,
) -> Origin:
    """`loss` is a name such as "huber", or a formula in y and mu, or in the residual r."""
    conditions = listed(assume)
    if is_name(loss):
        keyed = {known.key: known for known in LOSSES if known.key}
        known = keyed[key_among("loss", loss, keyed)]
        loss, residual = formula(known.formula), "r"
        if known.given:
            loss = renamed(loss, {Symbol("a"): free_symbols(formula(known.given))[0]})
            conditions.append(known.given)
    elif not residual and not mentions(read_with(loss, conditions)[0].tree, named(label or "y")):
        residual = "r"
    names = {"residual": residual, "label": label, "prediction": prediction}
    return _origin(read_family(loss, conditions, support, **names))


def _origin(given: Family) -> Origin:
    loss, customary = given.formula, recognised(given.formula, given)
    title = f"The noise behind {customary.name if customary else 'this loss'}"
    model = None if given.is_additive else _built_in_with(given)
    page = Derivation(title, chained((model.family if model else given).known), strict=False)
    page.say(f"We look for a density whose negative log is {inline(loss)} plus a constant.")
    if model:
        page.say(f"The {model.title} density is one:")
        return _confirmed(page, model, split(model.family).whole)

    family = replace(given, formula=_exp_of_minus(loss))
    page.say(f"Such a density is proportional to {inline(family.formula)}.")

    def refused(reason: str) -> Origin:
        # A constant may vary with the label, unless the noise is a density of the residual.
        verdict = "No noise model gives" if given.is_additive else "No model was found for"
        page.say(reason := f"{verdict} this loss: {reason}.", role="result")
        return Origin(None, plain_words(reason), page)

    if family.support.is_unbounded and (bound := _upper_bound(given)):
        page.claim(Relation("<=", loss, bound), "the loss levels off")
        return refused(
            f"it is at most {inline(bound)}, so the density would stay above a positive number "
            "everywhere and have infinite mass"
        )
    try:
        mass = mass_of(family)
    except NotADensityError:
        return refused(f"exp(-loss) has infinite mass, as {divergence(family)}")
    page.claim(Relation("=", family.support.total(family.formula), mass), "its total mass")
    if mentions(mass, given.prediction):
        return refused(
            f"the mass depends on {inline(given.prediction)}, so its log would join the loss"
        )
    page.say("Dividing by the mass gives")
    return _confirmed(page, NoiseModel(divided(family, mass)), add([call("log", mass), loss]))


def _built_in_with(loss: Family) -> NoiseModel | None:
    """Where the constant holds the label, as log y! does, the loss alone does not show it."""
    for key in CATALOGUE:
        family = built_in(key)
        fits = not loss.support.conditions or family.support.conditions == loss.support.conditions
        if fits and family.scalar and not family.is_additive and not family.parameters:
            parts = split(family)
            if parts.scale == ONE and follows(
                Relation("=", parts.loss, loss.formula), family.known
            ):
                return NoiseModel(key)
    return None


def _confirmed(page: Derivation, model: NoiseModel, negative_log: Node) -> Origin:
    family = model.family
    density = Apply(unused(family.names, "p", "q"), (family.label, family.prediction), "|")
    page.define(Relation("=", density, family.formula))
    page.say("Its negative log is the loss plus a constant:")
    page.claim(
        Relation("=", Neg(call("log", density)), negative_log), "take the log of each factor"
    )
    page.say("Minimising the loss is maximum likelihood under this density.", role="result")
    return Origin(model, f"the density is {plain(family.formula)}", page)


def _exp_of_minus(loss: Node) -> Node:
    powers, rest = [], []
    for term in terms(loss):
        match term.part(is_log).powers:
            case ((Call(_, (inner,)) as log, 1),):
                weight = term / Term.of(log)
                size = (weight if weight.coefficient > 0 else -weight).node
                power = Term.of(inner if size == ONE else Pow(inner, size))
                powers.append(power ** (-1 if weight.coefficient > 0 else 1))
            case _:
                rest.append(-term)
    return product([*powers, Term.of(call("exp", total(rest)) if rest else ONE)]).node


def _upper_bound(loss: Family) -> Node | None:
    guesses = dict.fromkeys([ONE, *fixed_parts(loss.formula, loss.label, loss.prediction)])
    proved = (g for g in guesses if decide(Relation("<=", loss.formula, g), loss.known))
    return next(proved, None)
