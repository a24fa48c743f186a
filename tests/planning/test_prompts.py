import re

import pytest
from mcp import MCPError

pytestmark = pytest.mark.helpers("folder")


def prompts(client):
    listed = client.portal.call(client.sdk.list_prompts).prompts
    return {
        each.name: client.portal.call(client.sdk.get_prompt, each.name).messages[0].content.text
        for each in listed
    }


@pytest.mark.parametrize("toolsets", ['["calendar", "reminders"]', '["calendar"]', '["reminders"]'])
def test_prompts_name_only_tools_that_are_offered(world, toolsets):
    world.configure(f"toolsets = {toolsets}")
    client = world.connect()
    texts = prompts(client)
    assert list(texts) == ["morning_briefing", "weekly_review"]
    assert "Monday 2027-03-01" in texts["morning_briefing"]
    assert "get_agenda from 2027-03-02 to 2027-03-08" in texts["weekly_review"]
    named = set(re.findall(r"\b(?:get|list|summarize)_\w+", " ".join(texts.values())))
    assert {"get_agenda"} < named <= {tool.name for tool in client.tools()}


def test_without_calendars_or_reminders_there_are_none(world):
    world.configure('toolsets = ["notes"]')
    client = world.connect(process=True)
    assert prompts(client) == {}
    with pytest.raises(MCPError, match="no prompt"):
        client.portal.call(client.sdk.get_prompt, "weekly_review")
