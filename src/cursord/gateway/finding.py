"""Which session a request belongs to."""

import contextlib
import secrets
import time
import weakref
from collections.abc import AsyncIterator

import trio

from cursord.api.errors import CursordError
from cursord.gateway import call_ids
from cursord.gateway.prompt import Prompt
from cursord.gateway.resuming import RETRY_SECONDS
from cursord.service import Service

RECENT_SESSIONS = 200  # How many are looked at for answers that a restart cut off.


class Finder:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._searches: weakref.WeakValueDictionary[str, trio.Lock] = weakref.WeakValueDictionary()

    async def complete_ids(self, prompt: Prompt) -> Prompt:
        """Give back their ends to the ids of open calls that the host has cut short."""
        cut = list(filter(call_ids.CUT.fullmatch, prompt.batch))
        if not (cut and (maker := await self._maker_of(cut[0]))):
            return prompt
        calls = (await self._service.get_session({"session": maker})).get("openCalls", [])
        # A built-in call takes several steps, and the step's number was at the end.
        ids = [call["id"] for call in calls if not call.get("builtin")]
        return prompt.with_ids({start: whole for start in cut for whole in ids if whole.startswith(start)})

    @contextlib.asynccontextmanager
    async def session_for(self, prompt: Prompt) -> AsyncIterator[str]:
        """Start the turn inside the block. Until then, another chat with the same history would find this session."""
        if name := await self._by_ids(prompt):
            yield name
        elif prompt.aside or not (prompt.history and prompt.message):
            yield _fresh_name(prompt)
        else:
            async with self._searches.setdefault(prompt.history[0].get("text", "").strip(), trio.Lock()):
                yield await self._by_history(prompt) or _fresh_name(prompt)

    async def cut_off(self) -> list[tuple[str, str]]:
        """The fingerprints and sessions of the opening requests that the last daemon was still answering."""
        found = []
        with contextlib.suppress(CursordError):  # Their retries then start afresh.
            for session in (await self._service.list_sessions({"limit": RECENT_SESSIONS})).get("sessions", []):
                name, age = session["session"], time.time() - session["usedAt"]
                if "status" not in session and age < RETRY_SECONDS and name.count("-") > 1:
                    first, *later = (await self._service.get_journal({"session": name}))["turns"]
                    if not (later or first.get("toolCalls")):
                        found.append((name.split("-")[-2], name))
        return found

    async def _by_ids(self, prompt: Prompt) -> str:
        """A request with no tools may be about a chat and no part of it, whatever ids it has."""
        if prompt.aside or (prompt.message and not prompt.has_tools):
            return ""
        maker = await self._maker_of(next(filter(call_ids.awaits_result, prompt.batch), ""))
        if not (prompt.conversation and prompt.has_tools):
            return maker
        if maker and maker != prompt.chat:  # A fork has the other chat's call ids, but not one that is still open.
            open_calls = (await self._service.get_session({"session": maker})).get("openCalls", [])
            if any(call["id"] in prompt.batch for call in open_calls):
                return maker
        return prompt.chat

    async def _by_history(self, prompt: Prompt) -> str:
        found = await self._service.find_session(
            {"history": prompt.history, "host": prompt.host.name, "system": prompt.settings["system"]}
        )
        name = found.get("session")
        if not name or (prompt.conversation and not name.startswith(f"{prompt.chat}-")):
            return ""
        # Two chats can say the same and differ in what their tools returned, which only the call ids tell.
        last_call = next(filter(call_ids.awaits_result, reversed(list(prompt.results))), "")
        maker = await self._maker_of(call_ids.ours(last_call))
        if maker in ("", name):
            return name
        messages = (await self._service.get_session({"session": name, "transcript": True})).get("messages", [])
        if any(message.get("callId", "").startswith(last_call) for message in messages):
            return name  # It was forked from the maker.
        return maker if "status" in await self._service.get_session({"session": maker}) else ""

    async def _maker_of(self, call_id: str) -> str:
        return call_id and (await self._service.find_session({"callId": call_id})).get("session", "")


def _fresh_name(prompt: Prompt) -> str:
    """The fingerprint is in it so that a retry finds it after a restart."""
    return f"{prompt.chat}-{prompt.fingerprint}-{secrets.token_hex(4)}"
