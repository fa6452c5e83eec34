"""Text to written trees. All of the text is read, or a ParseError names the place."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, islice

from symbolic_nll.errors import ParseError
from symbolic_nll.syntax.grammar import statements
from symbolic_nll.syntax.grammar.arithmetic import Parser
from symbolic_nll.syntax.grammar.cursor import Choice, Consulted, Cursor, Notation
from symbolic_nll.syntax.grammar.symbols import key_of
from symbolic_nll.syntax.tree import Apply, Call, Node, Relation, Symbol, children, parts, unspelled

MAX_READINGS = 32
MAX_WORDED = 300
PROPERTIES = (
    "symmetric variable|positive definite|positive semi-?definite|non-?negative integer"
    "|positive integer|integer"
    "|natural number|real number|real|positive|negative|non-?negative|non-?zero|binary|square"
    "|symmetric|invertible|orthogonal|idempotent|random variable|random vector|random|constant"
    "|independent|uncorrelated|i\\.?i\\.?d\\.?|matrix|matrices|vector|scalar|function"
    "|distribution|variable|(?:probability )?(?:density|densitie|mass)(?: function)?|pdf|pmf"
    "|convex|concave|event|disjoint|mutually exclusive|discrete|regular parameter|scale(?!r)"
    "|rate|digamma(?: function)?|(?:logistic )?sigmoid(?: function)?|standard normal (?:CDF|cdf)"
    "|(?:twice )?differentiable|smooth|(?:jointly )?continuous|probability simplex"
    "|non-?singular|full (?:column|row) rank|diagonal|in (?:denomin|numer)ator layout"
)
_SYNONYMS = {
    "matrices": "matrix", "nonsingular": "invertible", "mutually exclusive": "disjoint",
}  # fmt: skip
_WORD = rf"(?:{PROPERTIES})s?"
_NAME = r"(?:[^\s,;=<>+*/-]|(?<=[a-z]) (?=[A-Za-z](?![A-Za-z])))+?"
_FORMULA = (
    r"(?:(?!\sand\s|\\(?:in|sim|[lg]eq?)\b)(?:[^,;=<>]|(?<=\{\w)=))+?"
    r"(?=(?:\s|\\text\{\s*)(?:is|has)\s)"
)
_SUBJECT = rf"(?:{_NAME}|{_FORMULA})"
_IN_WORDS = re.compile(
    rf"(?:^\s*|[,;]\s*|\sand\s+)(?P<subject>{_SUBJECT}(?:(?:\s*,\s*|,?\s+and\s+){_NAME})*)"
    rf"(?:\s+|\s*\\(?:text|mathrm)\{{\s*)(?:(?:is|are|has|have)\s+)?(?:(?:an?|the)\s+)?"
    rf"(?P<words>{_WORD}(?:(?:,|\s+and)?\s+{_WORD})*)\s*\}}?\s*\.?\s*(?=$|[,;]|\band\b)"
)
_DEPENDS = re.compile(r"(.{1,80}?)\s*(?:\\text\{\s*depends on\s*\}|\sdepends on\s)(.{1,80})")
_GIVEN = re.compile(
    r"(.{1,80}?)\s+and\s+(.{1,80}?)\s+are\s+(?:conditionally\s+)?independent\s+given\s(.{1,80})"
)
_CONSTANT_IN = re.compile(r"\s*(?:\\\w+\{)?const(?:ant)?\}? does not depend on (.{1,80})")
_PROSE = re.compile(r"(?<=\s)(?:is|are|has|does|the)\s+[a-z]{1,20}\b[^\\{}=<>]*")
_GUARD = re.compile(r"\s(?:for\s|\\text\{\s*for\b|\\forall\b)")
_MENTION = re.compile(PROPERTIES)
_DELIMITED = re.compile(r"\s*(?:\$\$?([^$]*)\$\$?|\\[(\[](.*)\\[)\]])\s*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to read `text`, and the places where another is open."""

    text: str
    tree: Node
    as_typed: Node  # the tree with its spellings, for printing
    notation: Notation
    choices: tuple[Choice, ...] = ()
    products: tuple[Symbol, ...] = ()  # names before a bracket that were guessed to be factors

    def alternatives(self, *, settled_too: bool = False) -> Iterator[Node]:
        """The other readings, those that differ least first."""
        choices = [choice for choice in self.choices if settled_too or not choice.settled]
        topics = [
            [c for c in choices if c.topic == t] for t in dict.fromkeys(c.topic for c in choices)
        ]
        subsets = (s for size in range(2, len(choices) + 1) for s in combinations(choices, size))
        found = {self.tree}
        for flipped in (*zip(choices), *topics, *islice(subsets, MAX_READINGS)):
            try:
                tree = unspelled(_read(self.text, self.notation, frozenset(flipped))[0])
            except ParseError:
                continue
            if tree not in found:
                found.add(tree)
                yield tree

    def declaring(self, declaration: Node) -> "Reading":
        """The text read again, once a name is said to be a function or a scalar."""
        notation = deepcopy(self.notation)
        for key, word in _kinds(declaration):
            (notation.defined if word == "function" else notation.scalars).add(key)
        return read([self.text], notation)[0] if notation != self.notation else self


