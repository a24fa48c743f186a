"""What events and reminders share: text, stamps and the repeat rule."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from rcc.ics.failures import Refusal, Unreadable
from rcc.ics.moments import Clock, Moment
from rcc.ics.repeats import END_OF_TIME, Repeat, is_dense, read_rule
from rcc.ics.syntax import Component, Property
from rcc.ics.text import read_text, read_url, write_text, write_url
from rcc.times.rules import format_rule, normalize_until
from rcc.wire.calls import Fields
from rcc.wire.records import Recurrence

_TEXTS = {"title": "SUMMARY", "location": "LOCATION", "notes": "DESCRIPTION"}


def read_shared(component: Component, clock: Clock) -> dict[str, Any]:
    """Ids are left empty: they depend on where the file is."""
    return {
        "id": "",
        "calendar_id": "",
        "title": read_text(component, "SUMMARY") or "",
        "location": read_text(component, "LOCATION"),
        "notes": read_text(component, "DESCRIPTION"),
        "url": read_url(component),
        "created": _seconds(clock.stamp(component, "CREATED")),
        "modified": _seconds(clock.stamp(component, "LAST-MODIFIED") or clock.stamp(component, "DTSTAMP")),
    }


def _seconds(stamp: int | None) -> float | None:
    return None if stamp is None else float(stamp)


def write_shared(component: Component, fields: Fields) -> None:
    for field, name in _TEXTS.items():
        text = getattr(fields, field)
        if text is not UNSET and (text or None) != read_text(component, name):
            write_text(component, name, text)
            if field == "notes":
                component.remove("X-ALT-DESC")  # Outlook would show this copy of the old notes
    if fields.url is not UNSET and fields.url != read_url(component):
        write_url(component, fields.url)


def read_rules(component: Component, start: Moment | None, clock: Clock) -> list[Recurrence]:
    """Each distinct rule, with `until` in the form of the item's slots."""
    rules = []
    for text in dict.fromkeys(filter(None, (line.value.strip() for line in component.all("RRULE")))):
        rule = read_rule(text)
        if start and rule.until and start.form == "day" and rule.until < str(END_OF_TIME.year):
            rule = replace(rule, until=start.slot_of(clock.parse(Property("UNTIL", "", rule.until))))
        rules.append(normalize_until(rule, start.grid) if start else rule)
    return rules


def repeat_of(rule: Recurrence, start: Moment) -> Repeat:
    if start.form == "day":
        rule = replace(rule, other="")  # RFC 5545 has BYHOUR and its like ignored
        if is_dense(rule):
            raise Unreadable(f"it has no time of day, yet repeats {rule.frequency}")
    return Repeat.bounded(rule, start.wall, start.grid.wall(rule.until) if rule.until else None)


def write_rule(component: Component, rule: Recurrence | None, start: Moment | None) -> None:
    if rule is None:
        component.remove("RRULE")
        return
    if start and start.meant_zone:
        raise Refusal("unsupported", "A series cannot start in the repeated hour when clocks go back.")
    try:
        rule = read_rule(_rule_text(rule))  # so that no caller's text reaches the file unchecked
    except Unreadable as reason:
        raise Refusal("invalid_argument", f"The item cannot be saved: {reason}.") from None
    stored = read_rule(component.value("RRULE")) if component.value("RRULE") else None
    if stored and replace(stored, count=rule.count, until=rule.until, week_start="MO") == rule:
        rule = replace(rule, week_start=stored.week_start)
    rule = normalize_until(rule, start.grid) if start else rule
    if rule != stored or len(component.all("RRULE")) > 1:
        component.set("RRULE", _rule_text(rule))


def _rule_text(rule: Recurrence) -> str:
    text = format_rule(rule)
    return text if rule.week_start == "MO" or "WKST=" in text else f"{text};WKST={rule.week_start}"
