"""What both sides know of the inbox's items."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import InteractionAnswer, ItemAnswer, ToolResult

ID_DIGITS = 8
IN_TOOL_VARIABLE = "CURSORD_IN_TOOL"  # Set for every command and MCP server that a client starts for the model.
SKIPPED = "The user skipped the question. Use your own judgement."


def outcome(answer: ItemAnswer) -> str:
    return "approved" if answer.get("approved") else "answered" if answer.get("choices") else "denied"


def verdict(answer: ItemAnswer) -> str:
    """Such as "approved in cursord inbox"."""
    return f"{outcome(answer)} in {answer.get('by') or 'another client'}"


def interaction_answer(answer: ItemAnswer) -> InteractionAnswer:
    if answer.get("choices"):
        return {"choices": answer["choices"]}
    return {"approved": True} if answer.get("approved") else {"text": answer.get("text", "")}


def refusal(title: str, answer: ItemAnswer) -> ToolResult:
    text = f"Refused: {title}. The user said no. {answer.get('text', '')}"
    return {"isError": True, "cause": "REFUSED", "text": text.strip()}
