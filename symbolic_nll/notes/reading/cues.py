"""What the words around a formula say about its part in the argument. English only."""

import re


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})", re.IGNORECASE)


_OPENING = r"^[ \t\#*_>]*|\\(?:begin|textbf|text|emph|textit|paragraph)\{|prf:|\{[.\#]?"
STRUCTURE = re.compile(
    rf"""(?P<proof>(?:{_OPENING})proof\b)
    | (?P<theorem>(?:{_OPENING})
        (?:theorem|claim|lemma|proposition|corollary|thm|lem|prop|cor)(?![a-z]))
    | (?P<end>\\end\{{proof\}}|\\qed|∎|\bq\.?e\.?d\b
        |(?:proving|proves|completes)\ the\ (?:claim|proof))
    | (?P<heading>^\#+[ ].*|^(?:===+|---+)[ ]*$|<h[1-4]\b.*
        |\\(?:chapter|(?:sub)*section)\b.*|\\begin\{{\w*frame\w*\}}.*)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)(?<!\bi\.i\.d)[.?!](?=\s|$)|\\item\b")

# The sentence that follows a display and explains its names.
EXPLAINS = re.compile(r"[\s,.]*(?:[Ww]here|[Hh]ere|with(?! respect)|in which)\b")
SETS_UP = _any(r"let\b|assum|suppos|defin|denot|consider|where\b|given an?\b|follow(?:s|ing) an?\b")
CONCLUDES = _any(r"then\b|thus\b|hence\b")
_REWRITES = (
    r"becomes?\b|reads\b|we (?:\w+ )?(?:get|obtain|arrive)|simplif|rewrit|rearrang|expand|develop"
    r"|reduces|plug|substitut|combin|collect|regroup|equivalent|(?:this|which) (?:gives|yields)"
)
_DERIVES = (
    rf"{_REWRITES}|gives?\b|giving|yield|we (?:\w+ )?(?:have|find)|thus\b|hence\b|therefore|so\b"
    r"|leads to"
)
REWRITES, DERIVES = _any(_REWRITES), _any(_DERIVES)
ASSERTS = _any(
    rf"{_DERIVES}|identit|recall|note\b|notice|observe|since|because|us(?:e|ing)\b|then\b|fact\b"
    r"|know|formula|rule|propert|written|decompos"
)
SOLVES = _any(r"solv|solution|root|holds? (?:only|if|when|for)|if\b|when")
NEW_CASE = _any(
    r"if\b|when\b|case|instead|suppos|let\b|defin|consider|assum|example|another|alternativ|other\b"
    r"|similar|likewise|ignor|drop|omit|discard|neglect|up to|constant|scal|normali[sz]|approxim"
    r"|new\b|add(?:ing)?\b|modif|replac|averag|convenien|updat|for (?:an?|the)\b"
    r"|choos|chang|negat|minimi|maximi"
)
POSES = _any(
    r"if\b|when|solv|set(?:ting)?\b|suppos|assum|such that|so that|constrain|condition|equat|satisf"
    r"|requir|want|need|must|impos|subject to|fixed point|root|zero|find\b|let\b|defin"
    r"|match|model|solution|boundar|intersect"
)
DROPS = _any(r"constant|ignor|drop|omit|discard|neglect|up to|proportional|irrelevant|absorb")
APPROXIMATES = _any(
    r"small|large|approx|taylor|stirling|(?:first|second).order|asympt|roughly|near\b|negligib"
    r"|in the limit"
)
CITES = _any(
    r"since|because|due to|fact\b|propert|constraint|recall|assum|if\b|when\b|under\b|case\b"
    r"|for an?\b|by (?:its|their)|(?<=, )(?:so|hence)\b"
)
# A property that ties the unknowns together, or a change in what they stand for.
RESTRICTS = _any(
    r"orthonormal|perpendicular|(?:are|is) orthogonal|unit (?:vector|circle|sphere|length|norm)"
    r"|commute|uncorrelated|cent(?:e?red)|standardi[sz]ed|balanced|fair\b|modulo|vanish"
    r"|(?:same|equal) (?:\w+ )?(?:size|variance|prior|probabilit|length|weight)|are equal"
    r"|(?:sums?|adds?) (?:up )?to|steady.state|equilibrium|by symmetry|renam|relabel"
    r"|symmetric a(?:bout|round)|replacing \S+ (?:by|with)"
)
LABELS = _any(r"binary|bernoulli|indicator|label|one-hot|class|dummy|coin|logistic|spin")
MEANS = _any(r"means?\b|averages?\b")
SEVERAL = _any(r"system|equations|conditions|constraints|derivatives|simultaneous|respectively")
DENIES = _any(
    r"(?:not|never)\b|n't|wrong|mistake|false\b|incorrect|fallac|tempt|na[iï]ve|erroneous|contradict"
    r"|spot the|whether|disprove"
)
SUPPOSES = re.compile(
    r"\b(?:if|when|whenever|for|at|unless|whether|case)\b[^,.]{0,25}\Z", re.IGNORECASE
)

_PROPERTY = r"(?:symmetric|invertible|orthogonal|idempotent|positive[ -]definite|random|positive)"
_KIND = (
    rf"(?:(?:{_PROPERTY},? (?:and )?)*"
    r"(?:matrix|matrices|vectors?|variables?|function|density|constants?)"
    rf"|{_PROPERTY})\b"
)
KIND_BEFORE = re.compile(rf"\b{_KIND}\s*\Z")
KIND_AFTER = re.compile(
    rf"\s*(?:be|is|are)\s+(?:(?:an?|the)\s+(?:(?!{_PROPERTY})\w+\s+)?)?({_KIND})(?! of)"
)
_MARKUP = re.compile(r"\]\([^()\s]*\)|\\[A-Za-z]+|[][*_{}]")


def words(prose: str) -> str:
    """Prose without links, emphasis and commands."""
    return re.sub(r"\s+", " ", _MARKUP.sub("", prose))
