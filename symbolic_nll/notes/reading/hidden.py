"""What a page does not show, or shows as code, taken out of its text."""

import re

from symbolic_nll.notes.reading.text import Text

# A comment to us stays in the text between these marks, to keep its place among the formulas.
OPEN, CLOSE = "\x02", "\x03"

_LATEX = re.compile(
    r"""\\begin\{(verbatim|Verbatim|lstlisting|minted|comment|tikzpicture|algorithmic|alltt)\*?\}
        .*?(?:\\end\{\1\*?\}|\Z)
    | \\iffalse\b(?>\\if(?!f\b)[A-Za-z]*+(?!\{).*?(?:\\fi\b|\Z)|.)*?(?:\\fi\b|\\else\b|\Z)
    | \\end\{document\}.* | ^<<[^\n]*>>=.*?(?:^@|\Z)
    | \\(?:verb\*?|lstinline)(?P<quote>[^A-Za-z\s{\[])[^\n]{0,500}?(?P=quote)
    | \\(?:url|href)\{[^{}\n]*\}
    | (?P<shown>\\[^A-Za-z\x02\x03]) | %(?P<comment>[^\n]*) | [\x02\x03]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MARKDOWN = re.compile(
    r"""\A\s*---[ \t]*\n(?=[\w#-][^\n]*:).*?\n(?:---|\.\.\.)[ \t]*$
    | \A\+\+\+[ \t]*\n.*?\n\+\+\+[ \t]*$
    | ^[ \t>]*(?:(?:[-+*]|\d+[.)])[ \t]+)?(?P<fence>`{3,}+|~{3,}+|:{3,}+(?=[ ]*\{math\}))[ ]*
        (?: \{?math\b[^\n]*\n(?P<display>.*?)(?:^[ \t>]*(?P=fence)[ \t]*$|\Z)
          | \{(?P<directive>prf:\w+|note|admonition|tip|important|warning|hint|dropdown|margin
                |exercise|solution|proof|topic|sidebar|toggle)\}
          | [^`\n]*\n.*?(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z))
    | \{%-?\s*math\s*%\}(?P<tagged>.*?)(?:\{%\s*endmath\s*-?%\}|\Z)
    | \{%\s*m\s*%\}(?P<brief>[^\n]{0,2000}?)\{%\s*em\s*%\}
    | (?:\{math\}|\$)`(?P<inline>[^`\n]+)`\$?
    | \{%-?\s*(?P<liquid>comment|highlight)\b.*?(?:\{%-?\s*end(?P=liquid)\s*-?%\}|\Z)
    | <(?P<element>pre|code|script|style)[\s>].*?(?:</(?P=element)>|\Z)
    | <!--(?P<comment>.*?)(?:-->|\Z) | ^[ \t]*%(?P<remark>[^\n]*)
    | (?P<shown>\\`) | (?P<ticks>`++)[^\n]{1,500}?(?P=ticks) | [\x02\x03]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_TO_US = re.compile(r"[\s%]*(?:symbolic-)?nll:(.*)", re.DOTALL)
_DIRECTIVE_END = re.compile(r"^[ \t]*[`~]{3,}[ \t]*$", re.MULTILINE)
_OPTION = re.compile(r"^[ \t]*:[\w-]+:.*$", re.MULTILINE)


def shown(text: Text, *, latex: bool) -> Text:
    """The text without comments and code. Fenced and tagged maths gets LaTeX's delimiters."""
    pattern = _LATEX if latex else _MARKDOWN
    pieces, position, directives = [], 0, 0
    while found := pattern.search(text.string, position):
        pieces.append(text[position : found.start()])
        position = found.end()
        if directives and (end := _DIRECTIVE_END.match(text.string, found.start())):
            directives, position = directives - 1, end.end()
            continue
        directives += found.lastgroup == "directive"
        pieces += _replacement(text, found)
    return Text.join([*pieces, text[position:]])


def _replacement(text: Text, found: re.Match[str]) -> list[Text]:
    group = found.lastgroup or 0
    start, end = found.span(group)

    def between(before: str, inner: Text, after: str) -> list[Text]:
        first, last = text.origins[found.start()], text.origins[found.end() - 1]
        return [Text.at(before, first), inner, Text.at(after, last)]

    match group:
        case "shown" | "directive":
            return [text[start:end]]
        case "display":
            return between(r"\[", text[start:end].sub(_OPTION, "").sub(r"\n\s*\n", r"\\"), r"\]")
        case "tagged":
            return between("$$", text[start:end], "$$")
        case "inline" | "brief":
            return between(r"\(", text[start:end], r"\)")
        case "comment" | "remark" if message := _TO_US.match(text.string, start, end):
            return between(
                OPEN, text[message.start(1) : end].sub(f"[{OPEN}{CLOSE}]", ""), " " + CLOSE
            )
    return [Text.at(" ", text.origins[found.start()])]
