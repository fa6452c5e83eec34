"""symbolic-nll handout"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from symbolic_nll.cli.derive import add_model_options, result_of

if TYPE_CHECKING:
    from symbolic_nll.models.result import Result
    from symbolic_nll.proof.derivation import Derivation


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a model, a density or a derivation's .py file"
    )
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="FILE", help=".tex, .pdf, .html or .md"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace a file that is not our own unedited output"
    )
    page = parser.add_argument_group("the page")
    page.add_argument("--title")
    page.add_argument(
        "--sheet",
        choices=("handout", "worksheet", "solutions"),
        default="handout",
        help="a worksheet leaves steps blank, and its solutions fill them in",
    )
    page.add_argument(
        "--details",
        action="store_true",
        help="add each density's mass and moments, and what its loss means",
    )
    page.add_argument("--fragment", action="store_true", help="the body only, for another document")
    page.add_argument("--template", type=Path, metavar="FILE", help="a Jinja2 template of your own")
    drawn = parser.add_argument_group("figures")
    drawn.add_argument(
        "--figures",
        action=BooleanOptionalAction,
        help="by default .html and .pdf have them; for .tex and .md they go in a folder",
    )
    drawn.add_argument(
        "--draw", nargs="+", metavar="MODEL", help="draw these, not the models among the sources"
    )
    drawn.add_argument("--readings", type=_numbers, metavar="Y,Y,...", help="your own labels")
    drawn.add_argument("--at", type=_number, metavar="C", help="the constant prediction")
    drawn.add_argument(
        "--set", type=_setting, action="append", metavar="NAME=VALUE", help="a parameter's value"
    )
    add_model_options(parser)


def run(args: Namespace) -> int:
    from symbolic_nll.handout.writing import format_of, is_file, write_handout

    format_of(args.output, fragment=args.fragment)
    sources: list[object] = []
    results = []
    for source in args.sources:
        if is_file(source):
            sources.append(source)
            continue
        results.append(result := _result(source, args))
        sources += [result, result.model.derivation, result.meaning] if args.details else [result]
    drawn = args.figures
    if drawn is not False and (args.draw or args.readings or args.set or args.at is not None):
        from symbolic_nll.handout.figures import figures

        models = [_result(source, args) for source in args.draw] if args.draw else results
        drawn = figures(
            models,
            readings=args.readings,
            prediction=args.at,
            parameters=dict(args.set or ()),
        )
    derivations = write_handout(
        sources,
        args.output,
        title=args.title,
        pace=args.pace,
        sheet=args.sheet,
        figures=drawn,
        fragment=args.fragment,
        template=args.template,
        force=args.force,
    )
    steps = [(d.title, step) for d in derivations for step in d.steps]
    for title, step in steps:
        if not step.verdict:
            print(f"{title}: {step}", file=sys.stderr)
    for source in _unset(derivations, args.title or ""):
        reason = "it is malformed, or has a command that the manual does not list"
        print(f"symbolic-nll: ${source}$ is printed as text: {reason}", file=sys.stderr)
    proved = sum(bool(step.verdict) for _, step in steps)
    print(f"wrote {args.output}: {proved} of {len(steps)} steps proved")
    return 0


def _unset(derivations: "list[Derivation]", title: str) -> list[str]:
    from symbolic_nll.proof.blocks import Chain, Citation, Heading, Prose
    from symbolic_nll.proof.prose import unset_formulas

    texts = [title]
    for derivation in derivations:
        texts.append(derivation.title)
        texts += [block.text for block in derivation.blocks if isinstance(block, Heading | Prose)]
        texts += [block.name for block in derivation.blocks if isinstance(block, Chain | Citation)]
        texts += [
            text for step in derivation.steps for text in (step.grounds, *step.labels.values())
        ]
    return [*dict.fromkeys(source for text in texts for source in unset_formulas(text))]


def _result(source: str, args: Namespace) -> "Result":
    """Beside a typed density, a built-in model keeps its own support, variables and conditions."""
    from symbolic_nll.handout.writing import is_file
    from symbolic_nll.models.model import is_name

    typed = any(not is_name(s) and not is_file(s) for s in [*args.sources, *(args.draw or ())])
    if typed and is_name(source):
        own = {"support": None, "residual": None, "label": None, "prediction": None}
        args = Namespace(**{**vars(args), **own, "assume": args.assume if args.prior else []})
    return result_of(source, args)


def _number(text: str) -> float:
    try:
        if abs(value := float(text)) < 1e9:
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number between -1e9 and 1e9")


def _numbers(text: str) -> list[float]:
    return [_number(word) for word in text.split(",")]


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    if not name:
        raise ArgumentTypeError("write a name and a number, such as sigma=2")
    return name.strip(), _number(value)
