"""The errors that the library raises. Each message is fit to show to a user as it is."""


class TdsError(Exception):
    """The base of every error that tds raises on purpose."""


class InputError(TdsError):
    """Input that cannot be used, with its file and line where they are known."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, source, line)
        self.cause = cause
        self.source = source
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class ModelError(TdsError):
    """A model file that cannot be read, or a model that lacks what was asked of it."""


class ScorerError(TdsError):
    """A scorer that is not installed, or that broke its contract."""


def excerpt(text: str, width: int = 60) -> str:
    """Quote the start of a user's text for a message, with control characters escaped."""
    text = text.strip(" \t\n")
    return repr(text if len(text) <= width else text[:width] + "…")
