"""Defines `@tool`, which makes a tool of a function, and the reply that such a function returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import cleandoc
from typing import Any, Literal

from rcc.arguments import Arguments
from rcc.errors import RccError
from rcc.store.context import Context

# What a tool does to the user's data: `adds` only creates; `changes` can overwrite or remove.
# `exports` only reads it, but can create a file, so a client is not told that the tool is read-only.
Effect = Literal["reads", "exports", "adds", "changes"]


@dataclass(frozen=True, slots=True)
class Reply:
    """What a tool returns. Dispatch wraps it in the envelope that clients get."""

    data: Any
    extra: dict[str, Any] = field(default_factory=dict)  # keys beside `data`, such as pagination
    error: RccError | None = None  # a failure that still has data, as when every item of a batch fails


def dry_run_mark(dry_run: bool) -> dict[str, Any]:
    """Return the `extra` keys that mark a reply as a dry run, if it is one."""
    return {"dry_run": True} if dry_run else {}


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    effect: Effect
    arguments: type[Arguments]
    handler: Callable[[Context, Any], Reply]
    reaches_others: bool  # it can send something to other people
    like: str | None  # a tool whose schema explains the arguments that the two share

    @property
    def writes(self) -> bool:
        return self.effect in ("adds", "changes")

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()


def tool(
    effect: Effect, *, reaches_others: bool = False, like: str | None = None
) -> Callable[[Callable[[Context, Any], Reply]], Tool]:
    """Make a tool of a function, taking its name, docstring and `args` annotation.

    The docstring is what the model reads. With the arguments' descriptions it must be enough by itself,
    since some clients drop a server's instructions. The tool must also be listed in `catalog`.
    """

    def declare(handler: Callable[[Context, Any], Reply]) -> Tool:
        description = " ".join(cleandoc(handler.__doc__ or "").split())
        arguments = handler.__annotations__["args"]
        return Tool(handler.__name__, description, effect, arguments, handler, reaches_others, like)

    return declare
