import pytest

from rcc.errors import RccError
from rcc.macos.notifications import notify


def test_text_arrives_as_it_was_given(osascript):
    text = '-e "quoted" \\ $(date) `id`\n会議 🎉'
    notify(text, text)
    assert osascript.state("StandardAdditions")["notifications"] == [{"title": text, "body": text}]


def test_a_refusal_is_an_error(osascript):
    osascript.fail(-1712)
    with pytest.raises(RccError, match="Notification Center did not answer"):
        notify("Title", "Body")
