"""Importing, and importing again."""

import pytest

from rcc.tools.dispatch import run_tool
from tests.support.client import codes
from tests.support.ics_text import calendar, event, todo
from tests.support.people import invited
from tests.support.samples import march
from tests.writes.test_interruptions import cut_short

WEEKLY = "RRULE:FREQ=WEEKLY;COUNT=4"
THIRD = "RECURRENCE-ID;TZID=Europe/Berlin:20270316T100000"


@pytest.fixture
def client(world):
    world.add_defaults()
    return world.connect()


def imported(client, *items, method=None, **arguments):
    return client.data("import_ics", text=calendar(*items, method=method), **arguments)


def counts(data):
    return {name: value for name, value in data.items() if isinstance(value, int)}


def shown(client):
    return [(each["title"], each["start_local"][8:16]) for each in march(client)]


def reasons(data, outcome):
    found = (each for each in data["notices"] if each["outcome"] == outcome)
    return {item["title"]: each["reason"] for each in found for item in each["items"]}


def test_a_file_is_previewed_imported_and_undone_as_one(client):
    alarm = ["BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER:-PT15M", "END:VALARM"]
    items = [
        event("a", "Sync", "0302T1000", WEEKLY, "EXDATE:20270309T090000Z", *alarm),
        event("a", "Late sync", "0317T1500", THIRD),
        todo("b", "Pay", "DUE;VALUE=DATE:20270305", "PRIORITY:1"),
        todo("c", "Paid", "STATUS:COMPLETED", "COMPLETED:20270201T120000Z"),
    ]
    preview = imported(client, *items, dry_run=True)
    assert preview["items"][0] == {"title": "Sync", "start": "Tue 2027-03-02 10:00", "line": 3}
    assert (counts(preview), shown(client)) == ({"added": 3}, [])

    data = imported(client, *items)
    assert (counts(data), data["calendar"], data["list"]) == ({"added": 3}, "Work", "Tasks")
    assert "notices" not in data
    assert shown(client) == [("Sync", "02T10:00"), ("Late sync", "17T15:00"), ("Sync", "23T10:00")]
    series, task, done = (each["id"] for each in data["items"])
    assert client.data("get_event", id=series)["alarms"] == [15]
    assert client.data("get_reminder", id=task).items() >= {"due": "2027-03-05", "priority": "high"}.items()
    assert client.data("get_reminder", id=done)["completed_at"] == "2027-02-01T13:00:00+01:00"

    client.reply("undo")
    assert (shown(client), client.data("list_reminders")) == ([], [])
    assert counts(imported(client, *items)) == {"added": 3}
    assert counts(imported(client, *items)) == {"unchanged": 3}


def test_a_later_revision_updates_what_the_user_has_not_edited(client):
    first = [event("a", "A", "0302T1000", WEEKLY), event("b", "B", "0303T1000"), todo("c", "C")]
    edited = imported(client, *first)["items"][1]["id"]
    client.reply("update_event", id=edited, notes="Mine")
    second = [
        event("a", "A2", "0302T1100", WEEKLY, "SEQUENCE:1", "EXDATE:20270309T100000Z"),
        event("b", "B2", "0304T1000", "SEQUENCE:1"),
        todo("c", "C2", "SEQUENCE:1"),
    ]
    data = imported(client, *second)
    assert counts(data) == {"updated": 2, "left_alone": 1}
    assert "edited" in reasons(data, "left_alone")["B2"]
    after = [("A2", "02T11:00"), ("B", "03T10:00"), ("A2", "16T11:00"), ("A2", "23T11:00")]
    assert (shown(client), client.data("list_reminders")[0]["title"]) == (after, "C2")

    assert "older" in reasons(imported(client, *first), "left_alone")["A"]
    assert shown(client) == after


