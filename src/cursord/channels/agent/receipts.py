"""Which of the results and messages that have gone up a checkpoint holds."""

import json
from collections.abc import Sequence


class Receipts:
    """Tracks what has gone up, until a checkpoint shows that Cursor has taken it in.

    A checkpoint can cross a result on the wire, so arriving after it is not enough. A call that Cursor showed
    as started must also have been shown as completed, or the model must have gone on.
    """

    def __init__(self) -> None:
        self._sent: dict[str, bool] = {}  # By id, whether Cursor knows it by that id.
        self._in_progress: set[str] = set()
        self._completed: set[str] = set()

    @property
    def has_unconfirmed(self) -> bool:
        return bool(self._in_progress)

    def started(self, call_id: str) -> None:
        self._in_progress.add(call_id)

    def completed(self, call_id: str) -> None:
        self._in_progress.discard(call_id)
        self._completed.add(call_id)

    def take_completed(self) -> set[str]:
        completed = self._completed
        self._completed = set()
        return completed

    def model_went_on(self) -> None:
        self._in_progress -= self._sent.keys()

    def sent(self, item_id: str, *, named: bool = True) -> None:
        self._sent[item_id] = named

    def reopened(self, call_id: str) -> None:
        self._sent.pop(call_id, None)

    def held_by(self, pending: Sequence[str]) -> set[str]:
        """What a checkpoint that names these calls as open is the first to hold."""
        held = {
            item_id
            for item_id, named in self._sent.items()
            if item_id not in self._in_progress and not any(not named or _names(entry, item_id) for entry in pending)
        }
        self._sent = {item_id: named for item_id, named in self._sent.items() if item_id not in held}
        return held


def _names(entry: str, call_id: str) -> bool:
    """The form of an entry is not known, so the id may be all of it, or a string in JSON."""
    return (
        entry == call_id or json.dumps(call_id, ensure_ascii=False) in entry or ('"' not in entry and call_id in entry)
    )
