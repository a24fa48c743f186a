"""An `osascript` for machines without one. It runs the real script, in QuickJS, against models of apps.

The `osascript` fixture puts it on PATH:

    osascript.install("Reminders", lists=[...])   # the model's `state`, with these keys replaced
    osascript.state("Reminders")                  # as the scripts left it
    osascript.runs                                # [{"script": "flags.js", "payload": ..., "events": [...]}]
    osascript.events                              # of every run: "get reminder.id", "set note.body", "send"
    osascript.fail(-1743)                         # every Apple Event fails with this number
    osascript.fail(-1728, on="set", times=2)      # the next two whose name starts with "set"
    osascript.fail(-1712, on="send", after=True)  # it takes effect, then fails
    osascript.hang(on="send")                     # it takes effect, then osascript never ends
    osascript.recover()
    osascript.react("Messages", function)         # function(state) is called after each run, before it ends

An app that was not installed cannot be found. `Application.currentApplication()` is the model named
"StandardAdditions", and needs no installing. `delay()` returns at once, and is logged as "delay".

A model is `apps/NAME.js` (NAME in lower case), holding one call:

    defineApp({
      name: "Notes", id: "com.apple.Notes",
      state: {folders: []},                       // plain JSON: the application object, and global `state`
      classes: {
        application: {elements: {folders: "folder", notes: {of: "note", get: app => ...}}},
        folder: {
          properties: {id: {}, name: {writable: true}, container: {of: "folder", get: folder => ...}},
          elements: {notes: {of: "note", push: (folder, properties) => madeNote}},
        },
        note: {properties: {body: {set: (note, html) => ...}, creationDate: {get: n => new Date(n.created)}}},
      },
      commands: {send: (direct, options) => ...}, // specifiers arrive resolved; `Path(x)` is {path: x}
    })

An element's `named: (owner, name) => ...` answers `byName` for names that are not in the collection.
Without `get` or `set`, a property or element is the key of that name. `fail(number)` throws an error as an
app does. Scripts get JXA's lazy specifiers: `()`, `[i]`, `length`, `at`, `byId`, `byName`, `whose`, `exists`,
bulk reads such as `notes.id()`, assignment, and `notes.push(app.Note({...}))`. A name that the model lacks
fails with -1728, and each read, write or command is one Apple Event.
"""

import json
import os
import shlex
import sys
import threading
import time
from pathlib import Path

HERE = Path(__file__).parent


class Osascript:
    def __init__(self, directory, monkeypatch):
        self.directory = directory
        directory.mkdir()
        self.recover()
        self._stop, self._reactors = threading.Event(), []
        command = directory / "osascript"
        words = [sys.executable, "-P", __file__, str(directory)]
        command.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        command.chmod(0o755)
        monkeypatch.setenv("PATH", f"{directory}{os.pathsep}{os.environ['PATH']}")

    def install(self, app, **state):
        _save(self.directory / f"{app}.state", state)

    def state(self, app):
        return json.loads((self.directory / f"{app}.state").read_text())

    @property
    def runs(self):
        log = self.directory / "runs"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def events(self):
        return [event for run in self.runs for event in run["events"]]

    def fail(self, number, *, on="", times=None, after=False):
        faults = json.loads((self.directory / "faults").read_text())
        fault = {"number": number, "on": on, "times": times, "after": after}
        _save(self.directory / "faults", [*faults, fault])

    def hang(self, *, on="", after=True):
        self.fail("hang", on=on, after=after)

    def recover(self):
        _save(self.directory / "faults", [])

    def react(self, app, function):
        """Play the part of the app that lies outside its dictionary, such as writing to its database."""
        waiting = self.directory / f"{app}.waiting"

        def watch():
            while not self._stop.wait(0.005):
                if waiting.exists():
                    try:
                        state = self.state(app)
                        function(state)
                        self.install(app, **state)
                    finally:
                        waiting.unlink()

        (self.directory / f"{app}.watched").touch()
        self._reactors.append(threading.Thread(target=watch))
        self._reactors[-1].start()

    def close(self):
        self._stop.set()
        for reactor in self._reactors:
            reactor.join()


def _save(path, value):
    path.with_suffix(".new").write_text(json.dumps(value))
    path.with_suffix(".new").replace(path)


def main(directory, *arguments):
    import quickjs

    directory = Path(directory)
    *options, script, argument = arguments
    assert options == ["-l", "JavaScript", "--"] and argument.isascii(), arguments
    given = {
        "states": {path.stem: json.loads(path.read_text()) for path in directory.glob("*.state")},
        "faults": json.loads((directory / "faults").read_text()),
    }
    engine = quickjs.Context()
    engine.eval((HERE / "jxa.js").read_text())
    for model in sorted((HERE / "apps").glob("*.js")):
        engine.eval(f"{{{model.read_text()}\n}}")
    engine.eval(Path(script).read_text())
    ended = json.loads(engine.get("__osascript")(json.dumps(given), argument))

    _save(directory / "faults", ended["faults"])
    with (directory / "runs").open("a") as log:
        run = {"script": Path(script).name, "payload": json.loads(argument), "events": ended["events"]}
        log.write(json.dumps(run) + "\n")
    for app, state in ended["states"].items():
        _save(directory / f"{app}.state", state)
        if (directory / f"{app}.watched").exists():
            (waiting := directory / f"{app}.waiting").touch()
            while waiting.exists():
                time.sleep(0.005)
    if ended.get("hung"):
        time.sleep(120)
    if "error" in ended:
        sys.exit(f"{script}: execution error: {ended['error']} ({ended['number']})")
    sys.stdout.buffer.write(ended["output"].encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
