"""`rcc`, with a fault at the Nth step of its writes. A step is either side of a journal commit or a save.

`TEST_FAULT` is `N:KIND`. The file that `TEST_FAULT_FIRED` names is made when the step is reached.
"""

import os
import signal
import sqlite3
import sys
from itertools import count
from pathlib import Path

from rcc.helper.process import HelperProcess
from rcc.state.database import Database
from rcc.writes.journal import Journal

sys.path.append(str(Path(__file__).parents[2]))
from tests.support.launch import launch

WHEN = KIND = None
steps, helpers, broken = count(), [], []


def step():
    if next(steps) != int(WHEN):
        return False
    Path(os.environ["TEST_FAULT_FIRED"]).touch()
    if KIND == "server":
        os.kill(os.getpid(), signal.SIGKILL)
    elif KIND == "helper":
        helpers[-1].kill()
    else:
        broken.append(KIND)
    return True


def between_steps(owner, name):
    original = getattr(owner, name)

    def wrapped(*arguments):
        step()
        original(*arguments)
        step()

    setattr(owner, name, wrapped)


def send(process, call, deadline, job=None, original=HelperProcess.send):
    helpers.append(process)
    process.writing = call.writes
    original(process, call, deadline, job)
    if call.writes:
        step()  # the save is in flight


def receive(process, deadline, original=HelperProcess.receive):
    response = original(process, deadline)
    if process.writing and step() and KIND == "helper":
        raise BrokenPipeError  # it saved, and died before its answer got through
    return response


def connection(database, original=Database._connection):
    """From the fault on, SQLite itself refuses to write."""
    opened = original(database)
    if broken == ["unwritable"]:
        opened.execute("PRAGMA query_only = ON")
    elif broken == ["locked"] and not opened.in_transaction:
        broken.append(sqlite3.connect(database.path, isolation_level=None, check_same_thread=False))
        broken[-1].execute("BEGIN IMMEDIATE")
        opened.execute("PRAGMA busy_timeout = 20")
    return opened


def transaction(database, original=Database.transaction, **options):
    return original(database, **options | {"wait": 0.02})


def main():
    global WHEN, KIND
    WHEN, KIND = os.environ["TEST_FAULT"].split(":")
    sys.modules["rcc.state.database"].BUSY_SECONDS = 0.02
    Database.transaction = transaction
    for method in ("open", "note_step", "close"):
        between_steps(Journal, method)
    HelperProcess.send, HelperProcess.receive, Database._connection = send, receive, connection
    launch()


if __name__ == "__main__":
    main()
