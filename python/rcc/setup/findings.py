"""What a step of setup, the doctor or the self-test found, and the person who may be there to ask."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, to_builtins

from rcc import __version__
from rcc.errors import RccError

Status = Literal["ok", "unknown", "warn", "fail"]

_LAST_RESORT = "Try again. If it persists, restart the computer, then tell rcc's maintainers."


class Finding(Struct, frozen=True, omit_defaults=True):
    name: str
    status: Status
    detail: str
    fix: str = ""


Step = Callable[[], Iterable[Finding]]


@dataclass(frozen=True, slots=True)
class Person:
    present: bool  # at a terminal
    tell: Callable[[str], None]
    confirm: Callable[[str], bool]


def failed(name: str, error: RccError | OSError) -> Finding:
    if isinstance(error, OSError):
        path = error.filename or "a file"
        fix = "Check that you own it and its folder, and that the disk is not full."
        return Finding(name, "fail", f"Cannot use {path}: {error.strerror}.", fix)
    return from_message(name, "fail", error.message)


def from_message(name: str, status: Status, message: str, otherwise: str = _LAST_RESORT) -> Finding:
    """A message gives the cause in one sentence, then the next step, which here cannot be the doctor."""
    cause, stop, fix = message.partition(". ")
    return Finding(
        name, status, cause + stop.strip(), fix if fix and "run `rcc doctor`" not in fix else otherwise
    )


def attempt(name: str, step: Step) -> Iterator[Finding]:
    """One step's failure is a finding, and never hides the steps after it."""
    try:
        yield from step()
    except (RccError, OSError) as error:
        yield failed(name, error)


def summary(findings: Iterable[Finding]) -> dict[str, Any]:
    checks = list(findings)
    return {
        "ok": all(each.status != "fail" for each in checks),
        "version": __version__,
        "checks": to_builtins(checks),
    }
