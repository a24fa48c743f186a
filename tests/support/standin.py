"""Outside edits to the store of the stand-in EventKit. docs/stand-in.md describes the store."""

import fcntl
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl

import msgspec

from rcc.wire.records import Access, Availability, Contact, Event, Kind, Reminder
from tests.support import standin_records as records
from tests.support.standin_log import Json, Log, new_key

# The first value of each is the default.
BEHAVIOURS: dict[str, tuple[str, ...]] = {
    "cancelled_first": ("first_slot", "first_remaining"),
    "split_exceptions": ("carried", "dropped", "left_behind"),
    "split_count": ("divided", "restarted", "end_date"),
    "unfit_start": ("counted", "extra"),
    "yearly_month_days": ("honoured", "ignored"),
    "undocumented_members": ("present", "absent", "empty"),
}
# Every new store starts with these. Read now, since each test starts without RCC_ variables.
_CHOSEN = dict(parse_qsl(os.environ.get("RCC_TEST_BEHAVIOURS", ""), separator=",", strict_parsing=True))

_SOURCE_TYPES = {"On My Mac": 0, "Local": 0, "Exchange": 1, "Subscribed": 4, "Birthdays": 5}
_CALDAV = 2
_DEFAULT_KEYS = {"event": "defaultCalendar", "reminder": "defaultList"}


