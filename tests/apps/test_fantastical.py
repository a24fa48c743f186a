import pytest

from rcc.apps.fantastical import creating, permissions
from rcc.store.context import Context
from tests.support.client import codes

START, END = "2027-03-18T10:00", "2027-03-18T11:00"

on_folder = pytest.mark.helpers("folder")


class Fantastical:
    """The app, whose parser makes `lands` of the next sentence."""

    def __init__(self, world, osascript):
        self.world, self.osascript, self.lands = world, osascript, []
        self.configure()
        self.home = world.store.add_calendar("Home")
        assert world.work
        self.install("Work", "Home", "Google")
        osascript.react("Fantastical", self._land)
        self.client = world.connect()

    def configure(self, more=""):
        self.world.configure(f'toolsets = ["fantastical"]\n{more}')

    def install(self, *titles):
        calendars = [{"id": f"F{number}", "title": title} for number, title in enumerate(titles)]
        self.osascript.install("Fantastical", calendars=calendars, parsed=[])

    @property
    def parsed(self):
        return self.osascript.state("Fantastical")["parsed"]

    def _land(self, _):
        if self.osascript.runs[-1]["script"] == "create.js":
            self.world.store.put(*self.lands)
            self.lands = []

    def will_make(self, title="Dentist", start=START, end=END, calendar=None, **fields):
        calendar = calendar or self.world.work
        self.lands.append(self.world.event(calendar, title, start, end, created=self.world.now + 1, **fields))

    def create(self, title="Dentist", start=START, **more):
        return self.client.envelope("create_fantastical_event", title=title, start=start, **more)

    def refuses(self, code, **arguments):
        before = self.parsed
        assert self.create(**arguments)["error"]["code"] == code
        assert self.parsed == before

    def verifiable(self):
        return [(row["title"], row["verifiable"]) for row in self.client.data("list_fantastical_calendars")]


@pytest.fixture
def app(world, osascript, monkeypatch):
    monkeypatch.setattr(creating, "WAIT_SECONDS", 0.2)
    return Fantastical(world, osascript)


def test_calendars_say_whether_they_can_be_verified(app):
    assert app.verifiable() == [("Work", True), ("Home", True), ("Google", False)]
    app.install("Work", "Work")
    assert app.verifiable() == [("Work", False), ("Work", False)]
    app.refuses("ambiguous_target", calendar="Work")


def test_an_event_is_verified_by_reading_it_back(app):
    app.will_make(location="Room 1", notes="Bring the card")
    app.will_make("Someone else's", "2027-03-18T12:00", None)
    reply = app.create(location="Room 1", notes="Bring the card")
    assert "error" not in reply
    assert (reply["data"]["status"], reply["data"]["event"]["title"]) == ("verified", "Dentist")
    assert app.parsed == [
        {
            "sentence": '"Dentist" on March 18, 2027 from 10:00am to 11:00am at "Room 1"',
            "calendar": "F0",
            "notes": "Bring the card",
            "addImmediately": True,
            "addAttendees": False,
        }
    ]
    assert (codes(app.create()), len(app.parsed)) == (["duplicate"], 1)


@pytest.mark.parametrize(
    ("landed", "differs"),
    [
        ({"title": "Call"}, ["title"]),
        ({"start": "2027-03-18T22:00", "end": "2027-03-18T23:00"}, ["start", "end"]),
        ({"title": "Call", "start": "2027-05-01", "end": None}, ["title", "start", "end"]),
        ({"rule": "FREQ=WEEKLY"}, ["recurrence"]),
        ({"calendar": "home"}, ["calendar"]),
    ],
)
def test_a_misparse_is_a_mismatch_with_what_landed(app, landed, differs):
    app.will_make(**{"title": "Call May", **landed, "calendar": landed.get("calendar") and app.home})
    reply = app.create("Call May")
    assert (reply["error"]["code"], reply["data"]["status"]) == ("conflict", "mismatch")
    assert (reply["data"]["differs"], reply["data"]["event"]["title"]) == (
        differs,
        landed.get("title", "Call May"),
    )
    assert len(app.parsed) == 1


def test_neither_an_older_event_nor_a_strangers_verifies_it(app, world):
    world.store.put(world.event(world.work, "Dentist", START, END))
    app.will_make("Dentist for Sam", "2027-03-18T15:00", None)
    for calendar in ("Work", "Google"):
        reply = app.create(calendar=calendar, allow_duplicate=True)
        assert (reply["error"]["code"], reply["data"]["status"]) == ("outcome_unknown", "unverified")
    assert len(app.parsed) == 2


@on_folder
def test_a_timeout_is_looked_up_and_never_retried(app, osascript):
    osascript.fail(-1712, on="parseSentence", after=True)
    app.will_make()
    assert (app.create()["data"]["status"], len(app.parsed)) == ("verified", 1)


