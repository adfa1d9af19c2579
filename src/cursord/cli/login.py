"""The sign-in dialogue, for `cursord login` and for a first `cursord run`."""

import contextlib
import getpass
import json
import os
import sys
import textwrap
from pathlib import Path
from typing import Any, TextIO

from cursord.api import paths, system
from cursord.api.credentials import CREDENTIAL_VARIABLES, LOGIN_FILE, environment_credential
from cursord.api.errors import Code, CursordError
from cursord.api.messages import AccountStatus
from cursord.cli.terminal import safe, tell
from cursord.client import Client

NOTICE = (
    "cursord is unofficial, and speaks Cursor's private protocol. Cursor's terms restrict reverse engineering, and its "
    "staff are reported to have said that clients of these endpoints can get an account banned. The supported ways in "
    "are Cursor's own CLI, ACP agent and SDK. Use cursord with your own account only, and at your own risk."
)
LONGEST_ANSWER = 16_384


class Dialogue:
    """Asks on stderr, and reads the answers from a terminal or a pipe."""

    def __init__(self, answers: TextIO, links: TextIO) -> None:
        self._client = Client()
        self._answers = answers
        self._links = links
        self.status = self._client.get_status().get("account", {})

    def accept_notice(self) -> bool:
        if self.status.get("noticeAccepted"):
            return True
        show_notice()
        return self._ask("Type yes to go on: ").lower() == "yes"

    def with_browser(self) -> AccountStatus:
        pending = self._client.start_login({"noticeAccepted": True})
        tell("Open this address in a browser, on this machine or any other, and approve the sign-in:")
        print(safe(pending["url"]), file=self._links, flush=True)
        if self._answers.isatty() and _has_desktop():
            import webbrowser

            webbrowser.open(pending["url"])
        tell("Waiting for your approval. Ctrl-C gives up.", "dim")
        return self._client.login({"loginId": pending["loginId"]}, timeout=None)  # The daemon bounds the wait.

    def with_api_key(self) -> AccountStatus:
        key = getpass.getpass("API key (not shown): ") if self._answers.isatty() else self._read()
        if key.lower() == "yes":  # A script answers the notice whether or not it is shown.
            key = self._read()
        return self._client.login({"apiKey": key, "noticeAccepted": True})

    def by_borrowing(self, consent: bool = True) -> AccountStatus:
        return self._client.login({"borrow": consent, "noticeAccepted": True})

    def by_choice(self) -> AccountStatus | None:
        if "borrow" not in self.status:
            answer = self._ask("Use the login of your Cursor CLI or IDE? cursord would only read it. [y/N] ")
            consent = answer.lower() in ("y", "yes")
            try:
                status = self.by_borrowing(consent)
                if consent:
                    return status
            except CursordError as error:
                if error.code is not Code.LOGIN_FAILED:
                    raise
                tell("No live login was found there.")
        way = self._ask("Sign in with a [b]rowser or an API [k]ey? [B/k] ").lower()[:1]
        if way == "k":
            return self.with_api_key()
        return self.with_browser() if way in ("", "b") else None

    def _ask(self, question: str) -> str:
        print(question, end="", file=sys.stderr, flush=True)
        answer = self._read()
        if not self._answers.isatty():
            print(file=sys.stderr)
        return answer

    def _read(self) -> str:
        return self._answers.readline(LONGEST_ANSWER).strip()


def show_notice() -> None:
    tell(textwrap.fill(NOTICE, 100), "yellow")


def stored_credentials() -> Any:
    """What the daemon has stored, read without it. Empty if that is nothing, or cannot be read."""
    with contextlib.suppress(OSError, ValueError):
        return json.loads(Path(paths.state_dir(), LOGIN_FILE).read_bytes())
    return {}


def offer_sign_in() -> bool:
    """Ask at the terminal, if a sign-in can help. True once the user is signed in."""
    if environment_credential():
        return False
    with contextlib.ExitStack() as stack:
        try:
            terminal = stack.enter_context(open("/dev/tty", errors="replace"))
        except OSError:
            return False
        dialogue = Dialogue(terminal, sys.stderr)
        if dialogue.status.get("source") in CREDENTIAL_VARIABLES:
            return False
        tell("You need to sign in to Cursor first.", "bold")
        status = dialogue.by_choice() if dialogue.accept_notice() else None
    if status:
        announce(status)
    return bool(status)


def announce(status: AccountStatus) -> None:
    source = status.get("source", "")
    if source in CREDENTIAL_VARIABLES:
        tell(
            f"The login is saved, but the daemon's {source} comes first. Unset it and run `cursord restart`.", "yellow"
        )
        return
    who = f" as {status['email']}" if "email" in status else ""
    tell(f"Signed in{who}, by {source}.", "green")
    if found := environment_credential():
        tell(f"This shell also sets {found[0]}. Unset it, or turns from here may be refused.", "yellow")


def _has_desktop() -> bool:
    """Elsewhere `webbrowser` would start a text browser in this terminal, or a window that nobody sees."""
    return system.local.has_desktop() and "SSH_CONNECTION" not in os.environ
