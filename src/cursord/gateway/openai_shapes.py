"""Errors and the model list, which are the same in both of OpenAI's dialects."""

from typing import Any

from cursord.api.messages import Model, ModelList
from cursord.gateway.errors import ErrorResponse


def error(response: ErrorResponse) -> dict[str, Any]:
    kind = "server_error" if response.transient else "invalid_request_error"
    return {"error": {"message": response.message, "type": kind, "param": None, "code": response.code}}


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
