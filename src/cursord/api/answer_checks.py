"""What is said when a program requires a form of answer. Cursor enforces none, so the model is told, then checked."""

import json
from collections.abc import Iterable, Mapping

from cursord.api.errors import Code, CursordError


class UnmetRequirement(Exception):
    """Says how an answer falls short, as the end of a sentence about it."""

    def correction(self, instructions: Iterable[str]) -> str:
        """The message that asks the model once more."""
        return " ".join([f"A program reads your answer, and cannot use it: it {self}.", *instructions])

    def final_error(self) -> CursordError:
        message = f"The model was asked twice, and its answer {self}. Reword the request, or pick another model."
        return CursordError(Code.INVALID_ANSWER, message)


def json_instruction(schema: Mapping[str, object]) -> str:
    spelled = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
    return f"Answer with JSON alone, with no prose and no code fence. It must match this schema: {spelled}"
