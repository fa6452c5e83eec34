"""symbolic-nll derive"""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from symbolic_nll.errors import Error, NotADensityError

if TYPE_CHECKING:
    from symbolic_nll.models.result import Result

_READING = ("assume", "support", "residual", "label", "prediction")
_FITTING = ("learn", "per_example", "link", "labels", "prior", "notation", "reduction", "pace")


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
    add("--from-loss", action="store_true", help="start from a loss, and find its noise")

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

    reading = {option: getattr(args, option) for option in _READING}
    fitting = {option: getattr(args, option) for option in _FITTING}
    if not args.from_loss:
        return derive(source, normalise=args.normalise, **reading, **fitting)
    from symbolic_nll.models.origin import noise_for

    origin = noise_for(source, **reading)
    if origin.model is None:
        raise NotADensityError(origin.reason)
    return derive(origin.model, assume=args.assume if args.prior else (), **fitting)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="MODEL-OR-DENSITY")
    add_model_options(parser)
    group = parser.add_argument_group("what is printed")
    group.add_argument("--meaning", action="store_true", help="gradient, convexity and the like")
    output = group.add_mutually_exclusive_group().add_argument
    output("--format", choices=("text", "latex", "json"), default="text")
    output("--code", choices=("numpy", "torch", "jax"), help="the loss as a function")
    group.add_argument("--full", action="store_true", help="with --code: keep constant and scale")


def run(args: Namespace) -> int:
    if args.full and not args.code:
        raise Error("--full goes with --code")
    if args.meaning and args.code:
        raise Error("--meaning does not go with --code")
    result = result_of(args.source, args)
    from symbolic_nll.models import report

    pages = [result.derivation, *([result.meaning.derivation] if args.meaning else [])]
    if args.code:
        print(result.code(args.code, full=args.full), end="")
    elif args.format == "json":
        print(json.dumps(report.as_dict(result, meaning=args.meaning), indent=2))
    elif args.format == "latex":
        print(*map(report.as_latex, pages), sep="\n\n")
    else:
        print(*pages, sep="\n\n", end="\n\n", flush=True)
        print(report.summary(result))
    return 0
