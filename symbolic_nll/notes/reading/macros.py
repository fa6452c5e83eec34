"""An author's macros, expanded as text. Nothing is run, and expansion is bounded."""

import os
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from symbolic_nll.notes.reading import reach
from symbolic_nll.notes.reading.documents import DocumentError, read_text
from symbolic_nll.notes.reading.hidden import shown
from symbolic_nll.notes.reading.text import Text

MAX_EXPANSIONS = 1000  # for one use of a macro
MAX_GROWTH = 10_000_000  # characters that macros may add to one document
MAX_INPUT_DEPTH = 10

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|#\d|\s+|[{}\[\]*=]|[^\\{}\[\]*=#\s]+|.", re.DOTALL)
_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_DEFS = (r"\def", r"\gdef", r"\edef")
_INPUTS = (r"\input", r"\include", r"\usepackage", r"\RequirePackage")

# What MathJax, KaTeX and common packages provide, or what a preamble out of sight mostly means.
_CUSTOMARY = r"""
\def\R{\mathbb{R}} \def\reals{\mathbb{R}} \def\E{\mathbb{E}} \def\P{\mathbb{P}} \def\T{\top}
\def\given{\mid} \def\dd{\mathrm{d}} \def\eps{\epsilon} \def\hdots{\dots} \def\half{\frac{1}{2}}
\def\defeq{:=} \def\eqdef{:=} \def\coloneq{:=} \def\vcentcolon{:} \def\xspace{} \def\qedhere{}
\def\abs#1{\left|#1\right|} \def\norm#1{\left\|#1\right\|} \def\textbf#1{\text{#1}}
\def\cancel#1{{#1}} \def\bcancel#1{{#1}} \def\xcancel#1{{#1}} \def\cancelto#1#2{{#2}}
\def\boxed#1{#1} \def\Aboxed#1{#1} \def\ensuremath#1{#1} \def\lefteqn#1{#1} \def\shoveleft#1{#1}
\def\shoveright#1{#1} \def\mathclap#1{#1} \def\smash#1{#1} \def\textcolor#1#2{#2} \def\alert#1{#1}
\def\MoveEqLeft{} \def\pause{} \def\allowbreak{} \def\displaybreak{} \def\newline{\\}
"""

Tokens = list[Text]


@dataclass(frozen=True, slots=True)
class Macro:
    body: tuple[str, ...]
    arity: int = 0
    default: str | None = None  # of an optional first argument
    starred: bool = False  # whether a star or a size may follow the name, as for paired delimiters


@dataclass
class Macros:
    """The macros in force. `expand` adds those that its text defines or inputs."""

    folder: Path
    table: dict[str, Macro] = field(default_factory=lambda: _starting_table())
    _read: set[Path] = field(default_factory=set)
    _growth: int = 0

    def include(self, path: Path) -> None:
        """Take the definitions from a file, and nothing else.

        A main file is found beside or above the document, so it has to be within its reach.
        """
        folder = self.folder.absolute()
        name = {folder: Path(path.name), folder.parent: Path("..", path.name)}.get(path.parent)
        if name is None or reach.is_followed(name, folder, str(self.folder / name)):
            self._take(path, 0)

    def _take(self, path: Path, depth: int) -> None:
        if reach.real(path) not in self._read and depth <= MAX_INPUT_DEPTH:
            self._read.add(reach.real(path))
            source = read_text(path)
            stack = _stacked(shown(Text(source, range(len(source))), latex=True))
            folders = (self.folder, reach.real(path.parent))
            while stack:
                self._obey(stack.pop().string, stack, folders, depth)

    def expand(self, text: Text) -> Text:
        stack = _stacked(text)
        done: Tokens = []
        untouched, expansions = len(stack), 0
        while stack:
            token = stack.pop()
            if len(stack) < untouched:
                untouched, expansions = len(stack), 0
            if token.string[0] != "\\":
                done.append(token)
            elif token.string in self.table and expansions < MAX_EXPANSIONS:
                stack += reversed(self._body(self.table[token.string], token, stack))
                expansions += 1
            elif not self._obey(token.string, stack, (self.folder,), 0):
                done.append(token)
        return Text.join(_parted(done))

    def _body(self, macro: Macro, name: Text, stack: Tokens) -> Tokens:
        origin, arguments = name.origins[0], []
        if macro.starred:
            _accept(stack, "*")
            _optional(stack)
        if macro.default is not None:
            given = _optional(stack)
            arguments.append(
                _stacked(Text.at(macro.default, origin))[::-1] if given is None else given
            )
        arguments += [_argument(stack) for _ in range(macro.arity - len(arguments))]
        slots = {f"#{number}": tokens for number, tokens in enumerate(arguments, 1)}
        body: Tokens = []
        for word in macro.body:
            tokens = slots[word] if word in slots else [Text.at(word, origin)]
            body += tokens
            self._growth += sum(map(len, tokens))
            if self._growth > MAX_GROWTH:
                raise DocumentError(f"{name.string} expands past {MAX_GROWTH:,} characters")
        return body

    def _obey(self, command: str, stack: Tokens, folders: tuple[Path, ...], depth: int) -> bool:
        """Carry out a definition or an input, and say whether the command was one."""
        if command in _INPUTS:
            _optional(stack)
            suffix = ".tex" if command in _INPUTS[:2] else ".sty"
            for name in _file_names(stack).split(","):
                if path := _locate(name.strip(), suffix, folders):
                    self._take(path, depth + 1)
        elif definition := _definition(command, stack, self.table):
            name, macro = definition
            provided = command == r"\providecommand" and name not in _customary()
            if (
                name.startswith("\\")
                and name not in macro.body
                and not (provided and name in self.table)
            ):
                self.table[name] = macro
        else:
            return False
        return True


