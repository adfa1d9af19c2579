"""The sign-in dialogue, with the notices that come before it."""

import argparse
import contextlib
import getpass
import json
import os
import sys
import textwrap
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TextIO

from cursord.api import paths, sdk, system
from cursord.api.arguments import Parser
from cursord.api.credentials import CREDENTIAL_VARIABLES, LOGIN_FILE, environment_credential
from cursord.api.errors import Code, CursordError
from cursord.api.messages import AccountStatus, LoginRequest, Status
from cursord.api.text import safe
from cursord.cli.terminal import LONGEST_ANSWER, is_yes, tell
from cursord.client import Client

NOTICE = (
    "cursord is unofficial, and its direct channels speak Cursor's private protocol. Cursor's terms restrict reverse "
    "engineering, and its staff are reported to have said that clients of these endpoints can get an account banned. "
    "Use them with your own account only, and at your own risk."
)
SDK_NOTICE = (
    "cursord is unofficial, but this way it reaches Cursor only through Cursor's published SDK. That needs Node 22.13 "
    "or later, an npm package under Cursor's licence and an API key. You lose proxies, your plan's figures, web search "
    "and background commands, and a subagent that Cursor starts cannot be refused. The SDK sends Cursor telemetry that "
    "cannot be switched off, with each prompt's length and hash. Privacy mode follows your Cursor account."
)


class LoginDialogue:
    """Asks on stderr, and reads the answers from a terminal or a pipe."""

    def __init__(self, answers: TextIO, links: TextIO, channel: str = "") -> None:
        self._client = Client()
        self._answers = answers
        self._links = links
        self._named_channel = channel

    @cached_property
    def _daemon(self) -> Status:
        return self._client.get_status()

    @property
    def status(self) -> AccountStatus:
        """Of the default channel's account, when it was first asked for."""
        return self._daemon.get("account", {})

    @property
    def _channel(self) -> str:
        return self._named_channel or self._daemon.get("channel", "")

    def for_sdk(self) -> "LoginDialogue":
        return LoginDialogue(self._answers, self._links, sdk.CHANNEL)

    def consent(self, *, offers_sdk: bool) -> Literal["yes", "no", "sdk"]:
        """Whether the user takes this channel, or would have the SDK instead. A script's `yes` is always the former."""
        if self._channel == sdk.CHANNEL:
            show_notice(SDK_NOTICE)
            return "yes"
        if self.status.get("noticeAccepted"):
            return "yes"
        if not offers_sdk or self._named_channel or self._channel != "agent":
            show_notice(NOTICE)
            return "yes" if self._ask("Type yes to go on: ").lower() == "yes" else "no"
        tell("There are two ways to Cursor.\n\n1. Through Cursor's SDK (recommended)", "bold")
        show_notice(SDK_NOTICE)
        tell("\n2. Directly, with every feature, no Node and no telemetry", "bold")
        show_notice(NOTICE)
        answer = self._ask("\nType yes to accept that risk and go directly, or sdk for the SDK: ").lower()
        return "sdk" if answer in ("sdk", "1") else "yes" if answer in ("yes", "2") else "no"

    def with_browser(self) -> AccountStatus:
        pending = self._client.start_login({"channel": self._named_channel, "noticeAccepted": True})
        tell("Open this address in a browser, on this machine or any other, and approve the sign-in:")
        print(safe(pending["url"]), file=self._links, flush=True)
        if self._answers.isatty() and has_desktop():
            import webbrowser

            webbrowser.open(pending["url"])
        tell("Waiting for your approval. Ctrl-C gives up.", "dim")
        return self._login({"loginId": pending["loginId"]})

    def with_api_key(self) -> AccountStatus:
        key = getpass.getpass("API key (not shown): ") if self._answers.isatty() else self._read()
        if key.lower() == "yes":  # A script answers the notice whether or not it is shown.
            key = self._read()
        return self._login({"apiKey": key})

    def by_borrowing(self, consent: bool = True) -> AccountStatus:
        return self._login({"borrow": consent})

    def by_choice(self) -> AccountStatus | None:
        if self._channel != sdk.CHANNEL and "borrow" not in self.status:
            answer = self._ask("Use the login of your Cursor CLI or IDE? cursord would only read it. [y/N] ")
            consent = is_yes(answer)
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

    def _login(self, way: LoginRequest) -> AccountStatus:
        request: LoginRequest = {**way, "channel": self._named_channel, "noticeAccepted": True}
        return self._client.login(request, timeout=None)  # The daemon bounds the wait.

    def _ask(self, question: str) -> str:
        print(question, end="", file=sys.stderr, flush=True)
        answer = self._read()
        if not self._answers.isatty():
            print(file=sys.stderr)
        return answer

    def _read(self) -> str:
        return self._answers.readline(LONGEST_ANSWER).strip()


def parse_without_echo(parser: Parser, argv: list[str]) -> argparse.Namespace:
    """argparse would print the arguments that it does not know, and one may be a key."""
    arguments, extra = parser.parse_known_args(argv)
    if extra:
        parser.error("unknown argument; an API key goes on standard input, where `ps` and shell history cannot see it")
    return arguments


def show_notice(notice: str) -> None:
    tell(textwrap.fill(notice, 100), "yellow")


def stored_credentials() -> Any:
    """What the daemon has stored, read without it. Empty if that is nothing, or cannot be read."""
    with contextlib.suppress(OSError, ValueError):
        return json.loads(Path(paths.state_dir(), LOGIN_FILE).read_bytes())
    return {}


def mention_sdk_key() -> None:
    """Before the stored credentials are forgotten."""
    match stored_credentials():
        case {"sdk": {"expires_at": _}}:
            tell("The API key that the SDK's login made works until it expires. Revoke it at cursor.com/dashboard.")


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


def has_desktop() -> bool:
    """Elsewhere `webbrowser` would start a text browser in this terminal, or a window that nobody sees."""
    return system.local.has_desktop() and "SSH_CONNECTION" not in os.environ
