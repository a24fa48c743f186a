"""Escapes and unescapes the user's text in properties and parameters.

iCalendar cannot hold a carriage return or a control character. Text that has one is written without it, for
other programs, and whole in an X-RCC-EXACT parameter.
"""

import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable

from rcc.ics.syntax import Component, Property

_EXACT = "X-RCC-EXACT"
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_ESCAPED = re.compile(r"\\([\\;,nN])")
_LISTED = re.compile(r"(?:[^\\,]++|\\.?)++")
_CARET = re.compile(r"\^([n'^])")
_ESCAPES = str.maketrans({"\\": "\\\\", ";": "\\;", ",": "\\,", "\n": "\\n"})
_CARETS = str.maketrans({"^": "^^", '"': "^'", "\n": "^n"})


def _printable(text: str) -> str:
    return _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def _one_line(text: str) -> str:
    return _printable(text).replace("\n", "").strip()


def _exact_parameter(text: str, shown: str) -> str:
    return "" if shown == text else f';{_EXACT}="{b2a_base64(text.encode(), newline=False).decode()}"'


def _exact(line: Property, shown: str, show: Callable[[str], str] = _printable) -> str:
    """Return the text in X-RCC-EXACT, unless another program has since changed the visible text."""
    if _EXACT not in line.parameters:
        return shown
    try:
        text = a2b_base64(line.parameter(_EXACT)).decode()
    except ValueError:
        return shown
    return text if show(text) == shown else shown


def read_text(component: Component, name: str) -> str | None:
    line = component.get(name)
    if line is None:
        return None
    return _exact(line, _unescaped(line.value)) or None


def read_text_list(component: Component, name: str) -> tuple[str, ...]:
    """Return the distinct texts of a property that separates them by commas and may be repeated."""
    texts = (_unescaped(each).strip() for line in component.all(name) for each in _LISTED.findall(line.value))
    return tuple(dict.fromkeys(filter(None, texts)))


def _unescaped(value: str) -> str:
    return (
        _ESCAPED.sub(lambda match: "\n" if match[1] in "nN" else match[1], value) if "\\" in value else value
    )


def write_text(component: Component, name: str, text: str | None) -> None:
    if not text:
        component.remove(name)
        return
    shown = _printable(text)
    component.put(Property(name, _exact_parameter(text, shown), shown.translate(_ESCAPES)))


def write_text_list(component: Component, name: str, texts: Iterable[str]) -> None:
    component.set(name, ",".join(_printable(each).translate(_ESCAPES) for each in texts))


def read_url(component: Component) -> str | None:
    line = component.get("URL")
    return (_exact(line, line.value.strip(), _one_line) or None) if line else None


def write_url(component: Component, url: str | None) -> None:
    if url:
        component.put(Property("URL", _exact_parameter(url, _one_line(url)), _one_line(url)))
    else:
        component.remove("URL")


def read_text_parameter(line: Property, name: str) -> str:
    """Return a parameter's text, unescaped as RFC 6868 says."""
    shown = _CARET.sub(lambda match: {"n": "\n", "'": '"', "^": "^"}[match[1]], line.parameter(name))
    return _exact(line, shown)


def text_parameter(name: str, text: str) -> str:
    shown = _printable(text)
    return f';{name}="{shown.translate(_CARETS)}"{_exact_parameter(text, shown)}'
