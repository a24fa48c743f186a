"""Starts rcc's Python programs by forking a process that has already imported them.

Imports are most of the life of a command, a server or a folder helper. A fork is still a real child with its
own pipes, environment and exit status, so `subprocess` and its callers cannot tell. This needs Linux.
"""

import atexit
import ctypes
import inspect
import json
import os
import re
import socket
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

from tests.support import fork_server

_SET_CHILD_SUBREAPER = 36
# Popen has no public hook between making the pipes and starting the child.
_execute_child = subprocess.Popen._execute_child
_signature = inspect.signature(_execute_child)
_NEED_EXEC = ("executable", "preexec_fn", "shell", "gid", "gids", "uid")
_one_at_a_time = threading.Lock()


def _read_at_start_up(environ):
    return {name: value for name, value in environ.items() if name.startswith(("PYTHON", "LC_", "LANG"))}


_START_UP = _read_at_start_up(os.environ)


def execute_child(popen, *arguments):
    """Replace `Popen._execute_child`. Whatever a fork could not imitate is started in the usual way."""
    given = _signature.bind(popen, *arguments).arguments
    request = _request(given)
    if request is None:
        return _execute_child(popen, *arguments)
    standard = [given[end] for end in ("p2cread", "c2pwrite", "errwrite")]
    descriptors = [number if end == -1 else end for number, end in enumerate(standard)]
    descriptors += given["pass_fds"]
    if fork_server.in_fork:
        popen.pid = fork_server.fork(request, descriptors)
    else:
        popen.pid = _ask_server(request, descriptors)
    popen._child_created = True
    ends = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
    return popen._close_pipe_fds(*(given[end] for end in ends))


def _request(given):
    """Describe the process for `fork_server.fork`, or return None if it needs a new interpreter."""
    if sys.platform != "linux" or not isinstance(given["args"], list | tuple):
        return None
    if any(given[name] is not None and given[name] is not False for name in _NEED_EXEC):
        return None
    environ = os.environ if given["env"] is None else given["env"]
    argv = _program([os.fsdecode(each) for each in given["args"]])
    if not argv or _read_at_start_up(environ) != _START_UP or given["process_group"] >= 0:
        return None
    if fork_server.in_fork and (argv[0] != "rcc.folder" or threading.active_count() > 1):
        return None
    umask = int(re.search(r"Umask:\s*(\d+)", Path("/proc/self/status").read_text())[1], 8)
    return {
        "argv": argv,
        "environ": {name: os.fsdecode(value) for name, value in environ.items()},
        "cwd": str(Path(given["cwd"] or ".").absolute()),
        "umask": umask if given["umask"] < 0 else given["umask"],
        "new_session": given["start_new_session"],
        "numbers": [0, 1, 2, *given["pass_fds"]],
    }


def _program(command):
    """Return the module that a command runs and then its arguments, if it is one of rcc's."""
    match command:
        case [sys.executable, "-P", "-m", "rcc" | "rcc.folder" as module, *arguments]:
            return [module, *arguments]
        case [sys.executable, "-P", script, *arguments] if Path(script).parent == Path(__file__).parent:
            return [f"tests.support.{Path(script).stem}", *arguments]
        case [script, *arguments] if Path(script) == Path(sys.executable).with_name("rcc"):
            return ["rcc", *arguments]
    return None


def _ask_server(request, descriptors):
    module, *arguments = request["argv"]
    kind = "helper" if module == "rcc.folder" else "server" if arguments == ["serve"] else "command"
    prctl = ctypes.CDLL(None).prctl
    with _one_at_a_time:
        server = _server(kind)
        prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # the server orphans the fork, and this process adopts it
        try:
            with os.fdopen(os.memfd_create("request"), "w+") as file:  # arguments may not fit in one message
                json.dump(request, file)
                file.seek(0)
                socket.send_fds(server, [b"."], [file.fileno(), *descriptors])
            return int(server.recv(32))
        finally:
            prctl(_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


@cache
def _server(kind):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:  # not by Popen, which a test may have replaced
        command = [sys.executable, "-P", fork_server.__file__, kind]
        os.posix_spawn(
            sys.executable, command, _START_UP, file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0)]
        )
    atexit.register(ours.close)
    return ours
