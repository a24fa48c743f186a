"""One suite for both helpers. Each helper meets both protocol eras, and a real subprocess."""

import pytest

from tests.support.samples import weekly_sync


@pytest.fixture(params=["in-memory", "stdio"])
def rcc(request, world):
    process = request.param == "stdio"
    legacy = process != world.on_eventkit
    return world.connect(process=process, mode="legacy" if legacy else "auto")


@pytest.fixture
def sync(world):
    return weekly_sync(world)
