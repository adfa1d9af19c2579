"""A session's events, folded into what was said and done."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from cursord.api.errors import Code
from cursord.api.messages import Call, InteractionAnswer, Message, ToolResult, TurnEnded
from cursord.channels.tools import commands, listings
from cursord.journal.rows import EventRow
from cursord.sessions.state import ID_PREFIX

KINDS = (
    *("historyReplaced", "turnStarted", "steered", "text", "retracted", "summary"),
    *("toolCall", "toolResult", "interaction", "answer", "turnEnded"),
)
# A message that Cursor refuses for what it is would fail every later turn too, so it is left out of history.
POISONOUS = (Code.CONTEXT_TOO_LONG, Code.CONTENT_REFUSED, Code.LIMIT_EXCEEDED, Code.REFUSED)
CUT_OFF = {
    "CANCELLED": "(The user stopped the turn above before it was finished.)",
    "FAILED": "(An error cut off the turn above before it was finished.)",
}
# What hosts put around the user's own words.
HOST_TAG = re.compile(r"<(/?)(system-reminder|local-command-\w+|command-\w+|environment_context|INSTRUCTIONS)>")
HOST_HEADING = re.compile(r"\A# AGENTS\.md instructions[^\n]*")


@dataclass(slots=True)
class Exchange:
    """A user's message and all that answered it."""

    asked: Message
    seq: int = 0
    host: str = ""
    replies: list[Message] = field(default_factory=list)
    exact: bool = True  # Any client that saw it has these very replies.
    steer: bool = False
    corrects: bool = False  # It asks for the answer before it to be put right.
    carried: bool = False  # It is from another session, and the caller's history does not have it.
    poisonous: bool = False
    status: str = ""  # How its turn ended, if it has.
    summary: str = ""  # Cursor's, of all that came before.
    in_doubt: list[Call] = field(default_factory=list)  # Calls that may or may not have run.


def is_poisonous(ending: TurnEnded) -> bool:
    return ending.get("error", {}).get("code") in POISONOUS


def as_told(exchange: Exchange) -> Exchange:
    """The exchange as the model is to read it.

    It must not take half an answer for the whole, nor forget a call that may have run because the caller's history,
    which has replaced the session's, lacks it.
    """
    replies = exchange.replies
    present = _call_ids(exchange)
    # A host that takes several calls for one of ours adds a suffix to its id.
    if lost := [call for call in exchange.in_doubt if not any(each.startswith(call["id"]) for each in present)]:
        replies = [{"role": "assistant", "toolCalls": lost}, *replies]
    if exchange.status in CUT_OFF:
        replies = [*replies, {"role": "assistant", "text": CUT_OFF[exchange.status]}]
    return replace(exchange, replies=replies)


def _call_ids(exchange: Exchange) -> list[str]:
    return [call.get("id", "") for reply in exchange.replies for call in reply.get("toolCalls", [])]


