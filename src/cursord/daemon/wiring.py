"""The daemon, put together."""

import contextlib
import os
import runpy
import socket
import time
from collections.abc import AsyncIterator, Mapping, Sequence

import structlog
import trio

import cursord
from cursord.account import Account, open_account
from cursord.account.store import CredentialStore
from cursord.api import paths, pidfile
from cursord.api.credentials import environment_digests
from cursord.api.messages import Status
from cursord.channels.agent.channel import AgentChannel
from cursord.channels.base import Channel
from cursord.channels.inference.channel import InferenceChannel
from cursord.channels.sdk.account import SdkAccount, open_sdk_account
from cursord.channels.sdk.channel import SdkChannel
from cursord.config import Config
from cursord.control import ControlServer
from cursord.daemon.resources import DaemonResources, acquire
from cursord.journal import open_journal
from cursord.service import Service
from cursord.service.memory import MemoryBudget
from cursord.service.redaction import Redactor
from cursord.sessions.registry import open_sessions

log = structlog.get_logger()

IDLE_CHECK_SECONDS = 30  # Also how often the installed version is checked, since nothing announces an upgrade.


class Daemon:
    """The running process, as the service and `serve` see it."""

    def __init__(
        self,
        config: Config,
        resources: DaemonResources,
        server: ControlServer,
        environ: Mapping[str, str],
        supervisor: str,
    ) -> None:
        self.resources = resources
        self.stopping = trio.Event()
        self.upgraded = False
        self._server = server
        pid = os.getpid()
        started_at = time.time()
        self._facts: Status = {
            "version": cursord.__version__,
            "pid": pid,
            "startedAt": started_at,
            "socket": os.fsdecode(resources.control[0].getsockname()),
            "configDigest": config.daemon_digest(),
        }
        if supervisor:
            self._facts["supervisor"] = supervisor
        if resources.http:
            self._facts["httpUrl"] = resources.http.url
        if digests := environment_digests(pid, started_at, environ):
            self._facts["environment"] = digests

    def status(self) -> Status:
        return {
            **self._facts,
            "clients": self._server.clients,
            "tasks": trio.lowlevel.current_statistics().tasks_living,
        }

    def shutdown(self) -> None:
        self.stopping.set()

    async def retire_when_idle(self, service: Service, idle_exit_seconds: float) -> None:
        """Stops a daemon that has gone unused, or whose installation now holds another version."""
        seen = cursord.__version__
        last_busy = trio.current_time()
        while not self.stopping.is_set():
            await trio.sleep(min(IDLE_CHECK_SECONDS, idle_exit_seconds or IDLE_CHECK_SECONDS))
            installed = await trio.to_thread.run_sync(installed_version)
            # Act on a new version only after seeing it twice, when the installer has finished.
            settled = installed == seen
            seen = installed
            unused = trio.current_time() - max(last_busy, self._server.last_used)
            if not service.sessions.idle or self._server.busy:
                last_busy = trio.current_time()
            elif settled and installed not in ("", cursord.__version__):
                log.info("restarting after an upgrade", version=installed)
                self.upgraded = True
                self.shutdown()
            elif not self._server.clients and 0 < idle_exit_seconds <= unused:
                log.info("exiting unused")
                self.shutdown()


def build_channels(account: Account, sdk_account: SdkAccount, config: Config) -> dict[str, Channel]:
    """By the names that requests and the config choose them with."""
    return {
        "agent": AgentChannel(account, config.turns),
        "inference": InferenceChannel(account, config.turns),
        "sdk": SdkChannel(sdk_account, config.turns),
    }


def installed_version() -> str:
    """The version on the disk. It is empty while the package is being replaced."""
    try:
        return str(runpy.run_path(cursord.__file__)["__version__"])
    except (OSError, ImportError, SyntaxError, KeyError):
        return ""


@contextlib.asynccontextmanager
async def open_daemon(
    config: Config,
    environ: Mapping[str, str],
    *,
    inherited: Sequence[socket.socket] = (),
    supervisor: str = "",
    on_demand: bool = False,
) -> AsyncIterator[Daemon]:
    """Serves for the length of the block. Leaving it parks unfinished turns in the journal."""
    with contextlib.ExitStack() as last_of_all, acquire(config, environ, inherited) as resources:
        budget = MemoryBudget()
        server = ControlServer(resources.control, config.daemon.max_connections, budget)
        last_of_all.callback(server.close_clients)
        daemon = Daemon(config, resources, server, environ, supervisor)
        store = CredentialStore(resources.state_dir)
        async with (
            open_account(config, resources.state_dir, store, environ) as account,
            open_sdk_account(config, resources.state_dir, store, environ) as sdk_account,
            open_journal(resources.state_dir, config.journal) as journal,
            open_sessions(journal, build_channels(account, sdk_account, config), config.turns) as sessions,
        ):
            http_key = resources.http.key if resources.http else environ.get("CURSORD_HTTP_KEY", "")
            accounts = {channel.account for channel in sessions.channels.values()}
            redactor = Redactor(
                lambda: [*(secret for each in accounts for secret in each.secrets()), http_key, _inbox_key(environ)]
            )
            service = Service(
                sessions=sessions,
                journal=journal,
                channels=sessions.channels,
                config=config,
                daemon=daemon,
                redactor=redactor,
            )
            idle_exit_seconds = config.daemon.idle_exit_seconds if on_demand and not resources.http else 0
            async with trio.open_nursery() as servers:
                servers.start_soon(budget.run)
                servers.start_soon(server.serve, service)
                if http := resources.http:
                    from cursord import gateway  # Here, so that a daemon without the endpoint does not pay for it.

                    servers.start_soon(
                        gateway.serve, service, budget, http.sockets, http.key, http.settings.native_tools
                    )
                servers.start_soon(daemon.retire_when_idle, service, idle_exit_seconds)
                with pidfile.published(daemon.status()["socket"], environ):
                    yield daemon
                servers.cancel_scope.cancel()
            resources.stop_listening()  # A client that comes while turns are being parked starts the next daemon.


def _inbox_key(environ: Mapping[str, str]) -> str:
    """Clients make it when they first need it. A command that prints it must not put it where the socket serves it."""
    try:
        with open(paths.inbox_key_file(environ), errors="replace") as file:
            return file.read()
    except OSError:
        return ""
