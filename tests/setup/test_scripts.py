"""install.sh and release.sh as real processes, with recording stubs for the programs that only a Mac has."""

import hashlib
import io
import os
import pty
import shlex
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from rcc import NAME, __version__
from tests.support.mac import DEVELOPER_ID

ROOT = Path(__file__).parents[2]
WHEEL = f"reminder_calendar_control-{__version__}-py3-none-any.whl"

pytestmark = pytest.mark.skipif(not shutil.which("unzip"), reason="unzip is not installed")


class Stubs:
    def __init__(self, folder, monkeypatch):
        self.folder, self._log = folder, folder / "log"
        folder.mkdir()
        self._log.touch()
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("TMPDIR", str(folder))
        monkeypatch.delenv("SUDO_USER", raising=False)
        self.add("uname", "echo Darwin")

    def add(self, name, body=""):
        record = f'{{ printf "%s\\t" {name} "$@"; echo; }} >> {shlex.quote(str(self._log))}'
        (self.folder / name).write_text(f"#!/bin/sh\n{record}\n{body}\n")
        (self.folder / name).chmod(0o755)

    def calls(self, name):
        lines = (line.split("\t")[:-1] for line in self._log.read_text().splitlines())
        return [line[1:] for line in lines if line[0] == name]


@pytest.fixture
def stubs(tmp_path, monkeypatch):
    return Stubs(tmp_path / "Jo's programs", monkeypatch)


def run(*command, **options):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 60, **options}
    return subprocess.run(command, **options)