def test_an_undone_update_is_not_taken_for_the_users_edit(client):
    imported(client, event("a", "A", "0302T1000"))
    for _ in range(2):
        assert counts(imported(client, event("a", "A2", "0302T1200", "SEQUENCE:1"))) == {"updated": 1}
        client.reply("undo")
        assert shown(client) == [("A", "02T10:00")]


def test_an_update_that_the_user_took_back_by_hand_is_not_made_again(client):
    id = imported(client, event("a", "A", "0302T1000"))["items"][0]["id"]
    later = event("a", "A2", "0302T1000", "SEQUENCE:1")
    imported(client, later)
    client.reply("update_event", id=id, title="A")
    assert "edited" in reasons(imported(client, later), "left_alone")["A2"]
    assert shown(client) == [("A", "02T10:00")]


def test_a_message_about_part_of_a_series_takes_nothing_from_it(client):
    imported(client, event("a", "A", "0302T1000", WEEKLY))
    second = event("a", "Second", "0317T1500", THIRD, "SEQUENCE:2", "DTSTAMP:20270203T000000Z")
    first = event("a", "First", "0318T1500", THIRD, "SEQUENCE:1", "DTSTAMP:20270202T000000Z")
    onward = event("a", "A", "0309T1200", "RECURRENCE-ID;RANGE=THISANDFUTURE:20270309T090000Z", "SEQUENCE:3")
    extra = event("a", "Extra", "0325T1000", "SEQUENCE:4")
    outcomes = [*(imported(client, each) for each in (second, first, onward))]
    outcomes += (imported(client, extra, method="ADD") for _ in range(2))
    assert [name for each in outcomes for name in counts(each)] == [
        "updated",
        "left_alone",
        "skipped",
        "added",
        "unchanged",
    ]
    assert shown(client) == [
        ("A", "02T10:00"),
        ("A", "09T10:00"),
        ("Second", "17T15:00"),
        ("A", "23T10:00"),
        ("Extra", "25T10:00"),
    ]


def test_a_feed_that_never_counts_its_revisions_updates_by_its_stamps(client):
    for title, day in (("Old", "01"), ("New", "03"), ("Stale", "02")):
        imported(client, event("a", title, "0302T1000", f"DTSTAMP:202702{day}T000000Z"))
    assert shown(client) == [("New", "02T10:00")]


def test_one_occurrence_updates_its_series_and_does_not_replace_it(client):
    series, moved = (
        event("a", "A", "0302T1000", WEEKLY),
        event("a", "Moved", "0317T1500", THIRD, "SEQUENCE:1"),
    )
    imported(client, series)
    assert counts(imported(client, moved)) == {"updated": 1}
    for again in (moved, series):
        assert counts(imported(client, again)) == {"unchanged": 1}
    assert shown(client) == [("A", "02T10:00"), ("A", "09T10:00"), ("Moved", "17T15:00"), ("A", "23T10:00")]


@pytest.mark.helpers("swift")
def test_an_import_is_recognised_after_a_resync_and_a_change_of_zone(world, client):
    day = ["BEGIN:VEVENT", "UID:a", "DTSTART;VALUE=DATE:20270302"]
    imported(client, [*day, "SUMMARY:A", "END:VEVENT"])
    world.store.resync()
    world.set_zone("America/Chicago")
    assert counts(imported(client, [*day, "SUMMARY:B", "END:VEVENT"])) == {"updated": 1}


def test_what_is_already_here_is_neither_doubled_nor_changed(world, client):
    other = world.store.add_calendar("Other")
    world.store.put(
        world.event(other, "Review", "2027-03-02T10:00", id="i", external_id="i", **invited("pending")),
        world.event(world.work, "Dentist", "2027-03-03T10:00", notes="By hand"),
    )
    data = imported(
        client, event("i", "Review", "0302T1400", "SEQUENCE:4"), event("d", "Dentist", "0303T1000")
    )
    assert counts(data) == {"left_alone": 2}
    assert "meeting" in reasons(data, "left_alone")["Review"]
    assert shown(client) == [("Review", "02T10:00"), ("Dentist", "03T10:00")]


