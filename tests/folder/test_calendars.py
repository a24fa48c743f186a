"""Which calendars a folder has, and making, changing and deleting them."""

import pytest

from rcc.wire import calls
from tests.folder.client import Collection, Failed, Helper, component, ics, timed

EVENT = component("DTSTART:20270301T090000Z")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder"


@pytest.fixture
def own(folder, tmp_path):
    with Helper(folder, tmp_path / "cache") as running:
        yield running


def test_collections_accounts_and_loose_files(folder, own):
    Collection(folder / "home")
    Collection(folder / "shut").path.chmod(0o555)
    Collection(folder / ".git")
    work = Collection(folder / "Fast mail" / "f00").path
    (work / "displayname").write_bytes("\ufeffArbeit ☕\r\n".encode())
    (work / "color").write_text("#1badf8ff\n")
    (folder / "Holidays.ICS").write_text(ics(EVENT))
    catalog = own(calls.ListCalendars())
    sources = {each.id: each.title for each in catalog.sources}
    both = ("event", "reminder")
    assert {(c.title, sources[c.source_id], c.holds, c.color, c.writable) for c in catalog.calendars} == {
        ("Arbeit ☕", "Fast mail", both, "#1BADF8", True),
        ("Holidays", "Local", ("event",), None, False),
        ("home", "Local", both, None, True),
        ("shut", "Local", both, None, False),
    }
    for title in ("Holidays", "shut"):
        fields = calls.EventFields(calendar_id=own.calendars()[title].id, timing=timed("2027-03-01T10:00"))
        with pytest.raises(Failed, match="read_only"):
            own(calls.CreateEvent(fields=fields))
    with pytest.raises(Failed, match="read_only"):
        own(calls.DeleteEvent(id=own.events("Holidays.ICS")[0].id, span="future"))


def test_the_default_stays_when_others_appear(folder, own, tmp_path):
    def defaults(helper):
        return [title for title, each in helper.calendars().items() if each.default_for]

    Collection(folder / "work")
    assert defaults(own) == ["work"]
    Collection(folder / "archive")
    assert defaults(own) == ["work"]
    own(calls.CreateCalendar(kind="event", source_id=".", title="A"))
    with Helper(folder, tmp_path / "another cache") as fresh:
        assert defaults(fresh) == ["work"]


def test_a_title_never_chooses_a_path_and_an_emptied_account_stays_one(folder, own):
    Collection(folder / "cloud" / "old")
    made = own(calls.CreateCalendar(kind="reminder", source_id="cloud", title="../../x\n", color="#00ff00"))
    assert (made.title, made.holds, made.color) == ("../../x\n", ("reminder",), "#00FF00")
    renamed = own(calls.UpdateCalendar(id=made.id, title=" Trips ", color=None))
    assert (renamed.id, renamed.title, renamed.color) == (made.id, " Trips ", None)
    for each in own.calendars().values():
        own(calls.DeleteCalendar(id=each.id, expect_items=0))
    catalog = own(calls.ListCalendars())
    assert (catalog.calendars, [each.title for each in catalog.sources]) == ((), ["Local", "cloud"])


def test_deleting_needs_the_exact_count(helper, work):
    work.write(EVENT, component("RECURRENCE-ID:20270301T090000Z", "DTSTART:20270302T090000Z"))
    work.write(component(name="VTODO", uid="b"), name="b.ics")
    assert helper.calendars(count_open=True)[work.id].open_count == 1
    with pytest.raises(Failed, match="conflict"):
        helper(calls.DeleteCalendar(id=work.id, expect_items=1))
    helper(calls.DeleteCalendar(id=work.id, expect_items=2))
    assert not work.path.exists()


@pytest.mark.parametrize(
    ("name", "text"), [("bad.ics", "?"), ("diary.ics", ics(component(name="VJOURNAL"))), ("thesis.tex", "")]
)
def test_a_collection_with_anything_unread_is_not_deleted(helper, work, name, text):
    (work.path / name).write_text(text)
    with pytest.raises(Failed, match="unsupported"):
        helper(calls.DeleteCalendar(id=work.id, expect_items=0))
    assert (work.path / name).exists()


@pytest.mark.helpers("folder")
def test_a_reply_says_what_vdirsyncer_needs_when_a_list_comes_or_goes(world):
    world.add_defaults()
    rcc = world.connect()
    (made,) = rcc.reply("create_reminder_list", title="Trip")["warnings"]
    assert "only after `vdirsyncer discover`" in made["message"]
    assert rcc.reply("update_reminder_list", list="Trip", color="red")["warnings"] == []
    assert "every sync fails" in str(rcc.reply("delete_reminder_list", list="Trip")["warnings"])
    assert made["message"] in str(rcc.reply("undo"))
