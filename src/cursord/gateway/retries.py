"""The requests that a host may be about to send again."""

import trio

from cursord.gateway.resuming import RETRY_SECONDS


class Retries:
    """Each session's latest request, if its answer may not have arrived."""

    def __init__(self) -> None:
        self._by_session: dict[str, tuple[str, float]] = {}  # The soonest to expire first.
        self._by_fingerprint: dict[str, list[str]] = {}  # Several chats can open with the same words.

    def expect(self, fingerprint: str, session: str) -> None:
        self.forget(session)
        self._by_session[session] = (fingerprint, trio.current_time() + RETRY_SECONDS)
        self._by_fingerprint.setdefault(fingerprint, []).append(session)

    def claim(self, fingerprint: str) -> str:
        """The session of the request that this one repeats, if any."""
        while oldest := next(iter(self._by_session), ""):
            if self._by_session[oldest][1] > trio.current_time():
                break
            self.forget(oldest)
        session = self._by_fingerprint.get(fingerprint, [""])[-1]
        self.forget(session)
        return session

    def forget(self, session: str) -> None:
        if expected := self._by_session.pop(session, None):
            sessions = self._by_fingerprint[expected[0]]
            sessions.remove(session)
            if not sessions:
                del self._by_fingerprint[expected[0]]
