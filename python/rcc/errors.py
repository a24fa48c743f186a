"""The error type that callers see, and the warning type that goes beside a result."""

from typing import Any, Literal

from msgspec import Struct

Code = Literal[
    "invalid_argument",
    "invalid_datetime",
    "not_found",
    "ambiguous_target",
    "conflict",
    "cursor_stale",
    "read_only",
    "unsupported",
    "permission_denied",
    "permission_not_determined",
    "permission_restricted",
    "helper_unavailable",
    "timeout",
    "outcome_unknown",
    "internal",
]


class RccError(Exception):
    """A failure whose message names the cause and the next step.

    Give the next step as `fix` if the cause has several sentences, or quotes a path or a program's output.
    It still ends `message`, and setup and the doctor can show it apart.
    """

    def __init__(self, code: Code, message: str, *, fix: str = "", **details: Any) -> None:
        self.code = code
        self.message = f"{message} {fix}" if fix else message
        self.fix = fix
        super().__init__(self.message)
        self.details = details

    def as_dict(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, **self.details}


class Notice(Struct, frozen=True):
    """A warning: the call worked, and the caller should know this too."""

    code: str
    message: str


def quoted(text: object, limit: int = 80) -> str:
    """Return a caller's value quoted, escaped and shortened, so that a message can safely repeat it."""
    shown = str(text)
    return repr(shown if len(shown) <= limit else shown[:limit] + "…")
