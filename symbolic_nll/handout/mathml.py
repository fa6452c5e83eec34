"""The printer's LaTeX as MathML, and from that an estimate of its width.

MathML rather than pictures: it can be searched, copied and read aloud, and needs no script.
math-core writes bold letters as their own Unicode characters, which every browser shows as bold.
"""

from xml.etree import ElementTree

from symbolic_nll.proof.prose import CONVERTER, markup

_SCRIPT = 0.76
_SPACED = "+−×⋅=≠<≤>≥∈∉∼≈∝∣"
# In em, as Latin Modern sets them.
_WIDTHS = {
    **dict.fromkeys("\u2061\u2063\ufe00", 0.0),
    **dict.fromkeys("ijl!|[]′ ", 0.31),
    **dict.fromkeys("()frt,;", 0.42),
    **dict.fromkeys(_SPACED + "mwMW∞⊤𝐦𝐰", 0.85),
    **dict.fromkeys("∑∏∫", 1.55),
}


def mathml(latex: str, *, display: bool = False) -> str:
    """One `math` element that stays in the line, with full-size fractions if `display`."""
    text = CONVERTER.convert_with_local_state(latex, displaystyle=display)
    # Chromium sets the combining arrow of a vector beside its letter.
    text = text.replace('"false">\u20d7</mo>', '"false" mathsize="60%">→</mo>')
    return text.replace('<math display="block">', '<math displaystyle="true">')


def width(latex: str) -> float:
    """How many em a displayed formula takes in TeX, to about a tenth and seldom too few."""
    return _width(markup(latex, display=True))


def _width(element: ElementTree.Element, depth: int = 0) -> float:
    """`depth` is 1 in a fraction, where limits stand at the side, and 2 or more in small type."""
    if element.tag in ("mi", "mn", "mo", "mtext"):
        text = element.text or ""
        letters = sum(_WIDTHS.get(c, 0.82 if c.isupper() else 0.53) for c in text)
        return letters + 0.45 * (text in tuple(_SPACED) and depth < 2) + 0.17 * (text == "\u2061")
    scripted = element.tag.startswith(("msub", "msup", "munder", "mover"))
    inside = depth + (element.tag == "mfrac")
    inner = [_width(part, 2 if scripted and i else inside) for i, part in enumerate(element)]
    match element.tag:
        case "mspace":
            return float(element.get("width", "0").removesuffix("em"))
        case "mfrac":
            return max(inner) + 0.3
        case "msqrt" | "mroot" | "mtd":
            return sum(inner) + 0.9
        case "munder" | "mover" | "munderover" if not depth or element.attrib:
            return max(inner[0], _SCRIPT * max(inner[1:]))
        case _ if scripted:
            return inner[0] + _SCRIPT * max(inner[1:]) + 0.05
        case "mtable":
            columns = zip(*([_width(cell) for cell in row] for row in element), strict=False)
            return float(sum(map(max, columns)))
    stretched = [part for part in element if part.tag == "mo" and not part.attrib]
    return sum(inner) + 0.3 * sum(part.text in tuple("()[]") for part in stretched)