def split(messages: Iterable[Message]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for message in messages:
        if message.get("role") == "user":
            exchanges.append(Exchange(message))
        else:
            exchanges = exchanges or [Exchange({"role": "user"})]
            exchanges[-1].replies.append(message)
    return exchanges


def messages_of(exchanges: Iterable[Exchange]) -> list[Message]:
    return [message for exchange in exchanges for message in (exchange.asked, *exchange.replies) if len(message) > 1]


def content(body: Mapping[str, Any]) -> Any:
    """The text and images of a request or an event."""
    return {key: body[key] for key in ("text", "images") if body.get(key)}


def user_message(body: Mapping[str, Any]) -> Message:
    message: Message = {"role": "user"}
    message.update(content(body))
    return message


def typed_text(message: Message) -> str:
    """A user's message without the reminders and context that their host added to it.

    A tag that is never closed is the user's own text. Knowing where each is last closed keeps the time linear.
    """
    text = HOST_HEADING.sub("", message.get("text", ""))
    last_closed = {tag[2]: tag.start() for tag in HOST_TAG.finditer(text) if tag[1]}
    kept = []
    position = 0
    for tag in HOST_TAG.finditer(text):
        if not tag[1] and position <= tag.start() < last_closed.get(tag[2], 0):
            kept.append(text[position : tag.start()])
            closing = f"</{tag[2]}>"
            position = text.index(closing, tag.end()) + len(closing)
    return ("".join(kept) + text[position:]).lstrip()


def fold(events: Iterator[EventRow]) -> list[Exchange]:
    reader = _Reader()
    for event in events:
        reader.read(event)
    reader.flush()
    return reader.carried + reader.exchanges


class _Reader:
    """Builds exchanges from a session's events, taken in order."""

    def __init__(self) -> None:
        self.carried: list[Exchange] = []
        self.exchanges: list[Exchange] = []
        self._history: list[Exchange] | None = None
        # Text can be retracted from behind a call, so an exchange's replies are put together when it is over.
        self._pieces: list[tuple[int, str | Message]] = []
        self._unshown: set[str] = set()
        self._open: dict[str, Call] = {}
        self._exact = True
        self._running = False
        self._status = ""

    def read(self, event: EventRow) -> None:
        body = event.body
        match event.kind:
            case "text":
                self._pieces.append((event.seq, body["text"]))
            case "retracted":
                self._pieces = [
                    (seq, piece) for seq, piece in self._pieces if seq < body["fromSeq"] or isinstance(piece, dict)
                ]
                self._exact = False
            case "toolCall" if body.get("builtin") and body.get("arguments", {}).get("whole"):
                self._unshown.add(body["id"])  # Half of an edit, not something that the model saw.
            case "toolCall" | "interaction":
                call: Call = body
                self._open[call["id"]] = call
                self._pieces.append((event.seq, {"role": "assistant", "toolCalls": [call]}))
            case "toolResult" if body["callId"] not in self._unshown:
                self._pieces.append((event.seq, result_message(body)))
                answered = self._open.pop(body["callId"], None)
                if answered and self.exchanges and body.get("cause") == "UNKNOWN":
                    self.exchanges[-1].in_doubt.append(answered)
            case "answer":
                self._pieces.append((event.seq, answer_message(body)))
            case "steered":
                self._pieces.append((event.seq, user_message(body)))
                self._exact = False
            case "summary" if self.exchanges:
                self.exchanges[-1].summary += body.get("text", "")
            case "historyReplaced":
                self._history = split(body.get("messages", []))
                self.carried = [replace(each, carried=True) for each in split(body.get("carried", []))] or self.carried
            case "turnStarted":
                self._start(event)
                self._running = True
            case "turnEnded" if self.exchanges:
                self._exact &= body["status"] == "COMPLETED"
                self._status = self._status or body["status"]
                self._running = False
                silent = not (self._pieces or self.exchanges[-1].replies)
                self.exchanges[-1].poisonous = silent and is_poisonous(body)

    def _start(self, event: EventRow) -> None:
        body = event.body
        host = event.body.get("host", "")
        if self._history is not None:
            self._carry_doubts(self._history)
            self.exchanges = self._history
            self._history = None
            self._pieces = []
            self._exact = True
            for exchange in self.exchanges:
                exchange.host = host
        if body.get("continues") and self.exchanges:
            self._exact = False
        elif not body.get("compacts"):
            self.flush()
            self.exchanges.append(Exchange(user_message(body), event.seq, host, corrects=body.get("corrects", False)))
        if not body.get("compacts"):  # How a compaction ends says nothing of the answer before it.
            self._status = ""

    def _carry_doubts(self, history: list[Exchange]) -> None:
        for ours, theirs in zip(self.exchanges, history, strict=False):
            if ours.asked.get("text", "").strip() != theirs.asked.get("text", "").strip():
                break
            # If the last turn was cut off, the caller may hold the very results that it lacks, under other ids.
            was_cut_off = ours is self.exchanges[-1] and self._status != "COMPLETED"
            if not was_cut_off or all(call_id.startswith(ID_PREFIX) for call_id in _call_ids(theirs)):
                theirs.in_doubt = ours.in_doubt

    def flush(self) -> None:
        pieces = self._pieces
        exact = self._exact
        self._pieces = []
        self._exact = True
        if not self.exchanges:
            return
        self.exchanges[-1].exact &= exact and not self._running
        words: list[str] = []
        for _, piece in [*pieces, (0, Message())]:
            if isinstance(piece, str):
                words.append(piece)
                continue
            replies = self.exchanges[-1].replies
            if words:
                replies.append({"role": "assistant", "text": "".join(words)})
                words = []
            if piece.get("role") == "user":
                self.exchanges.append(Exchange(piece, host=self.exchanges[-1].host, exact=False, steer=True))
            elif "toolCalls" in piece and replies and replies[-1].get("role") == "assistant":
                replies[-1].setdefault("toolCalls", []).extend(piece["toolCalls"])
            elif piece:
                replies.append(piece)
        self.exchanges[-1].status = self._status


def result_message(result: ToolResult) -> Message:
    text = result.get("text", "")
    if "shell" in result:
        text = commands.describe(result)
    elif "listing" in result:
        text = listings.describe(result["listing"])
    elif details := result.get("diagnostics") or result.get("resources"):
        text = msgspec.json.encode(details).decode()
    elif result.get("file", {}).get("partial"):
        text += "\n(only part of the file was read)"
    message: Message = {"role": "tool", "callId": result["callId"], "text": text}
    if result.get("isError"):
        message["isError"] = True
    if result.get("images"):
        message["images"] = result["images"]
    return message


def answer_message(answer: InteractionAnswer) -> Message:
    return {"role": "tool", "callId": answer.get("callId", ""), "text": describe_answer(answer)}


def describe_answer(answer: InteractionAnswer) -> str:
    verdict = "The user approved." if answer.get("approved") else "No answer or approval was given."
    if choices := answer.get("choices"):
        verdict = f"The user answered: {msgspec.json.encode(choices).decode()}"
    return f"{verdict} {answer.get('text', '')}".strip()
