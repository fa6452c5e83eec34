"""Passages to sections of statements: chains, each with the words that lead up to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.reading.hidden import CLOSE, OPEN
from symbolic_nll.notes.reading.passages import Passage
from symbolic_nll.notes.reading.rows import Chain, chains, one_chain
from symbolic_nll.notes.reading.text import Text

_LISTING = re.compile(r"\s*(?:,|,?\s*and(?: the \w+)?)\s*")
_LONGEST_LEAD = 600  # characters of prose that bear on a formula


@dataclass(frozen=True, slots=True)
class Statement:
    """A chain in its place. Statements of one formula share a `block`."""

    chain: Chain
    block: int
    inline: bool = False
    sentence: str = ""  # the words before it in its sentence
    prose: str = ""  # all words since the last display
    following: str = ""  # the words just after it
    sequel: str = ""  # the rest of its sentence, past any other inline formulas
    rows: int = 0  # how many statements its formula holds, if the last gives the value of a name
    earlier: str = ""  # the part of its sentence that led up to the display before it
    leads_on: bool = False  # an arrow in its formula draws a consequence
    remarks: str = ""  # the words within its formula
    ignored: frozenset[int] = frozenset()  # the numbers of the members that the author exempts
    is_exact: bool = False  # it is to be judged by the comments alone

    @property
    def rest(self) -> str:
        """The words after it in its sentence."""
        return cues.SENTENCE_END.split(self.following)[0]

    @property
    def lead(self) -> str:
        """Its sentence so far; or, if it opens one, the heading or the words just before it."""
        return self.sentence.strip() or self.prose[-100:]


@dataclass(frozen=True, slots=True)
class Mark:
    """theorem, proof, end, broken (a display that is never closed), or a comment's first word."""

    kind: str
    text: Text


@dataclass
class Section:
    """What stands between two headings."""

    items: list[Statement | Mark] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)


def sections(passages: Sequence[Passage]) -> list[Section]:
    outline = _Outline()
    for block, passage in enumerate(passages):
        match passage.kind:
            case "prose":
                outline.prose(passage.text)
            case "comment":
                outline.comment(passage.text)
            case "broken":
                outline.sections[-1].items.append(Mark("broken", passage.text.strip()))
            case _:
                outline.formula(
                    passage, block, _following(passages, block), _sequel(passages, block)
                )
    return outline.sections


def _following(passages: Sequence[Passage], block: int) -> str:
    """The words after a formula. In "$A$ and $B$ are invertible" they are the same for both."""
    for prose, formula in zip(
        passages[block + 1 : block + 12 : 2], passages[block + 2 : block + 13 : 2], strict=False
    ):
        if formula.kind != "inline" or not _LISTING.fullmatch(prose.text.string[:40]):
            return prose.text.string[:120]
    return passages[block + 1].text.string[:120]


def _sequel(passages: Sequence[Passage], block: int) -> str:
    near = takewhile(lambda p: p.kind in ("prose", "inline"), passages[block + 1 : block + 12])
    words = "…".join(p.text.string[:120] for p in near if p.kind == "prose")
    return cues.words(cues.SENTENCE_END.split(words)[0])


class _Outline:
    def __init__(self) -> None:
        self.sections = [Section()]
        self._sentence = self._prose = ""
        self._last_sentence = ""  # it also leads up to a display that follows with no words between
        self._ignoring = self._exact = False
        self._last_display: int | None = None  # its place among the items, until prose follows
        self._explained: int | None = None  # where the statements of a "where ..." belong

    def prose(self, text: Text) -> None:
        if self._last_display is not None and text.string.strip():
            if cues.EXPLAINS.match(cues.words(text.string[:200])) and self._explained is None:
                self._explained = self._last_display
            elif re.match(r"\s*[A-Z]", text.string):
                self._explained = None
            self._last_display = None
        position = 0
        for found in cues.STRUCTURE.finditer(text.string):
            self._explained, self._last_sentence, position = None, "", found.end()
            if found.lastgroup == "heading":
                self.sections.append(Section())
            else:
                mark = Mark(found.lastgroup or "", text[found.start() : position])
                self.sections[-1].items.append(mark)
        *ended, current = cues.SENTENCE_END.split(text.string[position:])
        if ended and (self._prose or any(sentence.strip(" \n,") for sentence in ended)):
            self._explained = None
        before = "" if ended or position else self._sentence
        self._sentence = (before + cues.words(current))[-_LONGEST_LEAD:]
        words = cues.words(text.string)
        self._prose = (self._prose + words)[-_LONGEST_LEAD:]
        self.sections[-1].prose.append(words)

    def comment(self, written: Text) -> None:
        text = written.strip()
        word = re.split(r"[\s:]", text.string)[0]
        if word == "ignore":
            self._ignoring = True
            return
        if text.string == "exact":
            self._exact = True
            return
        if word == "reset":
            self.sections.append(Section())
        self._explained = self._last_display = None
        rest = text[len(word) :].sub(r"\A\s*:", "").strip()
        self.sections[-1].items.append(
            Mark(word if rest or word == "reset" else "", rest or written)
        )

    def formula(self, passage: Passage, block: int, following: str, sequel: str) -> None:
        inline = passage.kind == "inline"
        if not (inline or self._sentence.strip()):
            self._sentence = self._last_sentence
        exact = one_chain(passage.text) if self._exact and not inline else None
        found = [exact] if exact else chains(passage.text)
        self._exact &= inline
        ignored = set(self._comments_within(passage.text))
        items = self.sections[-1].items
        place = len(items) if self._explained is None else self._explained
        arrow = any(chain.is_drawn for chain in found)
        remarks = " ".join(
            re.findall(r"\\(?:(?:inter)?text\w*|mbox)\s*\{([^{}]* [^{}]*)\}", passage.text.string)
        )
        solved = bool(found) and not re.search(r"[-+]|^\d", found[-1].members[0].string)
        context = Statement(
            Chain(""),
            block,
            inline,
            self._sentence,
            self._prose,
            cues.words(following),
            sequel,
            len(found) * solved,
            self._last_sentence if self._sentence.lstrip(" ,\n")[:1].islower() else "",
        )
        whole = self._ignoring and (not inline or any(chain.signs for chain in found))
        # A "where" within the display is known before the rest of it, too.
        found.sort(key=lambda chain: chain.join not in ("where", "if"))
        if self._explained is not None and found:
            found[0].join = "where"
        items[place:place] = [
            replace(
                context,
                chain=chain,
                leads_on=arrow,
                remarks=remarks,
                ignored=_exempt(chain, ignored, whole),
                is_exact=exact is not None,
            )
            for chain in found
        ]
        self._ignoring &= not whole
        if self._explained is not None:
            self._explained += len(found)
        if inline:
            self._sentence += "…"
            self._prose += "…"
        else:
            self._last_sentence, self._sentence, self._prose = self._sentence, "", ""
            self._last_display = place

    def _comments_within(self, formula: Text) -> Iterator[int]:
        """Obey the comments in a formula; yield where the text before each `ignore` ends."""
        for found in re.finditer(f"{OPEN}([^{CLOSE}]*)", formula.string):
            text = formula[found.start(1) : found.end()]
            if text.string.lstrip().startswith("ignore"):
                line = formula.string.rfind("\n", 0, found.start()) + 1
                yield from formula.origins[line : found.start()]
            else:
                self.comment(text)


def _exempt(chain: Chain, ignored: set[int], whole: bool) -> frozenset[int]:
    members = enumerate(chain.members)
    return frozenset(i for i, member in members if whole or not ignored.isdisjoint(member.origins))
