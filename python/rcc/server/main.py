"""Runs `rcc serve`, from start-up to exit."""

import asyncio
import gc
import os
import signal
import threading
from contextlib import suppress

from rcc.errors import RccError
from rcc.store.context import Runtime

LAST_WRITES_SECONDS = 3.0


def serve() -> None:
    """Serve MCP on stdio until the client goes or a signal comes, then let running writes end and exit."""
    runtime = Runtime("server")
    runtime.settings.config()  # a broken file is reported before any client waits on us
    gc.disable()  # imports make many objects and no garbage
    from rcc.server.app import ToolRunner, build_server
    from rcc.server.stdio import Stdio
    from rcc.tools.catalog import offered_tools

    offered_tools(runtime.settings.config())
    gc.freeze()
    gc.enable()
    calls, leaving = ToolRunner(runtime), threading.Lock()

    def leave() -> None:
        with leaving:
            calls.finish(LAST_WRITES_SECONDS)
            runtime.helper.close()
            calls.finish(1.0)  # a write that lost its helper records that
            os._exit(0)  # a thread may still be blocked on stdin

    def begin_leaving(*_: object) -> None:
        threading.Thread(target=leave).start()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, begin_leaving)
    threading.Thread(target=_erase_expired, args=[runtime], daemon=True).start()
    try:
        asyncio.run(Stdio(begin_leaving).serve(build_server(runtime, calls)))
    finally:
        runtime.helper.close()


def _erase_expired(runtime: Runtime) -> None:
    """Erase expired undo data and a lapsed snapshot every hour, so that they go even if nothing writes."""
    from rcc.changes.retention import erase_lapsed_snapshot
    from rcc.writes.journal import purge_expired_entries

    while True:
        if runtime.database.path.exists():
            with suppress(RccError):  # the next call reports it
                purge_expired_entries(runtime.database, int(runtime.clock()))
                erase_lapsed_snapshot(runtime.database, int(runtime.clock()))
        threading.Event().wait(3600)
