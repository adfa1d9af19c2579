"""What the service's methods work with."""

from dataclasses import dataclass
from typing import Protocol

from cursord.account import Account
from cursord.api.messages import Status
from cursord.journal import Journal
from cursord.service.redaction import Redactor
from cursord.sessions import Sessions


class DaemonControl(Protocol):
    def status(self) -> Status:
        """The fields that describe the process."""

    def shutdown(self) -> None: ...


@dataclass(frozen=True)
class Base:
    sessions: Sessions
    journal: Journal
    account: Account
    daemon: DaemonControl
    redactor: Redactor
