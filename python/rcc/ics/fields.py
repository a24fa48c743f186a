"""Reads and writes the fields that events and reminders share: text, timestamps and the repeat rule."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from rcc.ics.dates import DateCodec, DateValue
from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.recurrence import END_OF_TIME, Expansion, is_subdaily, read_rule
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_text, read_url, write_text, write_url
from rcc.times.rules import format_rule, normalize_until
from rcc.wire.calls import Fields
from rcc.wire.records import Recurrence

_TEXTS = {"title": "SUMMARY", "location": "LOCATION", "notes": "DESCRIPTION"}


def read_common(component: Component, codec: DateCodec) -> dict[str, Any]:
    """Return the shared fields as a record's keyword arguments. The caller fills in the empty ids."""
    return {
        "id": "",
        "calendar_id": "",
        "title": read_text(component, "SUMMARY") or "",
        "location": read_text(component, "LOCATION"),
        "notes": read_text(component, "DESCRIPTION"),
        "url": read_url(component),
        "created": codec.timestamp(component, "CREATED"),
        "modified": codec.timestamp(component, "LAST-MODIFIED") or codec.timestamp(component, "DTSTAMP"),
    }


def write_common(component: Component, fields: Fields) -> None:
    for field, name in _TEXTS.items():
        text = getattr(fields, field)
        if text is not UNSET and (text or None) != read_text(component, name):
            write_text(component, name, text)
            if field == "notes":
                component.remove("X-ALT-DESC")  # Outlook would show this copy of the old notes
    if fields.url is not UNSET and fields.url != read_url(component):
        write_url(component, fields.url)


def read_rules(component: Component, start: DateValue | None, codec: DateCodec) -> list[Recurrence]:
    """Return each distinct RRULE, with `until` in the form of the item's slots."""
    rules = []
    for text in dict.fromkeys(filter(None, (line.value.strip() for line in component.all("RRULE")))):
        rule = read_rule(text)
        if start and rule.until and start.form == "day" and rule.until < str(END_OF_TIME.year):
            rule = replace(rule, until=start.slot_of(codec.parse(Property("UNTIL", "", rule.until))))
        rules.append(normalize_until(rule, start.clock) if start else rule)
    return rules


def expansion_of(rule: Recurrence, start: DateValue) -> Expansion:
    if start.form == "day":
        rule = replace(rule, other="")  # RFC 5545 says to ignore BYHOUR and the like on a date
        if is_subdaily(rule):
            raise Unreadable(f"it has no time of day, yet repeats {rule.frequency}")
    return Expansion.bounded(rule, start.wall, start.clock.wall(rule.until) if rule.until else None)


def write_rule(component: Component, rule: Recurrence | None, start: DateValue | None) -> None:
    """Replace or remove the RRULE. If only its end changes, it keeps its stored WKST."""
    if rule is None:
        component.remove("RRULE")
        return
    if start and start.meant_zone:
        raise Refusal("unsupported", "A series cannot start in the repeated hour when clocks go back.")
    try:
        rule = read_rule(_rule_text(rule))  # validates the caller's text before it reaches the file
    except Unreadable as reason:
        raise Refusal("invalid_argument", f"The item cannot be saved: {reason}.") from None
    stored = read_rule(component.value("RRULE")) if component.value("RRULE") else None
    if stored and replace(stored, count=rule.count, until=rule.until, week_start="MO") == rule:
        rule = replace(rule, week_start=stored.week_start)
    rule = normalize_until(rule, start.clock) if start else rule
    if rule != stored or len(component.all("RRULE")) > 1:
        component.set("RRULE", _rule_text(rule))


def _rule_text(rule: Recurrence) -> str:
    text = format_rule(rule)
    return text if rule.week_start == "MO" or "WKST=" in text else f"{text};WKST={rule.week_start}"
