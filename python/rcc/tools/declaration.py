"""How a tool is declared: a function of a context and its arguments, with a docstring for the model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import cleandoc
from typing import Any, Literal

from rcc.arguments import Arguments
from rcc.errors import RccError
from rcc.store.context import Context

# `adds` only creates; `changes` can overwrite or remove.
Effect = Literal["reads", "adds", "changes"]


@dataclass(frozen=True, slots=True)
class Reply:
    data: Any
    extra: dict[str, Any] = field(default_factory=dict)  # beside data: pagination, range, operation_id
    error: RccError | None = None  # a failure that still has data, as when every item of a batch fails


def dry_run_mark(dry_run: bool) -> dict[str, Any]:
    """For a reply's `extra`."""
    return {"dry_run": True} if dry_run else {}


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    effect: Effect
    arguments: type[Arguments]
    handler: Callable[[Context, Any], Reply]


def tool(effect: Effect) -> Callable[[Callable[[Context, Any], Reply]], Tool]:
    """The function's name, docstring and `args` annotation become the tool's. List it in `catalog`."""

    def declare(handler: Callable[[Context, Any], Reply]) -> Tool:
        description = " ".join(cleandoc(handler.__doc__ or "").split())
        return Tool(handler.__name__, description, effect, handler.__annotations__["args"], handler)

    return declare
