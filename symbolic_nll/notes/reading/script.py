"""A document read and not yet judged. This is cheap, and fixes which steps there are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from symbolic_nll.notes.names import is_name
from symbolic_nll.notes.reading import documents
from symbolic_nll.notes.reading.documents import Document
from symbolic_nll.notes.reading.links import Link, Reader, kind_of, tree_of
from symbolic_nll.notes.reading.passages import passages
from symbolic_nll.notes.reading.statements import Mark, Statement, sections
from symbolic_nll.notes.reading.text import Text
from symbolic_nll.notes.settings import Settings
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.tree import Relation, Symbol

_PROPERTIES = (
    r"symmetric|invertible|orthogonal|idempotent|positive.definite|random|matri|vector|constant"
)


@dataclass(frozen=True, slots=True)
class Line:
    """A statement with its links, and what the words beside it say of its subject."""

    statement: Statement
    links: Sequence[Link]
    described: Sequence[Relation]

    def is_step(self, link: Link) -> bool:
        """Inline maths is mostly context. Only an equality between two formulas can be a step."""
        claims = link.claim and link.claim.op == "=" and not is_name(link.claim.left)
        return not link.ignored and bool(claims or not self.statement.inline)


@dataclass(frozen=True, slots=True)
class Part:
    """A section, with the notation that it was read in."""

    items: Sequence[Line | Mark]
    notation: Notation
    words: str

    def opens_with(self, kind: str) -> bool:
        return bool(self.items) and isinstance(self.items[0], Mark) and self.items[0].kind == kind


@dataclass(frozen=True, slots=True)
class Script:
    document: Document
    parts: Sequence[Part]
    assume: Sequence[str]
    formulas: int

    def steps(self) -> Iterator[tuple[Text, int]]:
        """The text of each possible step, and the offset in the document of its sign."""
        for item in (item for part in self.parts for item in part.items):
            if isinstance(item, Line):
                yield from ((link.text, link.origin) for link in item.links if item.is_step(link))
            elif item.kind == "broken":
                yield item.text, item.text.origins[0]


def read_script(path: Path, settings: Settings) -> Script:
    document = documents.load(path)
    found = passages(document, settings.macros)
    reader, parts = Reader(), []
    for section in sections(found):
        if any(isinstance(item, Mark) and item.kind == "reset" for item in section.items[:1]):
            reader = Reader()
        reader.begin(section, settings.assume)
        items = [
            item if isinstance(item, Mark) else Line(item, reader.links(item), [*_described(item)])
            for item in section.items
        ]
        parts.append(Part(items, reader.notation, " ".join(section.prose)))
    formulas = sum(passage.kind in ("inline", "display", "broken") for passage in found)
    return Script(document, parts, settings.assume, formulas)


def _described(statement: Statement) -> Iterator[Relation]:
    kind = kind_of(statement) if statement.inline else ""
    subject = tree_of(statement.chain.members[0].string) if kind else None
    if isinstance(subject, Symbol) and is_name(subject):
        for word in re.findall(_PROPERTIES, kind) or re.findall("positive", kind):
            yield Relation("is", subject, Symbol(word.replace("matri", "matrix").replace("-", " ")))
