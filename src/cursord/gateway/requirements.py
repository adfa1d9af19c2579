"""What a program requires of an answer. Cursor can enforce none of it, so the model is told and then checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import trio

from cursord.api.answer_checks import UnmetRequirement, json_instruction
from cursord.gateway.errors import invalid

MAX_STOPS = 64
MAX_STOP_LENGTH = 256


@dataclass(frozen=True, kw_only=True)
class Requirements:
    """The demands of one request, in no particular dialect."""

    stop: Sequence[str] = ()
    schema: Mapping[str, Any] | None = None  # The answer is JSON that matches it.
    must_call: Sequence[str] = ()  # The answer is a call of one of these tools.
    one_call: bool = False  # A response holds no more than one call.

    @property
    def checks_text(self) -> bool:
        """Whether the text can be turned down, and so must not be sent until it is whole."""
        return self.schema is not None or bool(self.must_call)

    def instructions(self) -> list[str]:
        said = []
        if self.must_call:
            wanted = "one of the tools" if self.must_call[1:] else f"the tool `{self.must_call[0]}`"
            said.append(f"Your next step must be a call of {wanted}. Do not answer in text.")
        elif self.schema is not None:
            said.append(json_instruction(self.schema))
        if self.one_call:
            said.append("Call one tool at a time, and wait for its result before the next.")
        return said

    def correction(self, unmet: UnmetRequirement) -> str:
        return unmet.correction(self.instructions())

    async def check(self) -> None:
        """Refuse what no answer could meet, before anything is spent on one."""
        if len(self.stop) > MAX_STOPS or any(len(each) > MAX_STOP_LENGTH for each in self.stop):
            raise invalid(f"Give at most {MAX_STOPS} stop sequences, of up to {MAX_STOP_LENGTH} characters each.")
        if self.schema is not None:
            await trio.to_thread.run_sync(_check_schema, self.schema, abandon_on_cancel=True)

    async def accept(self, text: str) -> str:
        """The text with which a turn ended, as the program is to get it. Raises UnmetRequirement."""
        if self.must_call:
            raise UnmetRequirement("is not the tool call that is required")
        if self.schema is None:
            return text
        return await trio.to_thread.run_sync(_conforming, text, self.schema, abandon_on_cancel=True)


def _check_schema(schema: Mapping[str, Any]) -> None:
    from cursord.api import schemas  # Its libraries are slow to import, and most daemons never need them.

    schemas.check(schema)


def _conforming(text: str, schema: Mapping[str, Any]) -> str:
    from cursord.api import schemas

    return schemas.conforming(text, schema)
