"""symbolic-nll check"""

import sys
import time
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_QUIET_SECONDS = 1.0
_BAR = 24


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="Markdown, LaTeX, notebooks, text, or folders"
    )
    parser.add_argument(
        "--assume", action="append", default=[], metavar="C", help="a condition or a definition"
    )
    parser.add_argument(
        "--macros", action="append", default=[], metavar="FILE", help="a file of LaTeX macros"
    )
    parser.add_argument("--strict", action="store_true", help="fail on any step short of proved")
    parser.add_argument("--all", action="store_true", help="list every step, with its reason")
    parser.add_argument(
        "--allow-empty", action="store_true", help="succeed even if there is no mathematics"
    )
    parser.add_argument("--format", choices=("text", "json", "github"), default="text")


def run(args: Namespace) -> int:
    from symbolic_nll.notes import formats
    from symbolic_nll.notes.checking import check_with
    from symbolic_nll.notes.reading.reach import NotFollowedWarning
    from symbolic_nll.notes.settings import Settings

    settings = Settings.near(Path.cwd(), args.assume, [*map(Path, args.macros)])
    strict = args.strict or settings.strict
    with _progress_bar() as progress, warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", NotFollowedWarning)
        report = check_with(map(Path, args.paths), settings, progress)
    if args.format == "json":
        print(formats.as_json(report))
    elif report.files:
        write = formats.as_text if args.format == "text" else formats.as_annotations
        print(write(report, strict=strict, everything=args.all))
    problems = report.errors
    if not (problems or report.formulas or args.allow_empty):
        problems = ["no mathematics was found"]
    for message in [*dict.fromkeys(str(remark.message) for remark in remarks), *problems]:
        printable = "".join(c if c.isprintable() else " " for c in message)
        print(f"symbolic-nll: {printable}", file=sys.stderr)
    if problems:
        return 2
    return int(bool(report.refuted) or (strict and not all(step.passes for step in report.steps)))


@contextmanager
def _progress_bar() -> Iterator[Callable[[Path, float], None]]:
    """It shows on a terminal only, once the run has proved long, and is wiped at the end."""
    due, drawn = time.monotonic() + _QUIET_SECONDS, False

    def draw(path: Path, share: float) -> None:
        nonlocal due, drawn
        if time.monotonic() >= due and sys.stderr.isatty():
            due, drawn = time.monotonic() + 0.1, True
            bar = ("#" * int(share * _BAR)).ljust(_BAR)
            print(
                f"\r[{bar}] {share:4.0%} {path.name[:40]!r}\x1b[K",
                end="",
                file=sys.stderr,
                flush=True,
            )

    try:
        yield draw
    finally:
        if drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
