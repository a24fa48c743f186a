from functools import cached_property

import pytest

from tests.automations.conftest import rules  # noqa: F401


class Watcher:
    """Asks what has changed, ten minutes later each time."""

    def __init__(self, world):
        self.world = world

    @cached_property
    def client(self):
        return self.world.connect()

    def reply(self, **arguments):
        self.world.set_now(self.world.now + 600)
        return self.client.reply("list_changes", **arguments)

    def __call__(self, **arguments):
        """The groups that have rows, without the rows' ids."""
        data = self.reply(**arguments)["data"]
        return {
            group: [{key: value for key, value in row.items() if key != "id"} for row in data[group]]
            for group in ("added", "changed", "removed")
            if data[group]
        }

    def titles(self, **arguments):
        return {group: [row["title"] for row in rows] for group, rows in self(**arguments).items()}

    def stored(self):
        return b"".join(path.read_bytes() for path in self.world.home.glob("state.sqlite3*"))


@pytest.fixture
def changes(world):
    world.add_defaults()
    return Watcher(world)
