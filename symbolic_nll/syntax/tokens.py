"""LaTeX, Unicode and plain text to one stream of tokens, each with its place in the source."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symbolic_nll.errors import ParseError
from symbolic_nll.syntax.functions import SPELLINGS
from symbolic_nll.syntax.interning import remembered
from symbolic_nll.syntax.names import ACCENTS, GREEK, STYLES, name_of, styled

MAX_LENGTH = 100_000


class Token(NamedTuple):
    """`kind` is number, name, function, style, word, begin, end, or else the same as `text`."""

    kind: str
    text: str
    start: int
    end: int
    spaced: bool = False  # after a thin space, which marks a product in `p\,(1-p)`


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in rows.items() for word in words.split()}


_MARKS = _table({
    "+": "+", "-": "- − – —", "*": r"* \ast ∗", "times": r"\times ×", "cdot": r"\cdot \cdotp · ⋅ ∙",
    "/": r"/ \div ÷ ∕", "^": "^ **", "_": "_", "!": "!", "'": r"' \prime ′ ’", ".": ".",
    ",": ",", ";": ";", ":": r": \colon", "&": "&", "row": r"\\ \cr",
    "(": r"( \lparen", ")": r") \rparen", "[": r"[ \lbrack", "]": r"] \rbrack", "{": "{", "}": "}",
    "\\{": r"\{ \lbrace", "\\}": r"\} \rbrace", "|": r"| \vert", "mid": r"\mid ∣",
    "(|": r"\lvert", "|)": r"\rvert", "‖": r"\| \Vert \parallel ‖",
    "(‖": r"\lVert", "‖)": r"\rVert", "percent": r"\% %", "pm": r"\pm ±",
    "⟨": r"\langle ⟨", "⟩": r"\rangle ⟩", "⌊": r"\lfloor ⌊", "⌋": r"\rfloor ⌋",
    "⌈": r"\lceil ⌈", "⌉": r"\rceil ⌉",
    "=": r"= == := =: \equiv \coloneqq \triangleq \doteq ≡ ≔", "!=": r"!= \ne \neq ≠",
    "<": r"< \lt", "<=": r"<= \le \leq \leqslant ≤ ⩽", ">": r"> \gt",
    ">=": r">= \ge \geq \geqslant ≥ ⩾", "in": r"\in ∈", "notin": r"\notin ∉", "sim": r"\sim ∼",
    "approx": r"\approx \simeq ≈", "propto": r"\propto ∝", "perp": r"\perp \bot \Perp ⊥ ⫫",
    "succ": r"\succ ≻", "succeq": r"\succeq ⪰", "to": r"\to \rightarrow -> →",
    "prec": r"\prec ≺", "preceq": r"\preceq ⪯", "odot": r"\odot ⊙",
    "otimes": r"\otimes ⊗", "subseteq": r"\subseteq \subset ⊆ ⊂",
    "cup": r"\cup ∪", "cap": r"\cap ∩", "setminus": r"\setminus ∖", "neg": r"\neg \lnot ¬",
    "iff": r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺",
    "implies": r"\implies \Rightarrow \Longrightarrow ⇒ ⟹",
    "and": r"\land \wedge ∧", "or": r"\lor \vee ∨", "for": r"\forall ∀",
    "dots": r"... .. \dots \ldots \cdots \dotsc \dotsb …", "top": r"\top \intercal ⊤ ᵀ",
    "star": r"\star", "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac", "over": r"\over",
    "binom": r"\binom \dbinom \tbinom", "choose": r"\choose", "sqrt": r"\sqrt √",
    "sum": r"\sum ∑", "prod": r"\prod ∏", "int": r"\int ∫", "lim": r"\lim", "arg": r"\arg",
    "argmin": r"\argmin", "argmax": r"\argmax", "partial": r"\partial ∂", "nabla": r"\nabla ∇",
    "quad": r"\quad \qquad", "underset": r"\underset", "overset": r"\overset \stackrel",
    "brace": r"\underbrace \overbrace",
})  # fmt: skip
OPERATORS = {"argmin", "argmax", "arg", "lim"}
_KEYWORDS = _table({
    "if": "if when whenever", "for": "for forall all every each",
    "and": "and", "or": "or", "in": "in",
    "otherwise": "otherwise else elsewhere True",
})  # fmt: skip
_PROSE = {"is", "are", "the", "where", "with", "then", "since", "not", "integer"}
_CONSTANTS = {"oo": "infty", "inf": "infty", "varepsilon": "epsilon", "lamda": "lambda"}
_SYMBOLS = {r"\complement": "c"} | dict.fromkeys((r"\emptyset", r"\varnothing", "∅"), r"\emptyset")
_LETTERS = {letter: word for word, letter in GREEK.items()} | {"µ": "mu", "ϵ": "epsilon"}
_ACCENTS = {mark: accent for accent, mark in ACCENTS.items()} | {"\u0305": "bar"}
_SIDED = {"l": {"|": "(|", "‖": "(‖", "<": "⟨"}, "r": {"|": "|)", "‖": "‖)", ">": "⟩"}}
_LAYOUTS = r"(?:aligned|align|split|gathered|gather|equation|multline|eqnarray)\*?"
_TEXT = r"text(?:rm|it|normal|sf|tt|up)?|math(?:rm|it|sf|tt)|mbox|operatorname\*?"
_PATTERN = re.compile(
    rf"""\ *+(?: (?P<sure>[+(){{}}\[\]^_,/|] (?!\\rm) | [A-Za-z](?![A-Za-z0-9])
        | [=<>](?![=:]) | -(?!>)
        | \\(?:frac|sum|log|exp|sqrt|sigma|mu|theta|pi|lambda|hat|mathbf|in)(?![A-Za-z]))
    | (?P<blank>[\s\u200b\ufeff]+ | \\! | \\(?:begin|end)\{{{_LAYOUTS}\}}
        | \\(?:displaystyle|textstyle|scriptstyle|limits|nolimits|nonumber|notag|mathop
            |mathbin|mathrel|ensuremath|rm|small|footnotesize)(?![A-Za-z])
        | \\(?:label|tag\*?|[hv]?phantom|[hv]space\*?)\s*\{{[^{{}}]*\}})
    | (?P<colour>\\color\s*\{{[^{{}}]*\}})
    | (?P<decoration>\\textcolor\s*\{{[^{{}}]*\}} | \\boxed(?![A-Za-z]))
    | (?P<space>\\[,;:\s] | \\(?:thin|en)space\b)
    | (?P<size>\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])(?:\s*\.)?)
    | \\(?P<edge>begin|end)\s*\{{(?P<environment>[A-Za-z]+)\*?\}}
        (?:(?<=array\}})\s*\{{[lcr|\s]*\}})?
    | \\(?:{_TEXT})\s*(?:\{{(?P<text>(?:[^{{}}\\$^_]|\\[,;! ])*)\}} | (?<=\s)(?P<initial>[A-Za-z]))
    | \{{\\rm\s*(?P<upright>[A-Za-z]+)\}}
    | (?P<font>\\(?:{_TEXT})(?![A-Za-z]))
    | (?P<number>[1-9][0-9]{{0,2}}(?:(?:\{{,\}}|\\,)[0-9]{{3}})+(?:\.[0-9]+)?(?![0-9])
        | [0-9]+(?:\.|\{{,\}})[0-9]+ | [0-9]+ | (?<![.\w)}}])\.[0-9]+)
    | (?P<word>[A-Za-z]+)
    | (?P<script>[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱ]+ | [₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₜ]+)
    | (?P<mark>\\[A-Za-z]+ | \\. | \*\* | [=<>:]= | =: | != | -> | \.\.\.? | .))
    """,
    re.VERBOSE | re.DOTALL,
)
# In italics these are products of letters to TeX, but names to every reader.
_ABBREVIATION = re.compile(
    r"R?MSE|MAE|MS[RBW]|[RTE]SS|SS[ERTBW]|NLL|ELBO|MLE|MAP|[AB]IC|[TF][PN]R"
    r"|[Ll]oss|[Cc]ost|[Bb]ias|odds|prior|posterior|likelihood"
)
_COUNTS = ("TP", "TN", "FP", "FN", "KL")  # these may be products of matrices
_OF_COUNTS = re.compile(r"\bT[PN]\b|KL[\s_}]*(?:[(\[]|\\left|=|\Z)|_\{KL\}")
_EXPONENT = re.compile(r"[eE][+-]?[0-9]{1,3}(?![0-9])")
_BAR = re.compile(r"\s*(\||\\r?vert)")
_OF_FACTORIALS = re.compile(r"(?<!\\)!(?!=)|[Gg]amma|Γ|[Pp]rod|∏|factorial|binom|dots")
_LOOK_ALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms
_LOOK_ALIKES |= {ord("ℯ"): ord("e"), ord("ⅇ"): ord("e")}
_SUFFIX = re.compile(r"[0-9]+[A-Za-z]?")


def is_latex(text: str) -> bool:
    return "\\" in text or "^{" in text or "_{" in text


def tokenize(
    text: str, is_name: Callable[[str, int], bool], flips: Callable[[int, str], bool]
) -> list[Token]:
    """`is_name(word, offset)` says whether a run of letters in plain text is one name.

    `flips(offset, topic)` says whether an ambiguous mark is to take its second reading.
    """
    if len(text) > MAX_LENGTH:
        raise ParseError(f"the formula is longer than {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    text = text if text.isascii() else text.translate(_LOOK_ALIKES)
    latex = "\\" in text  # otherwise mu is one name, even beside ^{...}
    sized: list[int | None] = []  # for each open \left, the token after it if it is invisible
    tokens: list[Token] = []
    position, spaced, side, environments = 0, False, "", 0
    while found := _PATTERN.match(text, position):
        group, source, position = found.lastgroup, found[0].lstrip(" "), found.end()
        start = position - len(source)
        if group == "sure" and not side:
            tokens.append(Token(*_mark(source, "")[0], start, position, spaced))
            spaced = False
            continue
        if group in ("blank", "font"):
            continue
        if group == "space" or (source == "~" and latex):
            spaced = True
            continue
        if group == "size":
            side = "" if source[-1] == "." else "l" if source == r"\left" else source[-1]
            side = "r" if source == r"\right" else side
            if source.startswith(r"\left"):
                sized.append(len(tokens) if source[-1] == "." else None)
            first = sized.pop() if source.startswith(r"\right") and sized else None
            if first is not None and _BAR.match(text, position):  # \left. F \right|_a^b
                tokens.insert(first, Token("{", "{", start, start))
                tokens.append(Token("}", "}", start, start))
            continue
        if group == "word":
            suffix = None if latex else _SUFFIX.match(text, position)
            if suffix and (source + suffix[0] in SPELLINGS or is_name(source + suffix[0], start)):
                source, position = source + suffix[0], suffix.end()
            if source in ("sum", "prod", "int") and text[position : position + 1] == "_":
                tokens.append(Token(source, source, start, position))
                continue
            called = text[position : position + 8].lstrip().startswith(("(", r"\left", r"\big"))
            is_short = (source in _COUNTS and _OF_COUNTS.search(text)) or (
                source in ("SS", "MS") and text[position : position + 1] == "_"
            )
            is_a_law = called and len(source) > 2 and source.istitle() and _after_sim(text, start)
            is_known = is_short or is_a_law or _ABBREVIATION.fullmatch(source)
            if is_known and not (source.isupper() and flips(0, "whether capitals are a product")):
                pieces = [("name", name_of(source))]
            else:
                pieces = list(_word(source, start, latex, called, is_name))
        elif group == "number":
            if not latex and (exponent := _EXPONENT.match(text, position)):
                is_sum = exponent[0][:2] in ("e+", "e-") and len(exponent[0]) < 4
                if not (
                    is_sum and source.isdigit() and source != "1" and flips(start, "what e is")
                ):
                    source, position = source + exponent[0], exponent.end()
            pieces = [("number", source if source.isdigit() else _digits(source, start, flips))]
        elif group in ("colour", "decoration"):
            pieces = [(group, group)]
        elif source == "!=" and _is_factorial(text, start, flips):
            pieces, position = [("!", "!")], start + 1
        elif group == "environment":
            environments += 1 if found["edge"] == "begin" else -1
            pieces = [(found["edge"], found["environment"])]
        elif group in ("text", "initial", "upright"):
            pieces = list(_text(found[group]))
        elif group == "script":
            mark = "^" if "SUPER" in unicodedata.name(source[0]) else "_"
            inner = tokenize(unicodedata.normalize("NFKC", source), lambda *_: False, flips)[:-1]
            pieces = [(mark, mark), ("{", "{"), *(token[:2] for token in inner), ("}", "}")]
        elif (accent := _ACCENTS.get(source)) and tokens and tokens[-1].kind == "name":
            tokens[-1] = tokens[-1]._replace(text=styled(accent, tokens[-1].text), end=position)
            continue
        elif source in (r"\iint", "∬"):
            pieces = [("int", "int")] * 2
        elif source in ("&", "\\\\") and latex and not environments:
            continue
        else:
            pieces = _mark(source, side)
            if not pieces:
                raise ParseError(f"cannot read {source}", text, start)
            if pieces[0][0] == "frac" and pieces[1:] and text[start - 1 : start].isdigit():
                whole = tokens.pop()  # 1½
                pieces = [("(", "("), whole[:2], ("+", "+"), *pieces, (")", ")")]
        letters = group == "word" and len(pieces) > 1
        for i, (kind, meaning) in enumerate(pieces):
            span = (start + i, start + i + 1) if letters else (start, position)
            tokens.append(Token(kind, meaning, *span, spaced))
            spaced, side = False, ""
    tokens.append(Token("eof", "", len(text), len(text)))
    return tokens


def _digits(source: str, offset: int, flips: Callable[[int, str], bool]) -> str:
    """A comma marks decimals, unless it stands before three digits of a number like 12{,}500."""
    if source.count("{,}") == 1 and "." not in source and "\\" not in source:
        groups = re.fullmatch(r"[1-9][0-9]{0,2}\{,\}[0-9]{3}", source)
        if not groups or flips(offset, "what the comma marks"):
            return source.replace("{,}", ".")
    return re.sub(r"[{,}\\]", "", source)


def _is_factorial(text: str, offset: int, flips: Callable[[int, str], bool]) -> bool:
    """`a!=b` says that they differ, unless it has the company of factorials or follows a number."""
    if not re.fullmatch(r"[\w)}]", text[offset - 1 : offset]):
        return False
    if _OF_FACTORIALS.search(text):
        return not flips(offset, "whether ! is a factorial")
    numeral = re.search(r"(?<![\w.^])[0-9]+\Z", text[max(0, offset - 20) : offset])
    return bool(numeral) != flips(offset, "whether ! is a factorial")


def _after_sim(text: str, offset: int) -> bool:
    return text[max(0, offset - 12) : offset].rstrip().endswith(r"\sim")


def _word(
    word: str, start: int, latex: bool, called: bool, is_name: Callable[[str, int], bool]
) -> Iterator[tuple[str, str]]:
    spelled = _CONSTANTS.get(word, word)
    if len(word) == 1:
        yield "name", word
    elif word[0] == "d" and (len(word) == 2 or word[1:] in GREEK) and word not in GREEK:
        yield from (("name", "d"), ("name", name_of(word[1:])))
    elif word in SPELLINGS and (called or word in ("log", "ln", "exp", "sin", "cos", "tanh")):
        yield "function", SPELLINGS[word]
    elif not latex and spelled in GREEK:
        yield "name", name_of(spelled)
    elif not latex and word in _PROSE:
        yield "word", word
    elif not latex and (word in _KEYWORDS or word in OPERATORS):
        yield _KEYWORDS.get(word, word), word
    elif not latex and (
        (called and (len(word) > 2 or word in ("Eq", "Ne", "Pr")) and word[1:].islower())
        or is_name(word, start)
    ):
        yield "name", name_of(word)
    else:
        yield from (("name", letter) for letter in word)


def _text(content: str) -> Iterator[tuple[str, str]]:
    """The upright words of \\text and its kin."""
    content = re.sub(r"\\[,;! ]|~", " ", content)
    if (joined := content.replace(" ", "")) in OPERATORS:
        yield joined, joined
        return
    words = re.findall(r"[^\W_]+(?:[-.][^\W_]+)*|[^\s.]", content)
    for word in words:
        if word in _KEYWORDS:
            yield _KEYWORDS[word], word
        elif word in ",;:":
            yield word, word
        elif len(words) > 1 or not word[0].isalnum() or (content != word and word not in SPELLINGS):
            yield "word", word
        elif word in SPELLINGS and word not in GREEK:
            yield "function", SPELLINGS[word]
        elif word in ("d", "T"):
            yield {"d": "differential", "T": "top"}[word], word
        else:
            upright = rf"\mathrm{{{word}}}" if word in SPELLINGS else name_of(word)  # beta(a, b)
            yield ("number", word) if word.isdecimal() else ("name", upright)


@remembered
def _mark(source: str, side: str) -> list[tuple[str, str]]:
    """A command or a single character; empty if it is unknown."""
    if source == "ᵀ":
        return [("^", "^"), ("top", "top")]
    if kind := _MARKS.get(source, "sim" if source == "~" else None):
        kind = _SIDED.get(side, {}).get(kind, kind)
        return [(kind, "**" if source == "**" else kind)]
    if source in _SYMBOLS:
        return [("name", _SYMBOLS[source])]
    if source[0] == "\\":
        word = _CONSTANTS.get(source[1:], source[1:]) if source != r"\inf" else ""
        if word in GREEK or word in ("Pr", "#"):
            word = word.replace("#", "count")
            return [("name", name_of(word))]
        if word in STYLES:
            return [("style", STYLES[word])]
        return [("function", SPELLINGS[word])] if word in SPELLINGS else []
    if source in _LETTERS:
        return [("name", name_of(_LETTERS[source]))]
    return _decomposed(source)


def _decomposed(character: str) -> list[tuple[str, str]]:
    """Characters such as ŷ, 𝐱, ℝ and ½, by their Unicode decomposition."""
    base, *rest = list(unicodedata.normalize("NFKD", character))
    if rest[:1] == ["⁄"]:
        return [("frac", "frac"), ("number", base), ("number", "".join(rest[1:]))]
    if not (base in _LETTERS or (base.isascii() and base.isalnum())):
        return []
    name, description = name_of(_LETTERS.get(base, base)), unicodedata.name(character, "")
    fonts = {"BOLD": "mathbf", "SCRIPT": "mathcal", "DOUBLE-STRUCK": "mathbb"}
    styles = [font for word, font in fonts.items() if word in description]
    if base.isdigit() and not styles:
        return []
    for style in [*styles, *map(_ACCENTS.get, rest)]:
        if style is None:
            return []
        name = styled(style, name)
    return [("function", "E") if name == r"\mathbb{E}" else ("name", name)]
