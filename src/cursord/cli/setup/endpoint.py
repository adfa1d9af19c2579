"""Switching the HTTP endpoint on, at a port that stays the same, and checking that it answers."""

import http.client
import os
import socket
from urllib.parse import urlsplit

from cursord.api import picker
from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.supervisors import installed_supervisor
from cursord.cli.config_edits import config_change
from cursord.cli.key import key_for
from cursord.cli.lifecycle import restart
from cursord.cli.service import install_service
from cursord.cli.settings_files import SettingsChange
from cursord.cli.setup.hosts import EndpointInfo
from cursord.client import Client
from cursord.config import load_config
from cursord.config.daemon import HttpConfig

PORTS_TRIED = 100  # Upwards from the default, and so below the range that the system lends to outgoing connections.
CHECK_SECONDS = 30  # The answer may wait for Cursor's model list.


def planned() -> tuple[str, SettingsChange]:
    """The endpoint's URL, and the change to config.toml that fixes it there."""
    configured = load_config().http
    served = Client().get_status().get("httpUrl", "")
    in_use = urlsplit(served).port
    match os.environ.get("CURSORD_HTTP_PORT", ""):
        case "0":
            message = "CURSORD_HTTP_PORT=0 takes a new port at every start, which no host could follow. Unset it."
            raise CursordError(Code.BAD_CONFIG, message)
        case asked if asked.isdecimal() and int(asked) < 2**16:
            port = int(asked)
        case _:
            port = (configured and configured.port) or in_use or _free_port()
    change = config_change({} if configured and configured.port == port else {"http.port": port})
    return served if in_use == port else f"http://127.0.0.1:{port}/v1", change


def offer(url: str, *, refresh: bool) -> EndpointInfo:
    listing = Client().list_models({"refresh": refresh, "credentialDigest": credential_digest()})
    if not listing.get("models"):
        raise CursordError(Code.BAD_CONFIG, "There are no models to add. Check `hidden_models` in config.toml.")
    return EndpointInfo(url, picker.entries(listing), listing.get("defaultModel") or "auto")


def switch_on(url: str, change: SettingsChange) -> None:
    change.apply()
    served = Client().get_status().get("httpUrl")
    if installed_supervisor() and (change or served != url):
        install_service()  # So that the supervisor holds the port.
    elif served != url:
        restart([])


def check(url: str) -> None:
    """As a host would, but never through a proxy, and only once the daemon says that the port is its own."""
    headers = {"Authorization": f"Bearer {key_for(url)}"}
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc, timeout=CHECK_SECONDS)
    try:
        connection.request("GET", f"{address.path}/models", headers=headers)
        status = connection.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        raise CursordError(Code.DAEMON_UNAVAILABLE, f"{url} did not answer: {error}. Run `cursord doctor`.") from None
    finally:
        connection.close()
    if status != http.HTTPStatus.OK:
        Client().list_models()  # If the account is the cause, this raises with the cure.
        message = f"{url}/models answered with status {status}. Run `cursord restart`, then `cursord doctor`."
        raise CursordError(Code.DAEMON_UNAVAILABLE, message)


def _free_port() -> int:
    first = HttpConfig().port
    for port in range(first, first + PORTS_TRIED):
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port
    raise CursordError(Code.BAD_CONFIG, f"No port near {first} is free. Give one under [http] in config.toml.")
