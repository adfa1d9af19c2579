"""A request's input items, as messages."""

from collections.abc import Iterable, Mapping
from typing import Any

from cursord.api.histories import known_role
from cursord.gateway.bodies import as_text
from cursord.gateway.parts import PartReader
from cursord.gateway.request import HostMessage
from cursord.gateway.responses.declared import TEXT_ARGUMENT, function_name

INSTRUCTING_ROLES = ("system", "developer")
BOOKKEEPING = ("type", "id", "call_id", "status")
OUTCOMES = ("output", "outputs", "result", "results", "error")  # Where a hosted tool's call has its result.


class ItemReader:
    """Reads the items of one request. Nothing here fails: an item of an unknown type is passed on as JSON."""

    def __init__(self, items: Iterable[Any]) -> None:
        self._parts = PartReader()
        self.messages = self._parts.messages
        self.system: list[str] = []  # The instructions that come before every message.
        self.tools: list[Any] = []  # Those that items add to the request's own.
        self.effort = ""  # Set by an item that changes the request's own.
        self.unknown_types: set[str] = set()
        for item in items:
            self._read(item if isinstance(item, dict) else {"content": item})

    def _read(self, item: dict[str, Any]) -> None:
        match item.get("type") or ("item_reference" if "id" in item and item.keys() <= {"id", "type"} else "message"):
            case "message":
                self._read_message(item)
            case "reasoning":
                pass  # Cursor keeps its own, and takes none back.
            case "function_call":
                self._add_call(item, item.get("arguments"))
            case "function_call_output" | "custom_tool_call_output":
                self._add_result(item, item.get("output"))
            case "custom_tool_call":
                self._add_call(item, {TEXT_ARGUMENT: as_text(item.get("input"))})
            case "tool_search_call":
                self._add_call({**item, "name": "tool_search"}, item.get("arguments"))
            case "tool_search_output":
                self._add_tools(item)
                self._add_result(item, f"These tools can now be called: {as_text(item.get('tools'))}")
            case "additional_tools" | "configuration_update":
                self._add_tools(item)
                if isinstance(reasoning := item.get("reasoning"), dict):
                    self.effort = as_text(reasoning.get("effort")) or self.effort
            case "compaction" | "input_image" | "input_file" | "input_text":  # A compaction is OpenAI's to read.
                self.messages.append(self._parts.fill(HostMessage("user"), item))
            case str(kind) if kind.endswith("_output"):
                self._add_result(item, item.get("output", item.get("result")))
            case str(kind) if kind.endswith("_call"):
                self._read_other_call(kind, item)
            case kind:
                self.unknown_types.add(as_text(kind))
                self.messages.append(HostMessage("system", [as_text(item)]))

    def _read_message(self, item: Mapping[str, Any]) -> None:
        given_role = as_text(item.get("role"))
        content = item.get("content")
        role = known_role(given_role)
        if role == "assistant":
            self._parts.fill(self._answer(), content)
        elif role == "tool":
            self._add_result({"call_id": item.get("tool_call_id"), **item}, content)
        elif role or given_role.lower() not in INSTRUCTING_ROLES:
            self.messages.append(self._parts.fill(HostMessage("user", speaker="" if role else given_role), content))
        else:
            message = self._parts.fill(HostMessage("system"), content)
            if self.messages or message.images:
                self.messages.append(message)
            else:
                self.system += message.parts

    def _read_other_call(self, kind: str, item: dict[str, Any]) -> None:
        """A call of one of OpenAI's own tools. If OpenAI also ran it, no other item has its result."""
        arguments = {key: value for key, value in item.items() if key not in (*BOOKKEEPING, *OUTCOMES)}
        self._add_call({**item, "name": item.get("name") or kind.removesuffix("_call")}, arguments)
        if kind == "image_generation_call":
            self._add_result(item, {"type": "input_image", "image_url": item.get("result")})
        elif "call_id" not in item:
            self._add_result(item, as_text({key: item[key] for key in ("status", *OUTCOMES) if item.get(key)}))

    def _add_call(self, item: Mapping[str, Any], arguments: Any) -> None:
        name = function_name(item.get("namespace"), item.get("name"))
        call = self._parts.call(_call_id(item), name, arguments)
        self._answer().calls.append(call)

    def _add_result(self, item: Mapping[str, Any], output: Any) -> None:
        self.messages.append(self._parts.result(_call_id(item), output))

    def _add_tools(self, item: Mapping[str, Any]) -> None:
        if isinstance(item.get("tools"), list):
            self.tools += item["tools"]

    def _answer(self) -> HostMessage:
        """The items of one response make one message."""
        if not (self.messages and self.messages[-1].role == "assistant"):
            self.messages.append(HostMessage("assistant"))
        return self.messages[-1]


def _call_id(item: Mapping[str, Any]) -> Any:
    return item.get("call_id") or item.get("id")
