"""A typeset formula as one line of text for the terminal."""

import re
import unicodedata
from itertools import zip_longest
from xml.etree.ElementTree import Element

_RAISED = str.maketrans("0123456789⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ")
_ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "˙": "\u0307"}
_ACCENTS |= {"¯": "\u0304", "‾": "\u0304", "ˇ": "\u030c", "¨": "\u0308", "→": "\u20d7"}
_ACCENTS["\u0332"] = "\u0304"  # MathML's overline is an underline, set above
_INVISIBLE = str.maketrans({"\u2061": " ", "\u2063": "", "\ufe00": "", "\xa0": " ", "−": "-"})
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_LAYOUTS = (*_SCRIPTED, "mfrac", "mroot", "mtable", "mtr")
_SPACED = re.compile(r"[-+=<>±×⋅∈∉∝∣∩∪∼-⊋←-⇿⟵-⟿]")


def linear(formula: Element) -> str:
    """`formula` is MathML."""
    return " ".join(_text(formula).split())


def _text(element: Element) -> str:
    parts = [_text(part).strip() for part in element] if element.tag in _LAYOUTS else []
    if parts and element.tag in _SCRIPTED and element[0].tag == "mfrac":
        parts[0] = _held(parts[0])
    match element.tag, parts:
        case "mfrac", [top, bottom] if element.get("linethickness") == "0":
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            return f" {_held(top)}/{_held(bottom)} "
        case (("mover" | "munder"), [base, "⏞" | "⏟"]):
            return _held(base)
        case "mover", [base, mark] if element.get("accent"):
            return _held(base) + _ACCENTS.get(mark, mark)
        case (("msub" | "munder"), [base, low]):
            return f"{base}_{_held(low)}"
        case (("msup" | "mover"), [base, high]):
            return base + _raised(high)
        case (("msubsup" | "munderover"), [base, low, high]):
            return f"{base}_{_held(low)}{_raised(high)}"
        case "mroot", [inner, degree]:
            return f"({inner})^(1/{_held(degree)})"
        case "msqrt", _:
            return f"√({_row(element).strip()})"
        case "mtable", rows:
            return "; ".join(rows)
        case "mtr", cells:
            return ", ".join(cells)
        case "mspace", _:
            return " "
    return (element.text or "").translate(_INVISIBLE) + _row(element)


def _row(element: Element) -> str:
    line, scripted = "", False
    for part, following in zip_longest(element, element[1:]):
        piece = _text(part)
        is_factor = following is not None and not re.match(r"[^\w(\[√∑∏∫]", _opening(following))
        if part.tag == "mfrac" and is_factor:
            piece = _held(piece)
        if part.tag == "mo" and _SPACED.fullmatch(piece) and line.strip()[-1:] not in "([{=,":
            piece = f" {piece} "
        elif piece in (",", ";"):
            piece += " "
        if piece[:1] in (*")]},;",) or (piece[:1] == "(" and line[-2:-1].isalpha()):
            line = line.rstrip()
        elif scripted and piece[:1].isalnum():
            line += " "
        line += piece.lstrip() if line[-1:] in (*"([{",) else piece
        scripted = part.tag in _LAYOUTS
    return line


def _opening(element: Element) -> str:
    return next(element.itertext(), "")


def _held(text: str) -> str:
    """In brackets, unless it is one number or one symbol."""
    letters = [c for c in text if not unicodedata.combining(c)]
    return text if len(letters) == 1 or text.isdecimal() else f"({' '.join(text.split())})"


def _raised(text: str) -> str:
    if text.isdecimal() or text == "⊤":
        return text.translate(_RAISED)
    return text if text in ("′", "″", "‴") else "^" + _held(text)
