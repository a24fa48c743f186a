"""Joins the files in `assets/` into one page that needs no network."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from string import Template

_ASSETS = Path(__file__).with_name("assets")
# They become one script, so each can use what those before it define.
_SCRIPTS = ("host.js", "format.js", "parts.js", "day.js", "week.js", "app.js")


@cache
def app_page() -> str:
    """Return the page that asks its host for the agenda. The host sets its content security policy."""
    return _page(_script(), head="")


def saved_page(reply_json: str) -> str:
    """Return the page with a `show_agenda` reply inside, under a policy that lets only its own script run."""
    script = _script()
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    data = reply_json.replace("<", "\\u003c")  # so that no title can end the element
    return _page(
        script,
        head=f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<script type="application/json" id="reply">{data}</script>',
    )


def _page(script: str, head: str) -> str:
    return Template(_asset("page.html")).substitute(head=head, style=_asset("page.css"), script=script)


def _script() -> str:
    return "\n".join(map(_asset, _SCRIPTS))


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
