"""Parses and formats RFC 5545 repeat rules, and checks which of them can be stored."""

import re
from datetime import date, datetime

from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.times.parse import YEARS
from rcc.times.slots import SLOT, SeriesClock
from rcc.wire.records import Recurrence, Weekday

DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
MAX_COUNT = 50_000

_FREQUENCIES = ("SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_WEEKDAY = re.compile(rf"([+-]?\d\d?)?({'|'.join(DAY_CODES)})", re.ASCII)
_NUMBER = re.compile(r"[+-]?\d{1,9}", re.ASCII)
# Part: its field, its largest value, and the frequencies at which EventKit honours it.
_NUMBER_LISTS = {
    "BYMONTH": ("by_month", 12, ("YEARLY",)),
    "BYWEEKNO": ("by_week", 53, ("YEARLY",)),
    "BYYEARDAY": ("by_year_day", 366, ("YEARLY",)),
    "BYMONTHDAY": ("by_month_day", 31, ("MONTHLY",)),
    "BYSETPOS": ("by_position", 366, ("WEEKLY", "MONTHLY", "YEARLY")),
}
_OTHER_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND", "RSCALE", "SKIP")


class InvalidRule(RccError):
    """The text is not a valid repeat rule. `reason` says why, as a clause."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            "invalid_argument", f"recurrence: {reason}. An example: FREQ=WEEKLY;BYDAY=MO,WE;COUNT=10."
        )
        self.reason = reason


def _number(part: str, text: str, largest: int, *, signed: bool = False) -> int:
    value = int(text) if _NUMBER.fullmatch(text) else 0
    if not 1 <= (abs(value) if signed else value) <= largest:
        raise InvalidRule(f"{part} takes {'±' if signed else ''}1 to {largest}, not {quoted(text)}")
    return value


def _weekday(text: str) -> Weekday:
    match = _WEEKDAY.fullmatch(text)
    if match is None:
        raise InvalidRule(f"BYDAY takes MO to SU, or the likes of 2TU and -1FR, not {quoted(text)}")
    return Weekday(day=match[2], nth=_number("BYDAY", match[1], 53, signed=True) if match[1] else 0)


def _until(text: str) -> str:
    compact = text.replace("-", "").replace(":", "")
    try:
        if SLOT.fullmatch(compact) and datetime.fromisoformat(compact).year >= YEARS[0]:
            return compact
    except ValueError:
        pass
    raise InvalidRule(f"UNTIL takes a date such as 20270630, not {quoted(text)}")


def parse_rule(text: str) -> Recurrence:
    """Parse any valid rule. `until` stays as written; `normalize_until` gives it the form of a series'
    slots.
    """
    if len(text) > 4000:
        raise InvalidRule("a rule has at most 4000 characters")
    parts: dict[str, str] = {}
    for part in filter(None, "".join(text.upper().split()).removeprefix("RRULE:").split(";")):
        name, equals, value = part.partition("=")
        if not equals or name in parts:
            raise InvalidRule(f"{quoted(part)} is not a rule part, or is given twice")
        parts[name] = value
    frequency, week_start = parts.pop("FREQ", None), parts.pop("WKST", "MO")
    if frequency not in _FREQUENCIES:
        raise InvalidRule("FREQ must be DAILY, WEEKLY, MONTHLY or YEARLY")
    if week_start not in DAY_CODES:
        raise InvalidRule("WKST takes MO to SU")
    if "COUNT" in parts and "UNTIL" in parts:
        raise InvalidRule("give COUNT or UNTIL, not both")
    rule = Recurrence(
        frequency=frequency,
        interval=_number("INTERVAL", parts.pop("INTERVAL", "1"), 9999),
        count=_number("COUNT", parts.pop("COUNT"), MAX_COUNT) if "COUNT" in parts else None,
        until=_until(parts.pop("UNTIL")) if "UNTIL" in parts else None,
        by_day=tuple(map(_weekday, parts.pop("BYDAY").split(","))) if "BYDAY" in parts else (),
        week_start=week_start,
        other=";".join(f"{name}={parts.pop(name)}" for name in _OTHER_PARTS if name in parts),
    )
    for name, value in parts.items():
        if name not in _NUMBER_LISTS:
            raise InvalidRule(f"{quoted(name)} is not a rule part")
        field, largest, _ = _NUMBER_LISTS[name]
        numbers = (_number(name, each, largest, signed=name != "BYMONTH") for each in value.split(","))
        rule = replace(rule, **{field: tuple(numbers)})
    return rule


def format_rule(rule: Recurrence) -> str:
    parts = [f"FREQ={rule.frequency}"]
    if rule.interval != 1:
        parts.append(f"INTERVAL={rule.interval}")
    for name, (field, _, _) in _NUMBER_LISTS.items():
        if name == "BYSETPOS" and rule.by_day:
            parts.append("BYDAY=" + ",".join(f"{each.nth or ''}{each.day}" for each in rule.by_day))
        if numbers := getattr(rule, field):
            parts.append(f"{name}={','.join(map(str, numbers))}")
    if rule.other:
        parts.append(rule.other)
    if week_start_matters(rule):
        parts.append(f"WKST={rule.week_start}")
    if rule.count:
        parts.append(f"COUNT={rule.count}")
    if rule.until:
        parts.append(f"UNTIL={rule.until}")
    return ";".join(parts)


def week_start_matters(rule: Recurrence) -> bool:
    """Return whether starting weeks on Monday, as EventKit must, could give other dates."""
    if rule.week_start == "MO":
        return False
    if rule.frequency == "WEEKLY" and (rule.interval > 1 or rule.by_position):
        start = DAY_CODES.index(rule.week_start)
        return len({DAY_CODES.index(each.day) < start for each in rule.by_day}) > 1
    return bool(rule.by_week)


def normalize_until(rule: Recurrence, clock: SeriesClock) -> Recurrence:
    """Return the rule with `until` in the form of this series' slots. A day is included whole."""
    if rule.until is None:
        return rule
    until = min(rule.until, f"{YEARS[-1]}1231")
    if clock.form == "zoned" and until.endswith("Z"):
        return replace(rule, until=until)
    return replace(rule, until=clock.slot(clock.wall(until + "T235959" if len(until) == 8 else until)))


def names_days(rule: Recurrence) -> bool:
    """Return whether the rule says which days it gives, rather than taking the day from the series' start."""
    return bool(rule.by_day or rule.by_month_day or rule.by_month or rule.by_week or rule.by_year_day)


def without_day(rule: Recurrence) -> Recurrence | None:
    """Return the rule with its day left to the series' start, or None unless it gives one day each period."""
    days, months = len(rule.by_month_day), len(rule.by_month)
    month_end = rule.by_position == (-1,) and rule.by_month_day[:1] == (28,)  # as `with_month_ends` writes
    gives_one = {
        "WEEKLY": len(rule.by_day) <= 1 and not (days or months),
        "MONTHLY": (month_end or days <= 1) and not (rule.by_day or months),
        "YEARLY": days <= months <= 1 and not (rule.by_day or rule.by_week or rule.by_year_day),
    }.get(rule.frequency)
    return replace(rule, by_day=(), by_month_day=(), by_month=(), by_position=()) if gives_one else None


def with_month_ends(rule: Recurrence, first: date) -> Recurrence:
    """Return a plain monthly or yearly rule that falls on a month's last day where it lacks the start's day.

    People mean that by "monthly", whereas RFC 5545 skips those months.
    """
    if names_days(rule) or first.day <= 28:
        return rule
    if rule.frequency == "MONTHLY":
        return replace(rule, by_month_day=tuple(range(28, first.day + 1)), by_position=(-1,))
    if rule.frequency == "YEARLY" and first.month == 2:  # EventKit may ignore a yearly rule's BYMONTHDAY
        return replace(rule, frequency="MONTHLY", interval=12 * rule.interval, by_month_day=(-1,))
    return rule


def require_writable_rule(rule: Recurrence) -> None:
    """Refuse a rule that rcc writes to no store: RFC 5545 forbids it, or it is finer than daily."""
    frequency = rule.frequency
    if frequency not in _FREQUENCIES[3:] or rule.other:
        raise _cannot_store(rule.other or f"FREQ={frequency}", "Make one daily series for each time of day.")
    largest = {"MONTHLY": 5, "YEARLY": 0 if rule.by_week else 5 if rule.by_month else 53}.get(frequency, 0)
    if any(abs(each.nth) > largest for each in rule.by_day):
        raise InvalidRule(f"the number in BYDAY does not fit this {frequency} rule")
    if rule.by_position and not (rule.by_day or rule.by_month_day or rule.by_month or rule.by_year_day):
        raise InvalidRule("BYSETPOS needs another BY part to choose from")
    if frequency != "YEARLY" and (rule.by_week or rule.by_year_day):
        raise _cannot_store(f"BYWEEKNO or BYYEARDAY in a {frequency} rule", "Use FREQ=YEARLY.")
    if frequency == "WEEKLY" and rule.by_month_day:
        raise _cannot_store("BYMONTHDAY in a WEEKLY rule", "Use FREQ=MONTHLY.")


def for_eventkit(rule: Recurrence, clock: SeriesClock) -> Recurrence:
    """Return the rule as EventKit would keep it. Raises if EventKit would refuse it, or change its dates."""
    frequency = rule.frequency
    if (
        frequency == "YEARLY"
        and rule.by_month
        and rule.by_month_day == (clock.first.day,)
        and not rule.by_day
    ):
        rule = replace(rule, by_month_day=())  # the start already says it
    for name, (field, _, frequencies) in _NUMBER_LISTS.items():
        if getattr(rule, field) and frequency not in frequencies:
            raise _cannot_store(
                f"{name} in a {frequency} rule", f"It works only with FREQ={' or '.join(frequencies)}."
            )
    if rule.by_day and frequency == "DAILY":
        raise _cannot_store("BYDAY in a DAILY rule", "Use FREQ=WEEKLY with BYDAY.")
    if week_start_matters(rule):
        advice = "Weeks start on Monday: leave it out, or make a series per weekday."
        raise _cannot_store(f"WKST={rule.week_start}", advice)
    return replace(rule, week_start="MO")


def _cannot_store(what: str, advice: str) -> RccError:
    return RccError("unsupported", f"recurrence: rcc cannot save {what} here. {advice}")
