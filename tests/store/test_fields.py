"""The table of fields names everything that the wire and the tools have."""

import pytest

from rcc.store.fields import FIELDS, WRITABLE
from rcc.wire.calls import EventFields, ReminderFields
from rcc.wire.records import Event, Reminder
from rcc.writes.arguments import EventFieldArgs, ReminderFieldArgs

# What a record says about an item, or about how it was read, and not what the item holds.
NOT_CONTENT = {"id", "external_id", "created", "modified", "notes_cut", "fingerprint", "original"}
NOT_CONTENT |= {"file_name", "has_namesake"}
FROM_ATTENDEES = {"organizer", "my_status", "attendee_count"}
NEVER_SAVED_OR_COMPARED = {"extras"}


@pytest.mark.parametrize(("kind", "record"), [("event", Event), ("reminder", Reminder)])
def test_every_field_of_a_record_is_in_the_table(kind, record):
    content = set(record.__struct_fields__) - NOT_CONTENT - FROM_ATTENDEES - NEVER_SAVED_OR_COMPARED
    assert {field.name for field in FIELDS[kind]} == content


@pytest.mark.parametrize(("kind", "saved"), [("event", EventFields), ("reminder", ReminderFields)])
def test_the_table_and_the_wire_agree_on_what_is_writable(kind, saved):
    assert set(WRITABLE[kind]) == set(saved.__struct_fields__)


@pytest.mark.parametrize(("kind", "model"), [("event", EventFieldArgs), ("reminder", ReminderFieldArgs)])
def test_every_argument_sets_a_field_in_the_table(kind, model):
    arguments = {field.alias or name for name, field in model.model_fields.items()}
    by_script = {"flagged"}
    assert {each for field in FIELDS[kind] for each in field.arguments} == arguments - by_script | {
        "append_notes",
        "add_alarms",
        "shift",
    }