class StandInStore:
    """Each method returns once every running helper has posted or held a notification of its edit."""

    def __init__(self, directory: Path, executable: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.zone = "UTC"
        self._stats = directory / "stats.json"
        self._log = Log(directory / "store.log")
        self.env = {
            "RCC_HELPER": str(executable),
            "EVENTKIT_STANDIN_STORE": str(self._log.path),
            "EVENTKIT_STANDIN_STATS": str(self._stats),
        }
        if self._log.path.exists():
            return
        with self._log.transaction() as transaction:
            transaction.put_settings(
                {
                    "generation": 0,
                    "permissions": {
                        "event": "full",
                        "reminder": "full",
                        "contact": "full",
                        "prompt": "grant",
                    },
                    "accounts": [],
                    "calendars": [],
                    "contacts": [],
                    "behaviours": {_camel_case(name): values[0] for name, values in BEHAVIOURS.items()},
                    "faults": {},
                }
            )
        self.set_faults()
        self.set_behaviours(**_CHOSEN)

    # Calendars and lists

    def add_calendar(
        self,
        title: str,
        *,
        account: str = "iCloud",
        holds: tuple[Kind, ...] = ("event",),
        writable: bool = True,
        default: bool = False,
        color: str | None = None,
    ) -> str:
        key = new_key()
        with self._settings() as settings:
            source = _source(settings, account, holds)
            settings["calendars"].append(
                {
                    "key": key,
                    "account": source["id"],
                    "title": title,
                    "holds": holds,
                    "color": int(color.removeprefix("#"), 16) if color else None,
                    "writable": writable,
                    "immutable": not writable,
                    "availabilities": records.availability_mask(records.AVAILABILITIES),
                    "refusesMoves": False,
                    "defaultAlarms": [],
                }
            )
            if default:
                settings.update({_DEFAULT_KEYS[kind]: key for kind in holds})
        return records.identifier(key, settings["generation"])

    def rename_calendar(self, id: str, title: str) -> None:
        with self._settings() as settings:
            _calendar(settings, id)["title"] = title

    def remove_calendar(self, id: str) -> None:
        with self._settings() as settings:
            settings["calendars"].remove(_calendar(settings, id))

    # Items, by external id

    def put(self, *items: Event | Reminder) -> None:
        """Add or replace. A series that is replaced by a series keeps its exceptions."""
        with self._log.transaction() as transaction:
            calendars = {
                id: _calendar(transaction.settings, id)["key"] for id in {i.calendar_id for i in items}
            }
            for item in sorted(items, key=lambda item: isinstance(item, Event) and item.detached):
                if isinstance(item, Event) and item.detached:
                    transaction.put(self._with_detached(transaction.get(item.id), item))
                    continue
                old = transaction.find(item.id) or {}
                new = records.stored_item(item, self.zone)
                new.update(key=old.get("key") or new_key(), calendar=calendars[item.calendar_id])
                if new["rules"] and "timing" in new and "timing" in old:
                    new.update(cancelled=old["cancelled"], detached=old["detached"], parts=old.get("parts"))
                if isinstance(item, Reminder):
                    new["subtasks"] = old.get("subtasks")
                if isinstance(item, Reminder) and item.parent:
                    parent = transaction.get(item.parent.id)
                    transaction.put(parent | {"subtasks": [*(parent.get("subtasks") or ()), new["key"]]})
                    new["parent"] = parent["key"]
                _stamp(new["details"], old.get("details", {}))
                transaction.put(new)

    def cancel(self, id: str, slot: str) -> None:
        with self._log.transaction() as transaction:
            series = transaction.get(id)
            seconds = self._clear_slot(series, slot)
            series["cancelled"].append(seconds)
            _stamp(series["details"], series["details"])
            transaction.put(series)

    def copy(self, id: str, calendar_id: str) -> None:
        """Put the same UID into another calendar too. The other methods go on finding the first."""
        with self._log.transaction() as transaction:
            calendar = _calendar(transaction.settings, calendar_id)["key"]
            transaction.put(transaction.get(id) | {"key": new_key(), "calendar": calendar})

    def remove(self, id: str) -> None:
        with self._log.transaction() as transaction:
            transaction.remove(transaction.get(id))

    def touch(self, id: str) -> None:
        with self._log.transaction() as transaction:
            item = transaction.get(id)
            for part in (item, *item.get("detached", ())):
                _stamp(part["details"], part["details"])
            transaction.put(item)

    # Settings that the folder store has no equivalent of

    def set_access(
        self,
        *,
        event: Access | None = None,
        reminder: Access | None = None,
        contact: Access | None = None,
        prompt: Literal["grant", "deny", "never"] | None = None,
    ) -> None:
        given = {"event": event, "reminder": reminder, "contact": contact, "prompt": prompt}
        with self._settings() as settings:
            settings["permissions"].update({name: value for name, value in given.items() if value})

    def set_behaviours(self, **behaviours: str) -> None:
        with self._settings() as settings:
            for name, value in behaviours.items():
                if value not in BEHAVIOURS[name]:
                    raise ValueError(f"{name} is one of {BEHAVIOURS[name]}, not {value!r}")
                settings["behaviours"][_camel_case(name)] = value

    def resync(self) -> None:
        """Change every item and calendar identifier. This class still accepts the old calendar ids."""
        with self._settings() as settings:
            settings["generation"] += 1

    def refuse_moves(self, list_id: str) -> None:
        with self._settings() as settings:
            _calendar(settings, list_id)["refusesMoves"] = True

    def refuse_new_calendars(self, account: str) -> None:
        with self._settings() as settings:
            _source(settings, account, ("event",))
            for source in settings["accounts"]:
                source["refusesNewCalendars"] |= source["title"] == account

    def configure_calendar(
        self,
        id: str,
        *,
        immutable: bool | None = None,
        availabilities: Iterable[Availability] | None = None,
        default_alarms: Iterable[int] | None = None,
        alarm_cap: int | None = None,
    ) -> None:
        given = {
            "immutable": immutable,
            "availabilities": None if availabilities is None else records.availability_mask(availabilities),
            "defaultAlarms": None if default_alarms is None else list(default_alarms),
            "alarmCap": alarm_cap,
        }
        with self._settings() as settings:
            _calendar(settings, id).update(
                {name: value for name, value in given.items() if value is not None}
            )

    def set_faults(
        self,
        *,
        hanging_calendars: Iterable[str] = (),
        reminders_fetch_nil: bool = False,
        nil_participant_urls: bool = False,
        keeps_removed_meetings: bool = False,
        save_error: int | None = None,
        save_seconds: float = 0,
        seconds_after_save: float = 0,
        crash: Literal["before_save", "after_save"] | None = None,
        good_saves: int = 0,
    ) -> None:
        """Replace all faults, so that no arguments means none. `save_error` is an `EKError` code."""
        with self._settings() as settings:
            settings["faults"] = {
                "hangingCalendars": [_calendar(settings, id)["key"] for id in hanging_calendars],
                "remindersFetchNil": reminders_fetch_nil,
                "nilParticipantUrls": nil_participant_urls,
                "keepsRemovedMeetings": keeps_removed_meetings,
                "saveError": save_error,
                "saveSeconds": save_seconds,
                "secondsAfterSave": seconds_after_save,
                "crash": crash,
                "goodSaves": good_saves,
            }

    @contextmanager
    def holding_saves(self) -> Iterator[None]:
        """Make every helper's saves wait until the block ends. Reads go on."""
        with self._log.path.open("rb") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            yield

    def set_contacts(self, *contacts: Contact) -> None:
        with self._settings() as settings:
            settings["contacts"] = [msgspec.structs.asdict(contact) for contact in contacts]

    def stats(self) -> dict[str, Any]:
        """Return the counts of EventKit work that the last helper wrote as it exited."""
        return msgspec.json.decode(self._stats.read_bytes(), type=dict[str, Any])

    @contextmanager
    def _settings(self) -> Iterator[Json]:
        with self._log.transaction() as transaction:
            yield transaction.settings
            transaction.put_settings(transaction.settings)

    def _with_detached(self, series: Json, occurrence: Event) -> Json:
        if occurrence.slot is None:
            raise ValueError(f"A detached occurrence of {occurrence.id} needs a slot")
        slot = self._clear_slot(series, occurrence.slot)
        stored = records.stored_item(occurrence, self.zone)
        _stamp(stored["details"], series["details"])
        series["detached"].append({"slot": slot, "timing": stored["timing"], "details": stored["details"]})
        return series

    def _clear_slot(self, series: Json, slot: str) -> int:
        if "timing" not in series or not series["rules"]:
            raise ValueError(f"{series['externalId']} is not a series of events")
        seconds = records.stored_time(slot, series["timing"].get("zone"), self.zone)
        series["cancelled"] = [other for other in series["cancelled"] if other != seconds]
        series["detached"] = [other for other in series["detached"] if other["slot"] != seconds]
        return seconds


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def _calendar(settings: Json, id: str) -> Json:
    calendars: dict[int, Json] = {calendar["key"]: calendar for calendar in settings["calendars"]}
    return calendars[records.key_of(id)]


def _source(settings: Json, account: str, holds: tuple[Kind, ...]) -> Json:
    """Return the account's source for these kinds, adding it if needed. iCloud has one for each kind."""
    if all(source["title"] != account for source in settings["accounts"]):
        settings["accounts"] += [
            {
                "id": str(uuid.uuid4()).upper(),
                "title": account,
                "type": _SOURCE_TYPES.get(account, _CALDAV),
                "holds": kinds,
                "refusesNewCalendars": False,
            }
            for kinds in ([["event"], ["reminder"]] if account == "iCloud" else [["event", "reminder"]])
        ]
    sources: list[Json] = settings["accounts"]
    return next(source for source in sources if source["title"] == account and holds[0] in source["holds"])


def _stamp(details: Json, old: Json) -> None:
    now = time.time()
    details.setdefault("created", old.get("created", now))
    details["modified"] = max(now, old.get("modified", 0) + 0.001)
