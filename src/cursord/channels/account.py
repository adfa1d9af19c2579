"""What sessions and the service need of a channel's account. Sign-in, models and usage all differ by channel."""

from collections.abc import Mapping
from typing import Protocol

from cursord.account import Selection
from cursord.account.dashboard import BilledEvent
from cursord.api.errors import CursordError
from cursord.api.messages import (
    AccountStatus,
    LoginRequest,
    ModelList,
    ModelOptions,
    NetworkStatus,
    Notice,
    PendingLogin,
    StartLoginRequest,
    UsageReport,
)


class ChannelAccount(Protocol):
    """It reaches Cursor only in the way that its channel does. Methods that wait raise CursordError."""

    is_direct: bool
    """It uses Cursor's private endpoints, which nothing may do unasked for a user who has chosen otherwise."""

    # Sign-in

    async def start_login(self, request: StartLoginRequest) -> PendingLogin: ...

    async def login(self, request: LoginRequest) -> None: ...

    async def logout(self) -> None: ...

    def check_credential(self, digest: str) -> None:
        """Refuse a client whose environment holds a credential other than the one in use."""

    def secrets(self) -> list[str]:
        """Every credential that it holds, to be kept from the journal and the model."""

    async def identity(self) -> str:
        """A stable id, and no secret. A conversation is only ever continued under the id that began it."""

    # A turn, in order

    async def select(self, model: str, options: ModelOptions, remembered: Mapping[str, ModelOptions]) -> Selection: ...

    def admit(self, chosen: Selection) -> list[Notice]:
        """What a starting turn should be told. Raises if one of the user's guards forbids the turn."""

    def confirm(self, chosen: Selection) -> None:
        """A Run has produced output."""

    async def correct(self, error: CursordError, chosen: Selection) -> Selection | None:
        """Put right what Cursor objects to, if that can be done, and return what to ask for next."""

    async def explain(self, error: CursordError, chosen: Selection) -> CursordError:
        """A turn's final error, with what only the account can add."""

    # Reports

    async def list_models(self, *, with_hidden: bool, refresh: bool, only: str = "") -> ModelList: ...

    async def plan_usage(self) -> UsageReport: ...

    async def billed_events(self, account: str, since: float, until: float) -> list[BilledEvent]: ...

    def status(self) -> AccountStatus:
        """Sends nothing."""

    def network_status(self) -> NetworkStatus:
        """Sends nothing."""
