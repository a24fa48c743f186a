"""Imports one kind of rcc's programs, then forks one for each request that `forks.py` sends to its stdin."""

import atexit
import fcntl
import gc
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

in_fork = False  # a fork starts its own folder helper by forking again


def serve(kind):
    _import_ahead(kind)
    gc.freeze()
    requests = socket.socket(fileno=os.dup(0))
    while received := socket.recv_fds(requests, 1, 64)[1]:
        described, *descriptors = received
        answer, answering = os.pipe()
        if not (parent := os.fork()):
            try:
                request = json.loads(os.pread(described, os.fstat(described).st_size, 0))
                os.write(answering, b"%d" % fork(request, descriptors))
            finally:
                os._exit(0)
        for descriptor in (*received, answering):
            os.close(descriptor)
        os.waitpid(parent, 0)
        requests.send(os.read(answer, 32) or b"the fork failed")
        os.close(answer)


def _import_ahead(kind):
    import rcc

    names = [each.name for each in pkgutil.walk_packages(rcc.__path__, "rcc.", lambda name: None)]
    wanted = "rcc.folder" if kind == "helper" else "rcc."
    unwanted = ("rcc.cli.demo",) if kind == "server" else ("rcc.cli.demo", "rcc.server")  # the MCP SDK
    for name in names:
        if name.startswith(wanted) and not name.startswith(unwanted) and not name.endswith("__main__"):
            import_module(name)
    for name in ("argparse", "dateutil.rrule", "icalendar"):  # rcc imports these late
        import_module(name)
    if kind != "helper":
        _build_validators(import_module("pydantic").BaseModel)
    subprocess.Popen._execute_child = import_module("tests.support.forks").execute_child


def _build_validators(base):
    """rcc builds each on first use, and for the first of all pydantic searches every package for plugins."""
    for model in base.__subclasses__():
        if model.__module__.startswith("rcc."):
            model.model_rebuild()
            _build_validators(model)


def fork(request, descriptors):
    """Start the program in a copy of this process. Return its pid once it is set up, as Popen does."""
    global in_fork
    ready, getting_ready = os.pipe()
    if pid := os.fork():
        os.close(getting_ready)
        os.read(ready, 1)
        os.close(ready)
        return pid
    status = 1
    try:
        in_fork = True
        _become_new_process(request, descriptors)
        status = _run(request["argv"])
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _become_new_process(request, descriptors):
    if request["new_session"]:
        os.setsid()
    os.chdir(request["cwd"])
    os.umask(request["umask"])
    os.environ.clear()
    os.environ.update(request["environ"])
    time.tzset()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    atexit._clear()
    gc.enable()
    numbers = request["numbers"]
    out_of_the_way = [fcntl.fcntl(each, fcntl.F_DUPFD, max(numbers) + 1) for each in descriptors]
    for descriptor, number in zip(out_of_the_way, numbers, strict=True):
        os.dup2(descriptor, number)
    for number in {int(each.name) for each in Path("/proc/self/fd").iterdir()} - set(numbers):
        with suppress(OSError):  # the listing's own descriptor
            os.close(number)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        old, buffering = getattr(sys, f"__{name}__"), 1 if name == "stderr" else -1
        new = os.fdopen(number, "w" if number else "r", buffering, old.encoding, old.errors, closefd=False)
        setattr(sys, name, new)


def _run(argv):
    """Run a module as `python -m` would, and return its exit status."""
    sys.argv, status = argv, 0
    try:
        runpy.run_module(argv[0], run_name="__main__")
    except SystemExit as ending:
        status = ending.code or 0
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    return status


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[2]))
    import_module("tests.support.fork_server").serve(sys.argv[1])  # under the name that `forks.py` knows
