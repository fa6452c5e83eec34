"""What must hold between verdicts, whatever the truth of each claim."""

import random
import re
from functools import cache
from itertools import permutations

import pytest
from generators import SUBJECTS, generated
from routes import meaning_of

from symbolic_nll import AssumptionError, verify

SEEDS = range(20)
# Words and commands are matched whole, so that their letters are left alone.
TOKEN = re.compile(r"\\(?:text|operatorname|begin|end)\{[^}]*\}|\\mathbb .|\\[A-Za-z]+|\d+|\S")
ROLES = {  # the letters of the generators, and others that would serve
    "abctxy": "abcrstuvwxyz",
    "ij": "ijkl",
    "mn": "mnMN",
    "fg": "fgh",
    "XYZ": "UVWXYZ",
    "ABC": "ABCDGQ",
}


@cache
def status_of(claim, *assumptions):
    return verify(claim, assumptions).status


def statement(subject, seed):
    claim = generated(subject, seed)
    return claim.text, *claim.assumptions


def renamed(rng, texts):
    letters = {}
    for old, new in ROLES.items():
        letters |= zip(old, rng.sample(new, len(old)), strict=True)
    return [TOKEN.sub(lambda token: letters.get(token[0], token[0]), text) for text in texts]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_renaming_the_letters_never_swaps_proved_and_refuted(subject):
    kept = 0
    for seed in SEEDS:
        before = statement(subject, seed)
        after = renamed(random.Random(seed), before)
        statuses = {status_of(*before), status_of(*after)}
        assert statuses != {"proved", "refuted"}, (before, after)
        kept += statuses in ({"proved"}, {"refuted"})
    assert kept >= len(SEEDS) // 2


# Formulas that are equal under some reading, then what may be assumed of them.
KINDRED = {
    "moments": (
        ["E[wX]", "wE[X]", "E[w]E[X]", "XE[w]", "E[wE[X]]", "wX"],
        ["w is constant", "w is random", "w and X are independent", "E[X] = 0"],
    ),
    "variances": (
        ["Var(a + X)", "Var(X)", "Var(a) + Var(X)", "E[X^2] - E[X]^2", "E[X^2]"],
        ["a is constant", "a and X are independent", "E[X] = 0"],
    ),
    "brackets": (
        ["F(x + h)", "F(h + x)", "F(x) + F(h)", "Fx + Fh", r"(x + h) \cdot F"],
        ["h = 0", "x > 0"],
    ),
    "matrices": (
        # In bold, since a plain letter is a number in a claim that shows no matrix.
        [
            formula.replace("A", r"\mathbf A").replace("B", r"\mathbf B")
            for formula in ("AB", "BA", r"(B^\top A^\top)^\top", r"A^\top B", r"(BA)^\top")
        ],
        [r"\mathbf A is symmetric", r"\mathbf B \in \mathbb R^{n \times n}"],
    ),
    "derivatives": (
        [r"\frac{d}{dx}(xy)", "y", r"y + x\frac{dy}{dx}", "y + xy'", r"\frac{d}{dx}(xy + c)"],
        ["y = x^2", "y is constant", "x + y = 1"],
    ),
    "sums": (
        [r"\sum_{i=1}^n x_i", r"\sum_i x_i", r"\sum_{j=1}^n x_j", r"\sum_{i=1}^m x_i", "n x_i"],
        ["x_i = c", "m = n", r"x_i = 0 \text{ for } i \ge 2"],
    ),
    "domains": (
        ["x", "|x|", r"\sqrt{x^2}", r"(\sqrt x)^2", r"\exp(\log x)", r"\frac{x^2}{x}"],
        ["x > 0", r"x \ge 0", r"x \ne 0"],
    ),
}


