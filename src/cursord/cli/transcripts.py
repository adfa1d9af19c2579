"""A session's transcript as Markdown."""

import json
from collections.abc import Iterator

from cursord.api.messages import Message, Session
from cursord.api.text import fenced


def markdown(session: Session) -> str:
    return "\n\n".join(_blocks(session)) + "\n"


def _blocks(session: Session) -> Iterator[str]:
    yield f"# {session['session']}"
    speaker = ""
    for message in session.get("messages", []):
        role = "User" if message.get("role") == "user" else "Assistant"
        if role != speaker or role == "User":
            yield f"## {role}"
        speaker = role
        yield from _message(message)


def _message(message: Message) -> Iterator[str]:
    if message.get("role") == "tool":
        yield "Error:" if message.get("isError") else "Result:"
        yield fenced(message.get("text", ""))
    elif text := message.get("text"):
        yield text
    for image in message.get("images", []):
        yield f"(An image, {image.get('mimeType')})"
    for call in message.get("toolCalls", []):
        yield f"Call to `{call['name']}`:"
        yield fenced(json.dumps(call.get("arguments", {}), indent=2, ensure_ascii=False), "json")
