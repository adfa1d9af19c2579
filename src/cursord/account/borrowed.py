"""The login of the user's own Cursor CLI or IDE. It is only ever read, and only with their consent."""

import contextlib
import json
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import trio

from cursord.account.credentials import USABLE_SECONDS, Credential
from cursord.account.tokens import Token, fits_a_header
from cursord.api import system
from cursord.api.credentials import claims
from cursord.api.errors import Code, CursordError
from cursord.transport import Caller

WINDOWS_PROFILES = Path("/mnt/c/Users")  # As WSL mounts them.
KEYCHAIN_COMMAND = ("security", "find-generic-password", "-s", "cursor-access-token", "-a", "cursor-user", "-w")
KEYCHAIN_SECONDS = 2  # The keychain can show a system prompt that nobody answers.
KEYCHAIN_MEMORY_SECONDS = 300  # So that neither that prompt nor the wait comes with every request.
SKIP_REFUSED_SECONDS = 600  # A refused token is skipped, but not for good: the refusal may have been a stray one.
NONE_FOUND = "No live login of the Cursor CLI or IDE was found. Sign in there, or run `cursord login`."


class BorrowedLogin(Credential):
    """The Cursor CLI's or IDE's token. It is read again for each request, since the app that owns it renews it."""

    remedy = "The login is borrowed, and cursord never renews it: sign in again in that app, or run `cursord login`."

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.source = ""
        self.problem = CursordError(Code.NOT_SIGNED_IN, NONE_FOUND)
        self._environ = environ
        self._home = Path(environ.get("HOME") or Path.home())
        self._skipped_until: dict[str, float] = {}
        self._keychain = ""
        self._keychain_until = 0.0
        self._subject = ""  # Once a login has been found, another account's is never taken in its place.

    async def caller(self) -> Caller:
        if caller := await self.look():
            return caller
        raise CursordError(Code.NOT_SIGNED_IN, NONE_FOUND)

    async def look(self) -> Caller | None:
        self.source, self.token, settings = await trio.to_thread.run_sync(self._search)
        self.problem = None if self.token else CursordError(Code.NOT_SIGNED_IN, NONE_FOUND)
        user = _table(settings, "authInfo")
        self.email = str(user.get("email", ""))
        if self.token is None:
            return None
        self._subject = self.token.subject
        team = user.get("activeTeamId")
        return self._caller_with(self.token)._replace(
            team_id=team if type(team) is int else 0,
            cached_hosts=_table(_table(settings, "serverConfigCache"), "agentUrlConfig") or None,
        )

    async def reject(self, refused: str) -> bool:
        self._skipped_until[refused] = time.time() + SKIP_REFUSED_SECONDS
        self._keychain_until = 0
        return await self.look() is not None

    def _search(self) -> tuple[str, Token | None, dict[str, Any]]:
        """The first live token, where it was, and the CLI's settings if they are the same user's."""
        for source, read in self._stores():
            value = read()
            if claims(value) and fits_a_header(value) and time.time() >= self._skipped_until.get(value, 0):
                token = Token.read(value)
                if token.seconds_left > USABLE_SECONDS and self._subject in ("", token.subject):
                    settings = _json_object(self._cli_folder() / "cli-config.json")
                    same_user = _table(settings, "authInfo").get("authId") == token.subject
                    return source, token, settings if same_user else {}
        return "", None, {}

    def _stores(self) -> Iterator[tuple[str, Callable[[], str]]]:
        if system.local.has_keychain:
            cli = [self._home / ".cursor"]
            ide = [self._home / system.local.config_home / "Cursor"]
        else:
            config = Path(self._environ.get("XDG_CONFIG_HOME") or self._home / ".config")
            windows = self._windows_folder()
            cli = [config / "cursor", self._home / ".cursor", *windows]
            ide = [config / "Cursor", *windows]
        for folder in cli:
            yield f"Cursor CLI ({folder / 'auth.json'})", partial(_cli_token, folder / "auth.json")
        if system.local.has_keychain:
            yield "Cursor CLI (keychain)", self._keychain_token
        for folder in ide:
            database = folder / "User/globalStorage/state.vscdb"
            yield f"Cursor IDE ({database})", partial(_ide_token, database)

    def _windows_folder(self) -> list[Path]:
        """Under WSL every profile is readable. Only the one that the environment names is ours."""
        name = PureWindowsPath(self._environ.get("USERPROFILE") or self._environ.get("USERNAME", "")).name
        return [WINDOWS_PROFILES / name / "AppData/Roaming/Cursor"] if name else []

    def _cli_folder(self) -> Path:
        if folder := self._environ.get("CURSOR_CONFIG_DIR"):
            return Path(folder)
        config = self._environ.get("XDG_CONFIG_HOME")
        return Path(config, "cursor") if config else self._home / ".cursor"

    def _keychain_token(self) -> str:
        if time.time() >= self._keychain_until:
            self._keychain = ""
            self._keychain_until = time.time() + KEYCHAIN_MEMORY_SECONDS
            with contextlib.suppress(OSError, subprocess.SubprocessError):
                self._keychain = subprocess.run(
                    KEYCHAIN_COMMAND, env=self._environ, capture_output=True, text=True, timeout=KEYCHAIN_SECONDS
                ).stdout.strip()
        return self._keychain


def _cli_token(path: Path) -> str:
    return str(_json_object(path).get("accessToken", ""))


def _ide_token(path: Path) -> str:
    query = "SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = 'cursorAuth/accessToken'"
    try:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=1)) as db:
            row = db.execute(query).fetchone()
    except sqlite3.Error:
        return ""
    return str(row[0]) if row else ""


def _json_object(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):  # Absent, or caught half-written.
        return {}
    return found if isinstance(found, dict) else {}


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    child = parent.get(key)
    return child if isinstance(child, dict) else {}
