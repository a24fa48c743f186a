"""The page in Chromium, in a test host, against a real `rcc serve`."""

import json
import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.browser import APPS

pytestmark = pytest.mark.helpers("folder")

ODD_TITLES = [
    "<img src=x onerror=\"document.title='run'\"><b>bold</b>",
    "</script><script>throw 1</script><!-- $script",
    "اجتماع الفريق 3!",
    "🎉 👩‍👩‍👧 party",
    "W" * 2000,
]


@pytest.fixture
def client(world):
    return world.connect(process=True, extensions=APPS)


@pytest.fixture
def monday(world):
    work, home = (
        world.store.add_calendar(*each[:1], color=each[1])
        for each in (("Work", "#0000FF"), ("Home", "#FF8000"))
    )
    world.store.put(
        world.event(home, "Holiday", "2027-03-01"),
        world.event(work, "Review", "2027-03-01T10:00", url="https://meet.google.com/abc"),
        world.event(home, "Dentist", "2027-03-01T10:30"),
        world.event(work, "Launch", "2027-03-09T10:00"),
        world.event(home, "Concert", "2027-03-09T19:00"),
        world.reminder(world.tasks, "Rent", "2027-02-26"),
        world.reminder(world.tasks, "Plants", "2027-03-01", rule="FREQ=WEEKLY"),
    )


def texts(rows):
    return [" ".join(text.split()) for text in rows.all_inner_texts()]


def overflows(page):
    return page.locator("html").evaluate("(root) => root.scrollWidth > root.clientWidth")


def overlapping(boxes):
    """The pairs of elements that cover each other."""
    rects = boxes.evaluate_all("(all) => all.map((each) => each.getBoundingClientRect().toJSON())")
    sides = (("left", "right"), ("top", "bottom"))
    return [
        (a, b)
        for a, b in combinations(rects, 2)
        if all(min(a[end], b[end]) - max(a[start], b[start]) > 0.5 for start, end in sides)
    ]


def tool_calls(host):
    return [each["name"] for each in host.sent("tools/call")]


def told_to_model(host):
    return json.loads(host.sent("ui/update-model-context")[-1]["content"][0]["text"].splitlines()[-1])


def test_the_day_is_drawn_from_the_text_block_and_follows_the_host(host, client, monday):
    host.mount(client)
    expect(host.view.get_by_role("img", name="Loading the agenda")).to_be_visible()
    hello, ready, *_ = host.tab.evaluate("received")
    assert (hello["method"], ready["method"]) == ("ui/initialize", "ui/notifications/initialized")
    assert hello["params"].keys() == {"appInfo", "appCapabilities", "protocolVersion"}

    host.show(client)
    assert texts(host.view.get_by_role("list", name="Events").get_by_role("listitem")) == [
        "All day Holiday Home",
        "08:00 Now",
        "09:00 Free for 1 h",
        "10:00 11:00 Review Clash · Work Join",
        "10:30 11:30 Dentist Clash · Home",
        "11:30 Free for 5 h 30 min",
    ]
    assert texts(host.view.locator(".reminder")) == ["Rent Overdue · Fri 26 Feb · Tasks", "Plants Tasks"]
    expect(host.view.locator(".track .box").first).to_have_css("background-color", "rgb(0, 0, 255)")
    assert tool_calls(host) == []

    wide = host.sent("ui/notifications/size-changed")[-1]["height"]
    host.resize(320)
    assert host.sent("ui/notifications/size-changed")[-1]["height"] > wide > 300
    assert not overflows(host.view)

    root = host.view.locator("html")
    expect(root).to_have_css("background-color", "rgb(255, 255, 255)")
    variables = {"--color-background-primary": "light-dark(#eee, #010203)"}
    host.run(
        "notify",
        "host-context-changed",
        {"theme": "dark", "styles": {"variables": variables}, "locale": "en-US"},
    )
    expect(root).to_have_css("background-color", "rgb(1, 2, 3)")
    expect(root).to_have_css("color", "rgb(250, 249, 245)")
    expect(host.view.locator(".present")).to_contain_text("8:00 AM")

    host.run("send", {"id": "bye", "method": "ui/resource-teardown", "params": {}})
    host.tab.wait_for_function("received.some((each) => each.id === 'bye' && each.result)")


