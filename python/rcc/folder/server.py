"""Decodes a request, runs its handler, and turns the result or error into a response."""

import errno
import fcntl
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_args

import msgspec

from rcc import __version__, atomic
from rcc.folder import calendars, disk, event_writes, lookups, reminder_writes, scans
from rcc.folder.store import Vdir
from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.recurrence import slow_rules
from rcc.wire import calls
from rcc.wire.frames import MAX_FRAME, Failure, Request, Response

_CALL = msgspec.json.Decoder(calls.AnyCall)
_FRAME_OVERHEAD = 1024 * 1024


def _hello(store: Vdir, call: calls.Hello) -> calls.Greeting:
    store.own_addresses = frozenset(
        each.strip().casefold().removeprefix("mailto:") for each in call.own_addresses
    )
    return calls.Greeting(
        protocol=calls.PROTOCOL,
        version=__version__,
        store=disk.display_name(store.root),
        capabilities=get_args(calls.Capability),
    )


_HANDLERS: dict[type, Callable[[Vdir, Any], object]] = {
    calls.Hello: _hello,
    calls.RequestAccess: lambda *_: calls.Grants(event="full", reminder="full", contact="full"),
    calls.Probe: lambda *_: [],
    calls.ListContacts: lambda *_: [],
    calls.ListCalendars: calendars.list_calendars,
    calls.CreateCalendar: calendars.create_calendar,
    calls.UpdateCalendar: calendars.update_calendar,
    calls.DeleteCalendar: calendars.delete_calendar,
    calls.ScanEvents: scans.scan_events,
    calls.ScanReminders: scans.scan_reminders,
    calls.GetEvent: lookups.get_event,
    calls.GetReminder: lookups.get_reminder,
    calls.GetExtras: lookups.get_extras,
    calls.ListExceptions: lambda *_: calls.ListedExceptions(),
    calls.FindLaterParts: lambda *_: [],
    calls.FindExceptions: lookups.find_exceptions,
    calls.FindByExternalId: lookups.find_by_external_id,
    calls.CreateEvent: event_writes.create_event,
    calls.UpdateEvent: event_writes.update_event,
    calls.DeleteEvent: event_writes.delete_event,
    calls.RestoreOccurrence: event_writes.restore_occurrence,
    calls.CreateReminder: reminder_writes.create_reminder,
    calls.UpdateReminder: reminder_writes.update_reminder,
    calls.DeleteReminder: reminder_writes.delete_reminder,
}


def _perform(store: Vdir, call: calls.Call[Any], job: int | None) -> object:
    """Run a call. A write holds a lock on the folder, against other rcc processes."""
    handle = _HANDLERS[type(call)]
    # Deleting a collection takes all its files with it, so each must be as it was last read.
    is_new_job = store.enter_job(None if isinstance(call, calls.DeleteCalendar) else job)
    if not isinstance(call, calls.Hello) and (is_new_job or isinstance(call, calls.ListCalendars)):
        store.refresh()
    if not call.writes:
        return handle(store, call)
    with atomic.opened_directory(store.root) as root:
        with suppress(OSError):  # some network disks cannot lock
            fcntl.flock(root, fcntl.LOCK_EX)
        with store.own_write():
            result = handle(store, call)
    store.count_change()
    return result


def _failure(error: Exception) -> Failure:
    match error:
        case Refusal():
            return Failure(error.code, str(error))
        case msgspec.MsgspecError() | UnicodeError() | RecursionError():
            return Failure("invalid_argument", f"The request is malformed: {error}")
        case Unreadable():
            return Failure("unsupported", f"rcc cannot do that with this item: {error}.")
        case ValueError() | OverflowError():
            return Failure("invalid_argument", f"A value in the request is not valid: {error}")
        case OSError():
            denied = isinstance(error, PermissionError) or error.errno == errno.EROFS
            where = f" ({disk.display_name(error.filename)})" if isinstance(error.filename, str) else ""
            return Failure("read_only" if denied else "internal", f"Disk error: {error.strerror}{where}.")
    from traceback import print_tb

    print_tb(error.__traceback__, file=sys.stderr)  # without the message, which may quote an item
    return Failure("internal", f"The folder helper failed with {type(error).__name__}.")


def respond(store: Vdir, frame: bytes) -> Response:
    response = Response(id=0, changes=0)
    slow_rules.begin_request()
    try:
        request = msgspec.json.decode(frame, type=Request)
        response.id = request.id
        result = msgspec.json.encode(_perform(store, _CALL.decode(request.call), request.job))
        if len(result) > MAX_FRAME - _FRAME_OVERHEAD:
            raise Refusal("invalid_argument", "The answer is too large. Ask for a shorter range.")
        response.result = msgspec.Raw(result)
    except Exception as error:
        response.error = _failure(error)
    response.changes, response.warnings = store.changes, store.take_warnings()
    return response
