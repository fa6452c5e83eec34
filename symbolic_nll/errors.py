"""The errors that a user can meet. Each message names the cause and, if there is one, the place."""


class Error(Exception):
    """The base of every error raised on purpose."""


class ParseError(Error):
    """A formula could not be read. `offset` is the 0-based position of the fault in `text`."""

    def __init__(self, problem: str, text: str, offset: int) -> None:
        super().__init__(problem, text, offset)
        self.problem, self.text, self.offset = problem, text, offset

    def __str__(self) -> str:
        return f"{self.problem} at column {self.offset + 1}"


class AssumptionError(Error):
    """An assumption is unreadable, contradicts another, or is needed and missing."""


class NotADensityError(Error):
    """A formula is negative somewhere, or its total mass is not 1."""
