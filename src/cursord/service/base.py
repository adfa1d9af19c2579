"""What the service's methods work with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from cursord.api.messages import Status
from cursord.channels.account import ChannelAccount
from cursord.channels.base import Channel
from cursord.config import Config
from cursord.journal import Journal
from cursord.service.redaction import Redactor
from cursord.sessions.registry import Sessions


class DaemonControl(Protocol):
    """What the service may ask of the process that it runs in."""

    def status(self) -> Status:
        """The fields that describe the process."""

    def shutdown(self) -> None: ...


@dataclass(frozen=True)
class ServiceBase:
    """The parts of the daemon that every group of methods uses."""

    sessions: Sessions
    journal: Journal
    channels: Mapping[str, Channel]
    config: Config
    daemon: DaemonControl
    redactor: Redactor

    @property
    def account(self) -> ChannelAccount:
        """The account of the channel on which new sessions start."""
        return self.channels[self.config.turns.channel].account