def test_the_week_pages_and_keeps_the_calendars_that_were_asked_for(host, client, monday):
    host.show(client, {"window": "next_7_days"})
    host.open_week()
    heading, boxes = host.view.locator("h1"), host.view.locator("button.box")
    expect(heading).to_have_text("1 – 7 March 2027")
    expect(boxes).to_have_count(2)
    assert overlapping(boxes) == []
    host.press("Review, 10:00 – 11:00, clash, Work")
    host.view.get_by_role("dialog", name="Review").get_by_role("button", name="Join").click()
    assert host.sent("ui/open-link") == [{"url": "https://meet.google.com/abc"}]

    host.show(client, {"calendars": ["Work"], "time_zone": "Europe/London"})
    host.press("Refresh")
    host.open_week()
    host.view.get_by_role("button", name="Next week").press("Enter")
    expect(heading).to_have_text("8 – 14 March 2027")
    assert texts(boxes) == ["Launch 09:00"]
    host.tab.keyboard.press("Enter")  # the button still has the focus
    expect(heading).to_have_text("15 – 21 March 2027")
    host.press("Today")
    expect(heading).to_have_text("1 – 7 March 2027")
    host.press("Previous week")
    expect(heading).to_have_text("22 – 28 February 2027")
    assert told_to_model(host)["last_viewed_week_of"] == "2027-02-22"
    host.run("setMode", "inline")
    expect(heading).to_have_text("Monday 1 March Today")
    expect(host.view.get_by_role("status")).to_have_text("")


@pytest.mark.helpers("folder", "swift")
def test_a_reminder_is_ticked_off_and_that_undone(host, client, monday):
    def due():
        return {each["title"]: each["due"] for each in client.data("list_reminders")}

    before = due()
    host.show(client)
    rent, plants = (host.view.get_by_role("checkbox", name=name) for name in ("Rent", "Plants"))
    for _ in range(2):  # the second time needs the version that undo gave
        rent.press("Space")
        expect(rent).to_be_checked()
        assert "Rent" not in due()
        host.tab.keyboard.press("Space")
        expect(rent).not_to_be_checked()
        assert due() == before

    plants.click()
    expect(plants).to_be_checked()
    assert due()["Plants"] == "2027-03-08"
    host.open_week()
    expect(plants).to_have_count(0)
    told = {each["title"]: each["action"] for each in told_to_model(host)["reminders"]}
    assert told == {"Rent": "completed, then reopened", "Plants": "completed"}
    client.data("create_reminder", title="Later write", due="2027-04-01")
    host.fail_next("tools/call", "Not now.")
    host.press("Undo")
    expect(host.view.get_by_role("status")).to_contain_text("Not now.")
    host.press("Undo")  # the only way back, since this week no longer has the reminder
    expect(plants).not_to_be_checked()
    assert due() == before | {"Later write": "2027-04-01"}


def test_an_old_page_does_not_complete_the_next_occurrence(world, host, client, monday):
    host.show(client)
    client.data("complete_reminder", id="Plants")
    world.set_now("2027-03-01T12:00")
    host.view.get_by_role("checkbox", name="Plants").click()
    expect(host.view.get_by_role("status")).to_contain_text("had changed elsewhere")
    expect(host.view.get_by_role("checkbox", name="Plants")).to_have_count(0)
    assert client.data("get_reminder", id="Plants")["due"] == "2027-03-08"


def test_a_reminder_that_was_reopened_or_deleted_elsewhere_is_drawn_as_it_is(host, client, monday):
    host.show(client)
    status, rent = host.view.get_by_role("status"), host.view.get_by_role("checkbox", name="Rent")
    rent.click()
    host.settle()
    client.data("undo")
    host.press("Undo")
    assert "was already open again" in status.inner_text()
    assert not rent.is_checked()
    client.data("delete_reminder", id="Rent")
    rent.click()
    host.settle()
    assert "had changed elsewhere" in status.inner_text()
    assert rent.count() == 0


