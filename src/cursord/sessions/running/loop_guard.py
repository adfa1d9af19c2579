"""Noticing a model that gets nowhere."""

from collections import Counter
from typing import cast

from cursord.api.errors import Code, CursordError
from cursord.api.messages import InteractionAnswer, ToolResult
from cursord.api.refusals import says_no
from cursord.sessions.calls import Call

LIMIT = 8
SERVER_LIMIT = 32  # For requests that are not known to be the model's: several may go with one honest step.


class LoopGuard:
    """Raises LOOP after too many refusals, or too many identical failures.

    Any success starts the count afresh, so honest repetition is left alone.
    """

    def __init__(self) -> None:
        self._step = 0
        self._refused_steps: set[int] = set()
        self._refused_server_requests = 0
        self._failures: Counter[tuple[str, str]] = Counter()

    def step_started(self) -> None:
        self._step += 1

    def refused(self, *, by_model: bool) -> None:
        """The model's are counted by step, since calls made together cannot have learnt from each other."""
        if by_model:
            self._refused_steps.add(self._step)
        else:
            self._refused_server_requests += 1
        if len(self._refused_steps) >= LIMIT or self._refused_server_requests >= SERVER_LIMIT:
            raise _loop("was refused its tools", "Allow the tools that it needs, or reword the request.")

    def saw(self, call: Call, reply: ToolResult | InteractionAnswer) -> None:
        if call.is_interaction:
            if not says_no(cast(InteractionAnswer, reply)):
                self._succeeded()
            return
        result = cast(ToolResult, reply)
        if call.is_poll or result.get("cause") in ("REFUSED", "WITHDRAWN"):
            return
        if result.get("isError") or result.get("shell", {}).get("exitCode"):
            self._failed(call)
        elif not call.is_edit_read:
            self._succeeded()

    def _succeeded(self) -> None:
        self._refused_steps.clear()
        self._refused_server_requests = 0
        self._failures.clear()

    def _failed(self, call: Call) -> None:
        failure = call.state.signature, call.state.result_digest
        self._failures[failure] += 1
        if self._failures[failure] >= LIMIT:
            raise _loop("made a call that failed in the same way", "Fix the cause, or reword the request.")


def _loop(what: str, advice: str) -> CursordError:
    return CursordError(Code.LOOP, f"The turn was stopped after the model {what}, time after time. {advice}")
