"""The model-labelled claims in kernel/claims: a label, the claim, and `;;` before each assumption.

T is true and must be proved, F is false and must be refuted. t and f are true and false, and may
be left open. ? can be neither proved nor refuted.
"""

from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    place: str
    label: str
    claim: str
    assumptions: tuple[str, ...]

    def __str__(self):
        return self.place


def _row(place, line):
    claim, *assumptions = line[2:].split(" ;; ")
    return Row(place, line[0], claim, (*filter(None, assumptions),))


ROWS = [
    _row(f"{path.stem}:{number}", line)
    for path in sorted((Path(__file__).parents[1] / "kernel" / "claims").glob("*.txt"))
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
    if line and line[0] != "#"
]
