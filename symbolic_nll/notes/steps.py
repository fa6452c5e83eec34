"""What `check` finds: one step for each link, and the counts over all of them."""

from collections import Counter
from dataclasses import dataclass, field

from symbolic_nll.notes.formats import as_text
from symbolic_nll.notes.reading.documents import Document, Place
from symbolic_nll.notes.reading.text import Text
from symbolic_nll.proof.verdict import Status, Verdict


@dataclass(frozen=True, slots=True)
class Step:
    """A link with its verdict. `focus` is the offset in the document that a report points at."""

    document: Document = field(repr=False)
    text: Text = field(repr=False)
    focus: int = field(repr=False)
    verdict: Verdict
    suspicion: str | None = None  # the evidence for a second look, in words

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def passes(self) -> bool:
        """Whether it passes a strict check."""
        return self.status in (Status.PROVED, Status.DEFINITION)

    @property
    def place(self) -> Place:
        return self.document.place(self.focus)

    @property
    def extent(self) -> tuple[int, int]:
        """Its first and last offsets, within the cell of its focus."""
        ends = min(self.text.origins), max(self.text.origins)
        first, last = (
            e if self.document.place(e).cell == self.place.cell else self.focus for e in ends
        )
        return first, last

    @property
    def marked(self) -> tuple[int, int]:
        """The first and last offsets of the likely slip, or else the focus."""
        hint = self.verdict.hint
        origins = (
            self.text.origins[hint.span[0] : max(hint.span[1], hint.span[0] + 1)]
            if hint and hint.span
            else ()
        )
        return min(origins, default=self.focus), max(origins, default=self.focus)

    def as_dict(self) -> dict[str, object]:
        first, last = map(self.document.place, self.extent)
        cell = {"cell": first.cell} if first.cell else {}
        where = {"file": str(self.document.path), **cell, "line": first.line, "end_line": last.line}
        return where | self.verdict.as_dict() | {"suspicion": self.suspicion}


@dataclass
class Report:
    """True unless a step is refuted or a file could not be read."""

    steps: list[Step] = field(default_factory=list)
    files: int = 0
    formulas: int = 0
    ignored: int = 0
    errors: list[str] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        self.steps += other.steps
        self.errors += other.errors
        self.files += other.files
        self.formulas += other.formulas
        self.ignored += other.ignored

    @property
    def refuted(self) -> list[Step]:
        return [step for step in self.steps if step.status is Status.REFUTED]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(step.status for step in self.steps)
        each = {str(status): counts[status] for status in Status}
        return {"files": self.files, "steps": len(self.steps), **each, "ignored": self.ignored}

    def __bool__(self) -> bool:
        return not (self.refuted or self.errors)

    def __str__(self) -> str:
        return as_text(self)
