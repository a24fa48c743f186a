"""A Mac in a throwaway home. Its system programs answer with their documented outputs and exit codes.

The helper is the real one, on the stand-in EventKit, behind a script whose last line is its "signature".
"""

import hashlib
import io
import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import platformdirs  # noqa: F401 - it picks its platform on import, and other tests need the real one
import pytest
from msgspec.structs import replace
from pytest_subprocess.fake_popen import FakePopen

from rcc import NAME, __version__
from rcc.cli import findings
from rcc.cli.app import run
from rcc.setup import bundle, launchd, package, programs
from rcc.store.context import Context
from rcc.wire.calls import PROTOCOL

DEVELOPER_ID = "Developer ID Application: Example Ltd (AAAAAAAAAA)"
OTHER_TEAM = "Developer ID Application: Other Ltd (BBBBBBBBBB)"

_SEAL = "# signature "


def digest_of(identity):
    return hashlib.sha1(identity.encode()).hexdigest().upper()


def sign(path, authority, **fields):
    body = _executable(path).read_text().partition(_SEAL)[0]
    seal = {"authority": authority, "hash": digest_of(body), "entitled": True, "bound": True, **fields}
    _executable(path).write_text(f"{body}{_SEAL}{json.dumps(seal)}\n")


def _executable(path):
    return path / bundle.EXECUTABLE if path.is_dir() else path


