"""Hold the verdicts on generated claims against their worlds. Exits 1 if any is wrong."""

import argparse
import random
import sys
import time
from collections import Counter

import course
import generators
from routes import conditions_of_proof, steps_in_document

from symbolic_nll import verify
from symbolic_nll.search.inquiry import REPORT

SUBJECTS = generators.SUBJECTS | course.SUBJECTS
WORLDS = 40


def claim_on(subject, seed):
    return SUBJECTS[subject](random.Random(f"{subject} {seed}"))


def fault_in_proof(claim, conditions):
    """A condition may make the right side defined. It may not make a false claim true."""
    for world, holds in claim.trials(WORLDS):
        is_excused = any(
            holds is None or condition.startswith(world.get("denies", ()))
            for condition in conditions
        )
        if not (holds or is_excused):
            values = {name: value for name, value in world.items() if not callable(value)}
            return f"proved under {[*conditions]}, but it fails at {values}"
    return ""


def fault_in(claim, verdict, patience=5000):
    """In words; empty if there is none. A refutation is wrong if so many worlds hold no witness."""
    if REPORT in verdict.reason:
        return verdict.reason
    if verdict.status in ("proved", "conditional"):
        return fault_in_proof(claim, verdict.conditions)
    if verdict.status == "refuted" and all(
        holds is not False for _, holds in claim.trials(patience)
    ):
        return f"refuted {verdict.counterexample}, but it holds in every world"
    return ""


def faults_by_route(claim, verdict, in_document):
    yield "verify", fault_in(claim, verdict)
    conditions = conditions_of_proof(claim.text, claim.assumptions)
    if conditions is not None and not (verdict and not conditions):
        yield "the prover alone", fault_in_proof(claim, conditions)
    for step in steps_in_document(claim.text, claim.assumptions) if in_document else ():
        if step.status != "conditional":  # a page's customs, such as a sign, are not in the worlds
            yield "a document", fault_in(claim, step.verdict)


def judged(subject, seed, *, in_document=False):
    """The status that `verify` gives one claim, and the first fault in words."""
    claim = claim_on(subject, seed)
    try:
        verdict = verify(claim.text, claim.assumptions)
        faults = faults_by_route(claim, verdict, in_document)
        status, fault = str(verdict.status), next((f"{by}: {f}" for by, f in faults if f), "")
    except Exception as error:
        status, fault = "crashed", repr(error)
    return status, fault and f"{subject} {seed}: {claim}\n    {fault}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds; each gives one claim a subject")
    parser.add_argument("--subjects", nargs="+", choices=SUBJECTS, default=[*SUBJECTS])
    parser.add_argument("--documents", action="store_true", help="check each as a page too")
    args, start, wrong = parser.parse_args(), time.perf_counter(), 0
    counts = {subject: Counter() for subject in args.subjects}
    for seed in range(args.first, args.first + args.count):
        for subject in args.subjects:
            status, fault = judged(subject, seed, in_document=args.documents)
            counts[subject][status] += 1
            if fault:
                wrong += 1
                print(fault, flush=True)
    counts["all"] = sum(counts.values(), Counter())
    for subject, found in counts.items():
        print(f"{subject:12}", ", ".join(f"{found[status]} {status}" for status in sorted(found)))
    print(f"{wrong} wrong of {counts['all'].total()}, in {time.perf_counter() - start:.0f} s")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
