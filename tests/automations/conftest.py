import json
import os
import pty
import select
import signal
import subprocess
from functools import cached_property

import pytest

from rcc.automations import runner
from rcc.automations.views import entry_row, log_rows
from rcc.store.context import Context
from tests.support.world import LAUNCH

DAY = 86_400


class Terminal:
    """A command on a real pseudo-terminal."""

    def __init__(self, *arguments):
        self._keyboard, side = pty.openpty()
        self.process = subprocess.Popen([*LAUNCH, *arguments], stdin=side, stdout=side, stderr=side)
        os.close(side)
        self._seen = b""

    def until(self, text=None):
        """The screen, once it shows this or the command has ended."""
        while text is None or text.encode() not in self._seen:
            assert select.select([self._keyboard], [], [], 90)[0], self._seen
            try:
                more = os.read(self._keyboard, 65536)
            except OSError:
                break
            if not more:
                break
            self._seen += more
        return self._seen.decode()

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def interrupt(self):
        """Press Ctrl-C once the command waits for input.

        Python does not act on a signal that comes just before a blocking read, until that read returns.
        """
        state = ["ps", "-o", "state=", "-p", str(self.process.pid)]
        while not subprocess.check_output(state).startswith(b"S"):
            assert self.process.poll() is None, self.until()
        self.process.send_signal(signal.SIGINT)

    def answer(self, text="y\n"):
        if "[y/N]" in self.until("[y/N]"):
            self.type(text)
        screen = self.until()
        self.code = self.process.wait(30)
        return screen

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)


class Rules:
    """Rules made over MCP, and ticks in this process, with their notifications caught."""

    def __init__(self, world, monkeypatch):
        self.world, self.banners = world, []
        monkeypatch.setenv("NO_COLOR", "1")
        monkeypatch.setattr(runner, "notify", lambda title, body: self.banners.append((title, body)))

    @cached_property
    def client(self):
        return self.world.connect()

    @cached_property
    def runtime(self):
        return self.world.runtime("automation")

    def add(self, trigger="agenda", **fields):
        schedule = {} if "every_minutes" in fields else {"at": "09:00"}
        return self.client.data(
            "create_automation", **{"name": trigger, "trigger": trigger, **schedule, **fields}
        )

    def tick(self, when=None):
        if when:
            self.world.set_now(when)
        ctx = Context(self.runtime)
        return [entry_row(ctx, each) for each in runner.run_due(ctx)]

    def run(self, name):
        ctx = Context(self.runtime)
        return entry_row(ctx, runner.run_now(ctx, name))

    def log(self):
        return log_rows(Context(self.runtime), None, 10**6)

    def titles(self, trigger, **fields):
        found = self.client.data("preview_automation", trigger=trigger, **fields)
        return [each["title"] for each in found["matches"]]

    def done(self, title, days_ago=60, list_id=None, **fields):
        world = self.world
        when = world.now - days_ago * DAY
        return world.reminder(list_id or world.tasks, title, completed=True, completed_at=when, **fields)

    def staged(self, *reminders, **fields):
        """The id of the action that a new rule stages for them."""
        self.world.store.put(*reminders)
        self.add("completed_reminders", **{"name": "Tidy", "action": "delete", "lists": ["Tasks"], **fields})
        return self.run("Tidy")["pending_action"]

    def pending(self):
        return self.client.data("list_pending_actions")

    def in_store(self):
        """As a new process finds it."""
        rows = json.loads(
            self.world.run("call", "list_reminders", '{"completion": "any", "limit": 200}').stdout
        )
        return sorted(each["title"] for each in rows["data"])

    def terminal(self, *arguments):
        terminal = Terminal(*arguments)
        self.world.callback(terminal.close)
        return terminal

    def approve(self, action):
        return self.terminal("automations", "approve", action)

    def cli(self, *arguments, code=0, **options):
        done = self.world.run("automations", *arguments, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr


@pytest.fixture
def rules(world, monkeypatch):
    return Rules(world, monkeypatch)
