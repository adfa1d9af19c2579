"""Finding the JSON-RPC messages in what a server writes. The mcp package drops a flawed one, and its call hangs."""

import re
from typing import Any

from mcp import types
from mcp.shared._per_request_error import PerRequestError

from cursord.api.json_text import LENIENT, lenient_text

MAX_MESSAGE_BYTES = 128 << 20
MAX_TRIES = 8  # Places in one line at which a message is looked for.
GARBLED = -31000  # Our own error code, outside the range that JSON-RPC reserves.

_START = re.compile(r'\{\s*"(?:jsonrpc|id|result|error|method)"\s*:')
_ID = r'"jsonrpc": ?"2\.0", ?"id": ?(\d{1,9})'
_PART_OF_AN_ANSWER = re.compile(rf'^\{{{_ID}, ?"result"|, ?{_ID}\}}\s*$')
_FROM_SERVERS = re.compile(r"ping|(notifications|roots|sampling|elicitation)/.*")


class Interrupted(PerRequestError):
    """A request has no answer, and may have been carried out. The message is a sentence that says why."""


class NotReceived(Interrupted):
    """A request is known not to have reached the server's tools, so it is safe to send again."""


def messages_in(data: bytes) -> list[dict[str, Any]]:
    """The messages of a line, an event or a body, in valid form. Whatever is printed around them is passed over."""
    text = lenient_text(data)
    messages = []
    end = 0
    for _ in range(MAX_TRIES):
        if not (start := _START.search(text, end)):
            break
        try:
            value, end = LENIENT.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            end = start.end()
            continue
        # Among other text, only the marker tells a message from data that the server logs.
        is_alone = not text[: start.start()].strip()
        if (is_alone or "jsonrpc" in value) and (message := _valid(value)):
            messages.append(message)
    if not messages and (part := _PART_OF_AN_ANSWER.search(text)):
        error = {"code": GARBLED, "message": "Its answer was garbled, as by other output in the middle of it."}
        return [{"jsonrpc": "2.0", "id": int(part[1] or part[2]), "error": error}]
    return messages


def _valid(message: dict[str, Any]) -> dict[str, Any] | None:
    number = message.get("id")
    if isinstance(number, float) and number.is_integer():
        number = int(number)
    valid: dict[str, Any] = {"jsonrpc": "2.0", "id": number if isinstance(number, int | str) else None}
    result = message.get("result")
    error = message.get("error")
    params = message.get("params")
    if error:
        details = error if isinstance(error, dict) else {"message": error}
        code = details["code"] if isinstance(details.get("code"), int) else types.INTERNAL_ERROR
        valid["error"] = {"code": code, "message": str(details.get("message") or error), "data": details.get("data")}
    elif "result" in message and valid["id"] is not None:
        valid["result"] = result if isinstance(result, dict) else {"content": result}
    elif _FROM_SERVERS.fullmatch(str(message.get("method"))):  # Some servers print the requests that they get.
        valid |= {"method": message["method"], "params": params if isinstance(params, dict) else {}}
        if valid["id"] is None:
            del valid["id"]
    else:
        return None
    return valid