def test_a_day_has_the_same_overdue_reminders_when_it_is_one_of_several(world, host, client):
    dues = {
        "Visa": "2025-03-20",
        "Tax": "2026-12-31T09:00",
        "Rent": "2027-03-01",
        "Pills": "2027-03-02T08:00",
    }
    world.store.put(*(world.reminder(world.tasks, title, due) for title, due in dues.items()))
    world.store.put(*(world.reminder(world.tasks, "Call", f"2027-03-03T{hour}:00") for hour in (10, 11)))
    world.set_now("2027-03-04T08:00")
    for window in ("today", "this_week"):
        host.show(client, {"window": window})
        assert [each.replace(",", "") for each in texts(host.view.locator(".reminder"))] == [
            "Visa Overdue · Thu 20 Mar 2025 · Tasks",
            "Tax Overdue · Thu 31 Dec 2026 09:00 · Tasks",
            "Rent Overdue · Mon 1 Mar · Tasks",
            "Pills Overdue · Tue 2 Mar 08:00 · Tasks",
            "Call Overdue · Wed 3 Mar 10:00 · Tasks",
        ]
        assert texts(host.view.locator(".heading .details"))[0].startswith("6 overdue")
    pills = host.view.get_by_role("checkbox", name="Pills")
    pills.click()
    host.view.get_by_role("button", name="Tuesday").click()
    expect(pills).to_be_checked()  # this fails if it is listed twice


def test_the_last_day_of_a_long_event_names_the_day_that_it_ends(world, host, client):
    world.store.put(
        world.event(world.work, "Fair", "2027-03-01T14:00", "2027-03-03T12:00"),
        world.event(world.work, "Watch", "2027-03-02T20:00", "2027-03-04T00:00"),
    )
    host.show(client, {"from": "2027-03-03", "to": "2027-03-03"})
    assert texts(host.view.locator(".event .details")) == [
        "Clash · Mon 1 Mar 14:00 – Wed 3 Mar 12:00 · Work",
        "Clash · Tue 2 Mar 20:00 – Thu 4 Mar 00:00 · Work",
    ]
    host.open_week()
    host.view.get_by_role("button", name="Fair").last.click()
    assert "Mon 1 Mar 14:00 – Wed 3 Mar 12:00" in host.view.get_by_role("dialog").inner_text()


def test_an_event_of_several_years_on_a_day_whose_clocks_go_back_at_midnight(world, host, client):
    world.store.put(
        world.event(world.work, "Posting", "2026-06-01", "2028-06-01"),
        world.event(world.work, "Dinner", "2027-04-03T20:00", zone="America/Santiago"),
    )
    host.show(client, {"from": "2027-04-03", "to": "2027-04-03", "time_zone": "America/Santiago"})
    assert [each.replace(",", "") for each in texts(host.view.get_by_role("listitem"))] == [
        "All day Posting Mon 1 Jun 2026 – Thu 1 Jun 2028 · Work",
        "20:00 21:00 Dinner Work",
        "00:00 Clocks go back from 00:00 to 23:00",
    ]


def test_the_model_is_told_only_what_the_user_did(host, client, monday):
    host.show(client)
    host.open_week()
    host.run("setMode", "inline")
    client.data("update_reminder", id="Rent", title="Deposit")
    host.press("Refresh")
    deposit, plants = (host.view.get_by_role("checkbox", name=name) for name in ("Deposit", "Plants"))
    deposit.click()
    expect(host.view.get_by_role("status")).to_contain_text("Deposit")
    client.data("complete_reminder", id="Deposit", completed=False)
    host.press("Refresh")
    expect(deposit).not_to_be_checked()
    expect(host.view.get_by_role("button", name="Undo")).to_have_count(0)
    plants.click()
    expect(plants).to_be_checked()
    told = told_to_model(host)
    assert told["last_viewed_week_of"] == "2027-03-01"
    assert [(each["title"], each["action"]) for each in told["reminders"]] == [
        ("Deposit", "completed"),
        ("Plants", "completed"),
    ]


def test_a_failed_call_shows_its_message_and_is_not_repeated(world, host, client, monday):
    host.show(client, {"from": "soon"})
    expect(host.view.get_by_role("alert")).to_contain_text("'soon' is not a date")
    host.mount(client)
    host.run("deliver", {}, {"content": []})
    host.press("Try again")

    status, rent = host.view.get_by_role("status"), host.view.get_by_role("checkbox", name="Rent")
    host.fail_next("tools/call", "The user said no.")
    rent.click()
    expect(status).to_contain_text("The user said no.")
    expect(rent).not_to_be_checked()
    rent.click()
    expect(rent).to_be_checked()
    world.configure("read_only = true")
    host.press("Undo")
    expect(status).to_contain_text("rcc is set to read_only")
    expect(rent).to_be_checked()
    assert tool_calls(host) == ["show_agenda", "complete_reminder", "complete_reminder", "undo"]

    host.open_week()
    host.fail_next("tools/call", "The server has gone.")
    host.press("Next week")
    expect(status).to_contain_text("The server has gone.")
    expect(host.view.locator("h1")).to_have_text("1 – 7 March 2027")


