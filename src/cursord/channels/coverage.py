"""Whether a checkpoint is behind the stream that carried it.

Cursor builds checkpoints in the background, so the order of arrival does not show what one holds. A Run can open with
one that lacks the user's message, and an early one can arrive after text or results that it lacks. Going on from
such a checkpoint would lose the question, repeat text or run a tool twice.

A checkpoint is therefore read. The protocol is private, so one whose messages have an unknown form, or whose text
Cursor has reworded, is taken to hold what came before it.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec

from cursord.channels import history
from cursord.channels.base import Blobs
from cursord.channels.checkpoints import parse
from cursord.generated import agent as pb

HEADER = 2  # The system message and the one with the rules, which Cursor may write anew.


class Streamed(NamedTuple):
    """What a Run had carried, since the current checkpoint, when the next one arrived."""

    text: str
    results: Collection[str]  # The ids of the calls that Cursor has taken a result for.
    steers: Collection[str]  # The texts that it has acknowledged.
    other_calls: Collection[str] = ()  # The ids of calls that are known to be none of `results`.


class _Part(msgspec.Struct, rename="camel"):
    type: str = ""
    text: str = ""
    tool_call_id: str | None = None


class _Message(msgspec.Struct):
    role: str
    content: str | list[_Part]

    def parts(self, kind: str) -> list[_Part]:
        parts = [_Part("text", self.content)] if isinstance(self.content, str) else self.content
        return [part for part in parts if part.type == kind]


def holds_request(state: pb.ConversationStateStructure, sent: pb.ConversationStateStructure, blobs: Blobs) -> bool:
    """Whether the user's message has been added to the state that the Run was opened with."""
    if len(state.turns) > len(sent.turns):
        turn = parse(pb.ConversationTurnStructure, blobs.get(state.turns[-1]) or b"")
        message = parse(pb.UserMessage, blobs.get(turn.agent_conversation_turn.user_message) or b"")
        if not history.is_part(message.text):  # Prepended history may be given turns of its own.
            return True
    return any(message.role == "assistant" for message in _added(state, sent, blobs) or ())


def is_behind(
    state: pb.ConversationStateStructure, current: pb.ConversationStateStructure, streamed: Streamed, blobs: Blobs
) -> bool | None:
    """Whether `state` is older than `current`, or lacks something that was streamed. None if it cannot be read."""
    prompt = state.root_prompt_messages_json
    known = current.root_prompt_messages_json
    shared = min(len(prompt), len(known))
    if prompt[HEADER:shared] != known[HEADER:shared] or state.summary != current.summary:
        return None  # Cursor has summarised, so the two no longer line up.
    if 0 < len(prompt) < len(known):
        return True
    added = _added(state, current, blobs)
    carried = _decode(current.pending_tool_calls)
    if added is None or carried is None:
        return None
    # Text that came with an open call is in the next checkpoint again, though it is not streamed again.
    spoken = _words(carried, "assistant") + _squeezed(streamed.text)
    return _lacks_text(added, spoken) or _lacks_results(added, streamed) or _lacks_steer(added, streamed.steers)


def _lacks_text(added: list[_Message], spoken: str) -> bool:
    held = _words(added, "assistant")
    if not spoken.startswith(held):
        return False
    return spoken[len(held) :] not in _words(added, "assistant", "reasoning")  # Composer can answer in its thinking.


def _lacks_results(added: list[_Message], streamed: Streamed) -> bool:
    """Counted, since a result's id in the prompt need not be spelt as its exec's was."""
    held = (part for message in added for part in message.parts("tool-result"))
    return sum(part.tool_call_id not in streamed.other_calls for part in held) < len(streamed.results)


def _lacks_steer(added: list[_Message], steers: Collection[str]) -> bool:
    said = _words(added, "user") if steers else ""
    return any(_squeezed(steer) not in said for steer in steers)


def _added(
    state: pb.ConversationStateStructure, earlier: pb.ConversationStateStructure, blobs: Blobs
) -> list[_Message] | None:
    """The messages that `state` has beyond those of `earlier`, the one with open calls included."""
    if not state.root_prompt_messages_json:
        return None
    ids = state.root_prompt_messages_json[len(earlier.root_prompt_messages_json) :]
    return _decode([*(blobs.get(blob_id) or b"" for blob_id in ids), *state.pending_tool_calls])


def _decode(messages: Sequence[bytes | str]) -> list[_Message] | None:
    try:
        return [msgspec.json.decode(message, type=_Message) for message in messages]
    except (ValueError, RecursionError):
        return None


def _words(messages: list[_Message], role: str, kind: str = "text") -> str:
    parts = (part for message in messages if message.role == role for part in message.parts(kind))
    return _squeezed("".join(part.text for part in parts))


def _squeezed(text: str) -> str:
    return "".join(text.split())
