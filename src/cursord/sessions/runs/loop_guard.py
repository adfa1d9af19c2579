"""Noticing a model that gets nowhere. Any success starts the count afresh, so honest repetition is left alone."""

from collections import Counter

from cursord.api.errors import Code, CursordError

LIMIT = 8
ASIDE_LIMIT = 32  # For requests that are not known to be the model's: several may go with one honest step.


class LoopGuard:
    def __init__(self) -> None:
        self._refused_steps: set[object] = set()
        self._refused_asides = 0
        self._failures: Counter[tuple[str, str]] = Counter()

    def succeeded(self) -> None:
        self._refused_steps.clear()
        self._refused_asides = 0
        self._failures.clear()

    def refused(self, step: object) -> None:
        """Counted by step, since calls made together cannot have learnt from each other."""
        if step is None:
            self._refused_asides += 1
        else:
            self._refused_steps.add(step)
        if len(self._refused_steps) >= LIMIT or self._refused_asides >= ASIDE_LIMIT:
            raise _loop("was refused its tools", "Allow the tools that it needs, or reword the request.")

    def failed(self, call: str, result: str) -> None:
        self._failures[call, result] += 1
        if self._failures[call, result] >= LIMIT:
            raise _loop("made a call that failed in the same way", "Fix the cause, or reword the request.")


def _loop(what: str, advice: str) -> CursordError:
    return CursordError(Code.LOOP, f"The turn was stopped after the model {what}, time after time. {advice}")
