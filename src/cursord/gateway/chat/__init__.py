"""OpenAI's Chat Completions dialect."""

from collections.abc import Mapping

from cursord.gateway.chat import reading
from cursord.gateway.chat.writing import CompletionEncoder
from cursord.gateway.dialect import Encoder
from cursord.gateway.openai_shapes import OpenAiDialect
from cursord.gateway.request import HostRequest


class ChatCompletions(OpenAiDialect):
    """Also answers whatever no other dialect recognises."""

    path = "/v1/chat/completions"

    def read(self, headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, Encoder]:
        request, wants_usage = reading.read(headers, data)
        return request, CompletionEncoder(request.model or "auto", wants_usage=wants_usage)
