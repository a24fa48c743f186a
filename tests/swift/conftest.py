"""Fixtures that run the compiled Swift helper on the stand-in EventKit."""

from contextlib import contextmanager

import pytest

from tests.support.swift_helper import (
    Helper,
)


@pytest.fixture
def start(world, executable):
    def start(**options):
        helper = Helper(executable, **options)
        world.callback(helper.close)
        return helper

    return start


@pytest.fixture
def helper(start):
    return start()


@pytest.fixture
def counted(world, start):
    """A helper of its own; afterwards `world.store.stats()` says what it cost."""

    @contextmanager
    def counted():
        helper = start()
        yield helper
        helper.close()

    return counted
