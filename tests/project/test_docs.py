import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from rcc.errors import Code
from rcc.settings import Config, parse_config

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_tool_reference_is_current():
    generated = subprocess.run(
        [sys.executable, ROOT / "scripts" / "tool-reference"], capture_output=True, check=True
    )
    assert generated.stdout == (ROOT / "docs" / "tools.md").read_bytes(), "run scripts/tool-reference"


def test_the_defaults_shown_are_the_defaults():
    page = ROOT / "docs" / "settings.md"
    assert parse_config(re.search(rb"```toml\n(.*?)```", page.read_bytes(), re.S)[1], page) == Config()


def test_every_error_and_warning_is_documented():
    sources = [*(ROOT / "python").rglob("*.py"), *(ROOT / "helper-swift" / "Sources").rglob("*.swift")]
    text = "".join(path.read_text() for path in sources)
    warnings = set(re.findall(r'\b(?:warn|Notice)\(\s*"(\w+)"', text))
    assert {"overlap", "unreadable"} <= warnings
    manual = "".join(page.read_text() for page in PAGES if page.name != "tools.md")
    assert [code for code in (*get_args(Code), *warnings) if f"`{code}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_page_is_listed_and_its_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
    for path, anchor in re.findall(
        r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", page.read_text())
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