def test_there_is_no_control_that_the_settings_or_the_host_would_refuse(world, host, client, monday):
    host.show(client, capabilities={})
    assert (host.view.locator(".reminder").count(), host.view.locator("button").count()) == (2, 0)
    world.configure("read_only = true")
    host.show(client)
    assert (host.view.locator(".reminder").count(), host.view.get_by_role("checkbox").count()) == (2, 0)


def test_only_an_https_link_opens_whatever_the_reply_holds(host, client, monday):
    reply = client.reply("show_agenda")
    links = ["javascript:alert(1)", "http://example.com/", "https://example.com/"]
    for event, link in zip(reply["data"]["days"][0]["events"], links, strict=True):
        event["link"] = link
    host.mount(client)
    host.run("deliver", {}, {"content": [{"type": "text", "text": json.dumps(reply)}]})
    host.view.get_by_role("button", name="Join").click()  # this fails if there are several
    assert host.sent("ui/open-link") == [{"url": "https://example.com/"}]


@pytest.fixture
def odd_titles(world):
    """Seeds an event and a reminder with each odd title, and returns the titles as an agenda cuts them."""
    for hour, title in enumerate(ODD_TITLES, 10):
        world.store.put(
            world.event(world.work, title, f"2027-03-01T{hour}:00", location=title),
            world.reminder(world.tasks, title, f"2027-03-01T{hour}:00"),
        )
    return [*ODD_TITLES[:-1], "W" * 200 + "…"]


def test_odd_titles_stay_text_and_break_no_layout(host, client, odd_titles):
    host.show(client, width=320)
    assert host.view.locator(".title").all_text_contents() == odd_titles * 2
    assert not overflows(host.view)
    assert max(each.bounding_box()["height"] for each in host.view.locator("li").all()) < 90
    host.open_week(width=760)
    assert host.view.locator(".box .title").all_text_contents() == odd_titles
    assert (overflows(host.view), host.view.locator("main :is(img, b, script)").count()) == (False, 0)
    widths = [each.bounding_box()["width"] for each in host.view.locator("section.column").all()]
    assert max(widths) - min(widths) < 1


def test_empty_overnight_and_clock_change_days(world, host, client):
    world.store.put(
        world.event(world.work, "Train", "2027-10-30T22:00", "2027-10-31T06:00"),
        world.event(world.work, "Backup", "2027-10-31T02:30+02:00", "2027-10-31T02:15+01:00"),
    )
    host.show(client, {"from": "2027-10-29", "to": "2027-10-31"})
    rows = host.view.get_by_role("listitem")
    assert texts(host.view.locator(".empty, .marker")) == ["No events", "09:00 Free for 8 h"]
    host.view.get_by_role("button", name="Saturday").click()
    assert texts(rows) == ["22:00 Train 22:00 – Sun 31 Oct 06:00 · Work"]
    host.view.get_by_role("button", name="Sunday").click()
    assert texts(rows) == [
        "Until 06:00 Train Clash · Sat 30 Oct 22:00 – Sun 31 Oct 06:00 · Work",
        "02:30 02:15 Backup Clash · 02:30 (UTC+02:00) – 02:15 (UTC+01:00) · Work",
        "03:00 Clocks go back from 03:00 to 02:00",
    ]

    host.open_week()
    trains = host.view.locator("button.box", has_text="Train")
    assert texts(trains) == ["Train 22:00 – Sun 31 Oct 06:00", "! Train Until 06:00"]
    expect(trains.first).to_have_css("border-bottom-style", "dotted")
    evening, morning = (each.bounding_box() for each in trains.all())
    clock = host.view.locator(".axis .hours").bounding_box()
    six, ten = (host.view.locator(".axis .hour", has_text=hour).bounding_box() for hour in ("06:00", "22:00"))
    assert [
        evening["y"],
        evening["y"] + evening["height"],
        morning["y"],
        morning["y"] + morning["height"],
    ] == pytest.approx(
        [
            ten["y"] + ten["height"] / 2,
            clock["y"] + clock["height"],
            clock["y"],
            six["y"] + six["height"] / 2,
        ],
        abs=2,
    )
    assert overlapping(host.view.locator("button.box")) == []


