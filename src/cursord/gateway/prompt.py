"""A request, split into what came before and what is new."""

import hashlib
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

import msgspec

from cursord.api.attachments import spoken_by
from cursord.api.headers import FROM_SESSION_HEADER
from cursord.api.histories import paired
from cursord.api.messages import CarryOver, Image, Message, Notice, StartTurnRequest
from cursord.gateway import call_ids, usage
from cursord.gateway.errors import invalid
from cursord.gateway.host import ClientHints, Host, HostResult
from cursord.gateway.hosts import recognise
from cursord.gateway.request import HostMessage, HostRequest
from cursord.gateway.requirements import Requirements

CONVERSATION_HEADERS = ("x-session-id", "x-session-affinity", "session_id", "session-id", "x-claude-code-session-id")
FROM_SESSION = re.compile(r"(?P<name>[^;]+)(?:; *launch=(?P<launch>[\w.-]{1,100}))?", re.ASCII)
PLAIN_ID = re.compile(r"[\w.-]{1,100}", re.ASCII)
# A tool message cannot hold an image, so hosts send those in a user message that opens like this.
ATTACHMENTS = re.compile(r"Attached (media|image\(s\)|file\(s\)) from tool result:")
SHOWS_AN_IMAGE = re.compile(r"image (read|file)|attached image", re.IGNORECASE)
REMINDER = "<system-reminder>"  # How hosts mark their own words in a user message or a result.
SIDE_PURPOSES = ("title", "compaction")


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """A request as `matching` and `relay` need it: who sent it, what came before, and what is new."""

    host: Host
    conversation: str  # The host's id for the chat, fit for a session's name. Empty if it gave none.
    retry_key: str  # The same for a retry as for the request that it repeats.
    is_side_request: bool  # It asks for a title or a summary, and is no part of any chat.
    has_tools: bool
    settings: StartTurnRequest
    history: list[Message]
    message: Message | None  # The user's new message, unless the request ends with results.
    batch: Sequence[str]  # Our ids of the calls whose results end the history.
    results: Mapping[str, HostResult]  # Every result in the history, by the host's ids.
    estimated_tokens: int  # How much the model reads.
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
            turn["text"] = self.message.get("text", "")
            turn["images"] = self.message.get("images", [])
        return turn

    def correction(self, session: str, text: str) -> StartTurnRequest:
        return {**self.settings, "session": session, "text": text, "corrects": True, "ownsHistory": False}

    def without_effort(self) -> "Prompt":
        options = self.settings["modelOptions"].copy()
        options.pop("effort", None)
        return replace(self, settings={**self.settings, "modelOptions": options})

    def without_history(self) -> "Prompt":
        return replace(self, history=[], message=None, results={})

    def with_ids(self, whole: Mapping[str, str]) -> "Prompt":
        """With these ids in the place of those that the host has cut short."""
        results = {whole.get(call_id, call_id): result for call_id, result in self.results.items()}
        return replace(self, batch=[whole.get(call_id, call_id) for call_id in self.batch], results=results)


def prepare(request: HostRequest, *, native_tools: bool) -> Prompt:
    """Raises INVALID_ARGUMENT if the request has nothing to answer."""
    offer = request.offer
    messages = _folded(request.messages)
    hints = ClientHints(
        headers=request.headers,
        system=request.system,
        user_parts=[message.parts for message in messages if message.role == "user"],
        tools=offer.tools,
        native_tools=native_tools and not offer.forced,
        searches_web=offer.searches_web,
        system_parts=[part for message in messages if message.role == "system" for part in message.parts],
    )
    host = recognise(hints)
    native_tools = hints.native_tools and not host.hides_native_tools
    messages = [message for message in messages if not _is_invented(message, host)]
    messages = _joined(messages, host, joins_user_messages=request.joins_user_messages or host.joins_user_messages)
    converted = (_message(message, host) for message in messages)
    history = paired([message for message in converted if len(message) > 1])  # More than a role.
    if not history:
        raise invalid("The request has nothing to answer. Add a user message with some text.")
    estimated_tokens = _estimated_tokens(request, history)
    new = history.pop() if history[-1]["role"] == "user" else None
    answered = itertools.takewhile(lambda earlier: earlier["role"] == "tool", reversed(history))
    has_tools = bool(offer.tools) or offer.forced or host.is_turn
    opens = not any(message.role == "assistant" for message in messages)
    is_side_request = host.is_side_request or request.purpose in SIDE_PURPOSES
    is_side_request |= host.is_coding_agent and opens and not has_tools
    conversation = _conversation(request, host)
    return Prompt(
        host=host,
        conversation=conversation,
        retry_key=_digest(f"{host.name} {conversation} {request.digest}"),
        is_side_request=is_side_request,
        has_tools=has_tools,
        settings=_settings(request, host, is_side_request=is_side_request, native_tools=native_tools),
        history=history,
        message=new,
        batch=list(dict.fromkeys(call_ids.without_step(result.get("callId", "")) for result in answered)),
        results={
            message["callId"]: HostResult(message.get("text", ""), message.get("images", ()), "isError" in message)
            for message in history
            if message["role"] == "tool"
        },
        estimated_tokens=estimated_tokens,
        requirements=request.requirements,
        streams=request.streams,
        notices=[{"code": "LEFT_OUT", "text": text} for text in _unusable_tools(request)],
    )


