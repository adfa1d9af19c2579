"""What both sides know of the inbox's items."""

from cursord.api.messages import InteractionAnswer, ItemAnswer, ToolResult

ID_DIGITS = 8
SKIPPED = "The user skipped the question. Use your own judgement."


def verdict(answer: ItemAnswer) -> str:
    """Such as "approved in cursord inbox"."""
    word = "approved" if answer.get("approved") else "answered" if answer.get("choices") else "denied"
    return f"{word} in {answer.get('by') or 'another client'}"


def interaction_answer(answer: ItemAnswer) -> InteractionAnswer:
    if answer.get("choices"):
        return {"choices": answer["choices"]}
    return {"approved": True} if answer.get("approved") else {"text": answer.get("text", "")}


def refusal(title: str, answer: ItemAnswer) -> ToolResult:
    text = f"Refused: {title}. The user said no. {answer.get('text', '')}"
    return {"isError": True, "cause": "REFUSED", "text": text.strip()}
