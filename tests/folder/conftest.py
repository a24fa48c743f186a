import itertools
import shutil

import pytest

from rcc.wire.calls import PROTOCOL, Hello
from tests.folder.client import Collection, Helper

_numbers = itertools.count()


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("folder")


@pytest.fixture(scope="session")
def helper(shared_folder, tmp_path_factory):
    """One process for most tests, each of which has collections of its own."""
    with Helper(shared_folder, tmp_path_factory.mktemp("cache")) as running:
        running(Hello(protocol=PROTOCOL, own_addresses=("Me@example.com",)))
        yield running


@pytest.fixture
def new_collection(shared_folder):
    made = []

    def make():
        made.append(Collection(shared_folder / f"c{next(_numbers)}"))
        return made[-1]

    yield make
    for each in made:
        if each.path.exists():
            each.path.chmod(0o755)
            shutil.rmtree(each.path)


@pytest.fixture
def work(new_collection):
    return new_collection()
