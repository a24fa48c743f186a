import re
import subprocess
import sys
from pathlib import Path

import pytest

from rcc.settings import Config, parse_config

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_tool_reference_is_current():
    generated = subprocess.run(
        [sys.executable, ROOT / "scripts" / "tool-reference"], capture_output=True, check=True
    )
    assert generated.stdout == (ROOT / "docs" / "tools.md").read_bytes(), "run scripts/tool-reference"


def test_the_defaults_shown_are_the_defaults():
    page = ROOT / "docs" / "settings.md"
    assert parse_config(re.search(rb"```toml\n(.*?)```", page.read_bytes(), re.S)[1], page) == Config()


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