@pytest.mark.parametrize("subject", KINDRED)
def test_two_proved_links_are_never_refuted_as_one(subject):
    formulas, facts = KINDRED[subject]
    chains = []
    for given in ([], *([fact] for fact in facts)):
        for a, b, c in permutations(formulas, 3):
            if status_of(f"{a} = {b}", *given) == status_of(f"{b} = {c}", *given) == "proved":
                chains.append((status_of(f"{a} = {c}", *given), f"{a} = {b} = {c}", given))
    assert chains
    assert not [chain for chain in chains if chain[0] == "refuted"]


FURTHER = {
    "guards": ["x < 9", r"y \ne 5", "z = x + y", r"x \in \mathbb Z", "x + y < 20"],
    "pieces": ["t < 9", "f(9) > -99", "x = 1", "x > 1", r"t \in \mathbb Z"],
    "families": ["y_i > 0", r"n \ge 2", "m < n", "i > 1", "j = 2", "y_1 = 0", "c = 1"],
    "moments": ["a > 0", r"\mathbb E[Z] = 1", r"Z \sim \mathcal N(0, 1)", "W = X + Y", "Y > 0"],
    "functions": ["a > 0", "g(0) = 1", "g(x) = x^2", "x > 1", "x = a", "b = 2"],
    "optima": ["b > 0", r"a \ne 7", "c < 9", "z = a + c", "b = c"],
    "matrices": ["C is symmetric", "B is invertible", "D = A + B", "C = A", "n = 2"],
}


@pytest.mark.parametrize("subject", SUBJECTS)
def test_an_added_assumption_never_refutes_what_was_proved(subject):
    statements = (statement(subject, seed) for seed in SEEDS)
    proved = [each for each in statements if status_of(*each) == "proved"]
    found = [
        (status_of(*each, further), *each, further)
        for each in proved
        for further in FURTHER[subject]
        if is_consistent(*each, further)
    ]
    assert not [each for each in found if each[0] == "refuted"]
    assert sum(each[0] == "proved" for each in found) >= 10


def is_consistent(*texts):
    try:
        return bool(status_of(*texts))
    except AssumptionError:
        return False


CHANGES = {
    **dict.fromkeys("".join(ROLES), "q"),
    "+": "-",
    "-": "+",
    "=": "<",
    "<": r"\le",
    ">": r"\ge",
    r"\le": "<",
    r"\ge": ">",
    r"\ne": "=",
    r"\cdot": "+",
    "'": "''",
    r"\top": "2",
    r"\sum": r"\prod",
    r"\prod": r"\sum",
    r"\log": r"\exp",
    r"\exp": r"\log",
    r"\min": r"\max",
    r"\max": r"\min",
    r"\text{ and }": r"\text{ or }",
}


# Without one of these, a name is unused or is given the same sort or range anyway.
RESTATES_A_DEFAULT = re.compile(r"are (random|constant|functions)|A, B, C|for all \} i")
# Once such a definition is put in, the index is rightly gone.
SAME_AT_EVERY_INDEX = re.compile(r"x_i = . \\text\{ for all \} i")


def mutants(text):
    for token in TOKEN.finditer(text):
        if other := str(int(token[0]) + 1) if token[0].isdigit() else CHANGES.get(token[0]):
            yield text[: token.start()] + other + text[token.end() :]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_no_token_can_be_changed_without_changing_the_sequent(subject):
    unnoticed, stated = [], 0
    for seed in SEEDS:
        texts = statement(subject, seed)
        if any(map(SAME_AT_EVERY_INDEX.fullmatch, texts)):
            continue
        meaning = meaning_of(texts[0], texts[1:])
        for place, text in enumerate(texts if meaning else ()):
            for mutant in () if RESTATES_A_DEFAULT.search(text) else mutants(text):
                claim, *given = *texts[:place], mutant, *texts[place + 1 :]
                other = meaning_of(claim, given)
                stated += other is not None
                if other and other.sequents == meaning.sequents:
                    unnoticed.append(f"{mutant} in {' ;; '.join(texts)}")
    assert not unnoticed, "\n".join(unnoticed)
    assert stated >= 5 * len(SEEDS)
