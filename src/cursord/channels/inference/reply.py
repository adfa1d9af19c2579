"""Reading one invocation's reply."""

import contextlib
from typing import Any

import msgspec
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError

from cursord.api.errors import Code, UpstreamError
from cursord.channels.inference import prompt
from cursord.generated import aiserver as ai
from cursord.wire import errors
from cursord.wire.unknown import unknown_number

END_MARKER = "<|eos|>"

FAILURES = {
    ai.INFERENCE_STREAM_ERROR_TYPE_INPUT_TOKEN_LIMIT: (Code.CONTEXT_TOO_LONG, "Start a new session", False),
    ai.INFERENCE_STREAM_ERROR_TYPE_RATE_LIMIT: (Code.RATE_LIMITED, "Wait a minute", True),
    ai.INFERENCE_STREAM_ERROR_TYPE_OVERLOADED: (Code.OVERLOADED, "Try again shortly", True),
    ai.INFERENCE_STREAM_ERROR_TYPE_AUTHENTICATION: (Code.NOT_SIGNED_IN, "Run `cursord login`", False),
    ai.INFERENCE_STREAM_ERROR_TYPE_PERMISSION: (Code.NOT_ENTITLED, "Use --channel agent", False),
    ai.INFERENCE_STREAM_ERROR_TYPE_CONTENT_FILTER: (Code.CONTENT_REFUSED, "Reword the request", False),
}


def protocol_error(what: str) -> UpstreamError:
    advice = "Use --channel agent, or report it with the file that `cursord retry SESSION --capture` saves."
    return UpstreamError(Code.UNKNOWN_MESSAGE, f"The inference channel sent {what}. {advice}")


