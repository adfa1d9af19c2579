"""Repairs to a history that another program kept: who spoke, and which call each result answers."""

import itertools
import re
from collections.abc import Sequence

from cursord.api.messages import Call, Message

_ROLES = {
    **dict.fromkeys(("user", "human", ""), "user"),
    **dict.fromkeys(("assistant", "model", "ai", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
MAX_GUESSES = 100  # Calls that an altered id is compared with, so that the time stays linear.


def known_role(role: str) -> str | None:
    """`user`, `assistant` or `tool`, under any of its usual names."""
    return _ROLES.get(role.strip().lower())


def paired(history: list[Message]) -> list[Message]:
    """The history, or a copy, in which each call of a message has an id of its own, and its result has the same id."""
    if _is_paired(history):  # Nearly always, and a host sends its whole history with every request.
        return history
    copied: list[Message] = []
    steps: list[tuple[list[Call], list[Message]]] = [([], [])]
    for original in history:
        message = original.copy()
        copied.append(message)
        if calls := message.get("toolCalls"):
            message["toolCalls"] = [call.copy() for call in calls]
            steps.append((message["toolCalls"], []))
        if message.get("role") == "tool":
            steps[-1][1].append(message)
    known = {call["id"] for calls, _ in steps for call in calls if call.get("id")}
    for number, (calls, results) in enumerate(steps):
        pairs = _match(calls, results, known)
        used = set()
        for index, call in enumerate(calls):
            result = pairs.get(index, {})
            fullest = max(call.get("id", ""), result.get("callId", ""), key=len)
            call["id"] = result["callId"] = fullest if fullest and fullest not in used else f"call_{number}_{index}"
            used.add(fullest)
    return copied


def _is_paired(history: Sequence[Message]) -> bool:
    waiting: set[str | None] = set()
    for message in history:
        if calls := message.get("toolCalls"):
            waiting = {call.get("id") for call in calls}
            if len(waiting) < len(calls) or not all(waiting):
                return False
        if message.get("role") == "tool":
            if message.get("callId") not in waiting:
                return False
            waiting.remove(message["callId"])
    return True


def _match(calls: Sequence[Call], results: Sequence[Message], known: set[str]) -> dict[int, Message]:
    """The results by their calls' positions: first those with the very id, then those with a part of it or none."""
    waiting: dict[str, list[int]] = {}
    for index, call in reversed(list(enumerate(calls))):
        waiting.setdefault(call.get("id", ""), []).append(index)
    pairs = {}
    for result in results:
        if positions := waiting.get(result.get("callId", "")):
            pairs[positions.pop()] = result
    left = {index: _bare(call.get("id", "")) for index, call in enumerate(calls) if index not in pairs}
    taken = set(map(id, pairs.values()))
    for result in results:
        if id(result) in taken or result.get("callId") in known:
            continue
        given = _bare(result.get("callId", ""))
        for index, bare in itertools.islice(left.items(), MAX_GUESSES):
            if bare.startswith(given) or given.startswith(bare):
                pairs[index] = result
                del left[index]
                break
    return pairs


def _bare(call_id: str) -> str:
    return re.sub(r"[\W_]", "", call_id)
