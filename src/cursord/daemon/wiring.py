"""The daemon, put together."""

import contextlib
import os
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
from cursord.daemon.upgrades import wait_for_upgrade
from cursord.journal import open_journal
from cursord.service import Service
from cursord.service.memory import MemoryBudget
from cursord.service.redaction import Redactor
from cursord.sessions.registry import Sessions, open_sessions

log = structlog.get_logger()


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

    async def restart_after_upgrade(self, sessions: Sessions) -> None:
        installed = await wait_for_upgrade(lambda: sessions.idle and not self._server.busy)
        if not self.stopping.is_set():
            log.info("restarting after an upgrade", version=installed)
            self.upgraded = True
            self.shutdown()

    async def exit_when_unused(self, sessions: Sessions, seconds: float) -> None:
        last_used = trio.current_time()
        while trio.current_time() < last_used + seconds:
            await trio.sleep_until(last_used + seconds)
            in_use = self._server.clients or not sessions.idle
            last_used = trio.current_time() if in_use else max(self._server.last_used, sessions.last_used)
        log.info("exiting unused")
        self.shutdown()


def build_channels(account: Account, sdk_account: SdkAccount, config: Config) -> dict[str, Channel]:
    """By the names that requests and the config choose them with."""
    return {
        "agent": AgentChannel(account, config.turns),
        "inference": InferenceChannel(account, config.turns),
        "sdk": SdkChannel(sdk_account, config.turns),
    }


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
            async with trio.open_nursery() as servers:
                servers.start_soon(budget.run)
                servers.start_soon(server.serve, service)
                if http := resources.http:
                    from cursord import gateway  # Here, so that a daemon without the endpoint does not pay for it.

                    servers.start_soon(
                        gateway.serve, service, budget, http.sockets, http.key, http.settings.native_tools
                    )
                elif on_demand and config.daemon.idle_exit_seconds:
                    servers.start_soon(daemon.exit_when_unused, sessions, config.daemon.idle_exit_seconds)
                servers.start_soon(daemon.restart_after_upgrade, sessions)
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
