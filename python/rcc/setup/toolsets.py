"""Switches toolsets on and off in `config.toml`, keeping its comments and other keys."""

from collections.abc import Sequence
from typing import get_args

import tomlkit
from tomlkit.items import Array

from rcc.errors import RccError, quoted
from rcc.settings import KeptRestrictions, Settings, Toolset, parse_config
from rcc.setup.files import read_if_present, replace_file
from rcc.setup.findings import Finding

TOOLSETS: tuple[Toolset, ...] = get_args(Toolset)


def switch_toolsets(settings: Settings, enable: Sequence[str], disable: Sequence[str]) -> Finding:
    on, off = _known(enable), _known(disable)
    if both := set(on) & set(off):
        raise RccError("invalid_argument", f"{min(both)} cannot be both enabled and disabled. Choose one.")
    config = settings.config()
    before = config.toolsets
    after = [name for name in dict.fromkeys([*before, *on]) if name not in off]
    listed = ", ".join(after) or "none"
    if set(after) == set(before):
        return Finding("toolsets", "ok", f"On: {listed}.")
    path = settings.config_path
    document = tomlkit.parse(read_if_present(path).decode("utf-8-sig"))
    if isinstance(config, KeptRestrictions):  # a file without them would lift them
        document.update(read_only=config.read_only, hidden_calendars=list(config.hidden_calendars))
    if isinstance(array := document.get("toolsets"), Array):  # edited in place, for the comments inside it
        for position in reversed(range(len(before))):
            if before[position] in off:
                del array[position]
        array.extend(name for name in after if name not in before)
    else:
        document["toolsets"] = after
    data = tomlkit.dumps(document).encode()
    parse_config(data, path)
    replace_file(path, data)
    return Finding("toolsets", "ok", f"On: {listed}. Restart Claude for it to see the change.")


def _known(given: Sequence[str]) -> list[str]:
    names = [name.strip().lower() for each in given for name in each.split(",")]
    for name in names:
        if name not in TOOLSETS:
            raise RccError(
                "invalid_argument", f"There is no toolset {quoted(name)}. There are: {', '.join(TOOLSETS)}."
            )
    return names
