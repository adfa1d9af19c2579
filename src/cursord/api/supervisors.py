"""systemd and launchd: where each keeps cursord's service, and how it is told to run it."""

import contextlib
import os
import subprocess
from pathlib import Path

from cursord.api import paths, system
from cursord.api.errors import Code, CursordError

LABEL = "cursord"
COMMAND_SECONDS = 40  # systemctl returns when the daemon is ready, which a journal's migration can delay.


class Systemd:
    name = "systemd"
    units = (f"{LABEL}.service", f"{LABEL}.socket")

    @property
    def files(self) -> list[Path]:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
        return [folder / unit for unit in self.units]

    def reload(self) -> None:
        _run("systemctl", "--user", "daemon-reload")

    def enable(self) -> None:
        _run("systemctl", "--user", "enable", *self.units)
        _run("systemctl", "--user", "stop", *self.units)  # An earlier installation may hold another socket.
        self.start()

    def start(self) -> None:
        with contextlib.suppress(CursordError):  # It fails for a unit that is not loaded.
            _run("systemctl", "--user", "reset-failed", *self.units)
        _run("systemctl", "--user", "start", *self.units)

    def disable(self) -> None:
        _run("systemctl", "--user", "disable", "--now", *self.units)


class Launchd:
    name = "launchd"
    domain = f"gui/{os.getuid()}"

    @property
    def files(self) -> list[Path]:
        return [Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"]

    def reload(self) -> None:
        """launchd reads the file as it is enabled. This only shows that it can be reached."""
        _run("launchctl", "print", self.domain)

    def enable(self) -> None:
        with contextlib.suppress(CursordError):  # It fails unless an earlier installation is loaded.
            self.disable()
        _run("launchctl", "bootstrap", self.domain, str(self.files[0]))

    def start(self) -> None:
        _run("launchctl", "kickstart", f"{self.domain}/{LABEL}")

    def disable(self) -> None:
        _run("launchctl", "bootout", f"{self.domain}/{LABEL}")


Supervisor = Systemd | Launchd


def local_supervisor() -> Supervisor:
    return Launchd() if system.local.supervisor == Launchd.name else Systemd()


def installed_supervisor() -> Supervisor | None:
    """The one that runs this home's daemon, if any does."""
    return local_supervisor() if os.path.exists(paths.service_link()) else None


def _run(*command: str) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=COMMAND_SECONDS
        )
        if done.returncode == 0:
            return
        reason = " ".join(done.stderr.split()).rstrip(".") or f"exit status {done.returncode}"
    except OSError as error:
        reason = error.strerror or ""
    except subprocess.TimeoutExpired:
        reason = f"no answer in {COMMAND_SECONDS} s"
    advice = "Put that right, or do without the service: `cursord service uninstall`."
    raise CursordError(Code.DAEMON_UNAVAILABLE, f"`{' '.join(command)}` failed: {reason}. {advice}")
