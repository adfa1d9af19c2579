"""Responses bodies. `bodies` says what must hold."""

from cursord.gateway.responses import Responses, reading
from tests.fuzz import bodies
from tests.fuzz.bodies import CALL_IDS, SAID, SENDERS, URLS

PARAMETERS = [name for name in reading.Body.__struct_fields__ if name != "input"]
ITEMS = (
    *("message", "reasoning", "function_call", "function_call_output", "custom_tool_call", "tool_search_call"),
    *("tool_search_output", "additional_tools", "configuration_update", "compaction", "input_image", "input_file"),
    *("web_search_call", "image_generation_call", "shell_call_output", "item_reference", "a"),
)
TOOLS = ("function", "custom", "namespace", "tool_search", "web_search")
FIELDS = ("role", "content", "tools", "name", "namespace", "arguments", "input", "output", "result", "reasoning", "id")
KEYS = (*bodies.KEYS, *TOOLS, *FIELDS, "effort", "schema", "assistant", "developer", "tool", "syntax", "definition")


def check(dice):
    sender = dice.pick(SENDERS)
    functions = [{"type": "function", **each, "parameters": each["inputSchema"]} for each in bodies.tools(dice, sender)]
    body = {
        "input": [_item(dice, number) for number in dice.times(8)],
        "tools": [*functions, *(_tool(dice) for _ in dice.times(2))],
    }
    # With any header of Codex's, half an answer at the end marks a retry, and is meant to be dropped.
    for item in reversed(body["input"]):
        if item.get("role") == "assistant":
            item["content"] = []
        elif item.get("type") != "reasoning":
            break
    bodies.check(dice, Responses(), sender, body, parameters=PARAMETERS, keys=KEYS)


def _item(dice, number):
    parts = [{"type": "input_text", "text": text} for text in bodies.texts(dice, number)]
    if dice.one_in(4):
        parts.append({"type": "input_image", "image_url": dice.pick(URLS)})
    call = {"call_id": dice.pick(CALL_IDS), "name": dice.text(SAID)}
    match dice.below(7):
        case 0:
            return {"type": "function_call", **call, "arguments": bodies.arguments(dice)}
        case 1:
            return {"type": "custom_tool_call", **call, "input": dice.text(SAID)}
        case 2:
            return {"type": dice.pick(("function_call_output", "custom_tool_call_output")), **call, "output": parts}
        case 3:
            return {"type": dice.pick(ITEMS), **{dice.pick(FIELDS): dice.json(KEYS) for _ in dice.times(3)}}
    return {"role": dice.pick(("user", "assistant", "user", "developer")), "content": parts}


def _tool(dice):
    tool = {"type": dice.pick(TOOLS), "name": dice.text(), "execution": "client", dice.pick(KEYS): dice.json(KEYS)}
    return tool | ({"tools": [_tool(dice) for _ in dice.times(2)]} if dice.one_in(3) else {})
