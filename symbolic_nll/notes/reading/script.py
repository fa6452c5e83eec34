"""A document read and not yet judged. This is cheap, and fixes which steps there are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from symbolic_nll.errors import ParseError
from symbolic_nll.notes.names import is_name
from symbolic_nll.notes.reading import documents
from symbolic_nll.notes.reading.documents import Document
from symbolic_nll.notes.reading.links import Link, Reader, kind_of, tree_of
from symbolic_nll.notes.reading.passages import passages
from symbolic_nll.notes.reading.statements import Mark, Statement, sections
from symbolic_nll.notes.reading.text import Text
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.tree import (
    MIRRORED,
    Node,
    Pow,
    Relation,
    Symbol,
    parts,
    slot_names,
    subjects,
)

_PROPERTIES = (
    r"symmetric|invertible|orthogonal|idempotent|positive.definite|random|matri|vector|constant"
)


@dataclass(frozen=True, slots=True)
class Line:
    """A statement with its links, and what the words beside it say of its subject."""

    statement: Statement
    links: Sequence[Link]
    subjects: Sequence[Symbol] = ()  # the symbols that an inline formula names or restricts
    described: Sequence[Relation] = ()
    riders: Sequence[Node] = ()  # the conditions that stand beside it in its display
    is_rider: bool = False
    is_guard: bool = False  # a rider on an index or an argument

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


def read_script(path: Path, assume: Sequence[str], macros: Sequence[Path]) -> Script:
    document = documents.load(path)
    found = passages(document, macros)
    reader, parts = Reader(), []
    for section in sections(found):
        if any(isinstance(item, Mark) and item.kind == "reset" for item in section.items[:1]):
            reader = Reader()
        reader.begin(section, assume)
        items = [item if isinstance(item, Mark) else _line(item, reader) for item in section.items]
        items = _with_riders(items)
        parts.append(Part(items, reader.notation, " ".join(section.prose)))
    formulas = sum(passage.kind in ("inline", "display", "broken") for passage in found)
    return Script(document, parts, assume, formulas)


def is_condition(fact: Relation) -> bool:
    """Whether a relation restricts a name, and does not claim something of a formula."""
    sides = (side.base if isinstance(side, Pow) else side for side in (fact.left, fact.right))
    bounds = fact.op in (*MIRRORED, "!=") and any(isinstance(side, Symbol) for side in sides)
    return bounds or fact.op in ("in", "sim", "is", "perp")


def _line(statement: Statement, reader: Reader) -> Line:
    links = reader.links(statement)
    first = tree_of(statement.chain.members[0].string) if statement.inline else None
    listed = parts(first, "and") if first else ()
    named = [symbol for symbol in listed if isinstance(symbol, Symbol)]
    kind = kind_of(statement) if named else ""
    words = re.findall(_PROPERTIES, kind) or re.findall("positive", kind)
    said = (Symbol(word.replace("matri", "matrix").replace("-", " ")) for word in words)
    return Line(statement, links, named, [Relation("is", s, word) for word in said for s in named])


def _with_riders(items: list[Line | Mark]) -> list[Line | Mark]:
    """A condition after `for`, a comma or a gap in a display belongs to the statement before it."""
    blocks: dict[int, list[int]] = {}
    for i, item in enumerate(items):
        if isinstance(item, Line) and item.links and not item.statement.inline:
            blocks.setdefault(item.statement.block, []).append(i)
    for places in blocks.values():
        main: int | None = None
        for i in sorted(places, key=lambda i: cast(Line, items[i]).links[0].origin):
            line = cast(Line, items[i])
            trees = [
                link.reading.tree for link in line.links if not isinstance(link.reading, ParseError)
            ]
            facts = [
                fact for tree in trees for fact in parts(tree, "and") if isinstance(fact, Relation)
            ]
            join = line.statement.chain.join
            if main is None or not (
                join == "if" or (join == "beside" and all(map(is_condition, facts)))
            ):
                main = i
                continue
            owner = cast(Line, items[main])
            slots = {name for link in owner.links if link.claim for name in slot_names(link.claim)}
            guards = any(subject.name in slots for fact in facts for subject in subjects(fact))
            items[main] = replace(owner, riders=(*owner.riders, *facts))
            items[i] = replace(line, is_rider=True, is_guard=guards)
    return items
