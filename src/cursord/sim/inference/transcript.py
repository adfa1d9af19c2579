"""An invocation's request: checked, and turned into what the model sees."""

import base64
import json
from collections.abc import Collection, Sequence

from google.protobuf.json_format import MessageToDict

from cursord.generated import aiserver as ai
from cursord.sim.conversation import data_url
from cursord.sim.prompt import Message, Prompt, Tool, ToolResult
from cursord.sim.refusals import invalid

USER = 1
ASSISTANT = 2
TOOL = 3
SYSTEM = 4
MAX_CALL_ID = 64


def read_prompt(request: ai.InferenceStreamRequest, run: ai.RunInferenceRunRequest, signed: Collection[str]) -> Prompt:
    """`signed` holds the signatures and redacted reasoning that this run produced."""
    if not request.messages or request.messages[-1].role not in (USER, TOOL):
        raise invalid("the transcript does not end with a user message or a tool result")
    if any(message.role == SYSTEM for message in request.messages[1:]):
        raise invalid("a system message is not the first")
    _check_pairs(request.messages)
    for part in (part for message in request.messages for part in message.reasoning_parts):
        if (seal := part.signature or part.redacted_data) and seal not in signed:
            raise invalid("reasoning carries a signature from another run")
    requests = _requests(request.messages, "".join(routed.text for routed in run.routing_conversation[-1:]))
    messages = tuple(_message(message, index in requests) for index, message in enumerate(request.messages))
    tools = tuple(map(_tool, request.tools))
    if len({tool.name for tool in tools}) < len(tools):
        raise invalid("two tools have one name")
    task = messages[requests[-1]].text if requests else ""
    turn = max(len(requests) - 1, 0)
    return Prompt(messages, tools, run.requested_model.model_id, turn=turn, task=task, native_tools=False)


def _check_pairs(messages: Sequence[ai.InferenceCoreMessage]) -> None:
    seen: set[str] = set()
    unanswered: set[str] = set()
    for message in messages:
        if message.role == TOOL:
            answered = [part.tool_call_id for part in message.tool_content.parts]
            if len(answered) != 1 or answered[0] not in unanswered:
                raise invalid("a tool message does not hold the one result of an open call")
            unanswered.remove(answered[0])
        elif unanswered:
            break
        for call in message.tool_calls:
            if call.tool_call_id in seen or not 0 < len(call.tool_call_id) <= MAX_CALL_ID:
                raise invalid("a tool call id is repeated, empty or too long")
            seen.add(call.tool_call_id)
            unanswered.add(call.tool_call_id)
    if unanswered:
        raise invalid("a tool call has no result")


def _requests(messages: Sequence[ai.InferenceCoreMessage], routed: str) -> list[int]:
    """Where turns begin. Text after a tool result steers, unless it is what the run was opened for."""
    starts = []
    in_turn = False
    for index, message in enumerate(messages):
        if message.role == USER and (not in_turn or message.text == routed):
            starts.append(index)
            in_turn = False
        elif message.role == ASSISTANT:
            in_turn = bool(message.tool_calls)
    return starts


def _message(message: ai.InferenceCoreMessage, opens_turn: bool) -> Message:
    if message.role == TOOL:
        return _result(message.tool_content.parts[0]).to_message()
    if message.role == ASSISTANT:
        return Message.of("assistant", "step" if message.tool_calls else "answer", message.text, *_calls(message))
    if message.role == SYSTEM:
        return Message.of("system", "system", message.text)
    if message.role != USER:
        raise invalid("a message has no role")
    text = message.text or "".join(part.text.text for part in message.parts.parts)
    images = [{"type": "image", "image": url} for url in _images(message.parts.parts)]
    return Message.of("user", "request" if opens_turn else "steer", text, *images)


def _calls(message: ai.InferenceCoreMessage) -> list[dict[str, object]]:
    calls: list[dict[str, object]] = []
    for call in message.tool_calls:
        try:
            args = json.loads(call.raw_tool_call_args)
            same = json.loads(call.raw_tool_call_args, parse_int=float) == MessageToDict(call.args)
        except ValueError:
            same = False
        if not same:
            raise invalid("raw_tool_call_args is not the JSON of args")
        calls.append({"type": "tool-call", "toolCallId": call.tool_call_id, "toolName": call.tool_name, "args": args})
    return calls


def _result(part: ai.InferenceToolResultPart) -> ToolResult:
    if not part.tool_name or part.result.WhichOneof("kind") not in ("string_value", "list_value"):
        raise invalid("a tool result lacks its name, or is neither a string nor a list of texts")
    texts = [entry.struct_value.fields["text"].string_value for entry in part.result.list_value.values]
    text = part.result.string_value or "\n".join(texts)
    return ToolResult(part.tool_call_id, part.tool_name, text, part.is_error, _images(part.experimental_content))


def _images(parts: Sequence[ai.InferenceContentPart]) -> tuple[str, ...]:
    images = [part.image for part in parts if part.HasField("image")]
    try:
        return tuple(data_url(image.mime_type, base64.b64decode(image.data, validate=True)) for image in images)
    except ValueError:
        raise invalid("an image's data is not base64 text") from None


def _tool(tool: ai.InferenceAgentTool) -> Tool:
    parameters = MessageToDict(tool.parameters)
    if list(parameters) != ["jsonSchema"] or not isinstance(parameters["jsonSchema"], dict):
        raise invalid(f"the schema of {tool.name} lacks the jsonSchema wrapper")
    return Tool("", tool.name, tool.description, parameters["jsonSchema"])
