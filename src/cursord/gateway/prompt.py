"""A request, split into what came before and what is new."""

import hashlib
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cursord.api.attachments import spoken_by
from cursord.api.histories import paired
from cursord.api.messages import Image, Message, Notice, StartTurnRequest
from cursord.gateway import call_ids
from cursord.gateway.errors import invalid
from cursord.gateway.host import Evidence, Host, HostResult
from cursord.gateway.hosts import recognise
from cursord.gateway.request import Entry, Request
from cursord.gateway.requirements import Requirements

CONVERSATION_HEADERS = ("x-session-id", "x-session-affinity", "session_id", "session-id")
PLAIN_ID = re.compile(r"[\w.-]{1,100}", re.ASCII)
# A tool message cannot hold an image, so hosts send those in a user message that opens like this.
ATTACHMENTS = re.compile(r"Attached (media|image\(s\)) from tool result:")
SHOWS_AN_IMAGE = re.compile(r"image (read|file)|attached image", re.IGNORECASE)
ASIDES = ("title", "compaction")


@dataclass(frozen=True, kw_only=True)
class Prompt:
    host: Host
    conversation: str  # The host's id for the chat, fit for a session's name. Empty if it gave none.
    fingerprint: str  # The same for a retry.
    aside: bool  # For a title or a summary, and no part of any chat.
    has_tools: bool
    settings: StartTurnRequest
    history: list[Message]
    message: Message | None  # The user's new one.
    batch: Sequence[str]  # Our ids of the calls whose results end the history.
    results: Mapping[str, HostResult]  # All of the history's, by the host's ids.
    characters: int
    requirements: Requirements
    streams: bool
    notices: Sequence[Notice]  # For the start of a turn.

    @property
    def chat(self) -> str:
        """The name of its session, or the start of it."""
        return "-".join(filter(None, (self.host.name, self.conversation)))

    def turn(self, session: str, *, as_history: bool = False) -> StartTurnRequest:
        """With `as_history`, for a session that has the new message already."""
        turn: StartTurnRequest = {**self.settings, "session": session, "history": self.history}
        if self.message and as_history:
            turn["history"] = [*self.history, self.message]
        elif self.message:
            turn["text"], turn["images"] = self.message.get("text", ""), self.message.get("images", [])
        return turn

    def correction(self, session: str, text: str) -> StartTurnRequest:
        return {**self.settings, "session": session, "text": text, "corrects": True, "ownsHistory": False}

    def with_ids(self, whole: Mapping[str, str]) -> "Prompt":
        """With these ids in the place of those that the host has cut short."""
        results = {whole.get(call_id, call_id): result for call_id, result in self.results.items()}
        return replace(self, batch=[whole.get(call_id, call_id) for call_id in self.batch], results=results)


def prepare(request: Request, *, native_tools: bool) -> Prompt:
    entries = _folded(request.entries)
    native_tools = native_tools and not request.tools_forced
    user_parts = [entry.parts for entry in entries if entry.role == "user"]
    host = recognise(Evidence(request.headers, request.system, user_parts, request.tools, native_tools))
    history = paired(message for entry in entries if len(message := _message(entry, host)) > 1)
    if not history:
        raise invalid("`messages` has nothing to answer. Add a user message with some text.")
    # The further pages of a file are read for an edit, and never reach the model.
    seen = (message for message in history if not call_ids.is_later_step(message.get("callId", "")))
    characters = len(request.system) + sum(len(message.get("text", "")) for message in seen)
    characters += sum(len(str(call)) for entry in entries for call in entry.calls) + len(str(request.tools))
    new = history.pop() if history[-1]["role"] == "user" else None
    answered = itertools.takewhile(lambda earlier: earlier["role"] == "tool", reversed(history))
    has_tools = bool(request.tools) or request.tools_forced
    opens = not any(entry.role == "assistant" for entry in entries)
    aside = request.purpose in ASIDES or (host.known and opens and not has_tools)
    conversation = _conversation(request, host)
    return Prompt(
        host=host,
        conversation=conversation,
        fingerprint=_digest(f"{host.name} {conversation} {request.digest}"),
        aside=aside,
        has_tools=has_tools,
        settings=_settings(request, host, aside=aside, native_tools=native_tools),
        history=history,
        message=new,
        batch=list(dict.fromkeys(call_ids.ours(result.get("callId", "")) for result in answered)),
        results={
            message["callId"]: HostResult(message.get("text", ""), message.get("images", ()))
            for message in history
            if message["role"] == "tool"
        },
        characters=characters,
        requirements=request.requirements,
        streams=request.streams,
        notices=[{"code": "LEFT_OUT", "text": text} for text in _unusable_tools(request)],
    )


def _settings(request: Request, host: Host, *, aside: bool, native_tools: bool) -> StartTurnRequest:
    system = (request.system, *request.requirements.instructions(), *_unusable_tools(request), host.guidance)
    return {
        "model": request.model,
        "modelOptions": request.options,
        "system": "\n\n".join(filter(None, system)),
        "cwd": host.cwd,
        "mode": host.mode,
        "project": host.project,
        "tools": list(host.tools),
        "capabilities": list(host.capabilities),
        "hideNativeTools": not native_tools,
        "replacements": dict(host.replacements),
        "host": host.name,
        "retention": "THROW_AWAY" if aside else "EXPIRE",
        "ownsHistory": True,
        "compactsHistory": host.known,
        "batches": True,
        "trims": bool(request.requirements.stop),
    }


def _unusable_tools(request: Request) -> list[str]:
    names = ", ".join(map(repr, request.unusable_tools[:20]))
    return [f"These tools were left out, as Cursor takes only functions: {names}."] if names else []


def _conversation(request: Request, host: Host) -> str:
    """A coding agent's cache key is its chat's id. Other programs give one key to all chats that open alike."""
    given = next(filter(None, map(request.headers.get, CONVERSATION_HEADERS)), request.cache_key if host.known else "")
    return given if not given or PLAIN_ID.fullmatch(given) else _digest(given)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _folded(entries: Sequence[Entry]) -> list[Entry]:
    """Give tool results their images back, and make one message of all that was said while the tools ran."""
    folded: list[Entry] = []
    results: list[Entry] = []
    for entry in entries:
        if entry.role == "assistant":
            results = []
        elif entry.role == "tool":
            results.append(entry)
        elif results and entry.parts and ATTACHMENTS.match(entry.parts[0]):
            _attach(entry.images, results)
            continue
        elif results and folded[-1].role == "user" and folded[-1].speaker == entry.speaker:
            folded[-1].parts += entry.parts
            folded[-1].images += entry.images
            continue
        folded.append(entry)
    return folded


def _attach(images: Sequence[Image], results: Sequence[Entry]) -> None:
    """Nothing says which result an image is from, but they come in the same order."""
    takers = [result for result in results if result.parts and SHOWS_AN_IMAGE.search(result.parts[0][:200])] or results
    for index, image in enumerate(images):
        takers[min(index, len(takers) - 1)].images.append(image)


def _message(entry: Entry, host: Host) -> Message:
    message: Message = {"role": entry.role}
    text = host.spoken(entry.parts) if entry.role == "user" else "\n".join(entry.parts)
    if text.strip() or (text and entry.role == "tool"):
        message["text"] = spoken_by(entry.speaker, text)
    if entry.images:
        message["images"] = entry.images
    if entry.calls:
        message["toolCalls"] = entry.calls
    if entry.role == "tool":
        message["callId"] = entry.call_id
    return message
