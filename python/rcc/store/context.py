"""`Runtime` holds what lasts for a process, and `Context` what lasts for one call."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Self, TypeVar

from rcc.errors import Notice, RccError
from rcc.helper.supervisor import Helper, Missing
from rcc.settings import Settings
from rcc.state.database import Database
from rcc.state.lock import WriteLock
from rcc.store.calendars import Calendars
from rcc.store.ids import Identity, Ids
from rcc.store.last_seen import LastSeen, NotesRead
from rcc.store.moves import Move, PreviewedSeries
from rcc.times.zones import local_zone
from rcc.wire.calls import Call, Capability, Greeting, ListCalendars, Scan
from rcc.wire.records import Calendar, Item, Reminder

R = TypeVar("R")

CALL_SECONDS = 55.0  # clients give up at 60
UNNAMED_FAULT = "Part of the calendar store could not be read. The user can run `rcc doctor`."


def new_job() -> int:
    return int.from_bytes(os.urandom(6))


class Runtime:
    """One process's helper, database and locks.

    `origin` is recorded with its writes, so that a bare `undo` takes only its own: `cli`, `automation` or
    `server`.
    """

    def __init__(
        self, origin: str, settings: Settings | None = None, clock: Callable[[], float] | None = None
    ) -> None:
        self.token = os.urandom(3).hex()  # tells this process from others
        self.origin = f"server:{self.token}" if origin == "server" else origin
        self.settings = settings or Settings()
        self.clock = clock or time.time
        self.database = Database(self.settings.home)
        self.write_lock = WriteLock(self.settings.home)
        self.helper = Helper(self.settings, self.write_lock)
        self.ids = Ids(self.database)
        self.last_seen = LastSeen()
        self.notes_read = NotesRead()
        self.registered: frozenset[Calendar] = frozenset()  # the calendars when their ids were last recorded

    def start_helper(self) -> None:
        """Start the helper without waiting for it, so that it loads while the caller does."""
        self.helper.start(local_zone().name, self.settings.config().me)

    def close(self) -> None:
        self.helper.close()
        self.database.close()
        self.write_lock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Context:
    """One tool call's view of the time, zone, settings and calendars, with its deadline and warnings."""

    def __init__(
        self,
        runtime: Runtime,
        *,
        deadline: float | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
        cancelled: Callable[[], bool] = lambda: False,
        unhurried: bool = False,
        page_scale: int = 1,
        job: int | None = None,
    ) -> None:
        self.runtime = runtime
        self.database = runtime.database
        self.ids = runtime.ids
        self.config = runtime.settings.config()
        self.zone = local_zone()
        self.now = int(runtime.clock())
        self.deadline = deadline or time.monotonic() + CALL_SECONDS
        self._has_fixed_deadline = deadline is not None  # a client is waiting, and would give up
        self._show_progress = progress
        self._unhurried = unhurried  # no client will give up on it, so each step renews the deadline
        self.cancelled = cancelled
        self.page_scale = page_scale  # multiplies a page's rows and bytes, where no model will read them
        self.warnings: list[Notice] = []
        self.previewing = False  # a planner is running for a dry run
        # What earlier items of a dry run would have saved, so that later ones are planned after it.
        self.previewed_creations: list[Item] = []
        self.previewed_states: dict[tuple[str, str | None], Item | None] = {}  # by short id and slot
        self.previewed_series: dict[str, PreviewedSeries] = {}  # by short id, for the slots not named above
        self.previewed_moves: list[Move] = []
        self.rehearsing = False  # the preview is for rcc's own use, so the caller sees nothing of it
        self.coming_moves: Callable[[], Sequence[Move]] = tuple  # those of a batch's later items
        self.ids_in_batch: set[str] = set()
        # In a batch: each series' modification stamp and revision from before the batch first wrote to it.
        self.stamps_before_batch: dict[str, tuple[float | None, int]] | None = None
        self.found_hidden: dict[Identity, bool] = {}  # the answers of `lookup.is_in_hidden_calendar`
        # By list: its subtasks by their parent's native id, and how many reminders' parents are unknown.
        self.subtasks: dict[str, tuple[dict[str, list[Reminder]], int]] = {}
        self._job = job or new_job()  # as in `wire.frames.Request`
        self._state_version: int | None = None  # as SQLite counted other connections' commits
        self.tool = ""  # the name of the tool being run, set by dispatch

    def progress(self, done: int, total: int) -> None:
        if self._unhurried:
            self.deadline = time.monotonic() + CALL_SECONDS
        self._show_progress(done, total)

    def warn(self, code: str, message: str) -> None:
        """Add a warning to the reply, unless it is there already."""
        if (notice := Notice(code, message)) not in self.warnings:
            self.warnings.append(notice)

    def start_new_job(self) -> None:
        """Make the helper look over its store again, which it otherwise does once for the whole call."""
        self._job = new_job()

    def notice_other_writers(self) -> None:
        """Start a new job, unless no other rcc process has written since this was last called.

        EventKit does not say whose write a notification is for, but each of rcc's is journaled.
        """
        version = self.database.query("PRAGMA data_version")[0][0]
        if self._state_version != version:
            self.start_new_job()
        self._state_version = version

    def unreadable_warnings(self) -> list[Notice]:
        """Return the warnings so far that say that part of the store could not be read."""
        return [each for each in self.warnings if each.code == "unreadable"]

    @contextmanager
    def own_warnings(self, earlier: Iterable[Notice] = ()) -> Iterator[list[Notice]]:
        """Collect the warnings of one item's work apart from the call's."""
        outer, self.warnings = self.warnings, list(earlier)
        try:
            yield self.warnings
        finally:
            self.warnings = outer

    def require_writes_enabled(self) -> None:
        """Raise if the `read_only` setting is on, or has been switched on since the call began."""
        if self.config.read_only or self.runtime.settings.config().read_only:
            path = self.runtime.settings.config_path
            raise RccError(
                "read_only",
                f"rcc is set to read_only, so it changes nothing. The user can change that in {path}.",
            )

    def call_helper(self, call: Call[R], *, seconds: float | None = None) -> R:
        """Send a request to the helper and return its result. Every read and save of a store goes through
        here.

        `seconds` replaces the usual deadline, for a request that waits for a person.
        """
        if call.writes and self.config.read_only:  # a write that has begun is not stopped half way
            self.require_writes_enabled()
        deadline = time.monotonic() + seconds if seconds else self.deadline
        try:
            result, warnings = self.runtime.helper.call(
                call,
                self.zone.name,
                self.config.me,
                deadline,
                seconds or self.config.helper_timeout,
                self._job,
                self._deadline_after_indexing,
            )
        except Missing as error:
            self._add_helper_warnings(call, error.warnings)
            raise
        self._add_helper_warnings(call, warnings)
        return result

    def _deadline_after_indexing(self) -> float:
        """Return the deadline, started anew unless a client set it. Indexing is not the call's own work."""
        if not self._has_fixed_deadline:
            self.deadline = time.monotonic() + CALL_SECONDS
        return self.deadline

    def _add_helper_warnings(self, call: Call[R], warnings: Iterable[Notice]) -> None:
        # Only a scan keeps to the calendars that it is given. Any other warning may name a hidden one.
        unnamed = self.config.hidden_calendars and not isinstance(call, Scan)
        for notice in warnings:
            self.warn(
                notice.code, UNNAMED_FAULT if unnamed and notice.code == "unreadable" else notice.message
            )

    def greeting(self) -> Greeting:
        """Return what the helper said of itself when it started."""
        config = self.config
        return self.runtime.helper.greeting(self.zone.name, config.me, self.deadline, config.helper_timeout)

    def store_can(self, capability: Capability) -> bool:
        return capability in self.greeting().capabilities

    @cached_property
    def calendars(self) -> Calendars:
        """The calendars and lists, read from the store on first use."""
        return self.read_calendars()

    def read_calendars(self, *, count_open: bool = False) -> Calendars:
        """Read the calendars and lists again. `count_open` also counts each list's open reminders."""
        if "calendars" not in vars(self):  # at most once in a call
            self.runtime.helper.retire_if_refused(self.config.toolsets)
        catalog = self.call_helper(ListCalendars(count_open=count_open))
        self.calendars = Calendars(catalog, self.config.hidden_calendars, self.database, self.ids)
        if not count_open and (seen := frozenset(catalog.calendars)) != self.runtime.registered:
            self.calendars.register()
            self.runtime.registered = seen
        return self.calendars
