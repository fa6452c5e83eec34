"""symbolic-nll explore"""

from argparse import ArgumentParser, Namespace

from symbolic_nll.errors import Error
from symbolic_nll.explorer import require


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8866, help="the first port to try (8866)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: Namespace) -> int:
    if not 0 < args.port < 65536:
        raise Error(f"a port is a number from 1 to 65535, not {args.port}")
    require("ipykernel", "ipywidgets", "voila")
    from symbolic_nll.explorer.server import serve

    def announce(address: str) -> None:
        print(f"The explorer is at {address}\nPress Ctrl-C to stop.", flush=True)

    serve(args.port, announce, browser=not args.no_browser)
    return 0
