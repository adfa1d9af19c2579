"""Errors, the format of an answer and the model list, which are the same in both of OpenAI's dialects."""

from collections.abc import Mapping
from typing import Any

from cursord.api.messages import Model, ModelList
from cursord.gateway.dialect import Dialect
from cursord.gateway.errors import ErrorResponse, invalid


class OpenAiDialect(Dialect):
    """Spells errors and models as OpenAI does."""

    def error(self, error: ErrorResponse, headers: Mapping[str, str]) -> tuple[int, object]:
        return error.status, error_body(error)

    def model(self, model: Model, listed: ModelList) -> object:
        return {
            "id": model["name"],
            "object": "model",
            "created": int(listed.get("fetchedAt", 0)),
            "owned_by": "cursor",
            "name": model.get("displayName", model["name"]),
            "context_length": model.get("contextWindow"),
        }

    def models(self, listed: ModelList) -> dict[str, Any]:
        return {"object": "list", "data": [self.model(model, listed) for model in listed.get("models", [])]}


def error_body(response: ErrorResponse) -> dict[str, Any]:
    kind = "server_error" if response.transient else "invalid_request_error"
    return {"error": {"message": response.message, "type": kind, "param": None, "code": response.code}}


def schema(answer_format: dict[str, Any], parameter: str) -> dict[str, Any] | None:
    """The schema that the answer must match. Chat Completions has it one level deeper than Responses."""
    match answer_format:
        case {"json_schema": {"schema": dict(given)}} | {"schema": dict(given)}:
            return given
        case {"type": "json_object"} | {"type": "json_schema", "json_schema": {"name": _}}:
            return {"type": "object"}
    if answer_format.get("type") in (None, "text"):
        return None
    raise invalid(f"`{parameter}` must be `text`, `json_object`, or `json_schema` with a `schema`.")
