"""Posts notification banners. Only an app may use the framework for that, so they come from Script Editor."""

from pathlib import Path

from rcc.macos.osascript import run_script

SCRIPT = Path(__file__).with_name("notification.js")
SECONDS = 10.0
# System Settings does not list Script Editor until a notification has been posted from inside it.
IF_NONE_APPEARS = (
    'If none appears, open Script Editor, run `display notification "rcc"` in a new document, '
    "and allow Script Editor in System Settings > Notifications."
)


def notify(title: str, body: str) -> None:
    """Post a banner, and return once macOS has accepted it. macOS does not say whether it was shown."""
    payload = {"title": title, "body": body}
    run_script(SCRIPT, payload, app="Notification Center", seconds=SECONDS, writes=False)
