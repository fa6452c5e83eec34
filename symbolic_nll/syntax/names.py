"""The canonical spelling of names, so that two ways to type one symbol give one name."""

import re
import unicodedata

from symbolic_nll.syntax.interning import remembered

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"


def _letter(word: str) -> str:
    case = "CAPITAL" if word[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")


GREEK = {word: _letter(word) for word in f"{_LOWER} {_UPPER}".split()} | {
    "vartheta": "ϑ",
    "varphi": "ϕ",
    "varrho": "ϱ",
    "ell": "ℓ",
    "infty": "∞",
}
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "dot": "\u0307", "check": "\u030c"}
STYLES = {
    **{accent: accent for accent in ACCENTS},
    "widehat": "hat",
    "overline": "bar",
    "widetilde": "tilde",
    **dict.fromkeys(("mathbf", "boldsymbol", "bm", "vec", "pmb", "bf", "symbf"), "mathbf"),
    **dict.fromkeys(("mathcal", "mathscr", "cal"), "mathcal"),
    **dict.fromkeys(("mathbb", "mathds", "mathbbm", "Bbb"), "mathbb"),
    "mathfrak": "mathfrak",
}


def name_of(word: str) -> str:
    r"""`mu` is `\mu`, `x` is `x`, and `rate` is `\mathrm{rate}`."""
    if word in GREEK:
        return "\\" + word
    return word if len(word) == 1 else rf"\mathrm{{{word}}}"


@remembered
def styled(style: str, name: str) -> str:
    r"""Apply a font or accent. Fonts go inside accents, so `\bm{\hat y}` is `\hat{\bm y}`."""
    if style in ACCENTS:
        return rf"\{style}{{{name}}}"
    if accented := re.fullmatch(rf"\\({'|'.join(ACCENTS)})\{{(.*)\}}", name):
        return styled(accented[1], styled(style, accented[2]))
    if style == "mathbf" and is_bold(name):
        return name
    return rf"\{'boldsymbol' if style == 'mathbf' and name[1:] in GREEK else style}{{{name}}}"


@remembered
def is_bold(name: str) -> bool:
    return any(font in name.partition("_")[0] for font in (r"\mathbf", r"\boldsymbol"))


@remembered
def without_bold(name: str) -> str:
    return re.sub(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}", r"\1", name)


@remembered
def letter_of(name: str) -> str:
    r"""The word under the fonts, accents and labels: `mu` for `\hat{\boldsymbol{\mu}}_{0}`."""
    return re.sub(r"\\\w+\{|[\\{}']", "", re.split(r"[_^]", name)[0])


@remembered
def readable(name: str) -> str:
    r"""A name for the terminal: `\hat{\mu}` is μ̂."""
    name = re.sub(r"\\([A-Za-z]+)(?![A-Za-z{])", lambda found: GREEK.get(found[1], found[1]), name)
    innermost = r"(?:\\([A-Za-z]+))?\{([^{}]*)\}"
    changed = 1
    while changed:
        name, changed = re.subn(innermost, lambda found: found[2] + ACCENTS.get(found[1], ""), name)
    return name
