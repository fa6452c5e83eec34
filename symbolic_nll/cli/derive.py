"""symbolic-nll derive"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symbolic_nll.models.result import Result

_OPTIONS = (
    "assume support residual label prediction normalise learn per_example link labels prior "
    "notation reduction pace"
)


def add_model_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the density").add_argument
    add("--assume", action="append", default=[], metavar="C", help='a condition, such as "b > 0"')
    add(
        "--support",
        metavar="S",
        help="real (the default), positive, unit, circle, binary, signs, counts, positive-counts "
        "or a condition",
    )
    add("--residual", metavar="R", help="the formula is the density of the noise R = y - mu")
    add("--label", metavar="Y", help="the label's name in the formula (default: y)")
    add("--prediction", metavar="MU", help="the prediction's name in the formula (default: mu)")
    add("--normalise", "--normalize", action="store_true", help="divide the formula by its mass")

    add = parser.add_argument_group("what is fitted").add_argument
    add("--learn", action="append", default=[], metavar="P", help="a parameter that is learned too")
    add(
        "--per-example",
        action="append",
        default=[],
        metavar="P",
        help="a parameter that differs between examples; it is known unless it is learned",
    )
    add("--link", help="sigmoid, softmax, log, probit, cloglog, softplus, or a formula in z")
    add("--labels", choices=("given", "signs"), default="given", help="signs: -1 and 1 for 0 and 1")
    add("--prior", help="on each weight: gaussian, laplace, another model, or a density in w")

    add = parser.add_argument_group("how it is written").add_argument
    add("--notation", default="function", help='function, indexed, or as in "label=t, count=m"')
    add("--reduction", choices=("mean", "sum"), default="mean")
    add("--pace", choices=("compact", "stepwise"), default="compact")


def result_of(source: str, args: Namespace) -> "Result":
    from symbolic_nll.models.result import derive

    return derive(source, **{option: getattr(args, option) for option in _OPTIONS.split()})


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="MODEL-OR-DENSITY")
    add_model_options(parser)


def run(args: Namespace) -> int:
    print(result_of(args.source, args))
    return 0
