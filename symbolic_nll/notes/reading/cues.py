"""What the words around a formula say about its part in the argument. English only."""

import re
from functools import lru_cache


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
_SETS_UP = (
    r"let\b|assum|suppos|(?<!by )(?<!by the )defin|denot|where\b|given an?\b|follow(?:s|ing) an?\b"
)
SETS_UP = _any(rf"{_SETS_UP}|consider")
PREMISES = _any(
    rf"{_SETS_UP}|set(?:ting)?\b|solv|s(?:uch|o) that|subject to|constrain|satisf|requir|impos"
    r"|condition|equation|vanish|zero"
)
CONCLUDES = _any(r"then\b|thus\b|hence\b|therefore|recall|which is|giv(?:es|ing)|so\b|i\.e|that is")
# After these, what was assumed or defined may no longer be.
TURNS = _any(
    r"now\b|next\b|otherwise|(?:in |a )general|arbitrary|any\b|every(?:where)?\b|all real|drop"
    r"|alternative|another|second(?! (?:deriv|moment|term|raw|central))|other\b(?! words)|instead"
    r"|similarly"
    r"|(?:example|lemma|exercise|problem|question|case|part) \d"
    r"|(?:either|both) cases?\b|for (?:neg|pos)"
)
ANOTHER = _any(r"(?<!each )(?:an)?other\b(?! (?:side|words|hand))|alternative|instead|unbiased")
# Beside any word that is not plain narration, these may begin another case too.
FRAMES = _any(r"for\b|with\b(?! respect)|negative|distribution|model")
NAMES = re.compile(r"\b(?:is|are|be|becomes?|reads|equals|as|by|to|ha(?:s|ve))\W*$")
FAILS = re.compile(r"\s*(?:fails|is false|does not|doesn't)")
FREES = _any(r"any\b|arbitrary|general\b|unknown|every\b|alternative")
# A name keeps its letter though something is done to its value.
ALTERS = _any(r"(?:multiply|divid|averag|squar|add|subtract|negat|scal)ing|the negative|step")
# A formula that holds at one point, or on part of its domain.
AT_A_POINT = re.compile(r"\b(?:At|On|For the)\b|\b(?:at|on) …|\bon the\b")
IN_PART = re.compile(
    r"[\s,]*(?:for|if|when|on|and (?:is )?(?:zero|0|the rest))\b(?! all| each| every)"
)
_REWRITES = (
    r"becomes?\b|reads\b|we (?:\w+ )?(?:get|obtain|arrive)|simplif|rewrit|rearrang|expand|develop"
    r"|reduces|plug|substitut|combin|collect|regroup|equivalent|(?:this|which) (?:gives|yields)"
)
_DERIVES = (
    rf"{_REWRITES}|gives?\b|giving|yield|we (?:\w+ )?(?:have|find)|thus\b|hence\b|therefore|so\b"
    r"|leads to"
)
REWRITES, DERIVES = _any(_REWRITES), _any(_DERIVES)
# Words that offer a formula as an answer, whatever it is named.
ANSWERS = _any(
    rf"{_DERIVES}|its\b|(?-i:Then|Their|By)\b|, then\b|equals|conclu|shows|i\.e"
    r"|(?:answer|solution|result)\W*$"
    r"|that(?: is)?\W*$|(?-i:(?!For|With|Given|Here|If|When|In the)[A-Z])[^.]*,\W*$"
    r"|(?<!sample )(?:(?:min|max|opt)im\w+|solution|answer|result|root|slope|derivative|gradient"
    r"|hessian|score|mean|variance|deviation|expect\w+|moment(?: generating)?|inverse"
    r"|posterior|marginal|integral|limit|distribution(?= function)|cdf|mode|median|entropy"
    r"|information|MLE)"
    r"(?: value| function| matrix| vector| estimat\w+)? (?:of|is|are|with)\b"
)
ASSERTS = _any(
    rf"{_DERIVES}|identit|recall|note\b|notice|observe|since|because|us(?:e|ing)\b|then\b|fact\b"
    r"|know|formula|rule|propert|written|decompos"
)
SOLVES = _any(r"solv|solution|root|holds? (?:only|if|when|for)|if\b|when")
POSES = _any(
    r"if\b|when|solv|set(?:ting)?\b|suppos|assum|such that|so that|constrain|condition|equat|satisf"
    r"|requir|want|need|must|impos|subject to|fixed point|root|zero|find\b|let\b|defin"
    r"|match|model|solution|boundar|intersect"
)
# A property that ties the unknowns together, or a change in what they stand for.
RESTRICTS = _any(
    r"orthonormal|perpendicular|(?:are|is) orthogonal|unit (?:vector|circle|sphere|length|norm)"
    r"|(?:anti.?)?commut|uncorrelated|cent(?:e?red)|standardi[sz]ed|balanced|fair\b|modulo|vanish"
    r"|(?:same|equal) (?:\w+ )?(?:size|variance|prior|probabilit|length|weight)|are equal"
    r"|(?:sums?|adds?) (?:up )?to|steady.state|equilibrium|by symmetry|renam|relabel"
    r"|the same|(?:is|are) (?:one|zero)|defining"
    r"|symmetric a(?:bout|round)|replacing \S+ (?:by|with)"
)
# Words that overrule a default: of a law's parameters, or of the logarithm.
OTHER_PARAMETERS = _any(
    r"scale|mean\b(?!.*variance)|deviation|precision|truncat|parametr"
    r"|approx|asymptot"
)
OTHER_BASE = _any(r"base.(?:2|10|two|ten)\b|bits\b")
LABELS = _any(r"binary|bernoulli|indicator|label|one-hot|class|dummy|coin|logistic|spin")
SEVERAL = _any(r"system|equations|conditions|constraints|derivatives|simultaneous|respectively")
SEVERAL_CASES = _any(r"class\b|case\b|on the (?:left|right)")
DENIES = _any(
    r"(?:not|never)\b|n't|wrong|mistake|false\b|incorrect|fallac|tempt|na[iï]ve|erroneous|contradict"
    r"|spot the|is it true|whether|disprove|no longer"
)
# How a sentence puts a condition: for good, for itself alone, or as one of several.
STATES = re.compile(
    r"\b(?:[Ll]et|[Aa]ssum\w+|[Ss]uppos\w+|[Ww]here|[Ww]ith|[Hh]ere|[Gg]iven|For)\b"
)
SUPPOSES = _any(r"(?:if|when|whenever|for|since|because)\b")
EITHER = _any(r"(?:either|or|unless|otherwise|case)\b")
MATRICES = _any(r"matri(?:x|ces)|operators?\b|projections?\b|covariance\b|hessian|jacobian")
COMPLEX = _any(r"complex\b|imaginary")
STATIONARY = _any(r"deriv|gradient|score|stationar|maxim|minim")
# What a symbol may be called and yet be held still under a derivative.
HELD = re.compile(
    r"\b(?:data\w*|label|observ\w+|input|feature|target|(?<!ing )constant|fixed|known|given"
    r"|\w*parameter|rate|scale|coefficient|independent of|(?:not|n't) depend)s?\b"
)
DEPENDS = re.compile(
    r"(?<!not )(?<!n't )\b(?:depend(?:s|ing)?\b|function of|(?:var(?:y|ies)|changes?) with"
    r"|computed from)"
)
# What is said of a symbol just after it, and just before.
PREDICATE = re.compile(
    r"\s*(?:is|are|be|has|have|satisf\w+|lies?|takes?|must|can|may|equals?)\b[^,.;:]*"
)
EPITHET = re.compile(r"[\w-]+ (?:matri\w+|vectors?|functions?|variables?|numbers?|angles?)\s*\Z")
_PROPERTY = r"(?:symmetric|invertible|orthogonal|idempotent|positive[ -]definite|random|positive)"
_KIND = (
    rf"(?:(?:{_PROPERTY},? (?:and )?)*"
    r"(?:matrix|matrices|vectors?|variables?|function|density|constants?)"
    rf"|{_PROPERTY})\b"
)
PROPERTY = re.compile(rf"{_PROPERTY}|square|constants?")
KIND_BEFORE = re.compile(rf"(?<![\w-])(?<!skew ){_KIND}\s*\Z")
OF_SOMETHING = re.compile(r"\b(?:of|at)\s*\Z")
KIND_AFTER = re.compile(
    rf"\s*(?:be|is|are)\s+(?:(?:an?|the|both)\s+)?(?:(?!{_PROPERTY}|not|skew|\w+ing)\w+\s+)?"
    rf"({_KIND})(?! of| or)"
)
_MARKUP = re.compile(r"\]\([^()\s]*\)|\\[A-Za-z]+|[][*_{}]")


def words(prose: str) -> str:
    """Prose without links, emphasis and commands."""
    return re.sub(r"\s+", " ", _MARKUP.sub("", prose))


@lru_cache(maxsize=16)
def is_in(section: str, cue: re.Pattern[str]) -> bool:
    """Each step of a long section asks this of all its words."""
    return bool(cue.search(section))
