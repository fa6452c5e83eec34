"""symbolic-nll models"""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="MODEL", help="compare these, and list none")


def run(args: Namespace) -> int:
    if args.names:
        from symbolic_nll.models.comparison import compare

        print(compare(args.names))
        return 0
    from symbolic_nll.models.catalogue import CATALOGUE
    from symbolic_nll.models.result import derive
    from symbolic_nll.models.wording import columns
    from symbolic_nll.syntax.plain import plain

    results = {name: derive(name) for name in CATALOGUE}
    rows = ((name, r.name or "", plain(r.problem.loss)) for name, r in results.items())
    print(columns([("model", "loss", "for one example"), *rows]))
    return 0
