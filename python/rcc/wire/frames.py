"""A frame is a 4-byte big-endian length, then that many bytes of JSON."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from rcc.errors import Notice

MAX_FRAME = 256 * 1024 * 1024

FailureCode = Literal[
    "invalid_argument",
    "not_found",
    "conflict",
    "read_only",
    "unsupported",
    "move_refused",
    "permission_denied",
    "permission_not_determined",
    "permission_restricted",
    "timeout",
    "internal",
]


class FrameError(Exception):
    """The stream is not frames, so nothing more on it can be trusted."""


class Request(Struct, omit_defaults=True):
    id: int
    call: Raw
    # The same in every request of one tool call, or of one command's pages. A helper may then look over its
    # store once for them all, but still reads an item afresh before it saves it.
    job: int | None = None


class Failure(Struct, omit_defaults=True):
    """After a write, every code but `timeout` and `internal` says that nothing was saved."""

    code: FailureCode
    message: str
    domain: str | None = None  # the NSError behind it
    number: int | None = None


class Response(Struct, omit_defaults=True):
    id: int  # 0 if the request's own could not be read
    changes: int  # grows whenever this helper sees its store change, by its own writes too
    result: Raw = Raw()
    error: Failure | None = None
    warnings: tuple[Notice, ...] = ()  # `unreadable`: the result may lack items
    items_read: int | None = None  # if set, this is no answer: a folder is being indexed, and one follows


def pack(message: Any) -> bytes:
    """Return a message as a frame."""
    body = msgspec.json.encode(message)
    return len(body).to_bytes(4, "big") + body


def read_frame(read: Callable[[int], bytes]) -> bytes | None:
    """Return the next frame's body, or None at a clean end. `read` must give fewer bytes only at the end."""
    header = read(4)
    if not header:
        return None
    size = int.from_bytes(header, "big")
    if len(header) < 4 or size > MAX_FRAME:
        raise FrameError(f"{header!r} is not a frame's length")
    body = read(size)
    if len(body) < size:
        raise FrameError("the stream ended inside a frame")
    return body
