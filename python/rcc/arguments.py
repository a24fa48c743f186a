"""The base class of tool arguments. It accepts the shapes that models really send, and refuses the rest
clearly.
"""

import re
import types
from functools import cache
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

import msgspec
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from rcc.errors import RccError, quoted

Name = Annotated[str, Field(max_length=1000)]
Names = Annotated[list[Name], Field(max_length=200)]
Limit = Annotated[int, Field(ge=1, le=200)]


def is_placeholder(value: Any) -> bool:
    """Return whether a value is null or empty. Some clients fill every unused argument with one."""
    return value is None or (isinstance(value, str | list | dict) and not value)


def alternatives(annotation: Any) -> list[Any]:
    """Return the types that an annotation allows, other than None."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, types.UnionType):
        return [each for member in get_args(annotation) for each in alternatives(member)]
    return [] if annotation is types.NoneType else [annotation]


class Arguments(BaseModel):
    model_config = ConfigDict(
        extra="forbid", defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        """Decode JSON that was sent as a string, wrap a lone value in a list, and drop placeholders."""
        given = _from_json(given, "{")
        if not isinstance(given, dict):
            return given
        shapes = _shapes(cls)
        meant = {}
        for name, value in given.items():
            if name not in shapes:
                raise _unknown_argument(str(name), list(shapes))
            value = _shaped(name, value, shapes[name])
            if not is_placeholder(value):
                meant[name] = value
            elif name in cls.model_fields and cls.model_fields[name].default is None:
                meant[name] = None  # so that an update can say that it kept the field
        return meant

    @classmethod
    def parse(cls, given: Any) -> Self:
        """Validate a call's arguments. Raises `invalid_argument`, naming up to five problems."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problems = [_problem(each) for each in error.errors(include_url=False)[:5]]
            raise RccError("invalid_argument", " ".join(dict.fromkeys(problems))) from None


def _unknown_argument(name: str, known: list[str]) -> RccError:
    """Return the error for an unknown argument, with a suggestion only if it is a misspelling.

    A name with a word more or less, such as `start_time_zone`, means something else, and a model would follow
    the suggestion.
    """
    from difflib import get_close_matches

    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name[:100])
    by_letters = {each.replace("_", ""): each for each in known}
    letters = "".join(words).lower()
    alike = [key for key, each in by_letters.items() if key == letters or each.count("_") == len(words) - 1]
    if near := get_close_matches(letters, alike, 1, 0.8):
        advice = f"Did you mean {by_letters[near[0]]!r}?"
    else:
        advice = f"The arguments are: {', '.join(known) or 'none'}."
    return RccError("invalid_argument", f"There is no argument {quoted(name)}. {advice}")


@cache
def _shapes(model: type[Arguments]) -> dict[str, Any]:
    """Return each argument's outer type: `list`, `dict`, or the one plain type that it takes."""
    shapes = {}
    for name, field in model.model_fields.items():
        kind = alternatives(field.annotation)[0]
        is_model = isinstance(kind, type) and issubclass(kind, BaseModel)
        shapes[field.alias or name] = dict if is_model else get_origin(kind) or kind
    return shapes


def _from_json(value: Any, opening: str) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(opening):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            pass  # a name may start with a bracket
    return value


def _shaped(name: str, value: Any, shape: Any) -> Any:
    """Return a value in the shape that its argument takes. Raises if it holds a misplaced boolean or broken
    text.
    """
    if shape is list and not is_placeholder(value):
        value = _from_json(value, "[")
        value = value if isinstance(value, list) else [value]
    elif shape is Literal and isinstance(value, str):
        value = value.strip().lower() or value
    elif shape is dict:
        value = _from_json(value, "{")
        if isinstance(value, dict) and all(map(is_placeholder, value.values())):
            return None
    for each in value[:1000] if isinstance(value, list) else [value]:
        if isinstance(each, bool) and shape is not bool:
            raise RccError("invalid_argument", f"{name} does not take true or false.")
        if isinstance(each, str) and not _is_text(each):
            raise RccError(
                "invalid_argument", f"{name} holds a NUL or half a surrogate pair, which is not text."
            )
    return value


def _is_text(value: str) -> bool:
    try:
        return b"\0" not in value.encode()
    except UnicodeEncodeError:
        return False


def _problem(error: Any) -> str:
    where = ".".join(str(part) for part in error["loc"]) or "The arguments"
    if error["type"] == "missing":
        return f"{where} is required."
    reason = error["msg"].removeprefix("Value error, ").rstrip(".")
    given = error["input"]
    shown = quoted(given, 40) if isinstance(given, str | int | float) else None
    return f"{where}: {reason}" + (f", not {shown}." if shown and shown not in reason else ".")
