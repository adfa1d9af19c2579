"""OpenAI's Responses dialect, without stored responses: every request carries its whole history."""

from collections.abc import Mapping
from typing import Any

from cursord.api.messages import ModelList
from cursord.gateway.dialect import Encoder
from cursord.gateway.errors import HttpError
from cursord.gateway.hosts import codex
from cursord.gateway.openai_shapes import OpenAiDialect
from cursord.gateway.request import HostRequest
from cursord.gateway.responses import reading
from cursord.gateway.responses.writing import ResponseEncoder


class Responses(OpenAiDialect):
    """Also answers Codex's request for the model list."""

    path = "/v1/responses"

    def recognises(self, headers: Mapping[str, str], query: Mapping[str, str]) -> bool:
        return "client_version" in query or codex.is_sender(headers)

    def read(self, headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, Encoder]:
        request, declared, echoed = reading.read(headers, data)
        return request, ResponseEncoder(echoed, declared, fails_in_stream=codex.is_sender(headers))

    def models(self, listed: ModelList) -> dict[str, Any]:
        return super().models(listed) | {"models": codex.catalogue(listed)}


def not_stored() -> HttpError:
    """For the paths that fetch, list, cancel, delete or compact a response."""
    return HttpError(404, "not_stored", f"{reading.NOT_STORED}, and has only POST {Responses.path}.")