def test_items_that_only_look_alike_all_arrive_and_a_copy_can_be_asked_for(world, client):
    twins = [event(uid, "Twin", "0302T1000") for uid in "ab"]
    assert counts(imported(client, *twins)) == {"added": 2}
    world.store.add_calendar("Archive")
    assert counts(imported(client, *twins, calendar="Archive")) == {"unchanged": 2}
    assert counts(imported(client, *twins, calendar="Archive", allow_duplicate=True)) == {"added": 2}


def test_items_in_another_calendar_are_said_to_be_there(world, client):
    world.store.add_calendar("Travel")
    items = [event("a", "Flight", "0302T1000", WEEKLY), todo("b", "Pack")]
    imported(client, *items, calendar="Travel")
    advice = "It is already in 'Travel'. For a copy in 'Work', pass allow_duplicate."
    data = imported(client, *items, idempotency_key="again")
    assert (counts(data), reasons(data, "elsewhere")) == ({"unchanged": 2}, {"Flight": advice})
    assert ("calendar" in data, data["list"]) == (False, "Tasks")
    data = imported(
        client, event("a", "Late", "0317T1500", THIRD, "SEQUENCE:1"), event("c", "Taxi", "0302T0800")
    )
    assert (counts(data), data["calendar"]) == ({"added": 1, "updated": 1}, "Work")
    assert reasons(data, "elsewhere") == {"Late": advice}

    (world.directory / "trip.ics").write_text(calendar(items[0]))
    heading, reason, _ = world.run("import", world.directory / "trip.ics").stdout.splitlines()
    assert (heading.strip(), reason) == ("1 unchanged", advice.replace("pass allow_", "give --allow-"))
    world.configure('hidden_calendars = ["Travel"]')
    assert "Travel" not in str(imported(world.connect(), *items, idempotency_key="again"))


def test_a_revision_updates_the_copy_in_the_calendar_that_is_named(world, client):
    world.store.add_calendar("Travel")
    for name in ("Travel", "Work"):
        imported(client, event("a", "Flight", "0302T1000"), calendar=name, allow_duplicate=True)
    data = imported(client, event("a", "Later flight", "0302T1000", "SEQUENCE:1"), calendar="Travel")
    assert (counts(data), data.get("notices")) == ({"updated": 1}, None)
    assert {each["calendar"]: each["title"] for each in march(client)} == {
        "Work": "Flight",
        "Travel": "Later flight",
    }


def test_an_update_with_a_new_title_and_time_names_what_it_replaces(client):
    imported(client, event("1", "Dentist", "0302T1000"), event("2", "Gym", "0303T1000"), todo("3", "Pay"))
    later = "SEQUENCE:1"
    data = imported(
        client,
        event("1", "Concert", "0320T2000", later),
        event("2", "Gym", "0304T1000", later),
        todo("3", "Pack", "DUE;VALUE=DATE:20270305", later),
    )
    assert reasons(data, "updated") == {
        "Concert": "It takes the place of 'Dentist', which has the same UID.",
        "Pack": "It takes the place of 'Pay', which has the same UID.",
    }


def test_unrelated_files_with_one_uid_are_all_kept(client):
    flight, concert = event("1", "Flight", "0302T1000"), event("1", "Concert", "0320T2000")
    added = [imported(client, each)["items"][0]["id"] for each in (flight, concert)]
    both = shown(client)
    assert len(both) == 2
    for each in (flight, concert):
        assert imported(client, each)["unchanged"] == 1
    assert shown(client) == both
    moved = event("1", "Concert", "0321T2000", "SEQUENCE:1")
    assert [(each["id"], each["start"]) for each in imported(client, moved)["items"]] == [
        (added[1], "Sun 2027-03-21 20:00")
    ]
    assert imported(client, moved, method="CANCEL")["notices"][0]["items"][0]["id"] == added[1]
    revised = event("1", "Train", "0303T0800", "LAST-MODIFIED:20270301T000000Z")
    assert imported(client, revised)["items"][0]["id"] == added[0]