def _starting_table() -> dict[str, Macro]:
    return dict(_customary())


@cache
def _customary() -> dict[str, Macro]:
    macros = Macros(Path(), {})
    macros.expand(Text.at(_CUSTOMARY, 0))
    return macros.table


def _file_names(stack: Tokens) -> str:
    r"""`\input macros` needs no braces."""
    if _accept(stack, "{"):
        return _string(_until(stack, "}"))
    is_bare = len(stack) > 1 and stack[-1].string.isspace() and stack[-2].string[0] not in "\\$"
    return _string([stack.pop(), stack.pop()]) if is_bare else ""


def _locate(name: str, suffix: str, folders: tuple[Path, ...]) -> Path | None:
    file = Path(name if name.endswith((".tex", ".sty")) else name + suffix)
    if re.fullmatch(r"[^\0\n]{1,200}", name):
        for folder in folders:
            # An absolute path is reported whether or not it exists, which would tell something.
            if file.is_absolute() or os.path.isfile(folder / file):
                place = f"the input {{{name}}} in {folder}{os.sep}"
                if reach.is_followed(file, folder, place) and os.path.isfile(folder / file):
                    return folder / file
    return None


def _definition(command: str, stack: Tokens, table: dict[str, Macro]) -> tuple[str, Macro] | None:
    if command not in (
        *_COMMANDS,
        *_DEFS,
        r"\let",
        r"\DeclareMathOperator",
        r"\DeclarePairedDelimiter",
    ):
        return None
    _accept(stack, "*")
    name = _string(_argument(stack)).strip()
    if command in _COMMANDS:
        count, default = _string(_optional(stack) or []), _optional(stack)
        arity = int(count) if re.fullmatch("[1-9]", count) else 0
        return name, Macro(
            _words(_argument(stack)), arity, None if default is None else _string(default)
        )
    if command in _DEFS:
        arity = 0
        while stack and stack[-1].string != "{":
            arity += stack.pop().string.startswith("#")
        return name, Macro(_words(_argument(stack)), arity)
    _accept(stack, "=")
    meaning = _words(_argument(stack))
    if command == r"\let":
        return name, table.get("".join(meaning), Macro(meaning))
    if command == r"\DeclareMathOperator":
        return name, Macro((r"\operatorname", "{", *meaning, "}"))
    return name, Macro(
        (r"\left", *meaning, "#1", r"\right", *_words(_argument(stack))), 1, starred=True
    )


def _stacked(text: Text) -> Tokens:
    """The tokens, with the first on top."""
    return [text[found.start() : found.end()] for found in _TOKEN.finditer(text.string)][::-1]


def _parted(tokens: Tokens) -> Tokens:
    r"""A space wherever `\mu` and `x` would otherwise run together."""
    parted: Tokens = []
    for token in tokens:
        if parted and token.string[0].isalpha() and re.match(r"\\[A-Za-z]", parted[-1].string):
            parted.append(Text.at(" ", token.origins[0]))
        parted.append(token)
    return parted


def _words(tokens: Tokens) -> tuple[str, ...]:
    return tuple(token.string for token in tokens)


def _string(tokens: Tokens) -> str:
    return "".join(_words(tokens))


def _accept(stack: Tokens, word: str) -> bool:
    spaces = int(len(stack) > 1 and stack[-1].string.isspace())
    found = bool(stack) and stack[-1 - spaces].string == word
    if found:
        del stack[-1 - spaces :]
    return found


def _optional(stack: Tokens) -> Tokens | None:
    return _until(stack, "]") if _accept(stack, "[") else None


def _argument(stack: Tokens) -> Tokens:
    if _accept(stack, "{"):
        return _until(stack, "}")
    while stack and stack[-1].string.isspace():
        stack.pop()
    if not stack:
        return []
    token = stack.pop()
    if token.string[0] not in "\\#" and len(token) > 1:
        stack.append(token[1:])
        return [token[:1]]
    return [token]


def _until(stack: Tokens, closer: str) -> Tokens:
    """The tokens before the closer. One that is missing costs only the rest of the paragraph."""
    depth, paragraph = 0, 0
    for taken, token in enumerate(reversed(stack), 1):
        if depth == 0 and token.string == closer:
            return [stack.pop() for _ in range(taken)][:-1]
        depth += (token.string == "{") - (token.string == "}")
        if not paragraph and (token.string.count("\n") > 1 or "$" in token.string):
            paragraph = taken
        if taken > _LONGEST_ARGUMENT:
            break
    return [stack.pop() for _ in range(paragraph - 1 if paragraph else taken if stack else 0)]


_LONGEST_ARGUMENT = 5000  # tokens
