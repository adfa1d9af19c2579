"""A transcript as the messages of an invocation. The server remembers nothing, so each one carries them all."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from cursord.api.messages import Call, Image, Message
from cursord.channels.history import NO_RESULT
from cursord.channels.instructions import files_to_consult, project_rules
from cursord.channels.tools.context import ToolContext
from cursord.generated import aiserver as ai

MAX_CALL_ID = 64
LEFT_OUT = "\n(An image was left out: images are switched off on this channel.)"


def system(instructions: str, context: ToolContext) -> list[ai.InferenceCoreMessage]:
    """Cursor adds no prompt of its own here, so the workspace and its standing rules are stated."""
    parts = [instructions, f"The workspace root is {context.cwd}." if context.cwd else ""]
    if context.read_only:
        parts.append(f"You are in {context.mode} mode: change nothing.")
    parts += [*project_rules(context.project), files_to_consult(context.project)]
    text = "\n\n".join(filter(None, parts))
    return [ai.InferenceCoreMessage(role=ai.INFERENCE_MESSAGE_ROLE_SYSTEM, text=text)] if text else []


def history(
    transcript: Sequence[Message], names: Mapping[str, str], *, with_images: bool
) -> list[ai.InferenceCoreMessage]:
    """Each call is followed by exactly one result, under an id that is unique and short."""
    results: dict[int, Message] = {}
    latest_call: dict[str, int] = {}
    orphans = set()
    number = 0
    for index, message in enumerate(transcript):
        for call in message.get("toolCalls", []):
            number += 1
            latest_call[call.get("id", "")] = number
        if message.get("role") == "tool":
            if answers := latest_call.pop(message.get("callId", ""), None):
                results[answers] = message
            else:
                orphans.add(index)
    messages = []
    number = 0
    for index, message in enumerate(transcript):
        text = message.get("text", "")
        images = message.get("images", [])
        if message.get("role") == "assistant":
            calls = dict(enumerate(message.get("toolCalls", []), number + 1))
            number += len(calls)
            made = [tool_call(f"call_{n}", _name(call, names), call.get("arguments", {})) for n, call in calls.items()]
            messages.append(assistant(text, made))
            for n, repeated in zip(calls, made, strict=True):
                found = results.get(n, NO_RESULT)
                messages.append(tool_result(repeated, found, with_images=with_images))
        elif message.get("role") == "user":
            messages.append(user(text, images, with_images=with_images))
        elif index in orphans:
            messages.append(user(f"Output of an earlier tool call:\n{text}", images, with_images=with_images))
    return messages


def user(text: str, images: Sequence[Image], *, with_images: bool) -> ai.InferenceCoreMessage:
    if images and with_images:
        return ai.InferenceCoreMessage(role=ai.INFERENCE_MESSAGE_ROLE_USER, parts={"parts": _parts(text, images)})
    return ai.InferenceCoreMessage(role=ai.INFERENCE_MESSAGE_ROLE_USER, text=text + LEFT_OUT * bool(images))


def assistant(text: str, calls: Sequence[ai.InferenceToolCall]) -> ai.InferenceCoreMessage:
    return ai.InferenceCoreMessage(role=ai.INFERENCE_MESSAGE_ROLE_ASSISTANT, text=text or None, tool_calls=calls)


def tool_call(call_id: str, name: str, arguments: dict[str, Any]) -> ai.InferenceToolCall:
    raw = msgspec.json.encode(arguments).decode()
    return ai.InferenceToolCall(tool_call_id=call_id, tool_name=name, args=arguments, raw_tool_call_args=raw)


def tool_result(call: ai.InferenceToolCall, result: Message, *, with_images: bool) -> ai.InferenceCoreMessage:
    text = result.get("text", "")
    images = result.get("images", [])
    part = ai.InferenceToolResultPart(
        tool_call_id=call.tool_call_id,
        tool_name=call.tool_name,
        is_error=result.get("isError", False),
        experimental_content=_parts(text, images) if images and with_images else (),
    )
    part.result.string_value = text + LEFT_OUT * bool(images and not with_images)
    return ai.InferenceCoreMessage(role=ai.INFERENCE_MESSAGE_ROLE_TOOL, tool_content={"parts": [part]})


def _name(call: Call, names: Mapping[str, str]) -> str:
    name = call.get("name", "")
    return name if call.get("builtin") else names.get(name, name)


def _parts(text: str, images: Sequence[Image]) -> list[ai.InferenceContentPart]:
    pictures = [
        ai.InferenceContentPart(image={"data": image["data"], "mime_type": image["mimeType"]}) for image in images
    ]
    return [ai.InferenceContentPart(text={"text": text}), *pictures]
