"""Offers names, titles and ids to a shell's tab completion."""

import os
import re
import time
from collections.abc import Callable, Iterable
from typing import Any

import typer

from rcc.cli.paging import every_page
from rcc.cli.terminal import safe
from rcc.store.context import Runtime
from rcc.tools.dispatch import run_tool

Completer = Callable[..., list[str]]

_SECONDS = 10  # the shell is frozen meanwhile, so this does not wait for a large folder's first index
_SHELL_SYNTAX = frozenset("\\$`\"'!;&|<>(){}[]*?")


def from_tool(tool: str, field: str) -> Completer:
    """Return a completer that offers one field of each row that a tool lists."""
    return lambda: _offered(row.get(field, "") for row in _rows(tool, {}))


def event_titles(ctx: typer.Context) -> list[str]:
    """Offer the titles on the day that `--on` names or, without it, in the next 7 days."""
    day = ctx.params.get("on_")
    return _offered(row.get("title", "") for row in _rows("list_events", {"from": day, "to": day}))


def reminder_titles(ctx: typer.Context) -> list[str]:
    completion = "completed" if ctx.params.get("completed_") is False else "incomplete"
    return _offered(row.get("title", "") for row in _rows("list_reminders", {"completion": completion}))


def undoable_operations() -> list[str]:
    with Runtime("cli") as runtime:
        rows = run_tool(runtime, "list_operations", {}).envelope.get("data", ())
    return [row["operation_id"] for row in rows if row.get("undoable")]


def _rows(tool: str, arguments: dict[str, Any]) -> list[dict[str, Any]]:
    with Runtime("cli") as runtime:
        outcome = every_page(runtime, tool, arguments, deadline=time.monotonic() + _SECONDS)
    return list(outcome.envelope.get("data", ()))


def _offered(names: Iterable[str]) -> list[str]:
    """Keep the names that are safe to offer.

    A shell evaluates what it is offered, and a stranger may have named a shared calendar or an invitation.
    """
    return [
        name
        for name in dict.fromkeys(names)
        if name and safe(name) == name and _SHELL_SYNTAX.isdisjoint(name)
    ]


def quoted_for_bash(offers: str) -> str:
    """Escape each line of `offers`, since bash inserts them as they are, unless the word opens a quote."""
    words = os.environ["COMP_WORDS"].split("\n")  # Typer's script joins them with newlines
    current = "".join(words[int(os.environ["COMP_CWORD"]) :][:1])
    return offers if current.startswith(("'", '"')) else re.sub(r"[ #~]", r"\\\g<0>", offers)
