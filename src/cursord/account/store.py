"""The credentials file, which holds the login of the direct channels and the key of the SDK's."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import trio

from cursord.account import files
from cursord.account.credentials import Login
from cursord.api.credentials import LOGIN_FILE


class SdkKey(msgspec.Struct, frozen=True, omit_defaults=True):
    api_key: str
    email: str = ""
    expires_at: float | None = None  # Known only of a key that the SDK's browser login made.

    def __repr__(self) -> str:
        return "SdkKey(...)"


class StoredSignIn(msgspec.Struct, frozen=True, omit_defaults=True):
    notice_accepted: bool = False
    borrow: bool | None = None
    login: Login | None = None
    sdk: SdkKey | None = None
    told_of_sdk_privacy: bool = False


class CredentialStore:
    """The file's only writer. `stored` is its content."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / LOGIN_FILE
        self._saving = trio.Lock()
        self.stored = files.load(self._path, StoredSignIn) or StoredSignIn()

    async def update(self, **changes: object) -> None:
        """Raises STORAGE, and then nothing has changed."""
        async with self._saving:
            stored = msgspec.structs.replace(self.stored, **changes)
            await files.save(self._path, stored)
            self.stored = stored

    async def update_if_possible(self, still_wanted: Callable[[], bool] = lambda: True, **changes: object) -> None:
        """For a change that is worth having even if only in memory."""
        async with self._saving:
            if still_wanted():
                self.stored = msgspec.structs.replace(self.stored, **changes)
                await files.save_if_possible(self._path, self.stored)