def parse(text: str, notation: Notation | None = None) -> Node:
    """The written tree of one formula, in its usual reading."""
    return read([text], notation)[0].tree


@cache
def formula(text: str) -> Node:
    """A formula of our own tables."""
    return parse(text)


def read(texts: Sequence[str], notation: Notation | None = None) -> list[Reading]:
    """Read formulas that share their names. `notation` is added to, and can be passed again."""
    notation = Notation() if notation is None else notation
    first = [_read(text, notation) for text in texts]
    for i, (tree, cursor) in enumerate(first):
        notation.update(cursor.seen)
        notation.words.update(_named_alone(cursor.text, cursor.letter_runs))
        if i:
            notation.defined.update(_defined_functions(tree))
        for key, word in _kinds(tree):
            (notation.defined if word == "function" else notation.scalars).add(key)
    readings = []
    for text in texts:
        tree, cursor = _read(text, notation)
        products = {
            name: None
            for name, alone, function in cursor.guesses
            if not function and (key := key_of(name)) not in notation.scalars
            if alone == (key in notation.quantities) and name.name not in (r"\pi", "e")
        }
        choices = (*cursor.choices,)
        readings.append(Reading(text, unspelled(tree), tree, notation, choices, (*products,)))
    return readings


@lru_cache(maxsize=512)
def _earlier(text: str, flipped: frozenset[Choice]) -> list[tuple[Node, Cursor]]:
    return []


def _read(
    text: str, notation: Notation, flipped: frozenset[Choice] = frozenset()
) -> tuple[Node, Cursor]:
    """Assumptions and definitions are read again with each step, and mostly read as before."""
    for found in (earlier := _earlier(text, flipped)):
        if found[1].notation.agrees_with(notation):
            return found
    earlier.append(found := _parsed(text, Consulted(notation), flipped))
    return found


def _named_alone(text: str, words: set[str]) -> list[str]:
    """`rate` in `rate > 0`: nobody bounds a product of four letters."""
    return [
        w for w in words if len(w) > 2 and re.search(rf"(^|<=?)\s*{w}\s*([<>]|in\b|is\b)", text)
    ]


def _defined_functions(tree: Node) -> list[str]:
    match tree:
        case Relation("=", Apply(head, args), _) if all(isinstance(a, Symbol) for a in args):
            return [key_of(head)]
        case Call("for" | "where", (statement, *_)):
            return _defined_functions(statement)
    return []


def _kinds(tree: Node) -> Iterator[tuple[str, str]]:
    for part in parts(tree, "and"):
        match part:
            case Relation("is", Symbol() as name, Symbol("function" | "scalar" as word)):
                yield key_of(name), word
            case Relation("sim", _, Symbol("p" | "q" | "f" | "P" | "Q" | "F") as name):
                yield key_of(name), "function"


