"""Banners in Notification Center. Only an app may use the framework, so they come from Script Editor."""

from pathlib import Path

from rcc.macos.osascript import run_script

SCRIPT = Path(__file__).with_name("notification.js")
SECONDS = 10.0


def notify(title: str, body: str) -> None:
    """Returns once macOS has taken it. Whether it was shown or muted, macOS does not say."""
    payload = {"title": title, "body": body}
    run_script(SCRIPT, payload, app="Notification Center", seconds=SECONDS, writes=False)
