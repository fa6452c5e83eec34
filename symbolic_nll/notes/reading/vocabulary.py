"""Words that narrate a derivation or name a quantity, and so assume nothing. English only.

Any other word may have stated a fact that was not read.
"""

import re

from symbolic_nll.notes.reading.cues import SENTENCE_END

_WHOLE = """
a about above again all also an and any are as at back be been before below between both but by can
each every final finally first following follows for from further furthermore get gets give given
gives giving had has have held hence here how i.e in into is it its just last left let likewise may
more moreover namely new next now of on once one only or other our out over overall per respect
right same second see side sides similarly so some that the their them then there therefore these
they third this those three through thus to together two up us use used uses using via we well what
where which whose will with written yields you because since claim proof theorem lemma eq eqn
"""
_STEMS = """
absolute add algebra answer appl arriv assum averag bernoulli beta bias binomial bracket calculat
cancel candidate chain class coefficient collect combin complet comput conclu consequen correspond
cost count covarian cross cumulative data defin denominator denot densit deriv determin develop
deviation differen dimension distribut diverg divid entrop equa error estimat evaluat exampl expand
expect exponent express factor feature find fixed form fraction function gamma gather gaussian go
gradient hessian identit index input insert integra intercept joint kullback label laplace learn
leibler length likelihood line log loss marginal mass matri maxim mean measure minim model moment
multiplic multiplie multiply negat noise normal number numerator objective observ obtain offset
output parameter part plug point poisson positive posterior predict prior probabilit produc put
quantit random rate ratio read real rearrang recall reduc regroup represent residual result rewrit
root row rule sampl scalar scale shape show simplif size slope solv squar standard step substitut
subtract success sum tak target term total trace transpos trial unbiased unknown value varia vector
weight writ yield
"""
_NEUTRAL = re.compile(
    rf"{'|'.join(map(re.escape, _WHOLE.split()))}|(?:{'|'.join(_STEMS.split())})\w*"
)
_WORD = re.compile(r"[^\W\d_]{2,}(?:\.e)?")
_PREDICATES = re.compile(
    r"\b(?:because|since|as|if|when\w*|assum\w*|suppos\w*|for|given|under|by|us\w+|with|at|in|on"
    r"|from|let|is|are|be|ha[sv]e?|we|that|to|\w+ing)\b",
    re.IGNORECASE,
)
_GIVES = re.compile(
    r"\b(?:gives?|yields?|impl(?:y|ies)|means that|so|hence|holds?|then|thus)\b|[,;]"
)
_LABELS = re.compile(r"\b(?:eq|thm|sec|fig):\S*")


def narrates(prose: str) -> bool:
    """Other words are harmless in the subject of a sentence: "The Huber loss becomes"."""
    sentences = SENTENCE_END.split(prose)
    claims = ((_GIVES.search(s) and s) or "".join(_PREDICATES.split(s, 1)[1:]) for s in sentences)
    return all(map(is_neutral, claims))


def is_neutral(words: str) -> bool:
    return all(_NEUTRAL.fullmatch(word) for word in _WORD.findall(_LABELS.sub("", words.lower())))
