"""A daemon for the checks alone, which can be reconfigured and killed without touching the user's."""

import contextlib
import json
import os
import shutil
import signal
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from cursord.api import paths, sdk
from cursord.api.credentials import LOGIN_FILE, claims, environment_api_key, environment_credential
from cursord.api.errors import Code, CursordError
from cursord.cli.lifecycle import stop_daemon
from cursord.cli.login import stored_credentials
from cursord.client import Client
from cursord.config import Config

Overrides = Mapping[str, str]
"""Values by "section.key"."""

NO_ACCOUNT = "The live checks need an account. Run `cursord login`, or set CURSOR_API_KEY in this shell."
TOKEN_SECONDS = 3600  # More than the checks can take.
IDLE_SECONDS = 60  # If this process is killed, its daemon goes by itself.


class ScratchDaemon:
    """Controls the daemon in the temporary home: its settings start as the user's, and each check may vary them."""

    def __init__(self, folder: Path, config: Config) -> None:
        self.folder = folder
        self.client = Client()
        self.uses_sdk = config.turns.channel == sdk.CHANNEL
        kept = ("account", "network", "turns", "models", "sdk")
        self._sections: dict[str, Any] = {name: msgspec.to_builtins(getattr(config, name)) for name in kept}
        self._sections["models"]["prices"] = {}
        self._sections["daemon"] = {"idle_exit_seconds": IDLE_SECONDS}
        self._in_force: dict[str, Any] = {}

    def setting(self, name: str) -> str:
        """The value that the user's own config gives a setting."""
        section, key = name.split(".")
        return str(self._sections[section][key])

    def use(self, settings: Overrides) -> None:
        """From now on, run with the user's config and these on top."""
        sections = {name: dict(section) for name, section in self._sections.items()}
        for name, value in settings.items():
            section, key = name.split(".")
            sections[section][key] = value
        if sections != self._in_force:
            stop_daemon()
            Path(paths.config_file()).write_text(tomlkit.dumps(sections), encoding="utf-8")
            self._in_force = sections

    def kill(self) -> None:
        """Kill the daemon. The client of a running turn then starts a new one."""
        os.kill(self.client.get_status()["pid"], signal.SIGKILL)


@contextlib.contextmanager
def open_scratch(config: Config) -> Iterator[ScratchDaemon]:
    """Inside the block, this process's environment names the scratch home."""
    variables, stored = _lend_key() if config.turns.channel == sdk.CHANNEL else _lend_credential()
    installed = msgspec.structs.replace(config.sdk, dir=str(config.sdk.folder(os.environ)))
    config = msgspec.structs.replace(config, sdk=installed)
    cache = Path(paths.cache_dir())
    environ = dict(os.environ)
    # Not in TMPDIR, whose path can leave no room for a socket's.
    with tempfile.TemporaryDirectory(prefix="cursord-live-", dir="/tmp") as folder:
        try:
            for name in [name for name in os.environ if name.startswith("CURSORD_")]:
                del os.environ[name]
            home = Path(folder, "home")
            home.mkdir(mode=0o700)
            os.environ.update(variables, CURSORD_HOME=str(home))
            (home / LOGIN_FILE).touch(mode=0o600)
            (home / LOGIN_FILE).write_text(json.dumps(stored))
            if cache.is_dir():  # It holds the device ids, and Cursor must not see a second computer.
                shutil.copytree(cache, paths.cache_dir())
            try:
                yield ScratchDaemon(Path(folder).resolve(), config)
            finally:
                stop_daemon()
        finally:
            os.environ.clear()
            os.environ.update(environ)


def _lend_credential() -> tuple[dict[str, str], dict[str, bool]]:
    """The scratch daemon's variables and login file. It never gets a refresh token, which using could replace."""
    if environment_credential():
        return {}, {}
    match stored_credentials():
        case {"login": {"api_key": str(key)}}:
            return {"CURSOR_API_KEY": key}, {}
        case {"login": {"access_token": str(token)}}:
            expires_at = claims(token).get("exp")
            if isinstance(expires_at, int | float) and expires_at < time.time() + TOKEN_SECONDS:
                Client().list_models({"refresh": True})  # Has the user's own daemon renew it.
                token = stored_credentials().get("login", {}).get("access_token", token)
            return {"CURSOR_ACCESS_TOKEN": token}, {}
        case {"borrow": True}:
            return {}, {"borrow": True}
    raise CursordError(Code.NOT_SIGNED_IN, NO_ACCOUNT)


def _lend_key() -> tuple[dict[str, str], dict[str, bool]]:
    """The same for the SDK."""
    if environment_api_key():
        return {}, {}
    match stored_credentials():
        case {"sdk": {"api_key": str(key)}} | {"login": {"api_key": str(key)}}:
            return {"CURSOR_API_KEY": key}, {}
    raise CursordError(Code.NOT_SIGNED_IN, NO_ACCOUNT)
