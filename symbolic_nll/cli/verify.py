"""symbolic-nll verify"""

import json
from argparse import ArgumentParser, Namespace

from symbolic_nll.proof.claims import verify
from symbolic_nll.proof.verdict import Status


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("claim", help="an equation or inequality, in LaTeX or plain text")
    parser.add_argument(
        "--assume", action="append", default=[], metavar="C", help="a condition or a definition"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument(
        "--explain", action="store_true", help="also print the statement that was decided"
    )


def run(args: Namespace) -> int:
    verdict = verify(args.claim, args.assume)
    if args.format == "json":
        statement = {"statement": verdict.explain()} if args.explain else {}
        print(json.dumps(verdict.as_dict() | statement, indent=2))
    else:
        print(verdict)
        if verdict.hint and verdict.hint.span and "\n" not in args.claim:
            start, end = verdict.hint.span
            print(f"    {args.claim}\n    {' ' * start}{'^' * max(1, end - start)}")
        if args.explain and (statement_text := verdict.explain()):
            print(f"\n{statement_text}")
    return 0 if verdict.status is Status.PROVED else 1
