"""What the service's methods work with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from cursord.account import Account
from cursord.api.messages import Status
from cursord.channels.base import Channel
from cursord.journal import Journal
from cursord.service.redaction import Redactor
from cursord.sessions.registry import Sessions


class DaemonControl(Protocol):
    def status(self) -> Status:
        """The fields that describe the process."""

    def shutdown(self) -> None: ...


@dataclass(frozen=True)
class Base:
    sessions: Sessions
    journal: Journal
    channels: Mapping[str, Channel]
    default_channel: str
    daemon: DaemonControl
    redactor: Redactor

    @property
    def account(self) -> Account:
        """That of the channel on which new sessions start."""
        return self.channels[self.default_channel].account