def reread(reading: Reading, text: str) -> Node | None:
    """An edited text in the reading's notation; None if it no longer reads."""
    try:
        return unspelled(_parsed(text, Consulted(reading.notation), frozenset())[0])
    except ParseError:
        return None


def _parsed(text: str, notation: Consulted, flipped: frozenset[Choice]) -> tuple[Node, Cursor]:
    """Clauses in words are blanked out, so that every column stays where it was."""
    source = text
    if delimited := _DELIMITED.fullmatch(text):
        start, end = delimited.span(delimited.lastindex or 0)
        source = " " * start + text[start:end]
    if worded := "depends" in source and _DEPENDS.fullmatch(source):
        left, right = (_parsed(side, notation, flipped) for side in worded.groups())
        return Relation("depends", left[0], right[0]), left[1]
    if worded := "depend" in source and _CONSTANT_IN.fullmatch(source):
        name, cursor = _parsed(worded[1], notation, flipped)
        return Relation("is", name, Symbol("variable")), cursor
    if worded := "given" in source and _GIVEN.fullmatch(source):
        (first, cursor), *rest = (_parsed(part, notation, flipped) for part in worded.groups())
        second, known = (tree for tree, _ in rest)
        return Relation("perp", first, Call("given", (second, *parts(known, "and")))), cursor
    stated: list[Node] = []
    words: set[str] = set()
    worded_guard = len(source) < MAX_WORDED and _GUARD.search(source)
    if worded_guard and _IN_WORDS.search(head := source[: worded_guard.start()]):
        statement, cursor = _parsed(head, notation, flipped)
        guarded = _parsed("0".ljust(len(head)) + source[len(head) :], notation, flipped)[0]
        return Call("for", (statement, *children(guarded)[1:])), cursor
    while (
        len(source) < MAX_WORDED
        and _MENTION.search(source)
        and (worded := _IN_WORDS.search(source))
    ):
        subjects = " " * worded.start("subject") + re.sub(r"\band\b", " , ", worded["subject"])
        cursor = Parser(subjects, notation, flipped)
        words |= {word for word in cursor.letter_runs if len(word) > 2}
        stated += _properties(parts(statements.statement(cursor), "and"), worded["words"])
        source = source[: worded.start()] + " " * len(worded[0]) + source[worded.end() :]
    if stated:
        source = re.sub(r"^\s*(and\b|[,;])", lambda joint: " " * len(joint[0]), source)
    if len(source) < MAX_WORDED and "\\text" not in source and (prose := _PROSE.search(source)):
        raise ParseError(f"cannot read the words `{prose[0].strip()}`", text, prose.start())
    cursor = Parser(source, notation, flipped)
    cursor.seen.words |= words
    try:
        stated += [statements.statement(cursor)] if source.strip() or not stated else []
    except RecursionError:
        cursor.fail("the formula is nested too deeply", cursor.token)
    return stated[0] if len(stated) == 1 else Call("and", tuple(stated)), cursor


def _properties(subjects: tuple[Node, ...], words: str) -> list[Node]:
    """`X and Y are independent random variables`, as `is` relations."""
    match subjects:
        case (Call("for", (member, *riders)),):
            return [Call("for", (each, *riders)) for each in _properties((member,), words)]
    stated: list[Node] = []
    for word in re.findall(PROPERTIES, words):
        word = re.sub(r"^(jointly|twice|logistic) |(?<=[ad]) function", "", word).replace(
            "CDF", "cdf"
        )
        word = re.sub(r"[-.]|(?<=random) variable| number", "", word)
        spelling = Symbol("density") if "densit" in word else None
        word = (
            "distribution" if re.search("densit|mass|p[dm]f", word) else _SYNONYMS.get(word, word)
        )
        if word in ("independent", "uncorrelated", "iid", "disjoint"):
            stated.append(Relation("is", Call("tuple", subjects), Symbol(word)))
        else:
            stated += [Relation("is", subject, Symbol(word), spelling) for subject in subjects]
    return stated
