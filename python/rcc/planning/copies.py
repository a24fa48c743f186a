"""Decides which events at the same time are copies of one meeting."""

from collections.abc import Sequence
from itertools import product

from rcc.errors import RccError
from rcc.replies.meeting_links import meeting_link
from rcc.store.context import Context
from rcc.text import exact_key
from rcc.wire.calls import GetEvent
from rcc.wire.records import Event

_MAX_NAMESAKES = 50  # that each event is compared with, so that thousands at one time take linear time


class CopyFinder:
    """Finds copies: events in different calendars that have one external id, or one title and nothing that
    tells them apart. What only one of them gives, such as a location, does not.

    It reads an event's guests and notes only if all else agrees, and once for a series.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._read: dict[tuple[str, str | None], tuple[object, ...]] = {}

    def groups(self, together: list[Event]) -> list[list[Event]]:
        """Split events that have the same times into groups of copies."""
        if len(together) == 1:
            return [together]
        by_external_id: dict[str | int, list[Event]] = {}
        # A copy with a location goes first, to represent its group.
        for number, event in enumerate(sorted(together, key=lambda each: not exact_key(each.location or ""))):
            group = by_external_id.setdefault(event.external_id or number, [])
            if any(each.calendar_id == event.calendar_id for each in group):
                group = by_external_id[number] = []
            group.append(event)
        groups: list[list[Event]] = []
        by_title: dict[str, list[list[Event]]] = {}
        for group in by_external_id.values():
            title = exact_key(group[0].title)
            namesakes = by_title.setdefault(title, []) if title else []
            for other in namesakes[:_MAX_NAMESAKES]:
                if all(self._are_alike(*pair) for pair in product(other, group)):
                    other.extend(group)
                    break
            else:
                namesakes.append(group)
                groups.append(group)
        return groups

    def _are_alike(self, one: Event, other: Event) -> bool:
        return (
            one.calendar_id != other.calendar_id
            and _agree([exact_key(one.location or "")], [exact_key(other.location or "")])
            and _agree(self._details(one), self._details(other))
        )

    def _details(self, event: Event) -> tuple[object, ...]:
        """Return the event's guests, meeting link, URL and notes, which a scan for planning leaves out."""
        key = event.id, event.slot if event.detached else None
        if key not in self._read:
            try:
                with self._ctx.own_warnings():  # the scan has given those that matter
                    event = self._ctx.call_helper(GetEvent(id=key[0], slot=key[1]))
            except RccError as error:
                if error.code != "not_found":  # it may have been deleted since the scan
                    raise
            people = (each for each in (*event.attendees, event.organizer) if each and not each.is_me)
            guests = {(each.email or each.name or "").casefold() for each in people}
            self._read[key] = guests, meeting_link(event), event.url, " ".join((event.notes or "").split())
        return self._read[key]


def _agree(ones: Sequence[object], others: Sequence[object]) -> bool:
    return all(not one or not other or one == other for one, other in zip(ones, others, strict=True))
