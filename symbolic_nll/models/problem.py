"""What is fitted: a family, what is learned, and the split that follows."""

from collections.abc import Iterable
from dataclasses import dataclass

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.symbols import named
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.models.family import Family, listed
from symbolic_nll.models.naming import Loss
from symbolic_nll.models.priors import Prior
from symbolic_nll.models.split import Split
from symbolic_nll.syntax.names import without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Node, Relation, Symbol


@dataclass(frozen=True, slots=True, eq=False)
class Problem:
    """`varying` parameters have a value for each example, which is known unless `learned`."""

    title: str
    family: Family
    learned: tuple[Symbol, ...]
    varying: tuple[Symbol, ...]
    link: Relation | None
    prior: Prior | None
    split: Split
    customary: Loss | None

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return (*self.family.parameters, *(self.prior.family.parameters if self.prior else ()))

    @property
    def loss(self) -> Node:
        return self.split.within_walls(self.split.loss)

    @property
    def penalty_weight(self) -> Term:
        """The factor of a prior's penalty beside the sum of the losses: the ratio of the scales."""
        assert self.prior
        return Term.of(self.prior.split.scale) / Term.of(self.split.scale)


def parameters_named(names: Iterable[str] | str, family: Family) -> tuple[Symbol, ...]:
    bold = {Symbol(without_bold(p.name), p.sub): p for p in family.parameters}
    typed = (named(name.strip()) for text in listed(names) for name in text.split(","))
    symbols = tuple(dict.fromkeys(bold.get(symbol, symbol) for symbol in typed))
    for symbol in symbols:
        if symbol not in family.parameters:
            others = ", ".join(map(plain, family.parameters)) or "none"
            raise Error(f"{plain(symbol)} is not a parameter of the model, which has {others}")
    return symbols