class TestInstall:
    @pytest.fixture
    def script(self, stubs, tmp_path):
        """As in a release: beside a wheel that has a prebuilt helper."""
        stubs.add("sw_vers", "echo 15.1")
        stubs.add("uv", '[ "$2" != dir ] || dirname "$0"')
        stubs.add("codesign", f'[ "$1" != --display ] || echo "Authority={DEVELOPER_ID}" >&2')
        stubs.add("open")
        stubs.add("rcc", 'echo "home: $RCC_HOME"')
        release = tmp_path / "my downloads"
        release.mkdir()
        with ZipFile(helper := io.BytesIO(), "w") as archive:
            archive.writestr("rcc-helper", "code")
        with ZipFile(release / WHEEL, "w") as wheel:
            wheel.writestr("rcc/prebuilt/rcc-helper.zip", helper.getvalue())
        return Path(shutil.copy(ROOT / "scripts" / "install.sh", release))

    def test_at_a_terminal_it_checks_installs_and_sets_up(self, script, stubs):
        keyboard, terminal = pty.openpty()
        done = run(script, stdin=terminal)
        os.close(keyboard)
        os.close(terminal)
        assert (done.returncode, DEVELOPER_ID in done.stdout) == (0, True), done.stderr
        assert stubs.calls("uv")[0][-1] == str(script.with_name(WHEEL))
        assert (stubs.calls("rcc"), stubs.calls("open")) == ([["setup"]], [])

    def test_with_no_terminal_it_opens_one_for_setup(self, script, stubs):
        home = "/it's $(here) \\n"
        assert run(script, env={**os.environ, "RCC_HOME": home}).returncode == 0
        ((*app, command),) = stubs.calls("open")
        assert (app, stubs.calls("rcc")) == (["-a", "Terminal"], [])
        stubs.add("rcc", "printenv RCC_HOME")
        assert run(command).stdout == home + "\n"
        assert stubs.calls("rcc") == [["setup"]]
        assert not Path(command).exists()

    @pytest.mark.parametrize(
        ("name", "body", "saying"),
        [
            ("codesign", "exit 1", "does not match its signature"),
            ("codesign", 'case "$*" in *notarized*) exit 3; esac', "notarized"),
            ("sw_vers", "echo 13.6.1", "macOS 14"),
        ],
    )
    def test_it_installs_nothing_that_fails_a_check(self, script, stubs, name, body, saying):
        stubs.add(name, body)
        done = run(script)
        assert (done.returncode, saying in done.stderr, stubs.calls("uv")) == (1, True, [])

    def test_a_damaged_wheel_does_not_pass_for_one_without_a_helper(self, script, stubs):
        script.with_name(WHEEL).write_bytes(script.with_name(WHEEL).read_bytes()[:-30])
        assert "damaged" in run(script).stderr
        assert stubs.calls("uv") == []

    def test_it_names_the_long_command_if_another_rcc_comes_first(self, script, stubs, tmp_path, monkeypatch):
        assert "another program" not in run(script).stdout
        Stubs(tmp_path / "Qt", monkeypatch).add("rcc")
        assert f"{tmp_path}/Qt/rcc. Type {NAME} " in run(script).stdout

    def test_off_macos_it_installs_the_checkout_and_sets_up(self, script, stubs):
        stubs.add("uname", "echo Linux")
        assert run(ROOT / "scripts" / "install.sh").returncode == 0
        assert (stubs.calls("uv")[0][-1], stubs.calls("rcc")) == (str(ROOT), [["setup"]])


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
class TestRelease:
    @pytest.fixture
    def release(self, stubs, tmp_path, monkeypatch):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_NAME", "test")
            monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        self.checkout, self.tap = tmp_path / "a checkout", tmp_path / "a tap"
        for name in (
            "scripts/*.sh",
            "packaging/homebrew/*",
            "python/rcc/__init__.py",
            "LICENSE",
            ".gitignore",
        ):
            for path in ROOT.glob(name):
                copy = self.checkout / path.relative_to(ROOT)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
        for git in (["init"], ["add", "."], ["commit", "-m", "Start"], ["init", "--bare", self.tap]):
            run("git", *git, cwd=self.checkout, check=True)
        for name in ("lipo", "codesign", "ditto", "gh"):
            stubs.add(name)
        stubs.add("uv", f'[ "$1" != build ] || touch "$5/{WHEEL}"')
        stubs.add("xcrun", """echo '{"message":"Processing complete","id":"1","status":"Accepted"}'""")
        options = [
            "--identity",
            DEVELOPER_ID,
            "--notary-profile",
            "p",
            "--repo",
            "example/rcc",
            "--tap",
            self.tap,
        ]
        return lambda *more: run(self.checkout / "scripts" / "release.sh", *options, *more)

    def published(self):
        return run("git", "show", f"HEAD:Formula/{NAME}.rb", cwd=self.tap).stdout

    def test_it_publishes_an_archive_and_a_formula_that_matches_it(self, release, stubs):
        done = release()
        assert done.returncode == 0, done.stderr
        archive = Path(stubs.calls("gh")[0][-2])
        with tarfile.open(archive) as opened:
            assert {WHEEL, "install.sh"} <= {Path(name).name for name in opened.getnames()}
        assert f'sha256 "{hashlib.sha256(archive.read_bytes()).hexdigest()}"' in self.published()
        assert f"/example/rcc/releases/download/v{__version__}/{archive.name}" in self.published()
        assert [call[-1] for call in stubs.calls("uv") if "rcc.setup.build" in call] == ["arm64", "x86_64"]
        assert (
            sum({DEVELOPER_ID, "runtime", "--timestamp"} <= set(call) for call in stubs.calls("codesign"))
            == 2
        )

    def test_a_rejection_publishes_nothing(self, release, stubs):
        stubs.add("xcrun", """echo '{"id":"1","status":"Invalid"}'""")
        assert "did not accept" in release().stderr
        assert (stubs.calls("gh"), self.published()) == ([], "")

    def test_uncommitted_changes_are_refused(self, release, stubs):
        (self.checkout / "LICENSE").write_text("changed")
        assert "Commit them first" in release().stderr
        assert stubs.calls("uv") == []

    def test_a_dry_run_shows_every_step_and_takes_none(self, release, stubs):
        stubs.add("uname", "echo Linux")
        done = release("--dry-run")
        assert done.returncode == 0
        for name in ("lipo", "codesign", "xcrun", "uv", "gh"):
            assert (f"+ {name} " in done.stderr, stubs.calls(name)) == (True, [])
        assert f"example/rcc/releases/download/v{__version__}/" in done.stdout
        assert (self.published(), (self.checkout / "dist").exists()) == ("", False)


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="sqlite3 is not installed")
class TestGrantAccess:
    """The workflow's script, with a `sudo` that finds nothing but the test's own database."""

    @pytest.fixture
    def grant(self, stubs, tmp_path, monkeypatch):
        self.helper, database = tmp_path.resolve() / "Jo's helper", tmp_path / "TCC.db"
        self.helper.touch()
        columns = "service, client, client_type, auth_value, auth_reason, auth_version, csreq"
        run("sqlite3", database, f"CREATE TABLE access ({columns})", check=True)
        stubs.add("sudo", f'if [ "$1" = find ]; then echo {shlex.quote(str(database))}; else "$@"; fi')
        stubs.add("codesign", """echo '# designated => cdhash H"ab"'""")
        stubs.add("csreq", 'printf %s "$2" > "$4"')
        monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))

        def grant(runner):
            monkeypatch.setenv("RUNNER_ENVIRONMENT", runner)
            status = run(ROOT / ".github" / "grant-access.sh", self.helper).returncode
            with closing(sqlite3.connect(database)) as granted:
                return status, granted.execute(
                    "SELECT service, client, auth_value, csreq FROM access"
                ).fetchall()

        return grant

    def test_it_grants_both_to_that_helper_alone(self, grant):
        rest = (str(self.helper), 2, b'=cdhash H"ab"')
        assert grant("github-hosted") == (
            0,
            [("kTCCServiceCalendar", *rest), ("kTCCServiceReminders", *rest)],
        )

    @pytest.mark.parametrize("runner", ["", "self-hosted"])
    def test_it_refuses_a_machine_that_is_kept(self, grant, stubs, runner):
        assert (grant(runner), stubs.calls("sudo")) == ((1, []), [])
