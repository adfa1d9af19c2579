"""Anthropic's Messages dialect."""

import datetime
from collections.abc import Mapping
from typing import Any

from cursord.api.messages import Model, ModelList
from cursord.gateway.dialect import Dialect, Encoder
from cursord.gateway.errors import OVERFLOW_CODE, ErrorResponse
from cursord.gateway.hosts import claude_code
from cursord.gateway.messages import reading, writing
from cursord.gateway.request import HostRequest


class Messages(Dialect):
    """Its clients name the API's version in every request."""

    path = "/v1/messages"

    def recognises(self, headers: Mapping[str, str], query: Mapping[str, str]) -> bool:
        return "anthropic-version" in headers

    def read(self, headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, Encoder]:
        request, wants_thinking = reading.read(headers, data)
        # Most programs take the first block for the answer. Claude Code shows thinking whether it asked or not.
        shows_thinking = wants_thinking or claude_code.is_sender(headers)
        return request, writing.MessageEncoder(request.model or "auto", shows_thinking=shows_thinking)

    def error(self, error: ErrorResponse, headers: Mapping[str, str]) -> tuple[int, object]:
        status = error.status
        if claude_code.is_sender(headers) and error.code != reading.NO_THREADS:
            status = claude_code.status_for(status, compacts=error.code == OVERFLOW_CODE)
        return status, writing.error_body(error, writing.ERROR_TYPES.get(error.status, "invalid_request_error"))

    def model(self, model: Model, listed: ModelList) -> dict[str, Any]:
        return {
            "type": "model",
            "id": model["name"],
            "display_name": model.get("displayName", model["name"]),
            "created_at": datetime.datetime.fromtimestamp(int(listed.get("fetchedAt", 0)), datetime.UTC),
            "lifecycle": "active",
            "max_input_tokens": model.get("contextWindow"),
        }

    def models(self, listed: ModelList) -> object:
        models = [self.model(model, listed) for model in listed.get("models", [])]
        ids = [model["id"] for model in models] or [None]
        return {"data": models, "has_more": False, "first_id": ids[0], "last_id": ids[-1]}
