"""OpenAI's Chat Completions dialect."""

from collections.abc import Mapping

from cursord.api.messages import Model, ModelList
from cursord.gateway import openai_shapes
from cursord.gateway.chat import reading
from cursord.gateway.chat.writing import CompletionEncoder
from cursord.gateway.dialect import Dialect, Encoder
from cursord.gateway.errors import ErrorResponse
from cursord.gateway.request import HostRequest


class ChatCompletions(Dialect):
    """Also answers whatever no other dialect recognises."""

    path = "/v1/chat/completions"

    def read(self, headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, Encoder]:
        request, wants_usage = reading.read(headers, data)
        return request, CompletionEncoder(request.model or "auto", wants_usage=wants_usage)

    def error(self, error: ErrorResponse, headers: Mapping[str, str]) -> tuple[int, object]:
        return error.status, openai_shapes.error(error)

    def model(self, model: Model, listed: ModelList) -> object:
        return openai_shapes.model(model, listed)

    def models(self, listed: ModelList) -> object:
        return openai_shapes.models(listed)