def _estimated_tokens(request: HostRequest, history: Sequence[Message]) -> int:
    # The further pages of a file are read for an edit, and never reach the model.
    seen = [message for message in history if not ("callId" in message and call_ids.is_later_step(message["callId"]))]
    calls = [message["toolCalls"] for message in seen if "toolCalls" in message]
    text_bytes = len(request.system.encode()) + sum(len(message.get("text", "").encode()) for message in seen)
    text_bytes += len(msgspec.json.encode([calls, request.offer.tools]))
    return usage.estimate(text_bytes, [image for message in seen for image in message.get("images", ())])


def _settings(request: HostRequest, host: Host, *, is_side_request: bool, native_tools: bool) -> StartTurnRequest:
    system = (request.system, *request.requirements.instructions(), *_unusable_tools(request), host.guidance)
    settings: StartTurnRequest = {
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
        "retention": "THROW_AWAY" if is_side_request else "EXPIRE",
        "ownsHistory": True,
        "compactsHistory": host.is_coding_agent,
        "batches": True,
        "trims": bool(request.requirements.stop),
    }
    if FROM_SESSION_HEADER in request.headers and not (is_side_request or host.is_subagent):
        settings["carryOver"] = _carry_over(request.headers[FROM_SESSION_HEADER])
    return settings


def _carry_over(header: str) -> CarryOver:
    if not (found := FROM_SESSION.fullmatch(header)):
        raise invalid(f"`{FROM_SESSION_HEADER}` must be a session's name, percent-encoded, and perhaps `; launch=ID`.")
    return {"session": unquote(found["name"].rstrip().encode("latin-1")), "once": found["launch"] or ""}


def _unusable_tools(request: HostRequest) -> list[str]:
    names = ", ".join(map(repr, request.offer.unusable[:20]))
    return [f"These tools were left out, as Cursor takes only functions: {names}."] if names else []


def _conversation(request: HostRequest, host: Host) -> str:
    """A coding agent's cache key is its chat's id. Other programs give one key to all chats that open alike."""
    if host.has_parents_id:
        return ""
    ids = [host.conversation, *map(request.headers.get, CONVERSATION_HEADERS)]
    given = next(filter(None, ids), request.cache_key if host.is_coding_agent else "")
    return given if not given or PLAIN_ID.fullmatch(given) else _digest(given)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _folded(messages: Sequence[HostMessage]) -> list[HostMessage]:
    """Give tool results their images back, and make one message of all that was said while the tools ran."""
    folded: list[HostMessage] = []
    results: list[HostMessage] = []
    for message in messages:
        if message.role == "assistant":
            results = []
        elif message.role == "tool":
            results.append(message)
        elif message.role == "system":
            pass
        elif results and _carries_attachments(message, results):
            _attach(message.images, results)
            continue
        elif results and folded[-1].role == "user" and folded[-1].speaker == message.speaker:
            folded[-1].parts += message.parts
            folded[-1].images += message.images
            continue
        folded.append(message)
    return folded


def _is_invented(message: HostMessage, host: Host) -> bool:
    parts = message.parts
    return message.role == "assistant" and len(parts) == 1 and parts[0] in host.invented_answers and not message.calls


def _joined(messages: Sequence[HostMessage], host: Host, *, joins_user_messages: bool) -> list[HostMessage]:
    """Cursor has no system message in mid-history, so each becomes part of the user message or the result before it."""
    joined: list[HostMessage] = []
    for message in messages:
        last = joined[-1].role if joined else ""
        if message.role == "system":
            message = replace(message, role="user", parts=[*map(_as_reminder, message.parts)])
            # The result of a native tool's step is parsed, and must stay as the host's tool wrote it.
            joins = last == "user" or (last == "tool" and not host.capabilities)
        else:
            joins = joins_user_messages and message.role == last == "user" and not _follows_interruption(message, host)
        if joins:
            joined[-1].parts += message.parts
            joined[-1].images += message.images
        else:
            joined.append(message)
    return joined


def _follows_interruption(message: HostMessage, host: Host) -> bool:
    """The message before it began a turn of its own, although the host has kept nothing of the answer."""
    return bool(message.parts) and message.parts[0].startswith(host.interruption_marks)


def _as_reminder(text: str) -> str:
    return text if text.lstrip().startswith(REMINDER) else f"{REMINDER}\n{text}\n</system-reminder>"


def _carries_attachments(message: HostMessage, results: Sequence[HostMessage]) -> bool:
    """OpenCode 2 sends a tool's images with no words at all."""
    if message.parts:
        return bool(ATTACHMENTS.match(message.parts[0]))
    return any(result.parts == ["Image read successfully"] and not result.images for result in results)


def _attach(images: Sequence[Image], results: Sequence[HostMessage]) -> None:
    """Nothing says which result an image is from, but they come in the same order."""
    image_results = [
        result for result in results if result.parts and SHOWS_AN_IMAGE.search(result.parts[0][:200])
    ] or results
    for index, image in enumerate(images):
        image_results[min(index, len(image_results) - 1)].images.append(image)


def _message(given: HostMessage, host: Host) -> Message:
    message: Message = {"role": given.role}
    text = host.lasting_text(given.parts) if given.role == "user" else "\n".join(given.parts)
    if text.strip() or (text and given.role == "tool"):
        message["text"] = spoken_by(given.speaker, text)
    if given.images:
        message["images"] = given.images
    if given.calls:
        message["toolCalls"] = given.calls
    if given.role == "tool":
        message["callId"] = given.call_id
    if given.is_error:
        message["isError"] = True
    return message
