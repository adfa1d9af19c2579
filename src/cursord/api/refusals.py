"""How the refusals that are no tool's result appear among a turn's events."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from cursord.api.messages import Event, InteractionAnswer


def refused_by_daemon(event: Event) -> str:
    """The text of a notice that the daemon refused something without asking a client. Empty for any other event."""
    notice = event.get("notice", {})
    return notice.get("text", "") if notice.get("code") in ("REFUSED_BY_MODE", "DECLINED") else ""


def says_no(answer: InteractionAnswer) -> bool:
    return not (answer.get("approved") or answer.get("choices"))


def interaction_title(name: str, arguments: Mapping[str, Any]) -> str:
    return f"{arguments.get('action', name).replace('_', ' ')} {arguments.get('subject', '')}".strip()