class Mac:
    def __init__(self, world, executable, fp, monkeypatch, capsys):
        self.store, self._executable, self._capsys = world.store, executable, capsys
        self.patch, self._fp = monkeypatch, fp
        self.user = world.directory / "Jo O'Neil"
        self.home = self.user / "Library" / "Application Support" / NAME
        self.helper = self.home / "bin" / "rcc-helper"
        self.desktop_config = self.user / "Library/Application Support/Claude/claude_desktop_config.json"
        self.code_config = self.user / ".claude.json"
        self.plist = self.user / "Library" / "LaunchAgents" / f"{launchd.LABEL}.plist"
        self.programs = world.directory / "bin"
        self.calls, self.identities, self.job = [], {}, None
        self.version, self.protocol, self.last_exit = __version__, PROTOCOL, 0
        self.terminal = self.developer_tools = self.responsible = self.desktop_quits = True
        self.desktop_running = self.keychain_locked = False
        self.background_allowed, self.compiler_error = True, ""
        self.seconds = self.job_gone_at = self.job_lingers = 0
        self.store.set_access(event="not_determined", reminder="not_determined", contact="not_determined")
        self.work, self.tasks = world.work, world.tasks
        self._install_package(world.directory / "site-packages" / "rcc")
        self._become_a_mac()

    def _install_package(self, folder):
        self.sources = folder / "swift" / "helper-swift" / "Sources"
        self.sources.mkdir(parents=True)
        (self.sources / "main.swift").write_text("// first\n")
        shutil.copytree(package.resources(), self.sources.with_name("Resources"))
        self.patch.setattr(package, "PACKAGE", folder)
        self.patch.setattr(package, "PREBUILT", folder / "rcc-helper.zip")

    def _become_a_mac(self):
        patch, greeting = self.patch, Context.greeting
        self.user.mkdir()
        self.programs.mkdir()
        patch.setenv("HOME", str(self.user))
        patch.setenv("RCC_HOME", str(self.home))
        patch.setenv("PATH", str(self.programs))
        for name in ("RCC_HELPER", "CLAUDE_CONFIG_DIR", "SUDO_USER", "__CFBundleIdentifier"):
            patch.delenv(name, raising=False)
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(findings, "has_terminal", lambda: self.terminal)
        patch.setattr(programs, "time", SimpleNamespace(monotonic=lambda: self.seconds, sleep=self._sleep))
        patch.setattr(
            Context, "greeting", lambda ctx: replace(greeting(ctx), self_responsible=self.responsible)
        )
        self._fp.allow_unregistered(True)
        self._fp.keep_last_process(True)
        for name in ("osascript", "claude"):
            (self.programs / name).touch(0o755)
            self._answer(str(self.programs / name))
        for name in ("codesign", "security", "xcode-select", "open"):
            self._answer(f"/usr/bin/{name}")
        self._answer("/bin/launchctl")
        self._answer("/usr/bin/swiftc")
        patch.setattr(subprocess, "Popen", partial(self._start, subprocess.Popen))

    def _sleep(self, seconds):
        self.seconds += seconds

    @staticmethod
    def _start(popen, *arguments, **options):
        """A replayed program answers on a thread, and its output is not a pipe that a reader can wait on."""
        process = popen(*arguments, **options)
        if isinstance(process, FakePopen):
            process.wait()
            process.stdout.seek(0)
        return process

    def _answer(self, path):
        name = Path(path).name

        def respond(process):
            self.calls.append([name, *process.args[1:]])
            status, out, err = getattr(self, "_" + name.replace("-", "_"))(*process.args[1:])
            for stream, text in ((process.stdout, out), (process.stderr, err)):
                if text:
                    stream.write(text if process.text_mode else text.encode())
            process.returncode = status

        self._fp.register([path, self._fp.any()], callback=respond)

    # What a test does

    def rcc(self, *arguments, typed="y\n" * 5):
        """The command, in this process. `checks` is by name, with --json."""
        self.calls.clear()
        self.patch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ending:
            run(list(map(str, arguments)))
        out, err = self._capsys.readouterr()
        checks = json.loads(out)["data"]["checks"] if "--json" in arguments else []
        return SimpleNamespace(
            status=ending.value.code or 0, out=out, err=err, checks={each["name"]: each for each in checks}
        )

    def succeed(self, *arguments, **options):
        result = self.rcc(*arguments, **options)
        assert result.status == 0, result.out + result.err
        return result

    def faults(self):
        checks = self.rcc("doctor", "--json").checks
        assert "state" in checks
        return {name: check for name, check in checks.items() if check["status"] in ("warn", "fail")}

    def ran(self, *words):
        return [call for call in self.calls if all(word in call for word in words)]

    def change_sources(self):
        with (self.sources / "main.swift").open("a") as file:
            file.write("// more\n")

    def write_helper(self, path):
        version = shlex.quote(json.dumps({"version": self.version, "protocol": self.protocol}))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f'#!/bin/sh\n[ "$1" = --version ] && echo {version} && exit\n'
            f"exec {shlex.quote(str(self._executable))}\n{(self.sources / 'main.swift').read_text()}"
        )
        path.chmod(0o755)

    def ship_prebuilt(self, authority, *, tampered=False):
        folder = self.programs / "release"
        shutil.rmtree(folder, ignore_errors=True)
        self.write_helper(folder / "rcc-helper")
        bundle.wrap(folder / "rcc-helper", folder / bundle.APP)
        for code in folder.iterdir():
            sign(code, authority, **{"hash": "0"} if tampered else {})
        with zipfile.ZipFile(package.PREBUILT, "w") as zipped:
            for path in folder.rglob("*"):
                zipped.write(path, path.relative_to(folder))

    def enable_plugin(self):
        market = json.loads((Path(__file__).parents[2] / ".claude-plugin" / "marketplace.json").read_text())
        enabled = {f"{market['plugins'][0]['name']}@{market['name']}": True}
        (self.user / ".claude").mkdir()
        (self.user / ".claude" / "settings.json").write_text(json.dumps({"enabledPlugins": enabled}))

    def signer(self):
        return json.loads(self.helper.read_text().partition(_SEAL)[2])["authority"]

    def entry(self, config):
        return json.loads(config.read_text()).get("mcpServers", {}).get(NAME)

    def files(self):
        """Everything in the user's folder but the state, which reading alone can change."""
        return {
            str(path.relative_to(self.user)): (path.read_bytes(), path.stat().st_ino)
            for path in self.user.rglob("*")
            if path.is_file() and not path.name.startswith("state.sqlite3")
        }

    # The system's programs: each gives its status, stdout and stderr

    def _codesign(self, *arguments):
        path = Path(arguments[-1])
        if "--sign" in arguments:
            identity = arguments[arguments.index("--sign") + 1]
            if identity != "-" and self.keychain_locked:
                return 1, "", f"{path}: errSecInternalComponent\n"
            granted = plistlib.loads(Path(arguments[arguments.index("--entitlements") + 1]).read_bytes())
            names = {"-": None} | {digest_of(name): name for name in self.identities}
            sign(path, names[identity], entitled=granted["com.apple.security.personal-information.calendars"])
            return 0, "", f"{path}: replacing existing signature\n"
        body, _, seal = _executable(path).read_text().partition(_SEAL)
        if not seal:
            return 1, "", f"{path}: code object is not signed at all\n"
        seal = json.loads(seal)
        if "--verify" in arguments:
            broken = f"{path}: invalid signature (code or signature have been modified)\n"
            return (0, "", "") if seal["hash"] == digest_of(body) else (1, "", broken)
        if "--entitlements" in arguments:
            keys = {"com.apple.security.personal-information.calendars": True}
            return 0, plistlib.dumps(keys).decode() if seal["entitled"] else "", f"Executable={path}\n"
        return 0, "", self._description(path, seal)

    @staticmethod
    def _description(path, seal):
        authority = seal["authority"]
        from_apple = authority and authority.endswith(")")
        issuers = ["Developer ID Certification Authority", "Apple Root CA"] if from_apple else []
        lines = [
            f"Executable={path}",
            "Identifier=org.reminder-calendar-control.helper",
            "CodeDirectory v=20500 size=9000 flags="
            + ("0x10000(runtime)" if authority else "0x10002(adhoc,runtime)"),
            f"CDHash={seal['hash'].lower()}",
            *([f"Authority={name}" for name in (authority, *issuers)] if authority else ["Signature=adhoc"]),
            "Info.plist entries=13" if seal["bound"] else "Info.plist=not bound",
            f"TeamIdentifier={authority[-11:-1] if from_apple else 'not set'}",
        ]
        return "\n".join(lines) + "\n"

    def _security(self, *arguments):
        """`identities` maps each name to its fault, or to None."""
        assert arguments == ("find-identity", "-p", "codesigning")
        if self.keychain_locked:
            return 36, "", "security: SecKeychainSearchCopyNext: User interaction is not allowed.\n"

        def listed(identities):
            return "".join(
                f'  {number}) {digest_of(name)} "{name}"{f" ({fault})" if fault else ""}\n'
                for number, (name, fault) in enumerate(identities, 1)
            )

        valid = [each for each in self.identities.items() if not each[1]]
        text = (
            f"\nPolicy: Code Signing\n  Matching identities\n{listed(self.identities.items())}"
            f"     {len(self.identities)} identities found\n\n  Valid identities only\n{listed(valid)}"
            f"     {len(valid)} valid identities found\n"
        )
        return 0, text, ""

    def _launchctl(self, verb, target, *rest):
        assert target == f"gui/{os.getuid()}" + ("" if verb == "bootstrap" else f"/{launchd.LABEL}")
        going = self.seconds < self.job_gone_at
        if verb == "print":
            if self.job is None and not going:
                return 113, "", f'Bad request.\nCould not find service "{launchd.LABEL}" in domain for user\n'
            return 0, f"{target} = {{\n\tstate = not running\n\tlast exit code = {self.last_exit}\n}}\n", ""
        if verb == "bootout":
            job, self.job = self.job, None
            if job and self.job_lingers:
                self.job_gone_at = self.seconds + self.job_lingers
                return 36, "", "Boot-out failed: 36: Operation now in progress\n"
            return (0, "", "") if job else (3, "", "Boot-out failed: 3: No such process\n")
        if verb == "bootstrap":
            if self.job or going or not self.background_allowed or Path(rest[0]).stat().st_mode & 0o022:
                return 5, "", "Bootstrap failed: 5: Input/output error\n"
            self.job = plistlib.loads(Path(rest[0]).read_bytes())
        return 0, "", ""

    def _osascript(self, *arguments):
        if Path(arguments[-2]).name != "running_app.js":
            return 0, "null\n", ""
        running = self.desktop_running
        if json.loads(arguments[-1])["terminate"] and self.desktop_quits:
            self.desktop_running = False
            self.desktop_config.parent.mkdir(parents=True, exist_ok=True)
            self.desktop_config.write_text('{"savedOnQuitting": true}')
        return 0, f"{int(running)}\n", ""

    def _open(self, *arguments):
        self.desktop_running |= arguments == ("-b", "com.anthropic.claudefordesktop")
        return 0, "", ""

    def _xcode_select(self, *arguments):
        if self.developer_tools:
            return 0, "/Library/Developer/CommandLineTools\n", ""
        return 2, "", "xcode-select: error: Unable to get active developer directory.\n"

    def _swiftc(self, *arguments):
        if self.compiler_error:
            return 1, "", self.compiler_error + "\n"
        self.write_helper(Path(arguments[arguments.index("-o") + 1]))
        return 0, "", ""

    def _claude(self, mcp, verb, *rest):
        config = json.loads(self.code_config.read_text()) if self.code_config.exists() else {}
        servers = config.setdefault("mcpServers", {})
        assert (mcp, rest[rest.index("--scope") + 1]) == ("mcp", "user")
        if verb == "remove":
            if servers.pop(rest[-1], None) is None:
                return 1, "", f"No user-scoped MCP server found with name: {rest[-1]}\n"
        else:
            end = rest.index("--")
            if rest[end - 1] in servers:
                return 1, "", f"MCP server {rest[end - 1]} already exists in user config\n"
            env = dict(rest[at + 1].split("=", 1) for at in range(end) if rest[at] == "--env")
            command, *args = rest[end + 1 :]
            servers[rest[end - 1]] = {"type": "stdio", "command": command, "args": args, "env": env}
        self.code_config.write_text(json.dumps(config))
        return 0, "", ""


@pytest.fixture
def mac(world, executable, fp, capsys):
    """For tests marked `helpers("swift")`."""
    with pytest.MonkeyPatch.context() as patch:  # undone before `fp` puts the real Popen back
        yield Mac(world, executable, fp, patch, capsys)


@pytest.fixture
def without_claude_code(tmp_path, monkeypatch):
    """For real processes, which must not find the developer's own `claude`."""
    folders = [each for each in os.get_exec_path() if not Path(each, "claude").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
