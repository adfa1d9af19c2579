"""The client version that we report. Cursor gates features on it, and refuses one that is too old."""

import re
import shutil
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import NamedTuple

import trio

from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.config.network import CLIENT_VERSION, NetworkConfig
from cursord.transport.http1 import Reply
from cursord.transport.single_flight import SingleFlight

_BUILD = re.compile(r"\d{4}\.\d\d\.\d\d-[0-9A-Za-z._-]+", re.ASCII)
_DOWNLOAD = re.compile(rf"downloads\.cursor\.com/lab/({_BUILD.pattern})/".encode())


class Version(NamedTuple):
    value: str
    source: str


BUILT_IN = Version("cli-2026.09.02-c22c1a3", "built in")  # The build that our schema comes from.


class ClientVersion:
    """Finds the version to report, and refreshes it in the background. Raises BAD_CONFIG for a malformed choice.

    It takes the first of: the user's choice, their installed Cursor CLI, Cursor's installer script, a constant.
    """

    def __init__(
        self,
        config: NetworkConfig,
        nursery: trio.Nursery,
        environ: Mapping[str, str],
        cache: Path,
        installer: Callable[[], Awaitable[Reply]],
    ) -> None:
        self._config = config
        self._environ = environ
        self._cache = cache
        self._installer = installer
        self._lookup = SingleFlight(nursery)
        self._outdated = False
        self._changed_at = -inf
        self._chosen = _chosen(config, environ)
        self.current = self._chosen or _installed(environ) or self._cached() or BUILT_IN
        self._stale_at = inf if self._chosen else trio.current_time() + self._lifetime_left()

    async def get(self) -> str:
        if self.current is BUILT_IN and self._stale_at == -inf:
            await self._lookup.run(self._discover)
        elif trio.current_time() >= self._stale_at:
            self._lookup.start(self._discover)
        return self.current.value

    async def rediscover(self) -> bool:
        """After Cursor called us outdated: whether there is a newer version, found now or a moment ago."""
        if self._chosen:
            return False
        self._outdated = True
        await self._lookup.run(self._discover)
        return trio.current_time() - self._changed_at < self._config.lookup_retry_seconds

    async def _discover(self) -> None:
        installed = _installed(self._environ)
        found = installed if installed and not self._outdated else await self._download()
        lifetime = self._config.client_version_seconds if found else self._config.lookup_retry_seconds
        self._stale_at = trio.current_time() + lifetime
        if self._outdated:
            found = max(filter(None, (found, installed, self.current, BUILT_IN)), key=_date)
            if found.value != self.current.value:
                self._changed_at = trio.current_time()
        self.current = found or self.current

    async def _download(self) -> Version | None:
        try:
            match = _DOWNLOAD.search((await self._installer()).body)
        except UpstreamError:
            return None
        if match:
            with suppress(OSError):  # Without the cache we only ask again sooner.
                self._cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._cache.write_bytes(match[1])
        return _version(match[1].decode(), "installer") if match else None

    def _cached(self) -> Version | None:
        try:
            return _version(self._cache.read_text(errors="replace"), "installer")
        except OSError:
            return None

    def _lifetime_left(self) -> float:
        if self.current is BUILT_IN:
            return -inf
        age = time.time() - self._cache.stat().st_mtime if self.current.source == "installer" else 0
        return self._config.client_version_seconds - age


def _date(version: Version) -> str:
    return version.value.split("-")[1]


def _version(build: str, source: str) -> Version | None:
    return Version(f"cli-{build}", source) if _BUILD.fullmatch(build) else None


def _chosen(config: NetworkConfig, environ: Mapping[str, str]) -> Version | None:
    if value := environ.get("CURSOR_CLIENT_VERSION"):
        if not re.fullmatch(CLIENT_VERSION, value):
            raise CursordError(Code.BAD_CONFIG, f"CURSOR_CLIENT_VERSION must look like {BUILT_IN.value}. Correct it.")
        return Version(value, "CURSOR_CLIENT_VERSION")
    return Version(config.client_version, "config.toml") if config.client_version else None


def _installed(environ: Mapping[str, str]) -> Version | None:
    """Cursor's CLI lives in a folder that is named after its build."""
    on_path = (shutil.which(name, path=environ.get("PATH", "")) for name in ("cursor-agent", "agent"))
    programs = (Path(program).resolve() for program in on_path if program)
    folders = [program.parent for program in programs if "cursor-agent" in str(program)]
    if home := environ.get("HOME"):
        folders += sorted(Path(home).glob(".local/share/cursor-agent/versions/*"), reverse=True)
    return next(filter(None, (_version(folder.name, "installed CLI") for folder in folders)), None)
