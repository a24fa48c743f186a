"""What automations store must mean the same to every later version."""

import msgspec

from rcc.automations.calendar_tracking import _Sighting
from rcc.automations.log import LogDetail, LogFacts
from rcc.automations.staging import content_digest
from rcc.times.zones import named_zone
from rcc.wire.records import Alarm, Due, Geo, Place, Recurrence, Reminder


def test_the_digest_is_the_one_that_the_first_release_stored():
    zone = named_zone("Europe/Berlin")
    full = Reminder(
        id="a",
        calendar_id="b",
        title="Milk",
        location="Shop",
        notes="Oat",
        url="https://example.com",
        alarms=(Alarm(offset=-600), Alarm(at=1800000000), Alarm(offset=-60)),
        rule=Recurrence(frequency="WEEKLY", interval=2),
        due=Due(at=1800003600),
        start=Due(at=1800000000, zone="Asia/Tokyo"),
        priority=5,
        completed=True,
        completed_at=1800007200,
        place=Place(title="Home", proximity="arrive", geo=Geo(latitude=1.5, longitude=2.5, radius=100.0)),
    )
    bare = Reminder(id="a", calendar_id="b", title="Milk")
    assert content_digest(full, zone) == "5851883c3de3ab9a109660ebb5dd3a3f"
    assert content_digest(bare, zone) == "d512d1870b9628caef23b0b28b3f1aac"


def test_json_fields_keep_their_stored_names():
    def names(record):
        return " ".join(each.encode_name for each in msgspec.structs.fields(record))

    facts = "slot last_slot slots reason error tallies incomplete notification action operation origin"
    assert names(LogFacts) == facts
    assert names(LogDetail) == "found message hiding"
    assert names(_Sighting) == "native name others landmarks at"
