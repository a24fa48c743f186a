"""Starts the helper on first need, bounds every request, and replaces one that is dead or hung."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from rcc.errors import Notice, RccError
from rcc.helper.command import helper_command
from rcc.helper.process import HelperProcess
from rcc.settings import Settings, Toolset
from rcc.state.lock import WriteLock
from rcc.wire.calls import PROTOCOL, Call, Catalog, Grants, Greeting, Hello
from rcc.wire.frames import Failure, FrameError, Response
from rcc.wire.records import Access

R = TypeVar("R")

_NO_ANSWER = (
    "The calendar store did not answer in time, so the helper was restarted. "
    "Try again, with a shorter range or fewer calendars. If it persists, run `rcc doctor`."
)
_STILL_INDEXING = "rcc is still indexing this large folder. Try again: it goes on from where it stopped."


class Unanswered(RccError):
    """The request went out and no clear answer came back, so a write may or may not have happened."""


class MoveRefused(RccError):
    """The store will not move this reminder to that list."""


class Missing(RccError):
    """The store has no such thing, unless it is in what `warnings` say could not be read."""

    def __init__(self, message: str, warnings: tuple[Notice, ...]) -> None:
        super().__init__("not_found", message)
        self.warnings = warnings


class Helper:
    """The helper as the rest of rcc uses it. It is thread-safe, and handles one request at a time.

    Each method takes the local zone and the user's own addresses, and restarts the helper if they have
    changed.
    """

    def __init__(self, settings: Settings, write_lock: WriteLock) -> None:
        self._settings = settings
        self._write_lock = write_lock
        self._lock = threading.Lock()
        self._process: HelperProcess | None = None
        self._started_with: tuple[str, tuple[str, ...]] | None = None
        self._greeting: Greeting | None = None
        self._changes: int | None = None
        self._closed = False
        self._was_refused = False  # a request to the running helper has failed for want of access
        self._denied: set[Toolset] = set()  # those for which it has reported less than full access
        # It is given the count of items read while a folder is being indexed, and None at the end.
        self.show_indexing: Callable[[int | None], None] = lambda count: None
        self.epoch = 0  # grows whenever the store is seen to change

    def start(self, zone: str, own_addresses: tuple[str, ...]) -> None:
        """Start it now without waiting, so that it loads while the caller does. Errors come later."""
        with self._lock, suppress(RccError, OSError):
            self._spawn(zone, own_addresses)

    def greeting(
        self, zone: str, own_addresses: tuple[str, ...], deadline: float, seconds: float
    ) -> Greeting:
        deadline = self._acquire(deadline, seconds)
        try:
            return self._ready(zone, own_addresses, deadline)[1]
        finally:
            self._lock.release()

    def call(
        self,
        call: Call[R],
        zone: str,
        own_addresses: tuple[str, ...],
        deadline: float,
        seconds: float,
        job: int | None,
        deadline_after_progress: Callable[[], float],
    ) -> tuple[R, tuple[Notice, ...]]:
        """Send a request, and return its result and warnings. If the helper dies, a read is retried, but
        never a write.

        `deadline` is the whole tool call's, and `seconds` the most that this request may take once it is
        sent. They start again whenever the helper reports progress, up to `deadline_after_progress`.
        """
        deadline = self._acquire(deadline, seconds)

        def renew() -> float:
            nonlocal deadline
            deadline = min(deadline_after_progress(), time.monotonic() + seconds)
            return deadline

        def exchange() -> tuple[R, tuple[Notice, ...]]:
            return self._exchange(self._ready(zone, own_addresses, deadline)[0], call, deadline, job, renew)

        try:
            try:
                return exchange()
            except Unanswered as error:
                if call.writes or error.code != "helper_unavailable":
                    raise
                return exchange()
        finally:
            self._lock.release()

    def retire(self) -> None:
        """Stop the helper, so that the next request starts a new one."""
        with self._lock:
            self._stop(grace=1.0)

    def retire_if_refused(self, toolsets: Iterable[Toolset]) -> None:
        """Stop a helper that has lacked access that these need. macOS may never tell it of a later grant."""
        if self._was_refused or self._denied.intersection(toolsets):
            self.retire()

    def close(self) -> None:
        """Stop the helper for good. A request that is under way in another thread fails."""
        self._closed = True
        while not self._lock.acquire(timeout=0.01):
            if process := self._process:
                process.kill()
        try:
            self._stop(grace=1.0 if self._greeting else 0.0)
        finally:
            self._lock.release()

    def _acquire(self, deadline: float, seconds: float) -> float:
        """Take the lock, and return the request's own deadline.

        Its `seconds` start only now, or time spent in the queue would look like a hung helper.
        """
        left = deadline - time.monotonic()
        if left <= 0 or not self._lock.acquire(timeout=left):
            raise RccError("timeout", "Earlier requests used up the time for this one. Try again.")
        return min(deadline, time.monotonic() + seconds)

    def _spawn(self, zone: str, own_addresses: tuple[str, ...]) -> HelperProcess:
        if self._closed:
            raise RccError("helper_unavailable", "rcc is shutting down.")
        # EventKit puts all-day events on the wrong day if the zone changes under it.
        if self._process and self._process.alive and self._started_with == (zone, own_addresses):
            return self._process
        self._stop()
        inherit = []
        with suppress(OSError):  # with no lock file there are no writes to guard
            inherit.append(self._write_lock.fileno())
        command = helper_command(self._settings)
        try:
            self._process = HelperProcess(command, {**self._settings.environ, "TZ": zone}, inherit)
        except OSError as error:
            fix = "Correct RCC_HELPER" if self._settings.named_helper else "Run `rcc setup` in Terminal"
            raise RccError(
                "helper_unavailable", f"Cannot run the helper {command[0]}: {error.strerror}. {fix}."
            ) from None
        self._started_with = (zone, own_addresses)
        with suppress(OSError):  # its ending is reported when the answer is read
            self._process.send(Hello(protocol=PROTOCOL, own_addresses=own_addresses), time.monotonic() + 1)
        return self._process

    def _ready(
        self, zone: str, own_addresses: tuple[str, ...], deadline: float
    ) -> tuple[HelperProcess, Greeting]:
        """Return a running helper with its greeting, once its protocol version has been checked."""
        process = self._spawn(zone, own_addresses)
        if self._greeting is None:
            try:
                greeting = self._exchange(process, None, deadline)[0]
                if greeting.get("protocol") != PROTOCOL:
                    raise RccError(
                        "helper_unavailable",
                        f"The helper speaks protocol {greeting.get('protocol')}, not {PROTOCOL}. "
                        "Run `rcc setup` in Terminal to update it.",
                    )
                self._greeting = msgspec.convert(greeting, Greeting)
            except msgspec.ValidationError as error:
                self._stop()
                raise RccError("helper_unavailable", _broken(error)) from None
            except RccError as error:
                self._stop()
                raise RccError(error.code, error.message) from None  # the caller's request never went out
        return process, self._greeting

    def _exchange(
        self,
        process: HelperProcess,
        call: Call[R] | None,
        deadline: float,
        job: int | None = None,
        renew: Callable[[], float] | None = None,
    ) -> tuple[Any, tuple[Notice, ...]]:
        """Send a request and decode its response. With no call, read the answer to the hello that `_spawn`
        sent.
        """
        is_indexing = False
        try:
            if call is not None:
                process.send(call, deadline, job)
            while (response := process.receive(deadline)).items_read and renew:
                is_indexing, deadline = True, renew()
                self.show_indexing(response.items_read)
                if deadline <= time.monotonic():
                    raise TimeoutError
            self._note_changes(response)
            if response.error:
                self._was_refused |= response.error.code.startswith("permission_")
                raise _refusal(response.error, response.warnings)
            result = msgspec.json.decode(response.result, type=call.result if call else dict)
            self._denied |= _denied_toolsets(result)
            return result, response.warnings
        except TimeoutError:
            self._stop()
            raise Unanswered("timeout", _STILL_INDEXING if is_indexing else _NO_ANSWER) from None
        except (OSError, FrameError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            self._stop()
            raise Unanswered("helper_unavailable", _broken(error)) from None
        except KeyboardInterrupt:
            self._stop()
            raise
        finally:
            if is_indexing:
                self.show_indexing(None)

    def _note_changes(self, response: Response) -> None:
        if self._changes not in (None, response.changes):
            self.epoch += 1
        self._changes = response.changes

    def _stop(self, grace: float = 0.0) -> None:
        process, self._process, self._greeting, self._changes = self._process, None, None, None
        self._was_refused, self._denied = False, set()
        if process:
            process.stop(grace)


def _denied_toolsets(result: object) -> set[Toolset]:
    """Return the toolsets for which a result reports less than full access."""
    match result:
        case Catalog(event_access=event, reminder_access=reminder) | Grants(event=event, reminder=reminder):
            access: dict[Toolset, Access] = {"calendar": event, "reminders": reminder}
            return {toolset for toolset in access if access[toolset] != "full"}
    return set()


def _broken(error: Exception) -> str:
    return f"The helper failed ({error}). Try again; if it persists, run `rcc doctor`."


def _refusal(failure: Failure, warnings: tuple[Notice, ...]) -> RccError:
    message = failure.message + (f" ({failure.domain} {failure.number})" if failure.domain else "")
    if failure.code == "not_found":
        return Missing(message, warnings)
    if failure.code == "move_refused":
        return MoveRefused("unsupported", message)
    return (Unanswered if failure.code in ("timeout", "internal") else RccError)(failure.code, message)
