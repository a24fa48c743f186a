"""Declares the fields of Notes' protobuf messages that rcc reads. Apple has no public schema; we named
them.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# Each field is its number and its type; `*` marks one that repeats.
_MESSAGES = {
    "NoteFile": {"version": (2, "NoteVersion")},
    "NoteVersion": {"text": (3, "Text")},
    "Text": {"string": (2, "bytes"), "runs": (5, "*Run")},
    "Run": {
        "length": (1, "uint32"),
        "paragraph": (2, "Paragraph"),
        "font": (3, "Font"),
        "weight": (5, "uint32"),
        "underline": (6, "uint32"),
        "strike": (7, "uint32"),
        "link": (9, "string"),
        "attachment": (12, "Attachment"),
    },
    "Paragraph": {
        "style": (1, "int32"),
        "indent": (4, "int32"),
        "check": (5, "Check"),
        "quote": (8, "int32"),
    },
    "Check": {"done": (2, "uint32")},
    "Font": {"name": (1, "string"), "size": (2, "float")},
    "Attachment": {"id": (1, "string"), "type": (2, "string")},
    "TableFile": {"version": (2, "TableVersion")},
    "TableVersion": {"graph": (3, "Graph")},
    "Graph": {
        "objects": (3, "*Object"),
        "keys": (4, "*string"),
        "types": (5, "*string"),
        "uuids": (6, "*bytes"),
    },
    "Object": {"dictionary": (6, "Dictionary"), "text": (10, "Text"), "map": (13, "Map"), "set": (16, "Set")},
    "Value": {"number": (2, "uint64"), "string": (4, "string"), "object": (6, "uint32")},
    "Dictionary": {"entries": (1, "*Entry")},
    "Entry": {"key": (1, "Value"), "value": (2, "Value")},
    "Map": {"type": (1, "uint32"), "entries": (3, "*MapEntry")},
    "MapEntry": {"key": (1, "uint32"), "value": (2, "Value")},
    "Set": {"ordering": (1, "Ordering")},
    "Ordering": {"array": (1, "Array"), "aliases": (2, "Dictionary")},
    "Array": {"members": (2, "*Member")},
    "Member": {"uuid": (2, "bytes")},
}


def _classes(*names: str) -> list[Any]:
    field_kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="notes.proto", syntax="proto2")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, declared) in fields.items():
            kind = declared.removeprefix("*")
            label = field_kinds.LABEL_OPTIONAL if kind == declared else field_kinds.LABEL_REPEATED
            field = message.field.add(name=name, number=number, label=label)
            if kind in _MESSAGES:
                field.type, field.type_name = field_kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = field_kinds.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return [message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in names]


NoteFile, TableFile = _classes("NoteFile", "TableFile")
