"""A Chat Completions body, checked and turned into a Request."""

import binascii
import contextlib
import hashlib
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from cursord.api.messages import Call, Image, ModelOptions, Tool
from cursord.api.structure import MAX_VALUES, TOO_MANY, excess
from cursord.gateway.errors import invalid
from cursord.gateway.request import Entry, Request

DATA_URL = re.compile(r"data:([\w/.+-]+)(?:;[\w.=-]+)*;base64,")
# JavaScript hosts cut strings in the middle of a surrogate pair, and would send the half back with every request.
ESCAPES = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
SURROGATE = re.compile(rb"\\u[dD]")


class ImageUrl(msgspec.Struct):
    url: str


class Part(msgspec.Struct):
    type: str
    text: str = ""
    refusal: str = ""
    image_url: ImageUrl | None = None


class Invocation(msgspec.Struct):
    name: str
    arguments: str = ""


class ToolCall(msgspec.Struct):
    id: str
    function: Invocation


class ChatMessage(msgspec.Struct):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Part] | None = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None


class Function(msgspec.Struct):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


class ChatTool(msgspec.Struct):
    type: Literal["function"]
    function: Function


class ResponseFormat(msgspec.Struct):
    type: str


class StreamOptions(msgspec.Struct):
    include_usage: bool | None = None


class Body(msgspec.Struct):
    """Sampling parameters and output limits are left out: Cursor has none, and they change no meaning."""

    messages: list[ChatMessage]
    model: str = ""
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    tools: list[ChatTool] | None = None
    tool_choice: Literal["auto", "none", "required"] | ChatTool | None = None
    parallel_tool_calls: bool | None = None
    response_format: ResponseFormat | None = None
    reasoning_effort: str | None = None
    prompt_cache_key: str | None = None
    x_purpose: str = ""
    x_context: str = ""
    x_fast: bool | None = None
    x_max: bool | None = None
    n: int | None = None
    stop: str | list[str] | None = None
    logprobs: bool | None = None
    logit_bias: dict[str, float] | None = None
    modalities: list[str] | None = None
    functions: list[Any] | None = None


class Form(NamedTuple):
    """How the answer is wanted."""

    model: str = ""
    stream: bool = False
    usage: bool = False


def read(headers: Mapping[str, str], data: bytes) -> tuple[Request, Form]:
    body = _decode(data)
    _refuse_the_impossible(body)
    _weigh_arguments(body)
    tools, instructions = _tools(body)
    if body.response_format and body.response_format.type == "json_object":
        instructions.append("Answer with one JSON object and nothing else: no prose, and no code fence.")
    system: list[str] = []
    entries: list[Entry] = []
    for index, message in enumerate(body.messages):
        parts, images = _content(message.content, index)
        if message.role == "system" or message.role == "developer":
            system += parts
        elif message.role == "tool" and not message.tool_call_id:
            raise invalid(f"`messages[{index}]` is a tool's result. Give it the `tool_call_id` that it answers.")
        else:
            calls = [_call(call) for call in message.tool_calls or ()]
            entries.append(Entry(message.role, parts, images, calls, message.tool_call_id or ""))
    request = Request(
        headers=headers,
        digest=hashlib.sha256(data).hexdigest(),
        cache_key=body.prompt_cache_key or "",
        purpose=body.x_purpose,
        model=body.model,
        options=_options(body),
        system="\n\n".join([*system, *instructions]),
        entries=entries,
        tools=tools,
        tools_forced=bool(body.tools) and (body.tool_choice == "none" or isinstance(body.tool_choice, ChatTool)),
    )
    return request, Form(body.model, bool(body.stream), bool(body.stream_options and body.stream_options.include_usage))


def _decode(data: bytes) -> Body:
    if fault := excess(data):
        raise invalid(f"The body {fault}. Send less at once.")
    if SURROGATE.search(data):
        data = ESCAPES.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)
    try:
        return msgspec.json.decode(data, type=Body)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise invalid(f"The body is not a chat completion request: {str(error)[:300]}.") from None


