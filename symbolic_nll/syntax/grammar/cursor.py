"""The parser's place in the tokens, and its record of what was ambiguous."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NoReturn

from symbolic_nll.errors import ParseError
from symbolic_nll.syntax.idioms import regrouped
from symbolic_nll.syntax.tokens import Token, tokenize
from symbolic_nll.syntax.tree import Node, Symbol

MAX_NESTING = 50
MAX_ORDER = 8  # of a derivative
_LEANING = {"f", "g", "h", "E", r"\Gamma", r"\Phi", r"\sigma", r"\psi"}


@dataclass(frozen=True, slots=True)
class Choice:
    """A place with a second reading. `settled` says that convention is firmly for the first."""

    offset: int
    topic: str
    settled: bool = False


@dataclass(slots=True)
class Notation:
    """How names are used across some formulas, which decides whether `a(b)` is a product.

    A name with a subscript has the key `name_`, apart from the same name without one.
    """

    defined: set[str] = field(default_factory=set)  # functions, whatever else is seen
    called: set[str] = field(default_factory=set)  # seen as `f(x)`
    quantities: set[str] = field(default_factory=set)  # seen standing alone
    words: set[str] = field(default_factory=set)  # runs of letters that are one name
    scalars: set[str] = field(default_factory=set)  # factors, whatever else is seen

    def update(self, other: "Notation") -> None:
        self.defined |= other.defined
        self.called |= other.called
        self.quantities |= other.quantities
        self.words |= other.words

    def is_word(self, word: str) -> bool:
        return word in self.words

    def is_function(self, key: str, *, bare_argument: bool) -> bool:
        name, called = key.removesuffix("_"), bare_argument or key in self.called
        if key in self.scalars:
            return False
        if key in self.defined or (called and name in ("f", "g", "h")):
            return True
        leans = name in _LEANING or name.startswith((r"\mathrm", r"\mathcal", r"\mathbb"))
        return key not in self.quantities and (called or leans)


class Consulted:
    """A notation with the answers that it gave. Any other that gives them reads the text alike."""

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.words: dict[str, bool] = {}
        self.functions: dict[tuple[str, bool], bool] = {}

    def is_word(self, word: str) -> bool:
        return self.words.setdefault(word, self.notation.is_word(word))

    def is_function(self, key: str, *, bare_argument: bool) -> bool:
        answer = self.notation.is_function(key, bare_argument=bare_argument)
        return self.functions.setdefault((key, bare_argument), answer)

    def agrees_with(self, other: Notation) -> bool:
        for (key, bare), answer in self.functions.items():
            if other.is_function(key, bare_argument=bare) != answer:
                return False
        return all(other.is_word(word) == answer for word, answer in self.words.items())


class Cursor(ABC):
    """Its abstract methods are the ways back into the grammar, which `arithmetic` supplies."""

    def __init__(self, text: str, notation: Consulted, flipped: frozenset[Choice]) -> None:
        self.text, self.notation, self.flipped = text, notation, flipped
        self.code = "*" in text  # whoever writes a*b means one name by `rate`
        self.seen = Notation()
        self.choices: dict[Choice, None] = {}
        self.guesses: list[
            tuple[Symbol, bool, bool]
        ] = []  # name, bare argument, taken as a function
        self.letter_runs: set[str] = set()
        self.tokens = regrouped(tokenize(text, self._is_name, self.flips))
        self.position = self.depth = 0
        self.closers: tuple[str, ...] = ()  # what ends the innermost bracket, bar or integrand

    @abstractmethod
    def condition(self) -> Node: ...

    @abstractmethod
    def expression(self) -> Node: ...

    @abstractmethod
    def signed_product(self) -> Node: ...

    @abstractmethod
    def product(self, index: Node | None = None, stop: int = -1) -> Node: ...

    @abstractmethod
    def signed_factor(self) -> Node: ...

    @abstractmethod
    def factor(self) -> Node: ...

    @abstractmethod
    def postfix(self, node: Node) -> Node: ...

    @abstractmethod
    def exponent(self) -> Node: ...

    @abstractmethod
    def argument(self, *, one_digit: bool = False) -> Node: ...

    @abstractmethod
    def group(self) -> Node: ...

    def _is_name(self, word: str, offset: int) -> bool:
        subscript = self.text[offset - 1 : offset] == "_" and len(word) > 2
        named = subscript or self.code or self.notation.is_word(word)
        if word.isalpha() and not subscript:
            named = named != self.flips(offset, f"the word {word}", settled=not named)
        (self.seen.words if named else self.letter_runs).add(word)
        return named

    def flips(self, offset: int, topic: str, *, settled: bool = False) -> bool:
        """Record an ambiguity, and say whether its second reading is the one asked for."""
        choice = Choice(offset, topic, settled)
        self.choices[choice] = None
        return choice in self.flipped

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def kind(self, ahead: int = 0) -> str:
        try:
            return self.tokens[self.position + ahead].kind
        except IndexError:
            return "eof"

    def advance(self) -> Token:
        token = self.tokens[self.position]
        if token.kind == "eof":
            self.unexpected()
        self.position += 1
        return token

    def accept(self, *kinds: str) -> bool:
        found = self.tokens[self.position].kind in kinds
        self.position += found
        return found

    def expect(self, *kinds: str) -> Token:
        return self.advance() if self.token.kind in kinds else self.unexpected()

    def close(self, opener: Token, *kinds: str) -> Token:
        if self.token.kind in ("eof", "=") and self.token.kind not in kinds:
            self.fail(f"{self.text[opener.start : opener.end]} is never closed", opener)
        return self.expect(*kinds)

    def unexpected(self) -> NoReturn:
        token = self.token
        if token.kind == "eof":
            self.fail("the formula ends too soon", token)
        self.fail(f"unexpected {self.text[token.start : token.end]}", token)

    def fail(self, problem: str, token: Token) -> NoReturn:
        raise ParseError(problem, self.text, token.start)

    def within(self, *closers: str) -> "_Within":
        return _Within(self, closers)

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"the formula is nested more than {MAX_NESTING} deep", self.token)


@dataclass(slots=True)
class _Within:
    cursor: Cursor
    closers: tuple[str, ...]

    def __enter__(self, *_: object) -> None:
        self.cursor.closers, self.closers = self.closers, self.cursor.closers

    __exit__ = __enter__
