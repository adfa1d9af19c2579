"""A service starts with none of the shell's variables. This moves what they say to where the service will find it."""

import os
from dataclasses import dataclass
from pathlib import Path

from cursord.api import paths, sdk
from cursord.api.credentials import (
    CREDENTIAL_VARIABLES,
    LOGIN_FILE,
    PROXY_VARIABLES,
    claims,
    environment_api_key,
    environment_credential,
)
from cursord.api.messages import LoginRequest
from cursord.cli.config_edits import config_change
from cursord.cli.key import KEY_VARIABLE
from cursord.cli.lifecycle import running_status
from cursord.cli.login import NOTICE, show_notice, stored_credentials
from cursord.cli.settings_files import write_whole
from cursord.cli.terminal import tell
from cursord.client import Client
from cursord.config import Config, load_config
from cursord.config.daemon import HttpConfig
from cursord.net.origin import API_HOST, Origin
from cursord.net.proxies import Proxy, in_no_proxy, proxy_variable


@dataclass(frozen=True)
class Setting:
    """A key of config.toml, with the value that `variable` gives it."""

    variable: str
    section: str
    key: str
    value: object


class ServiceVariables:
    """What a service would lose of this shell. Its messages name variables and never show a value."""

    def __init__(self) -> None:
        self._path = Path(paths.config_file())
        config = load_config(self._path)
        self._settings = _settings(config)
        self._channel = config.turns.channel
        stored = stored_credentials()
        uses_sdk = self._channel == sdk.CHANNEL
        self._needs_notice = not (uses_sdk or stored.get("notice_accepted"))
        self._login = stored.get("sdk" if uses_sdk else "login", {})
        self._credential = environment_api_key() if uses_sdk else environment_credential()
        if self._credential and self._credential[1] in self._login.values():
            self._credential = None

    @property
    def credential_variable(self) -> str:
        """The variable whose credential is not stored yet, if any."""
        return self._credential[0] if self._credential else ""

    @property
    def unmoved(self) -> list[str]:
        """The variables that say something which the service cannot find elsewhere."""
        return list(filter(None, [self.credential_variable, *(setting.variable for setting in self._settings)]))

    def obstacle(self) -> str:
        """Why not everything can be moved, and what to do. Empty if it can."""
        daemons = (running_status() or {}).get("environment", {})
        for name in daemons:
            if name.upper() in (*CREDENTIAL_VARIABLES, *PROXY_VARIABLES) and not os.environ.get(name):
                return f"The running daemon has {name}, and this shell has not. Set it here, or run `cursord restart`."
        if self._credential and self._login.keys() & {"api_key", "refresh_token"}:
            return f"{self.credential_variable} is not your stored login. Unset it, or run `cursord logout`."
        return ""

    def describe_settings(self) -> None:
        for setting in self._settings:
            place = f"`{setting.key}` under [{setting.section}] in {self._path}"
            tell(f"The service will not inherit {setting.variable}, so that becomes {place}.")

    def describe_credential(self) -> None:
        if self._credential:
            if self._needs_notice:
                show_notice(NOTICE)
            place = Path(paths.state_dir(), LOGIN_FILE)
            tell(f"The service will not inherit {self.credential_variable}, so that is stored in {place}.")

    def store_credential(self) -> None:
        """Call it only after `describe_credential`, which shows the notice that a stored login needs."""
        if self._credential:
            secret = self._credential[1]
            method: LoginRequest = {"accessToken": secret} if claims(secret) else {"apiKey": secret}
            Client().login({**method, "noticeAccepted": True, "channel": self._channel})

    def store_settings(self) -> None:
        if any(setting.key == "proxy" for setting in self._settings) and self._path.exists():
            self._path.chmod(0o600)  # The proxy's URL may hold a password.
        config_change({f"{each.section}.{each.key}": each.value for each in self._settings}).apply()
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            write_whole(Path(paths.http_key_file()), key)


def _settings(config: Config) -> list[Setting]:
    settings = []
    if not config.network.proxy and (name := _proxy_in_force()):
        settings.append(Setting(name, "network", "proxy", os.environ[name].strip()))
    bundle = os.path.expanduser(os.environ.get("SSL_CERT_FILE", ""))
    if os.path.isfile(bundle):
        ca_files = dict.fromkeys([*config.network.ca_files, os.path.abspath(bundle)])
        settings.append(Setting("SSL_CERT_FILE", "network", "ca_files", tuple(ca_files)))
    if version := os.environ.get("CURSOR_CLIENT_VERSION", "").strip():
        settings.append(Setting("CURSOR_CLIENT_VERSION", "network", "client_version", version))
    if (port := os.environ.get("CURSORD_HTTP_PORT", "")).isdecimal():
        settings.append(Setting("CURSORD_HTTP_PORT", "http", "port", int(port)))
    elif os.environ.get(KEY_VARIABLE) and not config.http:
        settings.append(Setting(KEY_VARIABLE, "http", "port", HttpConfig().port))
    return [each for each in settings if getattr(getattr(config, each.section), each.key, None) != each.value]


def _proxy_in_force() -> str:
    """The variable that names the proxy for Cursor's API host. The config's proxy has no exceptions to move with it."""
    api = Origin.parse(os.environ.get("CURSOR_API_BASE_URL") or API_HOST)
    name = proxy_variable("https", os.environ)
    if not (api and name) or in_no_proxy(api, os.environ):
        return ""
    proxy = Proxy.parse(os.environ[name], name)
    return "" if api.is_loopback and not proxy.origin.is_loopback else name  # The daemon refuses that pair.
