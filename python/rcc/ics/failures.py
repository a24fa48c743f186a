"""The two ways in which the folder says no."""

from rcc.wire.frames import FailureCode


class Refusal(Exception):
    """A call fails, and nothing was saved."""

    def __init__(self, code: FailureCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Unreadable(ValueError):
    """A file, or an item in it, cannot be understood. The message is a clause that says why."""
