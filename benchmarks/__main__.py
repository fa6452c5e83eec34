"""python -m benchmarks [PART ...] prints a Markdown table for each part."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import catalogue, interfaces, steps, subjects

PARTS = {
    "steps": steps.rows,
    "subjects": subjects.rows,
    "startup": interfaces.startup,
    "interfaces": interfaces.sizes,
    "catalogue": catalogue.rows,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--seed", type=int, default=0, help="for the generated inputs")
args = parser.parse_args()
for name in args.parts or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        print(f"\n## {name}\n")
        for i, row in enumerate(PARTS[name](Path(folder), args.seed)):
            print(
                "|", " | ".join(row), "|" + ("\n" + "|---" * len(row) + "|") * (i == 0), flush=True
            )
