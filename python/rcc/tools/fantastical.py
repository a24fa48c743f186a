"""The tools that create events through Fantastical."""

from pydantic import Field

from rcc.apps.fantastical import creating
from rcc.apps.fantastical.calendars import fantastical_calendars
from rcc.apps.fantastical.sentences import EventDraft
from rcc.arguments import Arguments, Name
from rcc.store.context import Context
from rcc.tools.declaration import Reply, dry_run_mark, tool
from rcc.writes.events.timing import TimingRequest, new_timing


class CreateFantasticalEventArgs(Arguments):
    title: Name
    start: Name = Field(description="A time, or a day for all-day")
    end: Name | None = Field(None, description="For all-day, the last day")
    calendar: Name | None = Field(None, description="From list_fantastical_calendars")
    time_zone: Name | None = Field(None, description="IANA name; start and end are read in it")
    location: Name | None = None
    notes: str | None = Field(None, max_length=10_000)
    allow_past: bool = False
    allow_duplicate: bool = False
    dry_run: bool = False


@tool("reads")
def list_fantastical_calendars(ctx: Context, args: Arguments) -> Reply:
    """List Fantastical's calendars. On a verifiable one, rcc can check what Fantastical creates."""
    return Reply([each.row() for each in fantastical_calendars(ctx)])


@tool("adds")
def create_fantastical_event(ctx: Context, args: CreateFantasticalEventArgs) -> Reply:
    """Create an event through Fantastical's parser, for a calendar that create_event cannot reach, or if the
    user asks. Only status verified is success; never repeat a mismatch or unverified one. No undo."""
    timing = new_timing(ctx, TimingRequest(args.start, args.end, args.time_zone), None)
    draft = EventDraft(args.title.strip(), timing, (args.location or "").strip(), args.notes)
    row, error = creating.create(
        ctx,
        draft,
        args.calendar,
        allow_past=args.allow_past,
        allow_duplicate=args.allow_duplicate,
        dry_run=args.dry_run,
    )
    return Reply(row, dry_run_mark(args.dry_run), error)