def test_a_cancellation_is_reported_and_not_applied(client):
    series, single = event("a", "A", "0302T1000", WEEKLY), event("b", "B", "0303T1000")
    ids = [each["id"] for each in imported(client, series, single)["items"]]
    before, third = shown(client), f"{ids[0]}@20270316T090000Z"
    data = imported(client, single, event("a", "A", "0316T1000", THIRD), method="CANCEL")
    assert [each["id"] for each in data["notices"][0]["items"]] == [ids[1], third]

    data = imported(
        client,
        event("a", "A", "0302T1000", WEEKLY, "SEQUENCE:1", "LOCATION:Hall"),
        event("a", "A", "0316T1000", THIRD, "SEQUENCE:1", "STATUS:CANCELLED"),
        event("b", "B", "0303T1000", "SEQUENCE:1", "STATUS:CANCELLED"),
        event("c", "C", "0304T1000", "STATUS:CANCELLED"),
    )
    assert counts(data) == {"updated": 1, "cancelled": 2}
    assert third in reasons(data, "cancelled")["A"]
    assert shown(client) == before
    assert not any("status" in each for each in march(client))


def test_nobody_is_invited_or_answered(world, client):
    mail = ["BEGIN:VALARM", "ACTION:EMAIL", "TRIGGER:-PT5M", "ATTENDEE:mailto:x@example.com", "END:VALARM"]
    people = ["ORGANIZER:mailto:boss@example.com", "attendee;PARTSTAT=ACCEPTED:mailto:me@example.com"]
    meeting = event("a", "A", "0302T1000", *people, "X-GOOGLE-CONFERENCE:https://meet.google.com/a-b", *mail)
    data = imported(client, meeting, method="REQUEST")
    assert "guests" in reasons(data, "incomplete")["A"]
    row = client.data("get_event", id=data["items"][0]["id"])
    assert not row.keys() & {"attendees", "organizer"}
    assert (row["alarms"], row["meeting_url"]) == ([5], "https://meet.google.com/a-b")
    if not world.on_eventkit:
        (file,) = (world.directory / "store").rglob("*.ics")
        lines = file.read_text().upper().splitlines()
        assert not [each for each in lines if each.startswith(("ATTENDEE", "ORGAN", "METHOD", "ACTION:EM"))]
    assert counts(imported(client, meeting, method="REPLY")) == {"skipped": 1}


def test_what_the_store_cannot_hold_is_named(world, client):
    data = imported(
        client,
        event("a", "Hourly", "0302T1000", "RRULE:FREQ=HOURLY;COUNT=2"),
        event("b", "Added", "0303T1000", "RRULE:FREQ=DAILY;COUNT=2", "RDATE:20270320T090000Z"),
        event("c", "Tagged", "0305T1000", "CATEGORIES:Red", "CLASS:PRIVATE"),
        event("d", "Never", "0306T1000", "RRULE:FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30"),
        event("e", "Weekdays", "0326T1000", "RRULE:FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR;COUNT=2"),
        event("f", "Sundays", "0307T1000", "RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,MO;WKST=SU;COUNT=3"),
        ["BEGIN:VJOURNAL", "SUMMARY:Diary", "END:VJOURNAL"],
    )
    days = [start[:2] for title, start in shown(client) if title != "Hourly"]
    assert days == ["03", "04", "05", "07", "08", "20", "21", "26", "29"]
    assert reasons(data, "skipped").keys() == {"Never", "Diary", *["Hourly"] * world.on_eventkit}
    if world.on_eventkit:
        lost = reasons(data, "incomplete")
        assert lost.keys() == {"Added", "Tagged", "Sundays"}
        assert lost["Tagged"] == "Imported without categories; its private mark."


