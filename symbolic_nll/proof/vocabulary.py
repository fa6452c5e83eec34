"""The commands that a formula in a sentence may hold. Each only sets mathematics.

All are known to math-core and to LaTeX with amsmath, amssymb and xcolor.
"""

from string import ascii_letters
from unicodedata import normalize

from symbolic_nll.syntax.names import ACCENTS, GREEK

# The characters that pdflatex knows only by a command.
CHARACTERS = {
    **{letter: "\\" + word for word, letter in GREEK.items()},
    "−": "-", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "∝": r"\propto",
    "∑": r"\sum", "∏": r"\prod", "∫": r"\int", "√": r"\surd", "∂": r"\partial", "∇": r"\nabla",
    "ℝ": r"\mathbb{R}", "ℕ": r"\mathbb{N}", "ℤ": r"\mathbb{Z}", "⇒": r"\Rightarrow", "‖": r"\Vert",
    "∉": r"\notin", "∼": r"\sim", "≡": r"\equiv", "⊥": r"\perp", "∀": r"\forall", "∃": r"\exists",
    "⊂": r"\subset", "⊆": r"\subseteq", "∪": r"\cup", "∩": r"\cap", "∣": r"\mid", "⊤": r"\top",
    "↦": r"\mapsto", "⇔": r"\Leftrightarrow", "⟨": r"\langle", "⟩": r"\rangle", "⋅": r"\cdot",
    "ϵ": r"\epsilon", "′": "'",
}  # fmt: skip
_OPERATORS = """
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf
    limsup ln log max min Pr sec sin sinh sup tan tanh
"""
_OTHERS = r"""
    varepsilon varpi varsigma varkappa aleph hbar imath jmath Re Im emptyset varnothing partial
    nabla forall exists nexists neg lnot top bot prime angle triangle square surd backslash
    dots ldots cdots vdots ddots colon
    pm mp times div cdot ast star circ bullet odot oplus ominus otimes oslash dagger setminus
    cup cap sqcup wedge vee land lor bmod pmod mod
    le leq ge geq leqslant geqslant ne neq ll gg lesssim gtrsim prec succ preceq succeq nleq ngeq
    sim nsim simeq approx cong equiv doteq triangleq asymp propto perp parallel mid nmid models
    vdash in ni notin subset subseteq subsetneq supset supseteq not therefore because
    to gets mapsto longmapsto leftarrow rightarrow leftrightarrow longleftarrow longrightarrow
    Leftarrow Rightarrow Leftrightarrow Longleftarrow Longrightarrow Longleftrightarrow implies
    impliedby iff uparrow downarrow nearrow searrow rightsquigarrow xrightarrow xleftarrow
    sum prod int iint iiint oint bigcup bigcap bigoplus bigotimes bigvee bigwedge limits nolimits
    left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm
    langle rangle lfloor rfloor lceil rceil lbrace rbrace lbrack rbrack vert Vert lvert rvert
    lVert rVert
    frac dfrac tfrac cfrac binom dbinom tbinom over choose sqrt overset underset stackrel
    hat widehat bar overline underline tilde widetilde vec dot ddot check breve acute grave
    overbrace underbrace overleftarrow overrightarrow
    mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname rm bf it
    mathop mathbin mathrel displaystyle textstyle scriptstyle quad qquad
    , ; : ! { } | % & _ #
"""
OPERATORS = _OPERATORS.split()
COMMANDS = frozenset("\\" + name for name in (*GREEK, *OPERATORS, *_OTHERS.split(), " "))
TEXTS = ("text", "textrm", "textit", "textbf", "textsf", "texttt")
ENVIRONMENTS = ("cases", "matrix", "pmatrix", "bmatrix", "vmatrix", "Vmatrix", "aligned")
COLOURS = ("black", "blue", "brown", "gray", "green", "magenta", "orange", "purple", "red", "teal")

# Commands of other packages or of MathJax, and characters that LaTeX sets as text.
SYNONYMS = {
    **CHARACTERS,
    **{
        normalize("NFC", letter + mark): rf"\{accent}{{{CHARACTERS.get(letter, letter)}}}"
        for letter in (*ascii_letters, *GREEK.values())
        for accent, mark in ACCENTS.items()
    },
    **dict.fromkeys((r"\bm", r"\pmb", r"\symbf"), r"\boldsymbol"),
    **dict.fromkeys((r"\mathds", r"\mathbbm", r"\Bbb"), r"\mathbb"),
    **dict.fromkeys((r"\mathscr", r"\cal"), r"\mathcal"),
    r"\argmin": r"\operatorname*{arg\,min}", r"\argmax": r"\operatorname*{arg\,max}",
    r"\lt": "<", r"\gt": ">", r"\coloneqq": ":=", r"\nicefrac": r"\tfrac", r"\intercal": r"\top",
    r"\lparen": "(", r"\rparen": ")", r"\cdotp": r"\cdot", r"\thinspace": r"\,",
    "×": r"\times", "·": r"\cdot", "÷": r"\div", "±": r"\pm", "→": r"\to", "←": r"\gets",
    "…": r"\dots", "µ": r"\mu", "ᵀ": r"^\top", r"\dotsc": r"\dots", r"\dotsb": r"\cdots",
}  # fmt: skip
