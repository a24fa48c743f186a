"""Defines the errors raised for an edit that cannot be made, and for text that cannot be read."""

from rcc.wire.frames import FailureCode


class Refusal(Exception):
    """A request is refused, and nothing was saved. The message is for the user."""

    def __init__(self, code: FailureCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Unreadable(ValueError):
    """A file, or an item in it, cannot be understood. The message is a clause that says why."""


class Malformed(Unreadable):
    """The text is not iCalendar. `position` counts the content lines before the one at fault."""

    def __init__(self, reason: str, position: int) -> None:
        super().__init__(reason)
        self.position = position


class Unsupported(Unreadable):
    """An item is valid iCalendar, but of a sort that rcc cannot work out."""


class TooLarge(Unreadable):
    def __init__(self, limit: int, things: str) -> None:
        super().__init__(f"it has more than the limit of {limit:,} {things}. Split it")
