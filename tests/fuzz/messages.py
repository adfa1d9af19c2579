"""Messages bodies. `bodies` says what must hold."""

from cursord.gateway.messages import Messages, reading
from tests.fuzz import bodies
from tests.fuzz.bodies import CALL_IDS, SAID, SENDERS

PARAMETERS = [name for name in reading.Body.__struct_fields__ if name != "messages"]
KINDS = ("text", "image", "document", "thinking", "tool_use", "tool_result", "tool_reference", "server_tool_use")
KEYS = (*bodies.KEYS, *KINDS, "source", "data", "content", "schema", "effort", "any", "tool", "input", "input_schema")


def check(dice):
    sender = dice.pick(SENDERS)
    body = {
        "messages": [_message(dice, number) for number in dice.times(8)],
        "tools": [{**each, "input_schema": each["inputSchema"]} for each in bodies.tools(dice, sender)],
    }
    bodies.check(dice, Messages(), sender, body, parameters=PARAMETERS, keys=KEYS)


def _message(dice, number):
    role = dice.pick(("user", "assistant", "user", "system"))
    blocks = [{"type": "text", "text": text} for text in bodies.texts(dice, number)]
    if dice.one_in(4):
        blocks.append({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD"}})
    if dice.one_in(4):
        blocks.append({"type": dice.pick(KINDS), dice.pick(KEYS): dice.json(KEYS)})
    if role == "assistant" and dice.one_in(2):
        blocks.append(
            {"type": "tool_use", "id": dice.pick(CALL_IDS), "name": dice.text(SAID), "input": dice.json(SAID)}
        )
    if role == "user" and dice.one_in(2):
        result = {"type": "tool_result", "tool_use_id": dice.pick(CALL_IDS), "is_error": dice.one_in(2)}
        blocks = [{**result, "content": blocks}, *({"type": "text", "text": dice.text(SAID)} for _ in dice.times(1))]
    return {"role": role, "content": dice.text(SAID) if dice.one_in(8) else blocks}
