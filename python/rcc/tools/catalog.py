"""Which tools there are. A module is imported only when one of its tools is wanted."""

from importlib import import_module

from rcc.errors import RccError, quoted
from rcc.settings import Config, Toolset
from rcc.text import suggestion
from rcc.tools.declaration import Tool

_EITHER: tuple[Toolset, ...] = ("calendar", "reminders")

# The module, the toolsets that offer its tools (none: always offered), and their names.
_MODULES: tuple[tuple[str, tuple[Toolset, ...], str], ...] = (
    ("planning", _EITHER, "get_agenda resolve_date"),
    ("planning", ("calendar",), "find_free_time summarize_time"),
    ("calendars", _EITHER, "list_sources"),
    ("calendars", ("calendar",), "list_calendars"),
    ("calendars", ("reminders",), "list_reminder_lists"),
    ("events", ("calendar",), "list_events search_events get_event"),
    ("reminders", ("reminders",), "list_reminders search_reminders get_reminder"),
    ("event_writes", ("calendar",), "create_event update_event delete_event create_events delete_events"),
    (
        "reminder_writes",
        ("reminders",),
        "create_reminder update_reminder complete_reminder delete_reminder "
        "create_reminders update_reminders complete_reminders",
    ),
    ("calendar_writes", ("calendar",), "create_calendar"),
    ("calendar_writes", ("reminders",), "create_reminder_list update_reminder_list delete_reminder_list"),
    ("history", (*_EITHER, "automations"), "list_operations undo"),
    ("automations", ("automations",), "list_automations create_automation update_automation"),
    ("automations", ("automations",), "delete_automation preview_automation list_pending_actions"),
    ("notes", ("notes",), "list_note_folders list_notes get_note"),
    ("notes", ("notes",), "create_note append_to_note create_note_folder"),
    ("messages", ("messages",), "list_chats read_chat search_messages send_message"),
    ("health", (), "get_system_status run_platform_selftest"),
    ("fantastical", ("fantastical",), "list_fantastical_calendars create_fantastical_event"),
)
_HOMES = {name: (module, toolsets) for module, toolsets, names in _MODULES for name in names.split()}


def offered_tools(config: Config) -> list[Tool]:
    """Health tools are always listed; under `read_only`, no other tool that writes is."""
    tools = (_load(name) for name in _HOMES if _switched_on(name, config))
    return [
        each for each in tools if each.effect == "reads" or not config.read_only or not _HOMES[each.name][1]
    ]


def find_tool(name: str, config: Config) -> Tool:
    if name not in _HOMES:
        raise RccError("invalid_argument", f"There is no tool {quoted(name)}.{suggestion(name, _HOMES)}")
    if not _switched_on(name, config):
        toolset = _HOMES[name][1][0]
        raise RccError(
            "unsupported", f"The {toolset} toolset is off. The user can run `rcc setup --enable {toolset}`."
        )
    return _load(name)


def _switched_on(name: str, config: Config) -> bool:
    toolsets = _HOMES[name][1]
    return not toolsets or any(each in config.toolsets for each in toolsets)


def _load(name: str) -> Tool:
    found: Tool = getattr(import_module(f"rcc.tools.{_HOMES[name][0]}"), name)
    return found
