"""What a client has asked that the model be told between turns, such as that the user undid its changes."""

import msgspec

from cursord.sessions.state import Checkpoint

KEPT = 20  # A rebuilt conversation is told them all again, since its transcript is as out of date as ever.
MAX_CHARACTERS = 20_000


class Note(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    told_in: int = 0  # The `origin` of the latest turn that was sent it.

    def is_in(self, checkpoint: Checkpoint | None) -> bool:
        return checkpoint is not None and 0 < self.told_in <= checkpoint.turn