@pytest.mark.helpers("folder")
@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("EXDATE:tomorrow", "is not a date"),
        ("RRULE:FREQ=WEEKLY;UNTL=20270401", "UNTL"),
        ("EXDATE;TZID=Nowhere:20270309T100000", "Nowhere"),
        ("and more notes", "is not a property"),
        ("END:VTODO", "END:VEVENT"),
        ("LOCATION:Caf\udce9", "UTF-8"),
    ],
)
def test_a_bad_file_names_its_line_and_changes_nothing(world, client, line, says):
    text = calendar(
        event("a", "A", "0302T1000", "DESCRIPTION:fol", " ded", ""), event("b", "B", "0303T1000", line)
    )
    path = world.directory / "bad.ics"
    path.write_bytes(text.encode(errors="surrogateescape"))
    message = client.error("invalid_argument", "import_ics", path=str(path))["message"]
    assert f"Line {text.splitlines().index(line) + 1}: " in message
    assert says in message
    assert shown(client) == []


@pytest.mark.helpers("folder")
def test_a_path_reveals_nothing_but_a_calendar_that_may_be_seen(world, client):
    secret, link, named = (world.directory / name for name in ("key.txt", "link.ics", "named.ics"))
    secret.write_text(calendar(event("a", "hunter2", "0302T1000")))
    link.symlink_to(secret)
    named.write_text("password: hunter2\n")
    world.store.put(world.event(world.store.add_calendar("Private"), "hunter2", "2027-03-02T10:00"))
    world.configure('hidden_calendars = ["Private"]')
    for path in (secret, link, named, "relative.ics", *(world.directory / "store").rglob("*.ics")):
        assert "hunter2" not in str(
            client.error("invalid_argument", "import_ics", path=str(path), dry_run=True)
        )
    world.configure("read_only = true")
    client.error("read_only", "import_ics", text=secret.read_text())


def test_an_import_that_runs_out_of_time_goes_on_under_its_key_and_undoes_as_one(world, client):
    arguments = {"text": calendar(*(event(f"u{n}", f"E{n}", f"030{n}T1000") for n in range(1, 6)))}
    runtime, operations = world.runtime("server"), set()
    for remaining in (3, 2, 1):
        seen = []
        stop = {"progress": lambda done, _, seen=seen: seen.append(done)}
        stop["cancelled"] = lambda seen=seen, remaining=remaining: 5 - remaining in seen
        reply = run_tool(runtime, "import_ics", arguments, **stop).envelope
        assert (counts(reply["data"]), codes(reply)) == (
            {"remaining": remaining, "added": 5 - remaining},
            ["unfinished"],
        )
        arguments["idempotency_key"] = reply["idempotency_key"]
        operations.add(reply["operation_id"])
    client.error("conflict", "import_ics", **arguments | {"text": calendar(todo("x", "X"))})
    reply = client.reply("import_ics", **arguments)
    assert (counts(reply["data"]), {reply["operation_id"]}, len(shown(client))) == (
        {"added": 5},
        operations,
        5,
    )
    client.reply("undo")
    assert shown(client) == []
    client.error("conflict", "import_ics", **arguments)


@pytest.mark.helpers("folder")
def test_a_long_undo_gives_counts_and_goes_on_as_one_operation(world, client, monkeypatch):
    monkeypatch.setattr("rcc.tools.history.MAX_ITEMS", 3)
    reply = client.reply("import_ics", text=calendar(*(event(n, f"E{n}", f"030{n}T1000") for n in "12345")))
    client.reply("update_event", id=reply["data"]["items"][0]["id"], title="Mine")
    target = {"operation_id": reply["operation_id"]}
    first = run_tool(world.runtime(), "undo", target, cancelled=lambda: len(shown(client)) < 4).envelope
    assert (counts(first["data"]), codes(first)) == ({"done": 2, "remaining": 3}, ["unfinished"])
    second = client.reply("undo", **target)
    assert (counts(second["data"]), shown(client)) == ({"done": 2, "failed": 1}, [("Mine", "01T10:00")])
    client.reply("undo", operation_id=first["operation_id"])
    assert len(shown(client)) == 5


