"""The tools that a request declares. The model sees each as a plain function, and its calls are spelled back."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from cursord.api.messages import Call
from cursord.gateway.bodies import as_text

TEXT_ARGUMENT = "input"  # The one argument of the function that stands for a custom tool.
TEXT_SCHEMA = {"type": "object", "properties": {TEXT_ARGUMENT: {"type": "string"}}, "required": [TEXT_ARGUMENT]}
TEXT_ADVICE = f"Here the tool is a function: put its raw text, exactly as it should arrive, in `{TEXT_ARGUMENT}`."
SEARCH = "tool_search"


class Origin(NamedTuple):
    """The tool for which a function stands."""

    kind: str
    name: str
    namespace: str = ""


class DeclaredTools:
    """`functions` is in the form that `tools.offer` reads, with any tool that cannot be a function left as it came."""

    def __init__(self, declared: Iterable[Any]) -> None:
        self.functions: list[Any] = []
        self.guidance: list[str] = []  # What the namespaces say of themselves.
        self._origins: dict[str, Origin] = {}
        for tool in declared:
            match tool:
                case {"type": "namespace", "name": str(namespace), "tools": list(members)}:
                    for member in members:
                        self._add(member, namespace)
                    if description := as_text(tool.get("description")):
                        self.guidance.append(f"The tools named {function_name(namespace, '*')}: {description}")
                case _:
                    self._add(tool, "")

    def item(self, call: Call) -> dict[str, Any]:
        """The output item for a call of one of `functions`."""
        origin = self._origins.get(call["name"], Origin("function", call["name"]))
        arguments = call["arguments"]
        # Some hosts take the two ids for one, so each must lead back to the call.
        item = {"id": f"fc_{call['id']}", "call_id": call["id"], "status": "completed"}
        if origin.kind == SEARCH:
            return {**item, "type": "tool_search_call", "execution": "client", "arguments": arguments}
        item |= {"name": origin.name} | ({"namespace": origin.namespace} if origin.namespace else {})
        if origin.kind == "custom":
            return {**item, "type": "custom_tool_call", "input": _raw_text(arguments)}
        return {**item, "type": "function_call", "arguments": as_text(arguments)}

    def _add(self, tool: Any, namespace: str) -> None:
        match tool:
            case {"type": "function", "name": str(name)} if name:
                function = tool
            case {"type": "custom", "name": str(name)} if name:
                function = {"description": _custom_description(tool), "parameters": TEXT_SCHEMA}
            case {"type": "tool_search", "execution": "client"}:
                name = SEARCH
                function = tool
            case _:
                self.functions.append(tool)
                return
        flat_name = function_name(namespace, name)
        if flat_name not in self._origins:  # A search returns the same tool as often as it is found.
            self._origins[flat_name] = Origin(tool["type"], name, namespace)
            self.functions.append({**function, "type": "function", "name": flat_name})


def function_name(namespace: Any, name: Any) -> str:
    return f"{as_text(namespace)}__{as_text(name)}" if namespace else as_text(name)


def _custom_description(tool: Mapping[str, Any]) -> str:
    said = [as_text(tool.get("description")), TEXT_ADVICE]
    match tool.get("format"):
        case {"syntax": str(syntax), "definition": str(definition)}:
            said.append(f"That text must follow this {syntax} grammar:\n{definition}")
    return "\n\n".join(filter(None, said))


def _raw_text(arguments: Mapping[str, Any]) -> str:
    """Cursor forwards whatever the model wrote, so the one argument may have another name."""
    if TEXT_ARGUMENT in arguments:
        return as_text(arguments[TEXT_ARGUMENT])
    return as_text(next(iter(arguments.values())) if len(arguments) == 1 else arguments)
