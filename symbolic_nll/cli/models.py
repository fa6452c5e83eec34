"""symbolic-nll models"""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="MODEL", help="compare these, and list none")


def run(args: Namespace) -> int:
    if args.names:
        from symbolic_nll.models.comparison import compare

        print(compare(args.names))
    else:
        from symbolic_nll.models.report import catalogue

        print(catalogue())
    return 0
