"""One suite for both helpers. Between them, each test meets both protocol eras and real stdio."""

import pytest

from tests.support.samples import weekly_sync


@pytest.fixture
def rcc(world):
    return world.connect(process=True, mode="legacy") if world.on_eventkit else world.connect()


@pytest.fixture
def sync(world):
    return weekly_sync(world)
