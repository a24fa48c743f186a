"""The frames that pin the protocol. The Swift tests decode and encode the same files.

Each file in tests/golden/ holds frame bodies, one a line: a request, then its response. The fields
in folder_frames.jsonl need a capability that EventKit lacks, so the Swift helper never meets them.
"""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import msgspec
import pytest
from msgspec import Raw, Struct

from rcc.wire import calls, records
from rcc.wire.frames import FailureCode, Request, Response, pack, read_frame

GOLDEN = sorted((Path(__file__).parents[1] / "golden").glob("*.jsonl"))
GOLDEN.append(Path(__file__).with_name("folder_frames.jsonl"))


def exchanges(path: Path) -> Iterator[tuple[bytes, bytes]]:
    lines = path.read_bytes().splitlines()
    return zip(lines[::2], lines[1::2], strict=True)


def decode(request_body: bytes, response_body: bytes) -> tuple[Request, Any, Response, Any]:
    request = msgspec.json.decode(request_body, type=Request)
    call = msgspec.json.decode(request.call, type=calls.AnyCall)
    response = msgspec.json.decode(response_body, type=Response)
    result = None if response.error else msgspec.json.decode(response.result, type=call.result)
    return request, call, response, result


def everything_decoded() -> list[tuple[Request, Any, Response, Any]]:
    return [decode(*exchange) for path in GOLDEN for exchange in exchanges(path)]


def structs_in(value: Any) -> Iterator[Struct]:
    if isinstance(value, Struct):
        yield value
        value = msgspec.structs.astuple(value)
    if isinstance(value, tuple | list):
        for part in value:
            yield from structs_in(part)


def own_fields(struct: type[Struct]) -> set[str]:
    return set(struct.__struct_fields__) - set(getattr(struct.__base__, "__struct_fields__", ()))


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_frames_encode_as_they_were_decoded(path: Path) -> None:
    for bodies in exchanges(path):
        request, call, response, result = decode(*bodies)
        request.call = Raw(msgspec.json.encode(call))
        if result is not None:
            response.result = Raw(msgspec.json.encode(result))
        stream = io.BytesIO(pack(request) + pack(response))
        assert (read_frame(stream.read), read_frame(stream.read)) == bodies


def test_every_call_and_failure_has_a_frame() -> None:
    decoded = everything_decoded()
    answered = {type(call) for _, call, response, _ in decoded if not response.error}
    assert answered == set(get_args(calls.AnyCall))
    codes = {response.error.code for _, _, response, _ in decoded if response.error}
    assert codes == set(get_args(FailureCode))


def test_every_field_is_in_a_frame() -> None:
    """So a field added here fails the Swift tests until it is added there too."""
    sent = [
        (struct, msgspec.to_builtins(struct))
        for struct in structs_in([(call, result) for _, call, _, result in everything_decoded()])
    ]
    declared = [
        value
        for value in (vars(calls) | vars(records)).values()
        if isinstance(value, type) and issubclass(value, records.Record | calls.Call)
    ]
    missing = {
        f"{kind.__name__}.{field}"
        for kind in declared
        for field in own_fields(kind)
        if not any(isinstance(struct, kind) and field in fields for struct, fields in sent)
    }
    assert not missing
