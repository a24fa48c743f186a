"""Times a request out soon. A short `helper_timeout` would also fail other requests on a busy machine."""

import time

from rcc.helper.process import HelperProcess


def give_up_soon(monkeypatch, hangs):
    """In this process, wait only briefly for a request if `hangs(call)` is true once it is sent."""
    send, receive = HelperProcess.send, HelperProcess.receive

    def sending(process, call, *rest):
        send(process, call, *rest)
        process.hangs = hangs(call)

    def receiving(process, deadline):
        return receive(process, time.monotonic() + 0.3 if getattr(process, "hangs", False) else deadline)

    monkeypatch.setattr(HelperProcess, "send", sending)
    monkeypatch.setattr(HelperProcess, "receive", receiving)