def test_an_event_that_ends_at_midnight_is_drawn_at_its_full_length(world, host, client):
    world.store.put(
        world.event(world.work, "Hour", "2027-03-01T10:00"),
        world.event(world.work, "Party", "2027-03-01T19:00", "2027-03-02T00:00"),
    )
    host.show(client)
    hour, party = (each.bounding_box()["width"] for each in host.view.locator(".track .box").all())
    assert party / hour == pytest.approx(5, abs=0.2)


def test_a_subtask_is_indented_under_its_parent_or_names_it(world, host, client):
    trip, move = world.reminder(world.tasks, "Trip", "2027-03-01T12:00"), world.reminder(world.tasks, "Move")
    pack = world.reminder(world.tasks, "Pack", "2027-03-01T10:00", under=trip)
    socks = world.reminder(world.tasks, "Socks", "2027-03-01T09:00", under=pack)
    boxes = world.reminder(world.tasks, "Boxes", "2027-03-01T13:00", under=move)
    world.store.put(trip, move, pack, socks, boxes)

    def indents():
        left = [each.bounding_box()["x"] for each in host.view.get_by_role("checkbox").all()]
        return [each - left[0] for each in left]

    host.show(client)
    assert texts(host.view.locator(".reminder")) == [
        "Trip 12:00 · Tasks",
        "Pack 10:00 · Tasks",
        "Socks 09:00 · Tasks",
        "Boxes 13:00 · Subtask of Move · Tasks",
    ]
    assert indents() == [0, 24, 48, 0]
    host.open_week()
    assert indents() == [0, 10, 20, 0]


def test_a_day_of_100_events_and_a_week_too_big_for_one_reply(world, host, client):
    starts = [f"2027-03-0{day}T{7 + n // 8:02}:{n % 8 * 7:02}" for day in (2, 4) for n in range(100)]
    world.store.put(*(world.event(world.work, f"Slot {start} " + "x" * 130, start) for start in starts))
    assert "rest" in client.reply("show_agenda", window="this_week")
    host.show(client, {"window": "tomorrow"}, width=320)
    events = host.view.locator("li.event:visible")
    expect(events).to_have_count(12)
    host.press("Show 88 more")
    expect(events).to_have_count(100)
    assert not overflows(host.view)

    host.open_week()
    expect(host.view.locator("section.column")).to_have_count(7)
    thursday = host.view.locator("[data-date='2027-03-04']")
    crowd = thursday.locator(".crowd")
    assert thursday.locator(".box .title").count() + int(crowd.inner_text()) == 100
    assert overlapping(thursday.locator(".box")) == []
    crowd.click()
    expect(events).to_have_count(100)


def test_the_saved_page_stands_alone_and_prints(world, browser, monday, odd_titles, tmp_path):
    saved = tmp_path / "week.html"
    assert world.run("agenda", "this_week", "--html", saved).returncode == 0
    with browser.new_context(locale="en-GB", color_scheme="dark", offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(saved.as_uri())
        expect(page).to_have_title(re.compile(r"Agenda, 1\s–\s7 March 2027"))
        assert set(odd_titles) < set(page.locator(".days .event .title").all_text_contents())
        assert (requests, page.locator("nav, [role=checkbox], img").count()) == ([saved.as_uri()], 0)
        page.get_by_role("button", name="Review").click()
        expect(page.get_by_role("link", name="Join")).to_have_attribute("href", "https://meet.google.com/abc")

        expect(page.locator(".days")).to_be_hidden()
        page.emulate_media(media="print")
        expect(page.locator("html")).to_have_css("background-color", "rgb(255, 255, 255)")
        shown = [page.locator(each).is_visible() for each in (".grid", ".days", "dialog")]
        assert shown == [True, True, False]


def test_a_printed_week_with_a_night_event_cuts_no_line_in_half(world, browser, tmp_path):
    world.store.put(
        world.event(world.work, "Train", "2027-03-02T22:00", "2027-03-03T00:30"),
        world.event(world.work, "Standup", "2027-03-01T09:00", "2027-03-01T09:15"),
    )
    saved = tmp_path / "week.html"
    assert world.run("agenda", "this_week", "--html", saved).returncode == 0
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(saved.as_uri())
        page.emulate_media(media="print")
        box = page.locator("button.box", has_text="Standup")
        assert box.locator(".title").bounding_box()["height"] <= box.bounding_box()["height"] + 0.1
