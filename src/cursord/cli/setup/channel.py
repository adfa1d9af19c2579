"""Choosing the way to Cursor: `cursord setup sdk`, and the sign-in that first offers it."""

import contextlib
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

import tomlkit

from cursord.api import paths, pidfile, sdk
from cursord.api.credentials import CREDENTIAL_VARIABLES, credential_digest, environment_api_key, environment_credential
from cursord.api.errors import Code, CursordError
from cursord.api.messages import AccountStatus
from cursord.cli.config_edits import config_change
from cursord.cli.lifecycle import running_status, stop_daemon
from cursord.cli.login import NOTICE, SDK_NOTICE, LoginDialogue, announce, show_notice
from cursord.cli.service import file_errors_explained
from cursord.cli.settings_files import edited
from cursord.cli.setup import npm
from cursord.cli.terminal import agrees, tell
from cursord.client import Client
from cursord.config import load_config
from cursord.config.sdk import installed_version


def setup_sdk(*, asks: bool, with_api_key: bool) -> None:
    show_notice(SDK_NOTICE)
    if asks and not agrees("Use Cursor's SDK?"):
        raise CursordError(Code.ABORTED, "Nothing was changed.")
    _change_to_sdk(LoginDialogue(sys.stdin, sys.stdout, sdk.CHANNEL), with_api_key=with_api_key, asks=asks)


def remove_sdk(*, asks: bool) -> None:
    path = Path(paths.config_file())
    is_default = load_config(path).turns.channel == sdk.CHANNEL
    if is_default:
        tell("Without the SDK, new sessions go to Cursor directly. An old one moves with `--channel agent`.")
        show_notice(NOTICE)
        if asks and not agrees("Go on?", default=False):
            raise CursordError(Code.ABORTED, "Nothing was changed.")

    def edit(text: str) -> str:
        document = tomlkit.parse(text)
        document.pop("sdk", None)
        if is_default:
            document["turns"].pop("channel")
        return document.as_string()

    edited(path, edit).apply()
    stop_daemon()
    if folder := npm.own_folder():
        with file_errors_explained():
            shutil.rmtree(folder)
        tell(f"Removed {folder}")


def sign_in(dialogue: LoginDialogue, way: str) -> AccountStatus | None:
    """`way` is browser, key, borrow, or empty to ask. None if the user declines."""
    consent = dialogue.consent(offers_sdk=way != "borrow")
    if consent == "sdk":
        return _change_to_sdk(dialogue.for_sdk(), with_api_key=way == "key", asks=not way)
    if consent == "no":
        return None
    ways = {"browser": dialogue.with_browser, "key": dialogue.with_api_key, "borrow": dialogue.by_borrowing}
    if status := ways.get(way, dialogue.by_choice)():
        announce(status)
    return status


def offer_sign_in() -> None:
    """Ask at the terminal, if a sign-in can help."""
    if environment_credential():
        return
    with contextlib.ExitStack() as stack:
        try:
            terminal = stack.enter_context(open("/dev/tty", errors="replace"))
        except OSError:
            return
        dialogue = LoginDialogue(terminal, sys.stderr)
        if dialogue.status.get("source") not in CREDENTIAL_VARIABLES:
            tell("You need to sign in to Cursor first.", "bold")
            sign_in(dialogue, "")


def _change_to_sdk(dialogue: LoginDialogue, *, with_api_key: bool, asks: bool) -> AccountStatus:
    """The default changes last, so a user who has a working channel keeps it until the SDK has reached Cursor."""
    config = load_config()
    if running_status() and not pidfile.home_is_locked():
        message = "The daemon runs on another machine or home. Run `cursord setup sdk` there."
        raise CursordError(Code.BAD_CONFIG, message)
    if config.account.on_demand == "refuse":
        raise CursordError(Code.BAD_CONFIG, sdk.NO_ON_DEMAND_GUARD)
    node = npm.find_node(config.sdk.node)
    folder = config.sdk.folder(os.environ)
    if installed_version(folder) != sdk.VERSION:
        with file_errors_explained():
            folder = npm.install(node)
    _configure({"sdk.dir": str(folder), "sdk.node": str(node.path)})
    if with_api_key or not _is_signed_in():
        status = dialogue.with_api_key() if with_api_key else dialogue.by_choice() if asks else dialogue.with_browser()
        if not status:
            raise CursordError(Code.NOT_SIGNED_IN, "Not signed in. Run `cursord setup sdk` to try again.")
        announce(status)
    _configure({"turns.channel": sdk.CHANNEL})
    status = Client().get_status()["account"]
    tell(f"Turns now go through Cursor's SDK. Its credential: {status.get('source')}.", "green")
    return status


def _is_signed_in() -> bool:
    """Raises if the SDK cannot run or cannot reach Cursor, since a sign-in would then fail too."""
    try:
        Client().list_models({"channel": sdk.CHANNEL, "refresh": True, "credentialDigest": credential_digest()})
    except CursordError as error:
        if error.code is not Code.NOT_SIGNED_IN or environment_api_key():  # No login can take that key's place.
            raise
        return False
    return True


def _configure(values: Mapping[str, str]) -> None:
    """The next call starts a daemon that has them."""
    config_change(values).apply()
    stop_daemon()
