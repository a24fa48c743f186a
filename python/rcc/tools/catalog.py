"""Lists the tools, and says which toolsets offer each one.

The names are repeated here so that a tool can be found, or refused as switched off, without importing
any other tool's module.
"""

from types import ModuleType

from rcc.errors import RccError, quoted
from rcc.settings import Config, Toolset
from rcc.text import suggestion
from rcc.tools.declaration import Tool

VIEW_TOOL = "show_agenda"

_CALENDAR: tuple[Toolset, ...] = ("calendar",)
_REMINDERS: tuple[Toolset, ...] = ("reminders",)
_EITHER = _CALENDAR + _REMINDERS

# A module, the toolsets that offer these tools of it (none: always offered), and the tools' names.
_ROWS: tuple[tuple[str, tuple[Toolset, ...], str], ...] = (
    ("planning", _EITHER, "get_agenda resolve_date"),
    ("view", _EITHER, VIEW_TOOL),
    ("planning", _CALENDAR, "find_free_time summarize_time"),
    ("scheduling", _CALENDAR, "schedule_tasks"),
    ("calendars", _EITHER, "list_sources"),
    ("calendars", _CALENDAR, "list_calendars"),
    ("calendars", _REMINDERS, "list_reminder_lists"),
    ("events", _CALENDAR, "list_events search_events get_event"),
    ("reminders", _REMINDERS, "list_reminders search_reminders get_reminder"),
    ("duplicates", _EITHER, "find_duplicates"),
    ("event_writes", _CALENDAR, "create_event update_event delete_event"),
    ("event_writes", _CALENDAR, "create_events update_events delete_events"),
    ("reminder_writes", _REMINDERS, "create_reminder update_reminder complete_reminder delete_reminder"),
    ("reminder_writes", _REMINDERS, "create_reminders update_reminders complete_reminders delete_reminders"),
    ("calendar_writes", _CALENDAR, "create_calendar update_calendar delete_calendar"),
    ("calendar_writes", _REMINDERS, "create_reminder_list update_reminder_list delete_reminder_list"),
    ("transfer", _EITHER, "import_ics export_ics"),
    ("history", (*_EITHER, "automations"), "list_operations undo"),
    ("changes", _EITHER, "list_changes"),
    ("automations", ("automations",), "list_automations create_automation update_automation"),
    ("automations", ("automations",), "delete_automation preview_automation list_pending_actions"),
    (
        "notes",
        ("notes",),
        "list_note_folders list_notes get_note create_note append_to_note create_note_folder",
    ),
    ("messages", ("messages",), "list_chats read_chat search_messages send_message"),
    ("health", (), "get_system_status run_platform_selftest"),
    ("fantastical", ("fantastical",), "list_fantastical_calendars create_fantastical_event"),
)
_MODULE_OF = {name: module for module, _, names in _ROWS for name in names.split()}
_TOOLSETS_OF = {name: toolsets for _, toolsets, names in _ROWS for name in names.split()}


def offered_tools(config: Config, *, with_view: bool = False) -> list[Tool]:
    """Return the tools that are switched on. `read_only` hides those that write, except the self-test.

    `with_view` adds the tool that draws the agenda, for a client that can show it.
    """
    names = (name for name in _MODULE_OF if with_view or name != VIEW_TOOL)
    tools = (_load(name) for name in names if _is_switched_on(name, config))
    return [each for each in tools if not each.writes or not config.read_only or not _TOOLSETS_OF[each.name]]


def find_tool(name: str, config: Config) -> Tool:
    """Return the tool with this name. Raises if there is none, or if its toolset is off."""
    if name not in _MODULE_OF:
        raise RccError("invalid_argument", f"There is no tool {quoted(name)}.{suggestion(name, _MODULE_OF)}")
    if not _is_switched_on(name, config):
        toolset = _TOOLSETS_OF[name][0]
        raise RccError(
            "unsupported", f"The {toolset} toolset is off. The user can run `rcc setup --enable {toolset}`."
        )
    if name == VIEW_TOOL and not config.view:
        raise RccError("unsupported", "The view is off (view = false in config.toml), but the agenda works.")
    return _load(name)


def _is_switched_on(name: str, config: Config) -> bool:
    toolsets = _TOOLSETS_OF[name]
    return not toolsets or any(each in config.toolsets for each in toolsets)


def _load(name: str) -> Tool:
    module: ModuleType
    match _MODULE_OF[name]:
        case "planning":
            from rcc.tools import planning as module
        case "view":
            from rcc.tools import view as module
        case "scheduling":
            from rcc.tools import scheduling as module
        case "calendars":
            from rcc.tools import calendars as module
        case "events":
            from rcc.tools import events as module
        case "reminders":
            from rcc.tools import reminders as module
        case "duplicates":
            from rcc.tools import duplicates as module
        case "event_writes":
            from rcc.tools import event_writes as module
        case "reminder_writes":
            from rcc.tools import reminder_writes as module
        case "calendar_writes":
            from rcc.tools import calendar_writes as module
        case "transfer":
            from rcc.tools import transfer as module
        case "history":
            from rcc.tools import history as module
        case "changes":
            from rcc.tools import changes as module
        case "automations":
            from rcc.tools import automations as module
        case "notes":
            from rcc.tools import notes as module
        case "messages":
            from rcc.tools import messages as module
        case "health":
            from rcc.tools import health as module
        case "fantastical":
            from rcc.tools import fantastical as module
    found: Tool = getattr(module, name)
    return found
