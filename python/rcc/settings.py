"""Reads the environment variables and `config.toml`."""

import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from rcc import NAME
from rcc.atomic import write_file
from rcc.errors import RccError

Toolset = Literal["calendar", "reminders", "automations", "notes", "messages", "fantastical"]
DayName = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]

MAX_CONFIG_BYTES = 1_000_000

_HOURS = r"\s*([01]?\d|2[0-3]):([0-5]\d)\s*[-–]\s*([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)\s*"
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def minutes_of(hours: str) -> tuple[int, int]:
    """Parse `09:00-17:00` into minutes after midnight. An end before the start is on the next day."""
    match = re.fullmatch(_HOURS, hours, re.ASCII)
    if match is None:
        raise ValueError(f"{hours[:40]!r} is not a span of hours such as 09:00-17:00")
    start, end = int(match[1]) * 60 + int(match[2]), int(match[3]) * 60 + int(match[4])
    if start == end:
        raise ValueError(f"{hours!r} ends when it starts")
    return start, end if end > start else end + 24 * 60


def short_day(name: Any) -> Any:
    """Turn `Monday` or `MO` into `mon`. Anything else is returned as it is, for validation to refuse."""
    start = name.strip().lower() if isinstance(name, str) else ""
    return next((day[:3] for day in _DAYS if len(start) >= 2 and day.startswith(start)), name)


class ConfigTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of `config.toml`. An unknown key is an error, since it may be a misspelt restriction."""


class MessagesConfig(ConfigTable, frozen=True):
    allow: tuple[str, ...] = ()
    region: str | None = None


class BriefingConfig(ConfigTable, frozen=True):
    morning: str = "05:00-11:00"

    def __post_init__(self) -> None:
        minutes_of(self.morning)


class Config(ConfigTable, frozen=True):
    """The contents of `config.toml`."""

    toolsets: tuple[Toolset, ...] = ("calendar", "reminders", "automations")
    read_only: bool = False
    hidden_calendars: tuple[str, ...] = ()
    view: bool = True
    me: tuple[str, ...] = ()
    working_hours: str = "09:00-17:00"
    working_days: tuple[DayName, ...] = ("mon", "tue", "wed", "thu", "fri")
    helper_timeout: Annotated[float, Meta(gt=0, le=50)] = 20.0
    messages: MessagesConfig = MessagesConfig()
    briefing: BriefingConfig = BriefingConfig()

    def __post_init__(self) -> None:
        minutes_of(self.working_hours)

    @property
    def restricts(self) -> bool:
        return self.read_only or bool(self.hidden_calendars)


class KeptRestrictions(Config, frozen=True):
    """Holds what applies while `config.toml` is missing or empty: the defaults, and its last restrictions."""


def parse_config(data: bytes, path: Path) -> Config:
    """Parse and validate `config.toml`. `path` is used only in error messages."""
    import tomllib

    keys = Config.__struct_fields__
    table: dict[str, Any] = {}
    try:
        if len(data) > MAX_CONFIG_BYTES:
            raise ValueError(f"it is larger than {MAX_CONFIG_BYTES:,} bytes")
        table = tomllib.loads(data.decode("utf-8-sig"))
        for key in ("toolsets", "hidden_calendars", "me", "working_days"):
            if isinstance(table.get(key), str):
                table[key] = [table[key]]
        if isinstance(days := table.get("working_days"), list):
            table["working_days"] = [short_day(day) for day in days]
        if isinstance(toolsets := table.get("toolsets"), list):
            table["toolsets"] = [str(name).strip().lower() for name in toolsets]
        return msgspec.convert(table, Config)
    except UnicodeDecodeError:
        raise RccError("invalid_argument", f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        hint = f" The keys are {', '.join(keys)}." if table.keys() - keys else ""
        raise RccError("invalid_argument", f"{path}: {error}.{hint} Correct the file.") from None


class Settings:
    """The paths that the environment gives, and access to `config.toml`."""

    def __init__(self, environ: Mapping[str, str] = os.environ) -> None:
        self.environ = environ
        self.home = self._path("RCC_HOME") or _default_home()
        self.named_folder = self._path("RCC_CALENDARS")
        self.named_helper = self._path("RCC_HELPER")
        self.config_path = self.home / "config.toml"
        self._copy_path = self.home / "config.last.toml"  # kept only while the file restricts something
        self.installed_helper = self.home / "bin" / "rcc-helper"
        self._parsed: tuple[bytes, Config] = (b"", Config())
        self._unsaved_copy: bytes | None = None  # what the copy should hold, if it could not be written

    def _path(self, variable: str) -> Path | None:
        value = self.environ.get(variable)
        try:
            return Path(value).expanduser().absolute() if value else None
        except (RuntimeError, OSError):  # no such user, or no working directory
            raise RccError(
                "invalid_argument", f"{variable} cannot be resolved. Set it to a full path."
            ) from None

    @property
    def folder(self) -> Path | None:
        """Return the folder of .ics files in use, or None if the helper is another program.

        A Mac uses a folder only if RCC_CALENDARS names one.
        """
        if self.named_helper:
            return None
        return self.named_folder or (None if sys.platform == "darwin" else self.home / "calendars")

    def config(self) -> Config:
        """Return the file's present contents, so that hiding a calendar, say, needs no restart.

        A missing or empty file lifts no restriction, because an editor can leave it so while it saves.
        """
        data = _read(self.config_path)
        if data.removeprefix(BOM_UTF8).strip():
            config = self._parse(data, self.config_path)
            self._keep_copy(data if config.restricts else b"")
            return config
        copy = _read(self._copy_path) if self._unsaved_copy is None else self._unsaved_copy
        last = self._parse(copy, self._copy_path)
        if not last.restricts:
            return Config()
        return KeptRestrictions(read_only=last.read_only, hidden_calendars=last.hidden_calendars)

    def _parse(self, data: bytes, path: Path) -> Config:
        parsed = self._parsed
        if data != parsed[0]:
            parsed = self._parsed = (data, parse_config(data, path))
        return parsed[1]

    def _keep_copy(self, data: bytes) -> None:
        """Make the copy hold `data`, or remove it if that is empty. Another process may have changed it."""
        try:
            if _read(self._copy_path) != data:
                if data:
                    write_file(self._copy_path, data)
                else:
                    self._copy_path.unlink(missing_ok=True)
        except (OSError, RccError):  # reads go on in a home that cannot be written
            self._unsaved_copy = data
        else:
            self._unsaved_copy = None


def _read(path: Path) -> bytes:
    """Return a settings file's bytes, up to one past the limit, or none if it does not exist."""
    try:
        with path.open("rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_CONFIG_BYTES) + 1)
    except OSError as error:
        # Taking a broken link for no settings would show the hidden calendars.
        if not isinstance(error, FileNotFoundError) or path.is_symlink():
            raise RccError("invalid_argument", f"Cannot read {path}: {error.strerror}.") from None
        return b""


def _default_home() -> Path:
    from platformdirs import user_data_path

    return user_data_path(NAME, appauthor=False)
