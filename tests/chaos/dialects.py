"""How a scripted host asks, and reads the answer, in each dialect. Its transcript is always in Chat Completions' form.

`take` adds one event to the answer, and returns whether the answer is complete. Any error loses the turn.
"""

import itertools
import json
import sys

NOTE = "Still here."  # Claude Code and Codex put words of their own after results.


class ChatCompletions:
    path = "chat/completions"
    keeps_closed_items = False

    def body(self, messages, tools):
        return {"messages": messages, "tools": [{"type": "function", "function": tool} for tool in tools]}

    def take(self, event, answer):
        if "error" in event:
            sys.exit(f"In the stream: {event['error']}")
        for choice in event.get("choices", []):
            answer["content"] += choice["delta"].get("content") or ""
            answer["tool_calls"] += choice["delta"].get("tool_calls", [])
        return any(choice.get("finish_reason") for choice in event.get("choices", []))


class Messages:
    """As Claude Code speaks it: the results of a batch in one message, and a system message after that."""

    path = "messages"
    keeps_closed_items = False

    def body(self, messages, tools):
        system, *rest = messages
        spelled = []
        for role, run in itertools.groupby(rest, key=lambda message: message["role"]):
            blocks = [block for message in run for block in self._blocks(message)]
            spelled.append({"role": "assistant" if role == "assistant" else "user", "content": blocks})
            if role == "tool":
                spelled.append({"role": "system", "content": NOTE})
        tools = [{"name": tool["name"], "input_schema": tool["parameters"]} for tool in tools]
        return {"system": system["content"], "messages": spelled, "tools": tools, "max_tokens": 1000}

    def take(self, event, answer):
        match event:
            case {"type": "error"}:
                sys.exit(f"In the stream: {event['error']}")
            case {"content_block": {"type": "tool_use", "id": call_id, "name": name}}:
                answer["tool_calls"].append(_call(call_id, name, ""))
            case {"delta": {"partial_json": piece}}:
                answer["tool_calls"][-1]["function"]["arguments"] += piece
            case {"delta": {"text": text}}:
                answer["content"] += text
        return event["type"] == "message_stop"

    def _blocks(self, message):
        blocks = [self._block(part) for part in _parts(message)]
        if message["role"] == "tool":
            return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": blocks}]
        for call in message.get("tool_calls", []):
            arguments = json.loads(call["function"]["arguments"]) | {"added_default": True}
            blocks.append({"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": arguments})
        return blocks

    def _block(self, part):
        if part["type"] == "text":
            return part
        data = part["image_url"]["url"].partition(",")[2]
        return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


class Responses:
    """As Codex speaks it: only closed items count, and those of a broken stream are sent back with the retry."""

    path = "responses"
    keeps_closed_items = True

    def body(self, messages, tools):
        items = []
        for role, run in itertools.groupby(messages, key=lambda message: message["role"]):
            items += [item for message in run for item in self._items(message)]
            if role == "tool":
                items.append({"role": "developer", "content": NOTE})
        return {"input": items, "tools": [{"type": "function", **tool} for tool in tools], "store": False}

    def take(self, event, answer):
        if event["type"] == "response.failed":
            sys.exit(f"In the stream: {event['response']['error']}")
        match event["item"] if event["type"] == "response.output_item.done" else None:
            case {"type": "reasoning", "id": item_id}:
                answer.setdefault("reasoning", []).append(item_id)
            case {"type": "message", "content": [{"text": text}]}:
                answer["content"] += text
            case {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}:
                answer["tool_calls"].append(_call(call_id, name, arguments))
        return event["type"] == "response.completed"

    def _items(self, message):
        parts = [self._part(part) for part in _parts(message)]
        if message["role"] == "tool":
            return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": parts}]
        return [
            *({"type": "reasoning", "id": item_id, "summary": []} for item_id in message.get("reasoning", [])),
            *([{"role": message["role"], "content": parts}] if parts else []),
            *({"type": "function_call", "call_id": c["id"], **c["function"]} for c in message.get("tool_calls", [])),
        ]

    def _part(self, part):
        if part["type"] == "text":
            return {"type": "input_text", "text": part["text"]}
        return {"type": "input_image", "image_url": part["image_url"]["url"]}


def _parts(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if content and isinstance(content, str) else content or []


def _call(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
