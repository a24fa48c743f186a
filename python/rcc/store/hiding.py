"""Works out which calendars the `hidden_calendars` setting hides. If it cannot tell, nothing is shown."""

from collections.abc import Callable, Sequence

from rcc.errors import RccError
from rcc.state.database import Database
from rcc.wire.calls import Catalog
from rcc.wire.records import Calendar


def find_hidden_ids(
    entries: Sequence[str],
    catalog: Catalog,
    database: Database,
    named: Callable[[str], list[Calendar]],
    full_name: Callable[[Calendar], str],
) -> frozenset[str]:
    """Return the native ids to hide, including former ones, which the journal may still hold.

    `entries` are the setting's names. Each match is remembered by id and by name, so that the calendar
    stays hidden when a sync changes one or the user changes the other. Raises if an entry matches nothing.
    """
    access = {"event": catalog.event_access, "reminder": catalog.reminder_access}
    hidden: set[str] = set()
    for number, entry in enumerate(entries, 1):
        remembered = database.query("SELECT native, name, kind FROM hidden WHERE entry = ?", (entry,))
        native_ids, names = {row[0] for row in remembered}, {row[1] for row in remembered}
        matches = named(entry) + [
            each for each in catalog.calendars if each.id in native_ids or full_name(each) in names
        ]
        out_of_reach = bool(remembered) and all(access[row[2]] != "full" for row in remembered)
        if not matches and not out_of_reach and "full" in access.values():
            # The entry's text is not repeated: it is the name of something hidden.
            raise RccError(
                "invalid_argument",
                f"Entry {number} of hidden_calendars in config.toml matches no calendar or list that rcc can "
                "read, so nothing is shown. The user must correct or remove the entry, "
                "or give rcc access to it.",
            )
        for row in {(each.id, full_name(each), each.holds[0]) for each in matches} - set(remembered):
            database.query("INSERT OR REPLACE INTO hidden VALUES (?, ?, ?, ?)", (entry, *row))
        hidden |= native_ids | {each.id for each in matches}
    return frozenset(hidden)
