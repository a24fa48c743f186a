"""Runs `rcc demo`: a real MCP client and server, on sample calendars in a temporary folder."""

import json
import os
import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from rcc.cli.day_view import show_agenda
from rcc.cli.item_views import show_write
from rcc.cli.terminal import piece, print_lines
from rcc.errors import RccError
from rcc.times.zones import DAY, local_zone

COLORS = {"Work": "#007AFF", "Home": "#34C759", "Errands": "#FF9500"}


def run_demo() -> None:
    zone = local_zone()
    with TemporaryDirectory(prefix="rcc-demo-") as directory:
        folder = Path(directory, "calendars")
        folder.mkdir()
        environ = {name: value for name, value in os.environ.items() if not name.startswith("RCC_")}
        environ |= {"RCC_HOME": directory, "RCC_CALENDARS": str(folder), "TZ": zone.name}
        server = StdioServerParameters(command=sys.executable, args=["-P", "-m", "rcc", "serve"], env=environ)
        if failure := anyio.run(_run, server):
            raise failure


async def _run(server: StdioServerParameters) -> Exception | None:
    async with Client(server) as client:
        try:
            await _play(client)
        except (RccError, OSError) as error:
            return error  # raised in here, it would come out inside an exception group
    return None


async def _play(client: Client) -> None:
    today = date.fromisoformat((await _call(client, "resolve_date", {}))["data"]["date"])
    await _add_samples(client, today)
    tools = (await client.list_tools()).tools
    print_lines(
        [[piece(f"Connected to rcc serve over stdio: {len(tools)} tools, on sample calendars.", "dim")]]
    )

    show_agenda(await _ask(client, "What's on today?", "get_agenda", {}), COLORS)
    move = {"id": "Dentist", "on": "today", "start": f"{today}T16:00"}
    _show("Moved", await _ask(client, "Move the dentist to four.", "update_event", move))
    _show("Completed", await _ask(client, "I've paid the rent.", "complete_reminder", {"id": "Pay the rent"}))
    show_agenda(await _ask(client, "How does today look now?", "get_agenda", {}), COLORS)


def _show(verb: str, envelope: dict[str, Any]) -> None:
    show_write(verb, envelope | {"operation_id": None, "asked": {}}, COLORS)  # nothing will be left to undo


async def _add_samples(client: Client, today: date) -> None:
    for title in ("Work", "Home"):
        await _call(client, "create_calendar", {"title": title, "color": COLORS[title]})
    await _call(client, "create_reminder_list", {"title": "Errands", "color": COLORS["Errands"]})

    def event(title: str, calendar: str, day: date, start: str, end: str, **more: str) -> dict[str, str]:
        return {
            "title": title,
            "calendar": calendar,
            "start": f"{day}T{start}",
            "end": f"{day}T{end}",
            **more,
        }

    events = [
        event("Stand-up", "Work", today - DAY * 7, "09:30", "09:45", recurrence="FREQ=DAILY"),
        event("Design review", "Work", today, "11:00", "12:00", location="Room 4"),
        event("Quarterly planning", "Work", today, "14:00", "15:30"),
        event("Dentist", "Home", today, "15:00", "15:45", location="12 Mill Lane"),
        event("Climbing", "Home", today + DAY, "18:30", "20:00"),
    ]
    reminders = [
        {"title": "Pay the rent", "due": f"{today - DAY}", "priority": "high"},
        {"title": "Water the plants", "due": f"{today}", "recurrence": "FREQ=WEEKLY"},
    ]
    await _call(client, "create_events", {"items": events})
    await _call(client, "create_reminders", {"items": [{"list": "Errands", **each} for each in reminders]})


async def _ask(client: Client, question: str, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Print a user's question and the call that answers it, then make that call."""
    print_lines(
        [[], [piece(f"> {question}", "bold cyan")], [piece(f"  {tool} {json.dumps(arguments)}", "dim")], []]
    )
    return await _call(client, tool, arguments)


async def _call(client: Client, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    (block,) = (await client.call_tool(tool, arguments)).content
    assert isinstance(block, TextContent)
    envelope: dict[str, Any] = json.loads(block.text)
    if error := envelope.get("error"):
        raise RccError(error["code"], error["message"])
    return envelope