class ModelReply:
    """Gathers the streamed parts of one reply. Raises UpstreamError if it fails, or breaks the protocol."""

    def __init__(self, invocation_id: str) -> None:
        self.invocation_id = invocation_id
        self.calls: list[tuple[ai.InferenceToolCall, dict[str, Any]]] = []
        self.usage = ai.InferenceExtendedUsageInfo()
        self.begun = False
        self.has_usage = False
        self.has_cache_counts = False
        self.cut_short = False
        self._text: list[str] = []
        self._block: list[str] = []
        self._held = ""
        self._thoughts: list[str] = []
        self._signature = ""
        self._reasoning: list[ai.InferenceReasoningPart] = []
        self._open_calls: dict[str, tuple[str, list[str]]] = {}
        self._places: dict[str, int] = {}  # Calls run in the order they were begun, not that of their completion.
        self._info = ai.InferenceResponseInfo()
        self._error: ai.InferenceStreamError | None = None

    def read(self, response: ai.InferenceStreamResponse) -> tuple[str, str]:
        """Return the text and the thinking to show."""
        self.begun = True
        match response.WhichOneof("response"):
            case "text_part":
                return self._on_text(response.text_part.text, final=response.text_part.is_final), ""
            case "thinking_part":
                self._thoughts.append(response.thinking_part.text)
                self._signature = response.thinking_part.signature or self._signature
                if response.thinking_part.is_final:
                    self._close_thought()
                return "", response.thinking_part.text
            case "tool_call_part":
                self._on_call(response.tool_call_part)
            case "usage" if not self.has_cache_counts:
                self.usage.input_tokens = response.usage.prompt_tokens
                self.usage.output_tokens = response.usage.completion_tokens
                self.has_usage = True
            case "extended_usage":
                self.usage = response.extended_usage
                self.has_usage = True
                self.has_cache_counts = True
            case "response_info":
                self._info = response.response_info
            case "error":
                self._error = response.error
            case "invocation_id" if response.invocation_id.invocation_id != self.invocation_id:
                raise protocol_error("a reply under two ids")
            case None:
                raise protocol_error(f"an unknown reply (InferenceStreamResponse field {unknown_number(response)})")
        return "", ""

    def finish(self, end: ai.RunInferenceInvocationEnd) -> str:
        """Return the last text to show, or raise the failure."""
        rest = self._on_text("", final=True)
        self._close_thought()
        if end.HasField("error"):
            raise errors.from_status(
                end.error.code, end.error.message, [(item.type, item.value) for item in end.error.details]
            )
        if error := self._error or (
            ai.InferenceStreamError(message=self._info.error_message) if self._info.error_message else None
        ):
            output_limit = (
                error.is_output_token_limit_error
                or error.error_type == ai.INFERENCE_STREAM_ERROR_TYPE_OUTPUT_TOKEN_LIMIT
            )
            self.cut_short = output_limit and bool(any(self._text) or self.calls)
            if not self.cut_short:
                raise self._failure(error)
        if self._open_calls:
            raise protocol_error("half of a tool call")
        self._take_unstreamed()
        self.calls.sort(key=lambda made: self._places.get(made[0].tool_call_id, len(self._places)))
        return rest

    def message(self) -> ai.InferenceCoreMessage:
        """The reply as the next invocation of this same run repeats it, signatures included."""
        message = prompt.assistant("".join(self._text), [call for call, _ in self.calls])
        message.reasoning_parts.extend(self._reasoning)
        if self._info.id:
            message.model_provider_message_id = self._info.id
        return message

    def _on_text(self, delta: str, *, final: bool) -> str:
        if final and self._block and delta in ("".join(self._block), "".join(self._block).replace(END_MARKER, "")):
            delta = ""
        self._block.append(delta)
        text = self._held + delta
        cut = _possible_end(text)
        shown = text[:cut]
        self._held = text[cut:]
        if final:
            shown = shown + self._held.replace(END_MARKER, "")
            self._held = ""
            self._block = []
        self._text.append(shown)
        return shown

    def _close_thought(self) -> None:
        if any(self._thoughts) or self._signature:
            self._reasoning.append(
                ai.InferenceReasoningPart(text="".join(self._thoughts), signature=self._signature or None)
            )
        self._thoughts = []
        self._signature = ""

    def _on_call(self, part: ai.InferenceToolCallStreamPart) -> None:
        name, fragments = self._open_calls.setdefault(part.tool_call_id, (part.tool_name, []))
        fragments.append(part.args)
        self._places.setdefault(part.tool_call_id, len(self._places))
        if part.is_complete:
            del self._open_calls[part.tool_call_id]
            # The completing part is the whole JSON again or only its last fragment.
            whole = _object(part.args) if part.args else None
            self._add_call(part.tool_call_id, name, _object("".join(fragments) or "{}") if whole is None else whole)

    def _add_call(self, call_id: str, name: str, arguments: dict[str, Any] | None) -> None:
        if arguments is None:
            raise protocol_error("tool arguments that are not a JSON object")
        if any(call.tool_call_id == call_id for call, _ in self.calls):
            return
        try:
            call = ai.InferenceToolCall.FromString(prompt.tool_call(call_id, name, arguments).SerializeToString())
        except (DecodeError, OverflowError):
            raise protocol_error("tool arguments that are nested too deep, or hold too large a number") from None
        self.calls.append((call, arguments))

    def _take_unstreamed(self) -> None:
        """The final copy of a reply can hold calls and signatures that were never streamed."""
        for message in self._info.messages:
            if any(part.signature or part.is_redacted for part in message.reasoning_parts):
                self._reasoning = list(message.reasoning_parts)
            for call in message.tool_calls:
                raw = call.raw_tool_call_args
                self._add_call(call.tool_call_id, call.tool_name, _object(raw) if raw else MessageToDict(call.args))

    def _failure(self, error: ai.InferenceStreamError) -> UpstreamError:
        kind = (
            ai.INFERENCE_STREAM_ERROR_TYPE_INPUT_TOKEN_LIMIT if error.is_input_token_limit_error else error.error_type
        )
        code, advice, transient = FAILURES.get(kind, (Code.UPSTREAM_FAULT, "Try again, or pick another model", False))
        said = errors.quotable(error.message)
        unspoken = not (any(self._text) or self._reasoning or self.calls)
        return UpstreamError(
            code, f"The model call failed (Cursor says: {said}). {advice}.", retryable=transient and unspoken
        )


def _possible_end(text: str) -> int:
    """Where the tail begins that could turn out to be end markers alone."""
    cut = len(text) - max(length for length in range(len(END_MARKER)) if text.endswith(END_MARKER[:length]))
    while text.endswith(END_MARKER, 0, cut):
        cut -= len(END_MARKER)
    return cut


def _object(text: str) -> dict[str, Any] | None:
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=dict[str, Any])
    return None
