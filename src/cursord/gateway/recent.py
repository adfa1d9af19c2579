"""All that the gateway keeps in memory: which request a session is answering, and which answers may not have come."""

import math
from typing import NamedTuple

import trio

from cursord.api.errors import Code, CursordError

RETRY_SECONDS = 300  # Longer than any host goes on retrying.


class RequestSlot:
    """A session answers one request at a time, the newest. `holder` is that request's cancel scope."""

    def __init__(self) -> None:
        self.changing = trio.Lock()
        self.holder = trio.CancelScope()
        self.is_answering = False
        self.response_ended: trio.Event | None = None  # The latest response's, which outlasts its turn.
        self._arrived = -math.inf

    def take(self, arrived: float) -> trio.CancelScope:
        """Cancels the request that held the slot. Raises ABORTED if that one arrived later."""
        if arrived < self._arrived:  # A large request that the host gave up can take longer to read than its retry.
            raise superseded()
        self.holder.cancel()
        self.holder = trio.CancelScope()
        self._arrived = arrived
        return self.holder


class RecentRequest(NamedTuple):
    session: str
    retry_key: str
    expires_at: float
    ended_in_outage: bool


class RecentRequests:
    """At most one request of each session, remembered for as long as a host might send it again."""

    def __init__(self) -> None:
        self._by_session: dict[str, RecentRequest] = {}  # The soonest to expire comes first.
        self._sessions_by_key: dict[str, list[str]] = {}  # Several chats can open with the same words.

    def add(self, session: str, retry_key: str, *, ended_in_outage: bool = False) -> None:
        self.forget(session)
        expires_at = trio.current_time() + RETRY_SECONDS
        self._by_session[session] = RecentRequest(session, retry_key, expires_at, ended_in_outage)
        self._sessions_by_key.setdefault(retry_key, []).append(session)

    def pop(self, retry_key: str) -> RecentRequest | None:
        """Removes and returns the latest request with this key."""
        while oldest := next(iter(self._by_session.values()), None):
            if oldest.expires_at > trio.current_time():
                break
            self.forget(oldest.session)
        sessions = self._sessions_by_key.get(retry_key)
        return self.forget(sessions[-1]) if sessions else None

    def forget(self, session: str) -> RecentRequest | None:
        if request := self._by_session.pop(session, None):
            sessions = self._sessions_by_key[request.retry_key]
            sessions.remove(session)
            if not sessions:
                del self._sessions_by_key[request.retry_key]
        return request


def superseded() -> CursordError:
    return CursordError(Code.ABORTED, "A newer request for the same chat has taken this one's place.")
