"""More rules for words, from the two ways to shorten a word in which two rules overlap.

Each follows from those before it. This is how Woodbury's identity and its kin are found.
"""

from collections.abc import Iterator
from itertools import product

from symbolic_nll.kernel.algebra.normal import CANONICAL, Normaliser
from symbolic_nll.kernel.rules.words import Word, add_rule, minus, multiply, of_word, rank
from symbolic_nll.terms.primitives import OURS
from symbolic_nll.terms.work import spend

MAX_OVERLAPS = 60  # in one round
MAX_RULE_LENGTH = 7

Overlap = tuple[Word, Word, int]  # two rules, and where in the first the second starts


def extend(nf: Normaliser) -> bool:
    """One round, the shortest overlaps first. Says whether it found a rule."""
    before, done = len(nf.word_rules), nf.memo.setdefault("overlaps", set())
    waiting = sorted(
        {*_overlaps(nf)} - done, key=lambda each: (rank(_whole(each)), each[2], rank(each[1]))
    )
    for overlap in waiting[:MAX_OVERLAPS]:
        done.add(overlap)
        (first, second, start), whole = overlap, _whole(overlap)
        sides = []
        for word, place in ((first, 0), (second, start)):
            value = nf.word_rules[word]
            ends = (
                of_word(whole[:place], value.rows),
                of_word(whole[place + len(word) :], value.columns),
            )
            sides.append(multiply(nf, ends[0], value, ends[1]))
        gap = minus(*sides)
        if gap.terms and len(gap.terms[-1][0]) <= MAX_RULE_LENGTH:
            add_rule(nf, gap)
    return len(nf.word_rules) > before


def _whole(overlap: Overlap) -> Word:
    first, second, start = overlap
    return first + second[len(first) - start :]


def _overlaps(nf: Normaliser) -> Iterator[Overlap]:
    """A rule about the members of a sum holds only within it, and takes no part."""
    words = [
        word
        for word, value in nf.word_rules.items()
        if not any(v.mark.startswith((OURS, CANONICAL)) for v in value.free | of_word(word).free)
    ]
    spend(len(words) ** 2)
    for first, second in product(words, repeat=2):
        for start in range(first == second, len(first)):
            if first[start : start + len(second)] == second[: len(first) - start]:
                yield first, second, start
