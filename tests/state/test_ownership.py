"""A `state.sqlite3` that rcc did not make is never changed, and one that it began is finished."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from rcc.setup import claude_desktop
from rcc.state import database
from tests.support.client import codes
from tests.support.mac import without_claude_code  # noqa: F401 - a fixture

pytestmark = [pytest.mark.helpers("folder"), pytest.mark.usefixtures("without_claude_code")]

WAL = "PRAGMA journal_mode = WAL;"
THEIRS = "CREATE TABLE install_metadata (version); INSERT INTO install_metadata VALUES ('1');"
# More than the cache holds, so that some of it reaches the disk before the commit.
UNFINISHED = "PRAGMA cache_size = 1; BEGIN; CREATE TABLE big AS SELECT zeroblob(200000);"


def leave(world, script, *, crashed):
    """Put in rcc's home the files of a program that ran `script`, and then crashed or closed."""
    folder = world.directory / "other"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "state.sqlite3", isolation_level=None)) as other:
        other.executescript(script)
        if crashed:
            shutil.copytree(folder, world.home, dirs_exist_ok=True)
    if not crashed:
        shutil.copytree(folder, world.home, dirs_exist_ok=True)


def contents(world):
    """The database's files, except the log's index, which holds no data and which every reader rebuilds."""
    return {
        path.name: path.read_bytes() for path in world.home.glob("state.sqlite3*") if "-shm" not in path.name
    }


@pytest.mark.skipif(sys.platform == "darwin", reason="it would unload a real LaunchAgent")
@pytest.mark.parametrize(
    ("script", "crashed"),
    [
        (f"{WAL} {THEIRS} PRAGMA user_version = 3;", False),
        (f"{WAL} {THEIRS} PRAGMA user_version = 3;", True),
        (f"{THEIRS} {UNFINISHED}", True),
        (f"{THEIRS} PRAGMA user_version = {len(list(database.MIGRATIONS.glob('*.sql')))};", False),
        ("PRAGMA user_version = 99;", False),
    ],
    ids=["the Swift program's", "all in its log", "with a journal", "at rcc's version", "only a version"],
)
def test_another_programs_database_outlasts_setup_a_write_and_a_purge(world, script, crashed):
    world.add_defaults()
    leave(world, script, crashed=crashed)
    before = contents(world)
    assert len(before) == 1 + crashed

    setup = world.run("setup", "--json")
    (check,) = json.loads(setup.stdout)["data"]["checks"]
    assert (setup.returncode, "another program's" in check["detail"]) == (1, True)
    assert "RCC_HOME" in check["fix"]
    assert not claude_desktop.config_path().exists()

    written = json.loads(world.run("call", "create_reminder", '{"title": "R"}').stdout)
    assert "another program's" in written["error"]["message"]
    read = json.loads(world.run("call", "list_reminders").stdout)
    assert (read["data"], set(codes(read)) <= {"ids_not_saved"}) == ([], True)

    assert "another program's" in world.run("setup", "--uninstall", "--purge-state").stdout
    assert not (world.home / "config.toml").exists()
    assert contents(world) == before


@pytest.mark.parametrize(
    "script",
    ["", WAL, f"{WAL} {UNFINISHED}", UNFINISHED],
    ids=["empty", "before its first migration", "during it", "with a journal"],
)
def test_a_blank_or_half_made_database_is_rccs_own(world, script):
    world.add_defaults()
    leave(world, script, crashed=True)
    rcc = world.connect()
    rcc.data("create_reminder", title="R")
    rcc.data("undo")
    assert rcc.data("list_reminders") == []