def _refuse_the_impossible(body: Body) -> None:
    schema = body.response_format and body.response_format.type not in ("text", "json_object")
    for given, reason in (
        (body.n not in (None, 1), "`n` must be 1: Cursor gives one answer. Send the request once for each"),
        (schema, "Cursor cannot hold a `response_format` to a schema. Offer a tool with that schema instead"),
        (body.stop, "Cursor has no `stop` sequences. Leave them out, and cut the answer yourself"),
        (body.logprobs, "Cursor reports no `logprobs`. Leave the parameter out"),
        (body.logit_bias, "Cursor takes no `logit_bias`. Leave the parameter out"),
        (set(body.modalities or ()) - {"text"}, "Answers are text. Leave `modalities` out"),
        (body.functions, "`functions` is not supported. Send them as `tools`"),
    ):
        if given:
            raise invalid(f"{reason}.")


def _weigh_arguments(body: Body) -> None:
    """They are JSON inside strings, which the body's own measure passes over."""
    texts = [call.function.arguments for message in body.messages for call in message.tool_calls or ()]
    if sum(text.count(mark) for text in texts for mark in ",[{") > 2 * MAX_VALUES:
        raise invalid(f"The body {TOO_MANY} in the arguments of its calls. Compact the chat.")


def _tools(body: Body) -> tuple[list[Tool], list[str]]:
    """Cursor cannot make a model call a tool, so a choice narrows the list and becomes an instruction."""
    functions, choice = [tool.function for tool in body.tools or ()], body.tool_choice
    instructions = []
    if choice == "none":
        functions = []
    elif choice not in (None, "auto"):
        functions = [each for each in functions if isinstance(choice, str) or each.name == choice.function.name]
        if not functions:
            raise invalid("`tool_choice` asks for a tool that is not in `tools`. Add it there.")
        wanted = "one of the tools" if isinstance(choice, str) else f"the tool `{functions[0].name}`"
        instructions.append(f"Your next step must be a call of {wanted}. Do not answer in text.")
    if functions and body.parallel_tool_calls is False:
        instructions.append("Call one tool at a time, and wait for its result before the next.")
    tools = [
        Tool(name=each.name, description=each.description or "", inputSchema=each.parameters or {"type": "object"})
        for each in functions
    ]
    return tools, instructions


def _options(body: Body) -> ModelOptions:
    given = {"effort": body.reasoning_effort, "context": body.x_context, "fast": body.x_fast, "max": body.x_max}
    return {name: value for name, value in given.items() if value not in (None, "")}  # type: ignore[return-value]


def _content(content: str | list[Part] | None, index: int) -> tuple[list[str], list[Image]]:
    if not isinstance(content, list):
        return [content] if content else [], []
    parts, images = [], []
    for part in content:
        if part.type in ("text", "refusal"):
            parts.append(part.text or part.refusal)
        elif part.type == "image_url" and part.image_url:
            images.append(_image(part.image_url.url, index))
        else:
            raise invalid(f"`messages[{index}]` has a part of type {part.type[:40]!r}. Send `text` or `image_url`.")
    return parts, images


def _image(url: str, index: int) -> Image:
    if not (head := DATA_URL.match(url, endpos=200)):
        raise invalid(
            f"An image in `messages[{index}]` is not a base64 `data:` URL. cursord fetches nothing: embed it."
        )
    data = url[head.end() :]
    try:
        binascii.a2b_base64(data, strict_mode=True)
    except ValueError:
        raise invalid(f"An image in `messages[{index}]` is not valid base64. Encode it again.") from None
    return {"mimeType": head[1].lower().replace("/jpg", "/jpeg"), "data": data}


def _call(call: ToolCall) -> Call:
    text = (call.function.arguments or "{}").encode()
    arguments: dict[str, Any] = {"unparsed": call.function.arguments}
    if not excess(text):
        with contextlib.suppress(msgspec.DecodeError):  # Another provider's model wrote it, and the chat must go on.
            arguments = msgspec.json.decode(text, type=dict[str, Any])
    return {"id": call.id, "name": call.function.name, "arguments": arguments}
