"""The catalog names every tool, and loads only the one that is wanted."""

import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import get_args

from rcc import tools
from rcc.settings import Config, Toolset
from rcc.tools.catalog import offered_tools
from rcc.tools.declaration import Tool


def test_every_declared_tool_is_offered():
    modules = [import_module(f"rcc.tools.{each.name}") for each in iter_modules(tools.__path__)]
    declared = {each for module in modules for each in vars(module).values() if isinstance(each, Tool)}
    assert set(offered_tools(Config(toolsets=get_args(Toolset)), with_view=True)) == declared


def test_finding_a_tool_imports_no_other_tools_module():
    program = (
        "import sys; from rcc.settings import Config; from rcc.tools.catalog import find_tool;"
        "before = set(sys.modules); find_tool('list_calendars', Config());"
        "print(*(name for name in sys.modules.keys() - before if name.startswith('rcc.tools.')))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "rcc.tools.calendars\n"
