"""The ways to a proof beside `verify`: the prover with no sampling before it, and a document."""

import tempfile
from pathlib import Path

from symbolic_nll import check
from symbolic_nll.elaboration.meaning import elaborate
from symbolic_nll.errors import Error
from symbolic_nll.kernel.rules.normalising import Inconsistent
from symbolic_nll.kernel.theorem import prove
from symbolic_nll.proof.claims import read_with
from symbolic_nll.syntax.printer import latex
from symbolic_nll.terms.showing import shown
from symbolic_nll.terms.work import Allowance, Undecidable


def meaning_of(claim, assumptions):
    """None if it cannot be read or stated."""
    try:
        reading, given = read_with(claim, assumptions)
        return elaborate(reading.tree, [each.tree for each in given])
    except (Error, Undecidable):
        return None


def conditions_of_proof(claim, assumptions):
    """The guesses and conditions that a proof rests on, in LaTeX; None if there is no proof."""
    if (meaning := meaning_of(claim, assumptions)) is None:
        return None
    conditions = [guess.condition for guess in meaning.guesses]
    for sequent in meaning.sequents:
        try:
            with Allowance():
                if (theorem := prove(sequent)) is None:
                    return None
                conditions += map(shown, theorem.conditions)
        except (Inconsistent, Undecidable):
            return None
    return [*map(latex, conditions)]


def steps_in_document(claim, assumptions):
    comments = "".join(f"<!-- nll: assume {each} -->\n" for each in assumptions)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.md")
        page.write_text(f"{comments}\nThen\n\n$$\n{claim}\n$$\n", "utf-8")
        report = check(page)
    assert not report.errors
    return report.steps
