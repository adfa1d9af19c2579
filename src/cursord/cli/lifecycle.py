"""`cursord status`, `stop` and `restart`."""

import contextlib
import os
import signal
import time
from _socket import socket

from cursord import __version__
from cursord.api import paths, pidfile, sdk
from cursord.api.arguments import Parser
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.messages import NetworkStatus, Status
from cursord.api.supervisors import Systemd
from cursord.cli.figures import local_time
from cursord.cli.terminal import one_line, print_json, tell
from cursord.client import Client, rpc
from cursord.client.connecting import DIAL_INTERVAL, dial
from cursord.client.errors import DaemonUnavailable, RequestError, unavailable

STOP_SECONDS = 6  # The daemon allows itself 5.
STATUS_SECONDS = 5  # It is read from memory, so a daemon that takes longer is stuck.


def status(argv: list[str]) -> int:
    parser = Parser("cursord status", description="Show the daemon's state. Does not start it.")
    parser.add_argument("--json", action="store_true", help="print the Status message")
    as_json = parser.parse_args(argv).json
    if not (report := running_status()):
        tell(f"The daemon is not running on {paths.socket_path()}. Any command that needs it starts it.")
        return Exit.DAEMON
    if as_json:
        print_json(report)
    else:
        for label, text in _describe(report).items():
            print(f"{label:<9}{one_line(text)}")
    return Exit.OK


def stop(argv: list[str]) -> int:
    description = "Stop the daemon. Unfinished turns are kept, and carry on when their clients return."
    Parser("cursord stop", description=description).parse_args(argv)
    tell("The daemon has stopped." if stop_daemon() else "The daemon is not running.")
    return Exit.OK


def restart(argv: list[str]) -> int:
    description = "Restart the daemon, with the installed version and the current config. Running turns carry on."
    Parser("cursord restart", description=description).parse_args(argv)
    from cursord.config import load_config

    load_config()  # A typo must not cost the daemon that is running.
    stop_daemon()
    report = Client().get_status()
    tell(f"cursord {report['version']} is running as process {report['pid']}.")
    return Exit.OK


def running_status() -> Status | None:
    """None if no daemon is running. Never starts one."""
    if not (probe := _dial_without_starting()):
        return None
    probe.close()
    return Client(autostart=False).get_status(timeout=STATUS_SECONDS)


def with_version_advice(error: CursordError) -> CursordError:
    """After an upgrade, the old daemon refuses the fields and methods that it does not know, and cannot say why."""
    if isinstance(error, RequestError) and error.code is Code.INVALID_ARGUMENT:
        with contextlib.suppress(CursordError):
            if (report := running_status()) and report["version"] != __version__:
                advice = f"The daemon is version {report['version']}, and this command {__version__}"
                return RequestError(error.code, f"{advice}: run `cursord restart`. It said: {error.message}")
    return error


def stop_daemon() -> bool:
    """Returns once it has let go of everything. False if none was running."""
    address = paths.socket_path()
    if pid := pidfile.server_pid(address):
        _signal(pid, signal.SIGCONT)  # In case it is suspended.
    try:
        return _request_shutdown()
    except DaemonUnavailable:
        if not pid:
            raise
    for number in (signal.SIGTERM, signal.SIGKILL):  # The journal is made to survive either.
        _signal(pid, number)
        deadline = time.monotonic() + STOP_SECONDS
        while time.monotonic() < deadline:
            if not pidfile.home_is_locked() or pidfile.server_pid(address) not in (None, pid):
                return True
            time.sleep(DIAL_INTERVAL)
    raise unavailable(f"Process {pid} did not end, even when killed. Check that {paths.state_dir()} can be reached.")


def _request_shutdown() -> bool:
    """The daemon shows that it has finished by hanging up."""
    if not (connection := _dial_without_starting()):
        return False
    with contextlib.closing(connection), contextlib.suppress(ConnectionError):
        connection.settimeout(STOP_SECONDS)
        connection.sendall(rpc.request(1, "Shutdown", {}))
        decoder = rpc.Decoder()
        try:
            while data := connection.recv(rpc.READ_SIZE):
                for reply in decoder.feed(data):
                    rpc.result(reply)
        except TimeoutError:
            advice = "Kill its process; no turn is lost by that."
            raise unavailable(f"The daemon did not stop within {STOP_SECONDS} s. {advice}") from None
    return True


def _dial_without_starting() -> socket | None:
    """Any connection starts a socket-activated service, so a home's own socket is tried only while it is locked."""
    address = paths.socket_path()
    may_be_forwarded = os.environ.get("CURSORD_SOCKET") and not Systemd().listens_on(address)
    return dial(address) if may_be_forwarded or pidfile.home_is_locked() else None


def _signal(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def sdk_process(network: NetworkStatus) -> str:
    return f"running as process {network['sdkPid']}" if "sdkPid" in network else "which starts when it is needed"


def _describe(report: Status) -> dict[str, str]:
    account = report.get("account", {})
    network = report.get("network", {})
    sessions = report.get("sessions", {})
    started = local_time(report["startedAt"])
    under = f" under {report['supervisor']}" if "supervisor" in report else ""
    signed_in = ", ".join(filter(None, (account.get("email"), account.get("source"))))
    link = f"connections: {network.get('connections', 0)}"
    if report.get("channel") == sdk.CHANNEL:
        link = f"through Cursor's SDK, {sdk_process(network)}"
    lines = {
        "daemon": f"cursord {report['version']}, process {report['pid']}, running{under} since {started}",
        "socket": report["socket"],
        "http": report.get("httpUrl", "off"),
        "account": account.get("problem", {}).get("message") or signed_in or "Not signed in. Run `cursord login`.",
        "channel": report.get("channel", "agent"),
        "cursor": network.get("problem", {}).get("message") or f"{network.get('apiHost', '')}, {link}",
        "turns": f"{sessions.get('activeTurns', 0)} active, {sessions.get('parkedRuns', 0)} waiting for a client",
        "journal": f"{sessions.get('journalBytes', 0) / 2**20:.1f} MiB",
    }
    if report["version"] != __version__:
        lines["upgrade"] = f"Version {__version__} is installed. `cursord restart` changes to it now."
    return lines
