"""Several models side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from symbolic_nll.models.meaning.findings import Finding
from symbolic_nll.models.model import NoiseModel
from symbolic_nll.models.result import Result, derive
from symbolic_nll.models.wording import capitalised, chained, columns, inline
from symbolic_nll.proof.claims import Formula
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.proof.verdict import Status, Verdict
from symbolic_nll.proof.views import markdown_words, plain_words
from symbolic_nll.syntax.tree import Neg, Relation, call

_LEFT_OUT = "–"


@dataclass(frozen=True, repr=False)
class Comparison:
    """The cells are words with $mathematics$. What is short of proved says so."""

    results: tuple[Result, ...]
    header = ("model", "loss", "variance", "convex", "outlier's influence", "best constant")

    @cached_property
    def rows(self) -> list[tuple[str, ...]]:
        return [_row(result) for result in self.results]

    @cached_property
    def derivation(self) -> Derivation:
        """For each model, its split as a checked step and its row in words."""
        page = Derivation("Noise models compared", strict=False)
        for result, (title, _, *cells) in zip(self.results, self.rows, strict=True):
            family, split = result.problem.family, result.problem.split
            page.section(capitalised(title))
            page.assumptions = chained((*family.known, *split.premises))
            page.claim(Relation("=", Neg(call("log", family.formula)), split.whole), "the split")
            found = (
                pair for pair in zip(self.header[2:], cells, strict=True) if pair[1] != _LEFT_OUT
            )
            page.say(" ".join(f"{capitalised(name)}: {cell}." for name, cell in found))
        page.assumptions = []
        return page

    def __str__(self) -> str:
        """One column for each model."""
        cells = [[plain_words(cell) for cell in row] for row in (self.header, *self.rows)]
        return columns(zip(*cells, strict=True) if len(self.rows) < 4 else cells)

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        head, *body = (" | ".join(map(markdown_words, row)) for row in (self.header, *self.rows))
        return "\n".join(
            f"| {line} |" for line in (head, " | ".join(["---"] * len(self.header)), *body)
        )


def compare(sources: Iterable[Result | NoiseModel | Formula]) -> Comparison:
    return Comparison(tuple(s if isinstance(s, Result) else derive(s) for s in sources))


def _row(result: Result) -> tuple[str, ...]:
    meaning, spread = result.meaning, _LEFT_OUT
    if variance := result.model.moments.get("variance"):
        proviso = f" if {inline(*variance.conditions)}" if variance.conditions else ""
        spread = _marked(inline(variance.value) + proviso, variance.verdict)
    return (
        result.model.title or inline(result.model.family.formula),
        inline(result.problem.loss),
        spread,
        _cell(meaning.convex, {True: "yes", False: "no"}),
        _cell(meaning.bounded, {True: "bounded", False: "unbounded"}),
        _cell(meaning.best_constant, {}),
    )


def _cell(finding: Finding | None, words: dict[bool, str]) -> str:
    if finding is None:
        return _LEFT_OUT
    return _marked(words.get(finding.answer, finding.answer), finding.verdict)


def _marked(text: str, verdict: Verdict) -> str:
    return text if verdict.status is Status.PROVED else f"{text} ({verdict.status})"
