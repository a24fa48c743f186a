import compileall
import fcntl
import os
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import forks
from tests.support.osascript import Osascript
from tests.support.world import World

ROOT = Path(__file__).parent.parent
PREBUILT = os.environ.get("RCC_TEST_HELPER")  # read now: each test starts without RCC_ variables

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart():
    """Compile once, or under PYTHONDONTWRITEBYTECODE every process that a test starts would."""
    for folder in ("python", "tests/support"):
        compileall.compile_dir(ROOT / folder, quiet=2)


@pytest.fixture(autouse=True)
def quick_starts(request, monkeypatch):
    """rcc's programs start as forks, unless the test is marked `no_fork`."""
    if not request.node.get_closest_marker("no_fork"):
        monkeypatch.setattr(subprocess.Popen, "_execute_child", forks.execute_child)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test can reach the real home folder, or the developer's own settings."""
    home = tmp_path / "user"
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(("RCC_", "XDG_", "EVENTKIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TZ", "UTC")
    yield home
    monkeypatch.undo()
    time.tzset()


@pytest.fixture(scope="session")
def swift_helper(tmp_path_factory):
    """The helper built against the stand-in EventKit. `RCC_TEST_HELPER` names one already built."""
    if PREBUILT:
        return Path(PREBUILT).absolute()
    if os.uname().sysname == "Darwin":
        pytest.skip("on macOS the helper links the real EventKit; `rcc selftest` tests that")
    if not shutil.which("swift"):
        assert not os.environ.get("RCC_REQUIRE_SWIFT"), "Swift is required, and is not on PATH"
        pytest.skip("Swift is not installed")
    (ROOT / ".build").mkdir(exist_ok=True)
    with (ROOT / ".build" / "tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        environ = {**os.environ, "HOME": str(tmp_path_factory.mktemp("swift"))}
        built = subprocess.run(["swift", "build"], cwd=ROOT, env=environ, capture_output=True, text=True)
    assert built.returncode == 0, built.stdout + built.stderr
    return ROOT / ".build" / "debug" / "rcc-helper"


def pytest_generate_tests(metafunc):
    """A test that uses `world` runs on both helpers, unless it is marked `helpers(...)`."""
    if "helper_name" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("helpers")
        metafunc.parametrize("helper_name", marker.args if marker else ["folder", "swift"])


@pytest.fixture
def executable(request, helper_name):
    return request.getfixturevalue("swift_helper") if helper_name == "swift" else None


@pytest.fixture
def world(executable, tmp_path, monkeypatch, private_home):
    with World(tmp_path, executable, monkeypatch) as made:
        yield made


@pytest.fixture
def osascript(tmp_path, monkeypatch):
    with closing(Osascript(tmp_path / "scripting", monkeypatch)) as made:
        yield made


@pytest.fixture
def with_getters(world):
    """EventKit's undocumented getters exist, whatever RCC_TEST_BEHAVIOURS says."""
    if world.on_eventkit:
        world.store.set_behaviours(undocumented_members="present")
