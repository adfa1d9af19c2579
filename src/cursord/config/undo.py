"""The [undo] section. Only the bundled clients act on it."""

from typing import Annotated

import msgspec


class UndoConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    budget_mib: Annotated[int, msgspec.Meta(ge=0)] = 1024
    """The disk space for copies of changed files, over all sessions. Past it, the oldest turns' copies are erased. 0
    keeps none."""
