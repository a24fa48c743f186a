"""Sample items, and short ways to say what a calendar holds."""

from functools import partial

from rcc.wire.records import Person

ME = Person(email="me@example.com", status="accepted", is_me=True)
GUESTS = (
    Person(name="Guest One", email="one@example.com", status="accepted"),
    Person(name="Guest Two", email="two@example.com", status="declined"),
)
STAMPS = ("version", "created", "modified")


def weekly_sync(world, **fields):
    """Mondays 10:00-10:30 in Berlin, 1 to 29 March 2027. The clocks go forward on the 28th."""
    series = world.event(
        world.work,
        "Sync",
        "2027-03-01T10:00",
        "2027-03-01T10:30",
        rule="FREQ=WEEKLY;COUNT=5",
        id="sync",
        **fields,
    )
    world.store.put(series)
    return series


def march(client, **arguments):
    return client.everything("list_events", from_="2027-02-20", to="2027-04-30", **arguments)


def starts(client, **arguments):
    """`03-01 10:00` for each occurrence, or `03-01` if it is all-day."""
    return [
        (row.get("start_date") or row["start_local"])[5:16].replace("T", " ")
        for row in march(client, **arguments)
    ]


def on(client, day):
    """The locator of the one occurrence on this day of March."""
    (row,) = client.data("list_events", from_=f"2027-03-{day:02}", to=f"2027-03-{day:02}")
    return row["locator"]


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


def seen(client, *ignored):
    """All that a reader can see, but for stamps."""
    events = march(client, include_details=True)
    reminders = client.everything("list_reminders", completion="any", include_details=True)
    rows = [without(row, *STAMPS, *ignored) for row in events + reminders]
    return sorted(
        rows, key=lambda row: (row.get("start", ""), row.get("title", ""), row.get("due", ""), repr(row))
    )


def offsite(world):
    """Puts "Offsite", its three subtasks and "Milk" in the store, and returns their records by title."""
    make = partial(world.reminder, world.tasks)
    parent = make("Offsite", "2027-03-02T12:00")
    hall = {"tags": ("errand", "work"), "links": ("https://example.com/hall",)}
    records = [
        parent,
        make("Book hall", "2027-03-02T09:00", under=parent, **hall),
        make("Order food", "2027-03-03", under=parent, notes="No nuts"),
        make("Pick a date", under=parent, completed=True, completed_at=world.at("2027-02-01T10:00")),
        make("Milk", "2027-03-02T08:00", tags=("errand",)),
    ]
    world.store.put(*records)
    return {each.title: each for each in records}


def known_losses(reply):
    """An undo's warnings, less the one about unseen data that EventKit gives for any event it makes again."""
    return [
        each["message"] for each in reply["warnings"] if "without any e-mail alarms" not in each["message"]
    ]
