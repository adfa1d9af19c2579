"""Errors, the format of an answer and the model list, which are the same in both of OpenAI's dialects."""

from typing import Any

from cursord.api.messages import Model, ModelList
from cursord.gateway.errors import ErrorResponse, invalid


def error(response: ErrorResponse) -> dict[str, Any]:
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


def model(entry: Model, listed: ModelList) -> dict[str, Any]:
    return {
        "id": entry["name"],
        "object": "model",
        "created": int(listed.get("fetchedAt", 0)),
        "owned_by": "cursor",
        "name": entry.get("displayName", entry["name"]),
        "context_length": entry.get("contextWindow"),
    }


def models(listed: ModelList) -> dict[str, Any]:
    return {"object": "list", "data": [model(entry, listed) for entry in listed.get("models", [])]}
