import os

import pytest

from tests.support.browser import Host, find_chromium

REQUIRED = os.environ.get("RCC_REQUIRE_BROWSER")  # read now: each test starts without RCC_ variables


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """One Chromium for a module. Playwright keeps an event loop running, which other tests must not meet."""
    if not (chromium := find_chromium()):
        assert not REQUIRED, "A browser is required, and Chromium is not on PATH"
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    environ = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as playwright:
        # In a process of its own, the frame would learn late of a new size, and clicks could miss.
        one_process = ["--disable-site-isolation-trials"]
        yield playwright.chromium.launch(executable_path=chromium, env=environ, args=one_process)


@pytest.fixture(scope="module")
def shared_host(browser):
    return Host(browser.new_page(locale="en-GB"))


@pytest.fixture
def host(shared_host):
    """The test host. A script error or a refused request in the page fails the test."""
    tab, problems = shared_host.tab, []
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: message.type == "error" and problems.append(message.text),
    }
    for name, listener in listeners.items():
        tab.on(name, listener)
    yield shared_host
    for name, listener in listeners.items():
        tab.remove_listener(name, listener)
    assert problems == []
