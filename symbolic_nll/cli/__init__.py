"""The command line. Each command is a module with `configure(parser)` and `run(args) -> int`."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, TextIO

from symbolic_nll.errors import Error, NotADensityError, ParseError

COMMANDS = {
    "derive": "derive the loss of a noise model or a typed density",
    "verify": "decide one claim",
    "check": "check the steps in lecture notes",
    "handout": "write derivations as LaTeX, PDF, HTML or Markdown",
    "models": "list the built-in noise models, or compare some",
    "explore": "open the explorer in a browser",
}


class _Parser(argparse.ArgumentParser):
    def _parse_optional(self, word: str) -> Any:
        """A formula, a number or a file's name may begin with a minus sign, and is no option."""
        is_option = re.fullmatch(r"--[a-z][a-z-]+(=.*)?|-[ho]", word, re.DOTALL)
        return super()._parse_optional(word) if is_option else None


def main(argv: Sequence[str] | None = None) -> int:
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        return 130
    except (Error, OSError) as error:
        print(f"symbolic-nll: {_explained(error)}", file=sys.stderr)
        return 1 if isinstance(error, NotADensityError | AssertionError) else 2


def _prepared(stream: TextIO | None) -> TextIO:
    """Mathematics needs UTF-8, whatever the locale. A stream that was closed takes anything."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return stream or io.StringIO()


def _run(words: list[str]) -> int:
    try:
        args = _parse(words)
        status: int = args.run(args)
        return status
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            # Python flushes again as it exits, and would complain of the same fault.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def _parse(words: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="symbolic-nll", description="From a noise density to a checked loss.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words)


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, ParseError) and len(error.text) < 200:
        return f"{error}\n  {' '.join(error.text.splitlines())}\n  {' ' * error.offset}^"
    return str(error)
