"""The command line. Each command is a module with `configure(parser)` and `run(args) -> int`."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from symbolic_nll.errors import Error, NotADensityError, ParseError

COMMANDS = {
    "derive": "derive the loss of a noise model or a typed density",
    "verify": "decide one claim",
    "check": "check the steps in lecture notes",
    "handout": "write derivations as LaTeX, PDF, HTML or Markdown",
    "models": "list the built-in noise models, or compare some",
    "explore": "open the explorer in a browser",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        args = _parse(words)
        status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (Error, OSError) as error:
        print(f"symbolic-nll: {_explained(error)}", file=sys.stderr)
        return 1 if isinstance(error, NotADensityError | AssertionError) else 2
    return status


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="symbolic-nll", description="From a noise density to a checked loss."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    # A formula may begin with a minus sign, so it travels through argparse behind a NUL.
    option = r"--[a-z][a-z-]+(=.*)?|-[ho]|--|[^-].*|"
    args = parser.parse_args([w if re.fullmatch(option, w, re.DOTALL) else "\0" + w for w in words])
    return argparse.Namespace(**{key: _restored(value) for key, value in vars(args).items()})


def _restored(value: object) -> object:
    if isinstance(value, list):
        return [_restored(member) for member in value]
    return value.removeprefix("\0") if isinstance(value, str) else value


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, ParseError) and len(error.text) < 200:
        return f"{error}\n  {' '.join(error.text.splitlines())}\n  {' ' * error.offset}^"
    return str(error)
