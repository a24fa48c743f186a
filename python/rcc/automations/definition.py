"""Defines an automation: when it runs, what it looks for, and what it does with the matches."""

from typing import Literal

from msgspec import Struct

from rcc.settings import DayName
from rcc.times.zones import Zone, stored_zone
from rcc.wire.records import Kind

AutomationAction = Literal["flag", "delete"]
MisfirePolicy = Literal["run_once", "skip"]  # what to do about a run that is late

# The field that names the calendars to search, for each kind of item.
SCOPE_FIELDS: dict[Kind, str] = {"event": "calendars", "reminder": "lists"}


class Automation(Struct, frozen=True, kw_only=True):
    """Holds the fields that docs/automations.md describes. It is stored as JSON, under these names."""

    name: str
    enabled: bool = True
    time_zone: str
    at: str | None = None
    days: tuple[DayName, ...] = ()
    every_minutes: int | None = None
    trigger: str  # a key of `triggers.TRIGGERS`
    action: AutomationAction = "flag"
    misfire_policy: MisfirePolicy = "run_once"
    max_matches: int = 50
    # Each trigger uses only some of the rest, and gives those its own defaults.
    days_ahead: int = 0
    calendars: tuple[str, ...] = ()  # native ids; empty means every visible calendar
    lists: tuple[str, ...] = ()  # likewise
    only_with_attendees: bool = False
    min_gap_minutes: int = 0
    older_than_days: int = 0

    @property
    def zone(self) -> Zone:
        return stored_zone(self.time_zone)

    @property
    def is_frequent(self) -> bool:
        """Tell whether it runs more than once a day. If so, it announces each match only once."""
        return self.every_minutes is not None and self.every_minutes < 24 * 60

    @property
    def watches(self) -> bool:
        """Tell whether it needs rcc to keep a snapshot for finding changes."""
        return self.enabled and self.trigger == "changes"

    def calendar_ids(self, kind: Kind) -> tuple[str, ...]:
        """Return the native ids of the calendars or lists that it names, as they were when it was saved."""
        return self.calendars if kind == "event" else self.lists

    def has_same_schedule(self, other: "Automation") -> bool:
        return self._agrees(other, "enabled", "time_zone", "at", "days", "every_minutes")

    def stages_the_same(self, other: "Automation") -> bool:
        """Tell whether the two would choose the same reminders to delete."""
        names = "enabled", "trigger", "action", "older_than_days", "max_matches"
        return self._agrees(other, *names) and set(self.lists) == set(other.lists)

    def _agrees(self, other: "Automation", *names: str) -> bool:
        return all(getattr(self, name) == getattr(other, name) for name in names)
