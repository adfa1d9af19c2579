"""What a script gets of a turn: the final answer alone, checked against a schema, or in the last line of JSON."""

from __future__ import annotations

import json
from collections import Counter

from cursord.api.errors import Code, CursordError
from cursord.api.text import safe
from cursord.cli import json_failures
from cursord.cli.printing import Printer
from cursord.cli.terminal import print_json
from cursord.client.answers import Answer
from cursord.client.errors import raise_unless_completed

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from typing import Any

    from cursord.api.messages import Event

MAX_SCHEMA_BYTES = 1 << 20


class FinalAnswer:
    """The last thing that the model said in a turn, without what it said on the way."""

    def __init__(self) -> None:
        self._messages = [Answer()]

    def __str__(self) -> str:
        return next(filter(str.strip, map(str, reversed(self._messages))), "")

    def add(self, event: Event) -> None:
        if "toolCall" in event or "interaction" in event or event.get("activity", {}).get("hosted"):
            self._messages.append(Answer())
        for message in self._messages if "retracted" in event else self._messages[-1:]:
            message.add(event)


class AnswerSchema:
    """The file of `--schema`. Raises CursordError if it holds no usable schema, before a turn is spent on it."""

    def __init__(self, path: str) -> None:
        from cursord.api import schemas  # Its libraries are slow to import.
        from cursord.api.answer_checks import json_instruction

        self._schema = _read_schema(path)
        schemas.check(self._schema)
        self.instruction = json_instruction(self._schema)
        self.value: object = None
        self._corrected = False

    def correction(self, answer: str) -> str:
        """What to ask the model next. Empty if the answer fits, and is now `value`. Raises after one correction."""
        from cursord.api import schemas
        from cursord.api.answer_checks import UnmetRequirement

        try:
            self.value = json.loads(schemas.conforming(answer, self._schema))
        except UnmetRequirement as unmet:
            if self._corrected:
                raise unmet.final_error() from None
            self._corrected = True
            return unmet.correction([self.instruction])
        return ""


class ResultPrinter(Printer):
    """A `Printer` that keeps the answer, or the event that ends the turn, until the command knows its outcome."""

    def __init__(self, cwd: str, *, as_json: bool, only_result: bool, prompts: bool) -> None:
        super().__init__(cwd, as_json=as_json, prompts=prompts)
        self.answer = FinalAnswer()
        self._only_result = only_result
        self._session = ""
        self._ending: Event = {}
        self._usage: Counter[str] = Counter()

    def show(self, event: Event) -> None:
        if "turnStarted" in event:
            self.answer = FinalAnswer()
        self.answer.add(event)
        self._session = event.get("session", self._session)
        self._usage.update(event.get("turnEnded", {}).get("usage", {}))
        super().show(event)

    def conclude(self, refusals: list[str], schema: AnswerSchema | None, error: CursordError | None) -> None:
        """Print the result of a turn that has ended. `error` is a failure that does not spoil its answer."""
        line = self._last_line(refusals)
        try:
            raise_unless_completed(self._ending.get("turnEnded", {}))
        except CursordError as failure:
            if self._as_json:
                print_json({**line, "error": failure.to_json()})
            return
        if self._as_json:
            line["result"] |= {"value": schema.value} if schema else {}
            print_json({**line, "error": error.to_json()} if error else line)
        elif schema:
            print_json(schema.value)
        else:
            print(safe(str(self.answer)).strip("\n"), flush=True)

    def abandon(self, refusals: list[str]) -> None:
        """The command is ending with an exception. Have the report of that include what the turn had done."""
        if self._session:
            json_failures.last_line.update(self._last_line(refusals))

    def _last_line(self, refusals: list[str]) -> dict[str, Any]:
        result = {"session": self._session, "text": str(self.answer), "usage": self._usage, "refusals": refusals}
        return {**self._ending, "result": result}

    def _print_event(self, event: Event) -> None:
        ending = self._ending
        self._ending = {}
        if not self._only_result:
            if ending:  # Another turn has followed, to correct the answer.
                super()._print_event(ending)
            if "turnEnded" not in event:
                super()._print_event(event)

    def _print_answer(self, text: str) -> None:
        """It is printed whole, at the end."""

    def _end(self, event: Event) -> None:
        self._ending = event
        super()._end(event)


def _read_schema(path: str) -> dict[str, Any]:
    from cursord.api.charsets import text_of

    try:
        with open(path, "rb") as file:
            data = file.read(MAX_SCHEMA_BYTES + 1)
        if len(data) > MAX_SCHEMA_BYTES:
            raise ValueError("it is over 1 MiB")
        schema = json.loads(text_of(data))
        if not isinstance(schema, dict):
            raise ValueError('it is not a JSON object, such as {"type": "object"}')
    except (OSError, ValueError, RecursionError) as error:
        problem = getattr(error, "strerror", None) or error
        raise CursordError(Code.INVALID_ARGUMENT, f"Cannot use the schema {path}: {problem}.") from error
    return schema
