"""Chat Completions bodies. `bodies` says what must hold."""

from cursord.gateway.chat import ChatCompletions, reading
from tests.fuzz import bodies
from tests.fuzz.bodies import CALL_IDS, SAID, SENDERS, URLS

PARAMETERS = [name for name in reading.Body.__struct_fields__ if name != "messages"]


def check(dice):
    sender = dice.pick(SENDERS)
    functions = [{**each, "parameters": each["inputSchema"]} for each in bodies.tools(dice, sender)]
    body = {
        "messages": [_message(dice, number) for number in dice.times(8)],
        "tools": [{"type": "function", "function": function} for function in functions],
    }
    bodies.check(dice, ChatCompletions(), sender, body, parameters=PARAMETERS)


def _message(dice, number):
    role = dice.pick(("user", "assistant", "tool", "system"))
    message = {"role": role, "content": [{"type": "text", "text": text} for text in bodies.texts(dice, number)]}
    if dice.one_in(4):
        message["content"].append({"type": "image_url", "image_url": {"url": dice.pick(URLS)}})
    if dice.one_in(4):
        message["content"] = dice.text(SAID)
    if role == "tool":
        message["tool_call_id"] = dice.pick(CALL_IDS)
    if role == "assistant" and dice.one_in(2):
        function = {"name": dice.text(SAID), "arguments": bodies.arguments(dice)}
        message["tool_calls"] = [{"id": "cr_1", "function": function}]
    return message
