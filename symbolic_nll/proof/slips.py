"""The likely slip behind a refuted claim."""

from collections.abc import Sequence

from symbolic_nll.kernel.verdict import Hint
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.tree import Node


def find_hint(reading: Reading, assumptions: Sequence[Node], lenient: bool) -> Hint | None:
    return None
