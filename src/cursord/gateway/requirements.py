"""What a program requires of an answer. Cursor can enforce none of it, so the model is told and then checked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import trio

from cursord.api.structure import excess
from cursord.gateway.errors import invalid

MAX_STOPS = 64
MAX_STOP_LENGTH = 256
FENCED = re.compile(r"```(?i:json)?(.*)```", re.DOTALL)


class UnmetRequirement(Exception):
    """Says how an answer falls short, as the end of a sentence about it."""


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
            schema = msgspec.json.encode(self.schema).decode()
            said.append(f"Answer with JSON alone, with no prose and no code fence. It must match this schema: {schema}")
        if self.one_call:
            said.append("Call one tool at a time, and wait for its result before the next.")
        return said

    def correction(self, unmet: UnmetRequirement) -> str:
        return " ".join([f"A program reads your answer, and cannot use it: it {unmet}.", *self.instructions()])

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
    from cursord.gateway import schemas  # Its libraries are slow to import, and most daemons never need them.

    schemas.check(schema)


def _conforming(text: str, schema: Mapping[str, Any]) -> str:
    from cursord.gateway import schemas

    problem = "is not JSON"
    fenced = FENCED.search(text)
    for candidate in (text, fenced[1]) if fenced else (text,):
        if fault := excess(candidate.encode()):
            raise UnmetRequirement(fault)
        try:
            value = msgspec.json.decode(candidate)
        except msgspec.DecodeError as error:
            problem = f"is not JSON ({error})"
            continue
        if mismatch := schemas.mismatch(value, schema):
            raise UnmetRequirement(f"does not match the schema {mismatch}")
        return candidate.strip()
    raise UnmetRequirement(problem)
