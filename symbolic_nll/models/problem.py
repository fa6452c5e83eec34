"""What is fitted: a family, what is learned, and the split that follows."""

from collections.abc import Iterable
from dataclasses import dataclass

from symbolic_nll.errors import Error
from symbolic_nll.models.family import Family
from symbolic_nll.models.naming import Loss
from symbolic_nll.models.priors import Prior
from symbolic_nll.models.split import Split
from symbolic_nll.models.symbols import named
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Relation, Symbol


@dataclass(frozen=True, slots=True)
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


def parameters_named(names: Iterable[str] | str, family: Family) -> tuple[Symbol, ...]:
    texts = [names] if isinstance(names, str) else names
    symbols = tuple(dict.fromkeys(named(name.strip()) for t in texts for name in t.split(",")))
    for symbol in symbols:
        if symbol not in family.parameters:
            others = ", ".join(map(plain, family.parameters)) or "none"
            raise Error(f"{plain(symbol)} is not a parameter of the model, which has {others}")
    return symbols
