"""Statements to links: two neighbouring members with their sign, read as one relation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symbolic_nll.errors import ParseError
from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.reading.statements import Mark, Section, Statement
from symbolic_nll.notes.reading.text import Text
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.grammar.symbols import key_of
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.parser import Reading, parse, read
from symbolic_nll.syntax.tree import Apply, Bind, Node, Relation

_DECORATED = re.compile(
    r"\\(?:overset|stackrel|underset).*?\{?\s*([^{}\s\\]|\\[a-z]+)\s*\}?\Z", re.DOTALL
)
_INTENTS = {"define": r":|≔|coloneqq|triangle|doteq|def|Delta|leftarrow|gets", "pose": r"!|\?|set"}


@dataclass(frozen=True, slots=True)
class Link:
    """`intent` is what its sign shows: define, pose (as an equation to solve), cite, or nothing.

    The link between two bare objectives has no sign, and the intent `objective`.
    """

    text: Text
    sign: int  # the offset in `text`
    reading: Reading | ParseError
    intent: str = ""
    ignored: bool = False

    @property
    def origin(self) -> int:
        """Where its sign stands in the document."""
        return self.text.origins[self.sign]

    @property
    def claim(self) -> Relation | None:
        tree = None if isinstance(self.reading, ParseError) else self.reading.tree
        return tree if isinstance(tree, Relation) else None


@dataclass(slots=True)
class _Names(Notation):
    """A name that the document has introduced as a function stays one, wherever it can."""

    introduced: set[str] = field(default_factory=set)

    def is_function(self, key: str, *, bare_argument: bool) -> bool:
        known = key in self.introduced and (bare_argument or key not in self.quantities)
        known |= bare_argument and letter_of(key) in ("p", "q", "P", "H")
        return known or Notation.is_function(self, key, bare_argument=bare_argument)


class Reader:
    """Reads a document section by section, since a letter's job may change between them."""

    def __init__(self) -> None:
        self.notation = _Names()
        self._last: Text | None = None  # the end of the last display
        self._objective: Text | None = None

    def begin(self, section: Section, given: Sequence[str]) -> None:
        """See how the whole section uses its names, before anything in it is read in earnest."""
        self.notation = _Names(introduced=self.notation.introduced)
        self._objective = None
        comments = (
            i for i in section.items if isinstance(i, Mark) and i.kind in ("assume", "define")
        )
        told = [*given, *(comment.text.string for comment in comments)]
        statements = [item for item in section.items if isinstance(item, Statement)]
        heads = [text.partition("=")[0] for text in told if "=" in text]
        for statement in statements:
            first = statement.chain.members[0].string
            if statement.chain.signs:
                heads.append(first)
            elif statement.inline and re.search("function|density", kind_of(statement)):
                heads.append(f"{first}(x)")
        for applied in map(tree_of, heads):
            if isinstance(applied, Apply):
                self.notation.introduced.add(key_of(applied.function))
        formulas = (s.chain.members for s in statements if s.chain.signs or not s.inline)
        for text in (*told, *(member.string for members in formulas for member in members)):
            self._read(text)

    def links(self, statement: Statement) -> list[Link]:
        members, signs = list(statement.chain.members), statement.chain.signs
        if statement.is_exact and members[0] and not signs:
            return [Link(members[0], 0, self._read(members[0].string), "", 0 in statement.ignored)]
        if not statement.inline:
            members[0] = members[0] or self._last or members[0]
            self._last = members[-1] if statement.chain.join not in ("where", "if") else self._last
            if objective := self._objectives(members):
                return [replace(objective, ignored=bool(statement.ignored))]
        return list(self._links(members, signs, statement.ignored))

    def _objectives(self, members: list[Text]) -> Link | None:
        """The link from the last argmin or argmax to one that stands alone."""
        if not re.search(r"arg.{0,20}m(?:in|ax)", members[-1].string[:80]):
            return None
        tree = self._read(members[-1].string)
        if isinstance(tree, ParseError) or not isinstance(tree.tree, Bind):
            return None
        last, self._objective = self._objective, members[-1]
        if last is None or len(members) > 1:
            return None
        sign = Text.at("=", members[0].origins[0])
        (link,) = self._links([last, members[0]], [sign], frozenset())
        return replace(link, intent="objective")

    def _links(
        self, members: list[Text], signs: list[Text], ignored: frozenset[int]
    ) -> Iterator[Link]:
        for i, ((left, right), sign) in enumerate(zip(pairwise(members), signs, strict=True)):
            written = sign.string
            bare = found[1] if (found := _DECORATED.match(written)) else written
            bare = bare if "_" in bare else bare.strip("{ }")
            bare = "=" if bare in (r"\leftarrow", r"\gets") else bare
            space = Text.at(" ", sign.origins[0])
            text = Text.join([left, space, Text.at(bare, sign.origins[0]), space, right])
            remark = written[len(r"\overset") : found.start(1)] if found else written
            shown = (intent for intent, marks in _INTENTS.items() if re.search(marks, remark))
            intent = next(shown, "cite" if found else "")
            yield Link(text, len(left) + 1, self._read(text.string), intent, i + 1 in ignored)

    def _read(self, text: str) -> Reading | ParseError:
        if stray := re.search(r"\\(?:cdot|times)\s*\+", text):
            return ParseError("a factor is missing", text, stray.start())
        try:
            return read([text], self.notation)[0]
        except ParseError as error:
            return error


def kind_of(statement: Statement) -> str:
    """What the words beside an inline formula call it, as in "the matrix $A$"."""
    before = cues.KIND_BEFORE.search(statement.sentence[-60:])
    is_subject = not cues.OF_SOMETHING.search(statement.sentence[-12:])
    after = cues.KIND_AFTER.match(statement.following) if is_subject else None
    return f"{before[0] if before else ''} {after[1] if after else ''}".strip()


def tree_of(text: str) -> Node | None:
    """A formula read by itself, so that it says nothing of how its names are used."""
    try:
        return parse(text)
    except ParseError:
        return None
