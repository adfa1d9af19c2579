"""systemd and launchd: where each keeps cursord's service, and how it is told to run it."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from cursord.api import paths, pidfile, system
from cursord.api.errors import Code, CursordError

LABEL = "cursord"
COMMAND_SECONDS = 40  # systemctl returns when the daemon is ready, which a journal's migration can delay.
LAUNCHD_SECONDS = 15  # Longer than the agent's ThrottleInterval and its ExitTimeOut.
STILL_UNLOADING = 5  # The status of `launchctl bootstrap` soon after `bootout`.
GUARDED_FOLDERS = ("Documents", "Desktop", "Downloads")  # macOS keeps agents out of these.


class Refused(CursordError):
    """systemctl or launchctl failed."""

    def __init__(self, command: tuple[str, ...], reason: str, status: int | None = None) -> None:
        advice = "Put that right, or do without the service: `cursord service uninstall`."
        super().__init__(Code.DAEMON_UNAVAILABLE, f"`{' '.join(command)}` failed: {reason}. {advice}")
        self.status = status


class Systemd:
    """The user's systemd. `enable` and `start` return once the daemon serves, and raise CursordError if it cannot."""

    name = "systemd"
    holds_sockets = True
    units = (f"{LABEL}.service", f"{LABEL}.socket")

    @property
    def files(self) -> list[Path]:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
        return [folder / unit for unit in self.units]

    def listens_on(self, address: str) -> bool:
        with contextlib.suppress(OSError):
            return f"ListenStream={address.replace('%', '%%')}" in self.files[1].read_text().splitlines()
        return False

    def reload(self) -> None:
        _run("systemctl", "--user", "daemon-reload")

    def enable(self) -> None:
        _run("systemctl", "--user", "enable", *self.units)
        self.start()

    def start(self) -> None:
        _run("systemctl", "--user", "stop", *self.units)  # systemd may hold an old socket, or one whose file is gone.
        with contextlib.suppress(Refused):  # It fails for a unit that is not loaded.
            _run("systemctl", "--user", "reset-failed", *self.units)
        with _with_the_daemons_error():
            _run("systemctl", "--user", "start", *self.units)

    def disable(self) -> None:
        _run("systemctl", "--user", "disable", "--now", *self.units)


class Launchd:
    """The user's launchd, with the same methods. Its desktop domain exists only after a login at the screen."""

    name = "launchd"
    holds_sockets = False
    domains = (f"gui/{os.getuid()}", f"user/{os.getuid()}")

    @property
    def files(self) -> list[Path]:
        return [Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"]

    def reload(self) -> None:
        """launchd reads the file as it is enabled."""

    def enable(self) -> None:
        with contextlib.suppress(Refused):  # An earlier installation may be unloading already.
            self.disable()
        domain = self._domain()
        with contextlib.suppress(Refused):  # `bootstrap` says so if the label is still disabled.
            _run("launchctl", "enable", f"{domain}/{LABEL}")
        with _with_the_daemons_error():
            self._bootstrap(domain)
            self._await_daemon(f"{domain}/{LABEL}")

    def start(self) -> None:
        with _with_the_daemons_error():
            if loaded := self._loaded():
                self._await_daemon(loaded[0])
            else:
                domain = self._domain()
                _run("launchctl", "bootstrap", domain, str(self.files[0]))
                self._await_daemon(f"{domain}/{LABEL}")

    def disable(self) -> None:
        for service in self._loaded():
            _run("launchctl", "bootout", service)

    def _bootstrap(self, domain: str) -> None:
        deadline = time.monotonic() + LAUNCHD_SECONDS
        while True:
            try:
                return _run("launchctl", "bootstrap", domain, str(self.files[0]))
            except Refused as error:
                if error.status != STILL_UNLOADING or time.monotonic() > deadline:
                    raise
            time.sleep(0.25)

    def _await_daemon(self, service: str) -> None:
        """launchd does not say when an agent is ready, and ignores a kickstart while the last daemon is exiting."""
        began = next_kick = time.monotonic()
        while not pidfile.server_pid(paths.socket_path()):
            timeout = COMMAND_SECONDS if pidfile.home_is_locked() else LAUNCHD_SECONDS
            if _recorded_error() or time.monotonic() - began > timeout:
                raise CursordError(Code.DAEMON_UNAVAILABLE, f"launchd's daemon does not answer. {_why_silent()}")
            if time.monotonic() >= next_kick:
                _run("launchctl", "kickstart", service)
                next_kick = time.monotonic() + 1
            time.sleep(0.05)

    def _domain(self) -> str:
        desktop, background = self.domains
        return desktop if self._exists(desktop) else background

    def _loaded(self) -> list[str]:
        return list(filter(self._exists, (f"{domain}/{LABEL}" for domain in self.domains)))

    def _exists(self, target: str) -> bool:
        try:
            _run("launchctl", "print", target)
        except Refused:
            return False
        return True


Supervisor = Systemd | Launchd


def local_supervisor() -> Supervisor:
    return Launchd() if system.local.supervisor == Launchd.name else Systemd()


def installed_supervisor() -> Supervisor | None:
    """The one that runs this home's daemon, if any does."""
    return local_supervisor() if os.path.exists(paths.service_link()) else None


def _why_silent() -> str:
    for folder in (Path.home() / name for name in GUARDED_FOLDERS):
        if any(Path(path).is_relative_to(folder) for path in (sys.executable, __file__, paths.state_dir())):
            return f"macOS does not let it read {folder}. Install cursord elsewhere, as `pipx` and `uv tool` do."
    return f"Look at {paths.log_file()}, then run `cursord service install` again."


@contextlib.contextmanager
def _with_the_daemons_error() -> Iterator[None]:
    """A supervisor can say only that a start failed. If the daemon has left the reason, raise that instead."""
    Path(paths.start_error_file()).unlink(missing_ok=True)
    try:
        yield
    except CursordError as error:
        raise (_recorded_error() or error) from None


def _recorded_error() -> CursordError | None:
    try:
        return CursordError.from_json(json.loads(Path(paths.start_error_file()).read_bytes()))
    except (OSError, ValueError):  # Absent, or half written.
        return None


def _run(*command: str) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=COMMAND_SECONDS
        )
    except OSError as error:
        raise Refused(command, error.strerror or "") from None
    except subprocess.TimeoutExpired:
        raise Refused(command, f"no answer in {COMMAND_SECONDS} s") from None
    if status := done.returncode:
        raise Refused(command, " ".join(done.stderr.split()).rstrip(".") or f"exit status {status}", status)