@pytest.mark.helpers("folder")
def test_the_commands_import_and_export(world):
    world.add_defaults()
    (world.directory / "in.ics").write_text(calendar(event("a", "Red \x1b[31m", "0302T1000"), todo("b", "B")))
    done = world.run("import", "in.ics", cwd=world.directory)
    assert done.stdout.startswith("2 added")
    assert "\x1b" not in done.stdout
    assert "SUMMARY:B" in world.run("export", "--list", "Tasks").stdout
    assert "1 event and 1 reminder" in world.run("export", world.directory / "out.ics").stdout


def revision(sequence, cancelled, category):
    lines = f"SEQUENCE:{sequence}", f"CATEGORIES:{category}"
    exdate = f"EXDATE;TZID=Europe/Berlin:202703{cancelled}T100000"
    return event("a", "Sync", "0302T1000", WEEKLY, exdate, *lines), todo("b", "Pay", *lines)


def dates_and_tags(client):
    return [day[:2] for _, day in shown(client)], client.data("list_reminders")[0]["tags"]


@pytest.mark.helpers("folder")
def test_a_revision_that_changes_only_exceptions_or_categories_is_undone_and_redone(client):
    imported(client, *revision(0, "09", "old"))
    assert counts(imported(client, *revision(1, "16", "new"))) == {"updated": 2}
    undone = client.reply("undo")
    assert (dates_and_tags(client), codes(undone)) == ((["02", "16", "23"], ["old"]), [])
    client.reply("undo", operation_id=undone["operation_id"])
    assert dates_and_tags(client) == (["02", "09", "23"], ["new"])


@pytest.mark.helpers("folder")
@pytest.mark.parametrize("step", [1, 3, 7])  # before the first save, after it, and before the second
def test_such_a_revision_is_finished_after_a_crash(world, client, step):
    imported(client, *revision(0, "09", "old"))
    arguments = {"text": calendar(*revision(1, "16", "new")), "idempotency_key": "k"}
    assert cut_short(world, "import_ics", arguments, f"{step}:server") == (True, None)
    client.reply("import_ics", **arguments)
    assert dates_and_tags(client) == (["02", "09", "23"], ["new"])
    client.reply("undo")
    assert dates_and_tags(client) == (["02", "16", "23"], ["old"])


@pytest.mark.parametrize("ends", ["COUNT=2;UNTIL=20270601", "COUNT=9;UNTIL=20270309T240000"])
def test_a_rule_with_both_a_count_and_a_last_date_stops_at_the_earlier(client, ends):
    rule = f"RRULE:FREQ=WEEKLY;{ends}"
    items = event("a", "Sync", "0302T1000", rule), todo("b", "Pay", "DUE;VALUE=DATE:20270302", rule)
    assert counts(imported(client, *items)) == {"added": 2}
    assert shown(client) == [("Sync", "02T10:00"), ("Sync", "09T10:00")]
    following = client.data("complete_reminder", id="Pay")["next"]
    assert following["due"] == "2027-03-09"
    assert "next" not in client.data("complete_reminder", id="Pay", if_match=following["version"])


def test_a_series_from_a_skipped_time_is_never_an_hour_off_for_good(world, client):
    data = imported(client, event("a", "Backup", "0328T0230", "RRULE:FREQ=DAILY;COUNT=2"))
    if world.on_eventkit:
        assert "a time that the clocks skip" in reasons(data, "skipped")["Backup"]
    else:
        assert shown(client) == [("Backup", "28T03:30"), ("Backup", "29T02:30")]
