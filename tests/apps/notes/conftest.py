import pytest

from tests.apps.notes.shelf import Shelf


@pytest.fixture
def executable():
    """Notes asks no helper, so one kind of world is enough."""


@pytest.fixture
def client(world):
    world.configure('toolsets = ["notes"]')
    return world.connect()


@pytest.fixture
def shelf():
    return Shelf()


@pytest.fixture(params=["database", "scripting"])
def publish(request, shelf, private_home, osascript):
    """Makes the shelf readable by one of the two paths alone."""
    if request.param == "database":
        return lambda: shelf.save(private_home)
    return lambda: osascript.install("Notes", **shelf.state)


@pytest.fixture
def app(shelf, osascript):
    osascript.install("Notes", **shelf.state)
    return osascript
