"""Defines the findings that setup, the doctor and the self-test report."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVarTuple

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from rcc import __version__
from rcc.errors import RccError
from rcc.helper.supervisor import Unanswered

StepArgs = TypeVarTuple("StepArgs")
CheckStatus = Literal["ok", "unknown", "warn", "fail"]

_LAST_RESORT = "Try again. If it persists, restart the computer, then tell rcc's maintainers."


class Finding(Struct, frozen=True, omit_defaults=True):
    """The result of one step or check. `fix` tells the user what to do about it."""

    name: str
    status: CheckStatus
    detail: str
    fix: str = ""


@dataclass(frozen=True, slots=True)
class Terminal:
    """How a step shows progress to the user, and asks yes-or-no questions."""

    interactive: bool  # someone is there to answer
    tell: Callable[[str], None]
    confirm: Callable[[str], bool]


def failed(name: str, error: RccError | OSError, status: CheckStatus = "fail") -> Finding:
    """Turn an error into a finding."""
    if isinstance(error, OSError):
        path = error.filename or "a file"
        fix = "Check that you own it and its folder, and that the disk is not full."
        return Finding(name, status, f"Cannot use {path}: {error.strerror}.", fix)
    if error.fix:
        return Finding(name, status, error.message.removesuffix(f" {error.fix}"), error.fix)
    finding = from_message(name, status, error.message)
    # The advice for a helper that did not answer is to run the doctor, which may be what is running.
    return replace(finding, fix=_LAST_RESORT) if isinstance(error, Unanswered) else finding


def from_message(name: str, status: CheckStatus, message: str, otherwise: str = _LAST_RESORT) -> Finding:
    """Make a finding whose detail is a message's first sentence, and whose fix is the rest or `otherwise`."""
    cause, stop, fix = message.partition(". ")
    return Finding(name, status, cause + stop.strip(), fix or otherwise)


def attempt(name: str, step: Callable[[*StepArgs], Iterable[Finding]], *args: *StepArgs) -> Iterator[Finding]:
    """Yield the findings of `step(*args)`.

    An error becomes a failed finding, so that later steps still run.
    """
    try:
        yield from step(*args)
    except (RccError, OSError) as error:
        yield failed(name, error)


def summary(findings: Iterable[Finding]) -> dict[str, Any]:
    """Return the report that `--json` and `get_system_status` give."""
    checks = list(findings)
    return {
        "ok": all(each.status != "fail" for each in checks),
        "version": __version__,
        "checks": to_builtins(checks),
    }
