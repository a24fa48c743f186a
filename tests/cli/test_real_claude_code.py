"""The plugin in the real Claude Code, which gets a throwaway home and a network with only loopback."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.cli.test_claude_code import PLUGIN, ROOT, install_rcc

CLAUDE = ROOT / ".build/claude-code/claude_agent_sdk/_bundled/claude"
OFFLINE = ["unshare", "--map-root-user", "--net"]

pytestmark = [pytest.mark.helpers("folder"), pytest.mark.no_fork]


@pytest.fixture
def offline(world, private_home):
    """Runs a command with no network, and none of the developer's own variables."""
    if not CLAUDE.exists():
        pytest.skip("Claude Code is not in .build/claude-code; docs/contributing.md says how to put it there")
    if not shutil.which("unshare") or subprocess.run([*OFFLINE, "true"], capture_output=True).returncode:
        pytest.skip("this system gives no network namespace to keep Claude Code in")
    kept = ("HOME", "TZ", "PYTHONPATH", "RCC_HOME", "TEST_CLOCK", *world.store.env)
    environ = {name: os.environ[name] for name in kept if name in os.environ} | {
        "PATH": os.defpath,
        "TMPDIR": str(world.directory),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",  # so that the mock model is offered the tools at once
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",  # or a busy machine's one turn starts without them
    }

    def run(*command):
        done = subprocess.run(
            [*OFFLINE, *command],
            env=environ,
            cwd=private_home,
            input="",
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def marketplace(tmp_path):
    """The repository's marketplace, without the rest of the checkout."""
    for folder in (ROOT / ".claude-plugin", PLUGIN):
        shutil.copytree(folder, tmp_path / "marketplace" / folder.relative_to(ROOT))
    return tmp_path / "marketplace"


def test_the_plugin_and_its_marketplace_validate(offline, marketplace):
    for folder in (marketplace, marketplace / PLUGIN.relative_to(ROOT)):
        assert "Validation passed" in offline(CLAUDE, "plugin", "validate", "--strict", folder)


def test_the_plugin_installs_and_its_largest_reply_reaches_the_model_whole(
    world, offline, marketplace, private_home
):
    install_rcc(private_home)
    world.store.put(world.event(world.work, "Long", "2027-03-02T10:00", notes="word " * 20_000))
    offline(CLAUDE, "plugin", "marketplace", "add", marketplace)
    offline(CLAUDE, "plugin", "install", "rcc@reminder-calendar-control")
    assert "Connected" in offline(CLAUDE, "mcp", "list")
    tool, arguments = "mcp__plugin_rcc_calendar__get_event", {"id": "Long", "on": "2027-03-02"}
    turn = [CLAUDE, "--print", "Read it.", "--allowedTools", tool]
    mock = ROOT / "tests/support/mock_claude_api.py"
    (result,) = json.loads(offline(sys.executable, "-P", mock, tool, json.dumps(arguments), *turn))
    sent = world.connect().result("get_event", arguments).content[0].text
    assert len(sent) > 45_000
    assert result[0]["text"] == sent
