"""Builds a tool's JSON schema, in the small subset that every client accepts.

Pydantic's own schema has `$ref`, titles and a null branch on each field, and needs every validator built at
start.
"""

from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel

from rcc.arguments import alternatives

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


class Like:
    """Marks a batch's items as taking the arguments of `model`, except those in `without`.

    With no model they are plain objects, and the tool's description says whose arguments they take.
    """

    def __init__(self, model: type[BaseModel] | None = None, without: tuple[str, ...] = ()) -> None:
        self.model = model
        self.without = without


def input_schema(model: type[BaseModel]) -> dict[str, Any]:
    properties = {}
    for name, field in model.model_fields.items():
        if field.exclude:
            continue
        schema = _schema(field.annotation)
        if field.description:
            schema["description"] = field.description
        if isinstance(field.default, str | int) and field.default:
            schema["default"] = field.default
        properties[field.alias or name] = schema
    required = [field.alias or name for name, field in model.model_fields.items() if field.is_required()]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def without_repeats(schema: dict[str, Any], explained: dict[str, Any]) -> dict[str, Any]:
    """Return a schema that gives only the type of each argument that is the same in `explained`."""
    known = explained["properties"]
    shown = {
        name: _bare(each) if known.get(name) == each else each for name, each in schema["properties"].items()
    }
    return schema | {"properties": shown}


def _schema(annotation: Any) -> dict[str, Any]:
    if get_origin(annotation) is Annotated and isinstance(like := get_args(annotation)[1], Like):
        if like.model is None:
            return {"type": "object"}
        whole = input_schema(like.model)
        bare = {name: _bare(each) for name, each in whole["properties"].items() if name not in like.without}
        return whole | {"properties": bare}
    kinds = alternatives(annotation)
    if len(kinds) > 1:
        return {"anyOf": [_schema(kind) for kind in kinds]}
    kind = kinds[0]
    if get_origin(kind) is Literal:
        return {"type": _TYPES[type(get_args(kind)[0])], "enum": list(get_args(kind))}
    if get_origin(kind) is list:
        return {"type": "array", "items": _schema(get_args(kind)[0])}
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return input_schema(kind)
    return {"type": _TYPES[get_origin(kind) or kind]}


def _bare(schema: dict[str, Any]) -> dict[str, Any]:
    """Return only a property's type, where another tool has its description."""
    if "items" in schema:
        return {"type": "array", "items": _bare(schema["items"])}
    return {key: value for key, value in schema.items() if key in ("type", "anyOf")}
