"""Reading a copy of a checkpoint: how full the context is, which calls are open, and which blobs it needs."""

import contextlib
import copy
from collections.abc import Iterable, Iterator
from typing import TypeVar

from google.protobuf.message import DecodeError, Message

from cursord.api.messages import ContextUsage
from cursord.channels.base import Blobs
from cursord.generated import agent as pb

M = TypeVar("M", bound=Message)

MAX_BYTES = 48 << 20  # With the rest of a request, a larger one would not fit in a frame.
MAX_NESTING = 64


def decode(raw: bytes) -> pb.ConversationStateStructure:
    return parse(pb.ConversationStateStructure, raw)


def context_usage(state: pb.ConversationStateStructure) -> ContextUsage | None:
    details = state.token_details
    if not details.used_tokens:
        return None
    usage: ContextUsage = {"usedTokens": details.used_tokens}
    if details.max_tokens:
        usage["maxTokens"] = details.max_tokens
    if categories := details.breakdown.categories:
        usage["breakdown"] = {category.id: category.estimated_tokens for category in categories}
    return usage


def missing_blobs(state: pb.ConversationStateStructure, predecessor: bytes, blobs: Blobs) -> set[bytes]:
    """The required blobs that are not stored. What a complete predecessor names is not looked up again."""
    previous = decode(predecessor)
    state = copy.deepcopy(state)
    known = previous.root_prompt_messages_json
    prompt = state.root_prompt_messages_json
    if prompt[: len(known)] == known[:]:  # A prompt seldom does anything but grow, and comparing beats hashing.
        del prompt[: len(known)], known[:]
    walk = _Walk(blobs, {b"", *_leaves(previous), *previous.turns, *previous.subagent_state_refs.values()})
    walk.state(state, MAX_NESTING)
    return walk.missing


def _leaves(state: pb.ConversationStateStructure) -> list[bytes]:
    return [*state.root_prompt_messages_json, *state.todos, state.summary, state.plan, *state.summary_archives]


def parse(kind: type[M], data: bytes) -> M:
    """What does not decode names nothing that we can check."""
    with contextlib.suppress(DecodeError):
        return kind.FromString(data)
    return kind()


class _Walk:
    def __init__(self, blobs: Blobs, checked: set[bytes]) -> None:
        self._blobs = blobs
        self._checked = checked
        self.missing: set[bytes] = set()

    def state(self, state: pb.ConversationStateStructure, nesting: int) -> None:
        self._require(_leaves(state))
        for turn in self._open(pb.ConversationTurnStructure, state.turns):
            shell = turn.shell_conversation_turn
            agent = turn.agent_conversation_turn
            self._require([shell.shell_command, shell.shell_output, *agent.steps])
            for message in self._open(pb.UserMessage, [agent.user_message]):
                self._require(image.blob_id for image in message.selected_context.selected_images)
        if nesting:
            referred = self._open(pb.SubagentPersistedState, state.subagent_state_refs.values())
            for subagent in (*state.subagent_states.values(), *referred):
                self.state(subagent.conversation_state, nesting - 1)

    def _fresh(self, ids: Iterable[bytes]) -> set[bytes]:
        fresh = set(ids) - self._checked
        self._checked |= fresh
        return fresh

    def _require(self, ids: Iterable[bytes]) -> None:
        self.missing.update(blob_id for blob_id in self._fresh(ids) if blob_id not in self._blobs)

    def _open(self, kind: type[M], ids: Iterable[bytes]) -> Iterator[M]:
        for blob_id in self._fresh(ids):
            if (data := self._blobs.get(blob_id)) is None:
                self.missing.add(blob_id)
            else:
                yield parse(kind, data)
