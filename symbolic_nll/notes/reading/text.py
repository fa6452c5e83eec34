"""Text that remembers where each of its characters stood in the document."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

# A group in braces, as a pattern. Patterns cannot count, so it goes as deep as formulas do.
GROUP = r"\{(?:\\.|[^{}\\]|" * 12 + r"(?!)" + r")*+\}" * 12


@dataclass(frozen=True, slots=True)
class Text:
    string: str
    origins: Sequence[int]

    @staticmethod
    def at(string: str, origin: int) -> "Text":
        """New characters, standing in for whatever was written at `origin`."""
        return Text(string, [origin] * len(string))

    @staticmethod
    def join(pieces: Iterable["Text"]) -> "Text":
        strings, origins = [], array("i")
        for piece in pieces:
            strings.append(piece.string)
            origins.extend(piece.origins)
        return Text("".join(strings), origins)

    def __getitem__(self, part: slice) -> "Text":
        return Text(self.string[part], self.origins[part])

    def __len__(self) -> int:
        return len(self.string)

    def strip(self) -> "Text":
        return self[len(self) - len(self.string.lstrip()) : len(self.string.rstrip())]

    def sub(
        self, pattern: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str | None]
    ) -> "Text":
        """Like `re.sub`, but a string is taken literally, and None leaves a match as it is."""
        pieces: list[Text] = []
        position = 0
        for found in re.finditer(pattern, self.string):
            replacement = new if isinstance(new, str) else new(found)
            if replacement is not None:
                origin = self.origins[found.start()]
                pieces += self[position : found.start()], Text.at(replacement, origin)
                position = found.end()
        return Text.join([*pieces, self[position:]]) if pieces else self


def group_end(string: str, start: int) -> int:
    """Just past the brace that closes the one at `start`; the end of the string if none does."""
    depth = 0
    for found in _BRACES.finditer(string, start):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth == 0:
            return found.end()
    return len(string)


_BRACES = re.compile(r"\\.|[{}]")
