"""A prior on each weight, and the penalty that it gives."""

from dataclasses import dataclass

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.symbols import unused
from symbolic_nll.models.family import Conditions, Family
from symbolic_nll.models.model import NoiseModel, is_name
from symbolic_nll.models.naming import recognised
from symbolic_nll.models.split import Split, split
from symbolic_nll.proof.claims import Formula
from symbolic_nll.syntax.plain import plain

_PENALTIES = {"squared error": "ridge", "absolute error": "lasso"}


@dataclass(frozen=True, slots=True)
class Prior:
    """A density of the residual, in which a weight takes the residual's place."""

    title: str
    family: Family
    split: Split
    name: str

    @staticmethod
    def read(source: Formula, assume: Conditions, taken: set[str]) -> "Prior":
        """A model, its name, or a density in w. A model's parameters give way to `taken` names."""
        if isinstance(source, NoiseModel) or is_name(source):
            model = source if isinstance(source, NoiseModel) else NoiseModel(source)
            family = model.family
            for old in (p for p in model.family.parameters if p.name in taken):
                family = family.with_values({old: unused(taken | family.names, r"\tau", "s", "c")})
        else:
            model = NoiseModel(source, assume, residual="w", label="w'", prediction="w''")
            family = model.family
        if not family.is_additive:
            raise Error(f"a prior is centred on 0, and {plain(family.formula)} has no centre")
        parts = split(family)
        if parts.walls:
            raise Error("a prior that rules some weights out gives a constraint, and no penalty")
        loss = recognised(parts.loss, family)
        return Prior(model.title, family, parts, _PENALTIES.get(loss.name, "") if loss else "")