@on_folder
def test_a_retry_of_an_unverified_event_adds_no_second_one(app, world, osascript):
    osascript.fail(-1743, on="parseSentence", times=1)
    app.refuses("permission_denied", calendar="Google")
    assert codes(app.create(calendar="Google", dry_run=True)) == []
    first, again = app.create(calendar="Google"), app.create(calendar="Google")
    assert (codes(first), codes(again), again["data"]["status"]) == ([], ["duplicate"], "unverified")
    assert len(app.parsed) == 1
    world.set_now(world.now + 601)
    app.create(calendar="Google")
    assert len(app.parsed) == 2


@on_folder
def test_a_verified_event_that_was_deleted_can_be_made_again(app):
    app.world.configure('toolsets = ["fantastical", "calendar"]')
    for _ in range(2):
        app.will_make()
        app.client.data("delete_event", id=app.create()["data"]["event"]["id"])
    assert len(app.parsed) == 2


@on_folder
def test_bad_input_never_reaches_the_app(app, osascript):
    for start, end in [
        ("Fri 2027-03-18T10:00", None),
        ("2027-02-30T10:00", None),
        ("2026-03-18T10:00", None),
        ("2027-02-28", None),
        (START, "2027-03-18T09:00"),
        (START, START),
        ("2027-03-28T02:30", None),
        ("2027-10-31T02:30+01:00", None),
        ("2027-03-18T10:00:30", None),
    ]:
        app.refuses("invalid_datetime", start=start, end=end)
    for title in (" ", "one\ntwo"):
        app.refuses("invalid_argument", title=title)
    app.configure("read_only = true")
    app.refuses("read_only")
    assert osascript.runs == []


@on_folder
def test_a_dry_run_shows_the_exact_sentence(app):
    for arguments, when in [
        ({"start": "today"}, "on March 1, 2027 all day"),
        ({"start": "2027-03-18", "end": "2027-03-20"}, "from March 18, 2027 to March 20, 2027 all day"),
        (
            {"start": "2027-03-18T12:05", "end": "2027-03-19T00:00"},
            "from March 18, 2027 12:05pm to March 19, 2027 12:00am",
        ),
        ({"start": START, "time_zone": "America/New_York"}, "on March 18, 2027 from 3:00pm to 4:00pm"),
        ({"start": "2026-01-05T09:00", "allow_past": True}, "on January 5, 2026 from 9:00am to 10:00am"),
    ]:
        assert app.create(**arguments, dry_run=True)["data"]["sentence"] == f'"Dentist" {when}'
    assert app.parsed == []


@on_folder
def test_text_arrives_as_the_same_text(app):
    text = '-e \\n "); Application("Finder").quit(); <script>&amp;'
    app.refuses("invalid_argument", title=text, calendar="Google")
    app.will_make(text, notes=f"{text}\n{text}")
    assert app.create(text, notes=f"{text}\n{text}")["data"]["status"] == "verified"
    assert (
        app.parsed[0]["sentence"].startswith(f'"{text}" on') and app.parsed[0]["notes"] == f"{text}\n{text}"
    )


def test_hidden_calendars_stay_hidden(app, world):
    short = app.client.data("list_fantastical_calendars")[1]["id"]
    app.configure('hidden_calendars = ["Home"]')
    assert app.verifiable() == [("Work", True), ("Google", False)]
    for name in ("Home", short):
        app.refuses("not_found", calendar=name)
    assert "Home" not in str(app.create(calendar="Hom"))
    app.will_make(calendar=app.home)
    assert "Home" not in str(app.create())
    world.store.rename_calendar(app.home, "Private")
    app.install("Work", "Private")
    assert app.verifiable() == [("Work", True)]


@pytest.mark.helpers("swift")
def test_without_calendar_access(app, world):
    world.store.set_access(event="denied")
    assert app.verifiable() == [("Work", False), ("Home", False), ("Google", False)]
    assert app.create(calendar="Work")["data"]["status"] == "unverified"
    assert permissions.check(Context(world.runtime()))[-1][1] is False
    app.configure('hidden_calendars = ["Home"]')
    assert "error" in app.client.envelope("list_fantastical_calendars")


@on_folder
def test_a_read_only_calendar_and_a_missing_app(app, world, osascript):
    world.store.add_calendar("Google", writable=False)
    app.refuses("read_only", calendar="Google")
    (osascript.directory / "Fantastical.state").unlink()
    assert "installed" in app.client.error("unsupported", "list_fantastical_calendars")["message"]


def test_only_an_event_with_every_field_as_given_is_a_duplicate(app, world):
    world.store.put(world.event(world.work, "Mia’s dentist", START, END, notes="Check-up"))
    again = app.create("Mia's dentist", notes="Check-up")
    assert (codes(again), again["data"]["status"], app.parsed) == (["duplicate"], "verified", [])
    app.will_make("Mia's dentist", notes="Filling")
    other = app.create("Mia's dentist", notes="Filling")
    assert (codes(other), other["data"]["event"]["notes"]) == (["similar"], "Filling")


def test_an_all_day_event_is_made_free(app):
    app.will_make("Hotel", "2027-03-18", "2027-03-20", availability="busy")
    reply = app.create("Hotel", "2027-03-18", end="2027-03-20")
    assert (codes(reply), reply["data"]["event"]["availability"]) == ([], "free")
