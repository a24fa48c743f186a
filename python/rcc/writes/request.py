"""What a caller asked for, as the planners take it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.times.expansion import rule_dates
from rcc.times.parse import Moment, parse_moment
from rcc.times.rules import parse_rule, storable
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone, named_zone, weekday_name
from rcc.wire.records import Alarm, Item, Recurrence

MAX_NOTES_BYTES = 1 << 20
MAX_ALARM_MINUTES = 366 * 24 * 60

_STORED_AS = {"recurrence": "rule", "place_alarm": "place"}


@dataclass(frozen=True, slots=True)
class WriteRequest:
    """A write tool's arguments by name. A value of None is a placeholder that the caller sent."""

    ctx: Context
    values: Mapping[str, Any]
    # Shared by a batch's items: each series' stamp and revision before the batch first wrote to it.
    series_stamps: dict[str, tuple[float | None, int]] | None = None

    def __post_init__(self) -> None:
        if both := [name for name in self.cleared if self[name] is not None]:
            raise RccError("invalid_argument", f"{both[0]} is both given and in clear. Do one or the other.")

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name)

    @property
    def cleared(self) -> list[str]:
        return self["clear"] or []

    @property
    def zone(self) -> Zone | None:
        return named_zone(self["time_zone"]) if self["time_zone"] else None

    def names(self, fields: tuple[str, ...]) -> list[str]:
        """Those of `fields` that it gives or clears."""
        return [name for name in fields if self[name] is not None or name in self.cleared]

    def require_change(self, fields: tuple[str, ...]) -> None:
        if not self.names(fields):
            raise RccError(
                "invalid_argument",
                'Name something to change. null, "" and [] change nothing: clear empties a field.',
            )

    def warn_of_kept(self, item: Item, fields: tuple[str, ...]) -> None:
        blank = (name for name in fields if name in self.values and not self.names((name,)))
        if kept := [name for name in blank if getattr(item, _STORED_AS.get(name, name), None)]:
            self.ctx.warn(
                "kept",
                f"Left as they were, since an empty value means not given: {', '.join(kept)}. "
                "clear empties a field.",
            )

    def moment(self, name: str) -> Moment | None:
        if self[name] is None:
            return None
        moment = parse_moment(self[name], name=name, zone=self.zone or self.ctx.zone, now=self.ctx.now)
        if (years := moment.day.year - self.ctx.zone.day(self.ctx.now).year) > 100:
            self.ctx.warn(
                "far_future", f"{name} is {years} years away. Years are Gregorian: check that this is meant."
            )
        return moment

    def common_fields(self) -> dict[str, Any]:
        """The new values of the plain fields that events and reminders share."""
        fields: dict[str, Any] = {
            name: self[name] for name in self.names(("title", "location", "notes", "url"))
        }
        if "title" in fields and not fields["title"].strip():
            raise RccError("invalid_argument", "title is blank. Give it some text.")
        if len((fields.get("notes") or "").encode()) > MAX_NOTES_BYTES:
            raise RccError("invalid_argument", "notes holds at most 1 MB. Shorten them.")
        if url := fields.get("url"):
            fields["url"] = url.strip()
            if len(url.split()) != 1 or not url.strip().isprintable():
                raise RccError(
                    "invalid_argument",
                    f"url: {quoted(url)} is not a URL. Write a space as %20, or put it in notes.",
                )
        if self.names(("alarms",)):
            fields["alarms"] = tuple(dict.fromkeys(map(self._alarm, self["alarms"] or ())))
        return fields

    def rule(self, clock: SeriesClock, *, start_name: str) -> Recurrence:
        """The rule given, for a series that starts on `grid`."""
        rule = storable(parse_rule(self["recurrence"]), clock)
        if rule.until and clock.wall(rule.until) < clock.first:
            raise RccError("invalid_datetime", f"recurrence: UNTIL is before {start_name}. Make it later.")
        first = next(rule_dates(rule, clock.first), None)
        if first is None:
            raise RccError("invalid_argument", "recurrence: that rule never gives a date. Check its parts.")
        if first != clock.first:
            # A store would keep the start as an extra occurrence.
            raise RccError(
                "invalid_argument",
                f"The series would begin on {_day(clock.first.date())}, which its recurrence does not give. "
                f"The next that it gives is {_day(first.date())}: change {start_name} or the rule.",
            )
        return rule

    def _alarm(self, given: str | float) -> Alarm:
        try:
            minutes = float(given)
        except ValueError:
            moment = parse_moment(
                str(given), name="alarms", zone=self.zone or self.ctx.zone, now=self.ctx.now
            )
            if moment.at is None:
                raise RccError(
                    "invalid_datetime", f"alarms: {quoted(given)} has no time of day. Add one."
                ) from None
            return Alarm(at=moment.at)
        except OverflowError:
            minutes = math.inf
        if not abs(minutes) <= MAX_ALARM_MINUTES:
            raise RccError(
                "invalid_argument", f"alarms: minutes before are at most {MAX_ALARM_MINUTES} (a year)."
            )
        return Alarm(offset=round(-minutes * 60))


def _day(day: date) -> str:
    return f"{weekday_name(day)} {day}"
