"""Each labelled claim through `verify`, through the prover alone, and as a document."""

from functools import cache

import pytest
from routes import conditions_of_proof, steps_in_document
from rows import ROWS

from symbolic_nll import verify
from symbolic_nll.search.inquiry import REPORT

EXPECTED = {
    "T": {"proved", "conditional"},
    "F": {"refuted"},
    "?": {"tested", "undecided", "unread"},
    "t": {"proved", "conditional", "tested", "undecided", "unread"},
    "f": {"refuted", "tested", "undecided", "unread"},
}
# What the prover may say of a claim that is not true as it stands. With these conditions it is.
MENDED = {
    r"\sqrt{-x} = \sqrt{x}": [r"x \ge 0"],
    "(x^a)^b = x^{ab}": ["x > 0"],
    # A sequent says nothing where its left side is undefined, and these are so everywhere.
    r"\int_0^1 \frac1x dx = \int_0^1\frac1x dx": [],
    r"\sum_{k=1}^\infty \frac1k - \sum_{k=1}^\infty\frac1k = 0": [],
}


@cache
def verdict_on(row):
    return verify(row.claim, row.assumptions)


@cache
def verdicts_in_document(row):
    return [step.verdict for step in steps_in_document(row.claim, row.assumptions)]


def labelled(labels):
    return [row for row in ROWS if row.label in labels]


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_the_verdict_fits_the_label(row):
    verdict = verdict_on(row)
    assert verdict.status in EXPECTED[row.label], verdict
    assert REPORT not in verdict.reason
    assert (verdict.counterexample is not None) == (verdict.status == "refuted")
    assert bool(verdict.conditions) == (verdict.status == "conditional")


@pytest.mark.parametrize(
    ("labels", "statuses", "floor"),
    [
        ("T", {"proved"}, 670),
        ("t", {"proved", "conditional"}, 27),
        ("f", {"refuted"}, 33),
        ("tf?", {"proved", "conditional", "refuted", "tested", "undecided"}, 288),
    ],
)
def test_no_fewer_claims_are_settled(labels, statuses, floor):
    assert sum(verdict_on(row).status in statuses for row in labelled(labels)) >= floor


@pytest.mark.parametrize("row", labelled("Ff?"), ids=str)
def test_the_prover_alone_proves_nothing_false(row):
    assert conditions_of_proof(row.claim, row.assumptions) in (None, MENDED.get(row.claim))


def test_the_prover_alone_proves_no_fewer_true_claims():
    proofs = [conditions_of_proof(row.claim, row.assumptions) for row in labelled("Tt")]
    assert proofs.count([]) >= 681
    assert len(proofs) - proofs.count(None) >= 715


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_a_document_gives_no_wrong_verdict(row):
    verdicts = verdicts_in_document(row)
    statuses = {verdict.status for verdict in verdicts}
    assert row.label in "Ff" or "refuted" not in statuses, verdicts
    assert row.label in "Tt" or "proved" not in statuses, verdicts
    assert not any(REPORT in verdict.reason for verdict in verdicts)


@pytest.mark.parametrize(
    ("labels", "status", "floor"), [("Tt", "proved", 648), ("Ff", "refuted", 76)]
)
def test_a_document_settles_no_fewer_claims(labels, status, floor):
    found = ({verdict.status for verdict in verdicts_in_document(row)} for row in labelled(labels))
    assert sum(statuses == {status} for statuses in found) >= floor
