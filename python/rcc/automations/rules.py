"""What a rule is, and which of its fields go together."""

from typing import Any, Literal

from msgspec import Struct

from rcc.errors import RccError
from rcc.planning.hours import DAY_NAMES
from rcc.settings import DayName
from rcc.times.parse import parse_clock
from rcc.times.zones import Zone, named_zone, stored_zone
from rcc.wire.records import Kind

Trigger = Literal[
    "events_without_location",
    "back_to_back_events",
    "conflicting_events",
    "unanswered_invitations",
    "overdue_reminders",
    "completed_reminders",
    "agenda",
]
Action = Literal["flag", "delete"]
Misfire = Literal["run_once", "skip"]

# Each trigger's own fields, with their defaults.
FIELDS: dict[Trigger, dict[str, Any]] = {
    "events_without_location": {"days_ahead": 1, "calendars": (), "only_with_attendees": False},
    "back_to_back_events": {"days_ahead": 1, "calendars": (), "min_gap_minutes": 10},
    "conflicting_events": {"days_ahead": 7, "calendars": ()},
    "unanswered_invitations": {"days_ahead": 7, "calendars": ()},
    "overdue_reminders": {"days_ahead": 0, "lists": ()},
    "completed_reminders": {"older_than_days": 30, "lists": ()},
    "agenda": {"days_ahead": 0, "calendars": (), "lists": ()},
}
TRIGGER_FIELDS = frozenset(name for fields in FIELDS.values() for name in fields)
SCOPES: dict[Kind, str] = {"event": "calendars", "reminder": "lists"}


class Rule(Struct, frozen=True, kw_only=True):
    """`calendars` and `lists` hold the store's identifiers; none means all that are visible."""

    name: str
    enabled: bool = True
    time_zone: str
    at: str | None = None
    days: tuple[DayName, ...] = ()
    every_minutes: int | None = None
    trigger: Trigger
    action: Action = "flag"
    misfire_policy: Misfire = "run_once"
    max_matches: int = 50
    days_ahead: int = 0
    calendars: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    only_with_attendees: bool = False
    min_gap_minutes: int = 0
    older_than_days: int = 0

    @property
    def zone(self) -> Zone:
        return stored_zone(self.time_zone)

    @property
    def is_frequent(self) -> bool:
        """More than daily, so that it announces only what is new."""
        return self.every_minutes is not None and self.every_minutes < 24 * 60

    def scope(self, kind: Kind) -> tuple[str, ...]:
        return self.calendars if kind == "event" else self.lists

    def own_fields(self) -> dict[str, Any]:
        """Without those of other triggers."""
        foreign = TRIGGER_FIELDS - FIELDS[self.trigger].keys()
        return {name: getattr(self, name) for name in self.__struct_fields__ if name not in foreign}

    def timetable(self) -> object:
        return self.enabled, self.time_zone, self.at, self.days, self.every_minutes

    def criteria(self) -> object:
        """What a staged deletion was chosen by."""
        return (
            self.enabled,
            self.trigger,
            self.action,
            set(self.lists),
            self.older_than_days,
            self.max_matches,
        )


def checked(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields in their one spelling, with the trigger's defaults. Their types have been checked."""
    trigger = fields.get("trigger")
    if trigger is None:
        raise _refuse(f"trigger is required: one of {', '.join(FIELDS)}.")
    own = FIELDS[trigger]
    if foreign := sorted((fields.keys() & TRIGGER_FIELDS) - own.keys()):
        raise _refuse(f"{trigger} does not take {' or '.join(foreign)}. Its fields are {', '.join(own)}.")
    if fields.get("action") == "delete" and trigger != "completed_reminders":
        raise _refuse("action delete is for the trigger completed_reminders alone. Use flag.")
    if trigger == "completed_reminders" and not fields.get("lists"):
        raise _refuse("completed_reminders needs lists: name each list that it may look in.")
    name = " ".join(fields["name"].split())
    if not name:
        raise _refuse("name is blank. Give the rule a name: it is the title of its notifications.")
    return (
        own | fields | _schedule(fields) | {"name": name, "time_zone": named_zone(fields["time_zone"]).name}
    )


def _schedule(fields: dict[str, Any]) -> dict[str, Any]:
    at, days = fields.get("at"), fields.get("days") or ()
    if (at is None) == (fields.get("every_minutes") is None):
        raise _refuse(
            "Give either at (such as 08:00, with days if not daily) or every_minutes, and not both."
        )
    if at is None:
        if days:
            raise _refuse("days goes with at. A rule with every_minutes runs on every day.")
        return {}
    chosen = tuple(day for day in DAY_NAMES if day in days)
    return {"at": f"{parse_clock(at, name='at'):%H:%M}", "days": () if chosen == DAY_NAMES else chosen}


def _refuse(message: str) -> RccError:
    return RccError("invalid_argument", message)
