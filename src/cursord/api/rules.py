"""What clients and the daemon both need to know of a project's rules."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import Rule


def always_applies(rule: Rule) -> bool:
    return not (rule.get("globs") or rule.get("description") or rule.get("manual"))
