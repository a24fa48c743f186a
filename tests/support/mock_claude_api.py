"""Runs a command against a mock of the Messages API, inside a new network namespace.

Usage: mock_claude_api.py TOOL ARGUMENTS COMMAND... The mock model calls the tool once, and then stops.
This prints, as JSON, the tool's results as they were sent to the model.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

tool, arguments, *command = sys.argv[1:]
results = []


def answer(request):
    """Return the events of the model's streamed reply."""
    blocks = [
        block
        for each in request["messages"]
        if isinstance(each["content"], list)
        for block in each["content"]
    ]
    results.extend(block["content"] for block in blocks if block["type"] == "tool_result")
    block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
    if not results and any(each["name"] == tool for each in request.get("tools", ())):
        block = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": arguments}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{stop}",
        "role": "assistant",
        "model": request["model"],
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": {"type": "message", **message}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            kind, body = "application/json", json.dumps({"input_tokens": 1})
        else:
            kind = "text/event-stream"
            body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in answer(request))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


with socket.socket() as handle:
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
api = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}", "ANTHROPIC_API_KEY": "mock"}
subprocess.run(command, env=os.environ | api, stdout=sys.stderr, check=True, timeout=100)
print(json.dumps(results))
