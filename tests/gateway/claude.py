"""A stand-in for Claude Code: it keeps a transcript, and sends it back with the changes that the real one makes."""

import contextlib
import copy
import json
from dataclasses import dataclass, field

SHELL = {"name": "Bash", "input_schema": {"type": "object", "properties": {"command": {"type": "string"}}}}
RULES = "<system-reminder>\nThe project's rules.\n</system-reminder>"
ENVIRONMENT = "# Environment\n - Primary working directory: /work/project\n - Platform: linux"
BUDGET = "<total_tokens>9000 tokens left</total_tokens>"


def text(words):
    return {"type": "text", "text": words}


@dataclass
class Reply:
    status: int
    headers: dict
    events: list = field(default_factory=list)
    content: list = field(default_factory=list)
    ending: dict | None = None
    error: dict | None = None

    @property
    def text(self):
        return "".join(block.get("text", "") for block in self.content)

    @property
    def calls(self):
        return [block for block in self.content if block["type"] == "tool_use"]

    def take(self, line):
        if not line.startswith("data: "):
            return
        event = json.loads(line.removeprefix("data: "))
        self.events.append(event["type"])
        match event:
            case {"content_block": block}:
                self.content.append(block)
            case {"delta": {"partial_json": arguments}}:
                self.content[-1]["input"] = json.loads(arguments)
            case {"type": "content_block_delta", "delta": delta}:
                key = delta["type"].removesuffix("_delta")
                self.content[-1][key] += delta[key]
            case {"type": "message_delta"}:
                self.ending = event
            case {"error": error}:
                self.error = error


class Claude:
    """One chat. `hints` stands for CLAUDE_CODE_GATEWAY_HINT_HEADERS."""

    def __init__(self, endpoint, chat="c1", *, hints=True, headers=None, **body):
        self.http = endpoint.http
        self.hints = hints
        self.headers = {"user-agent": "claude-cli/2.1.358 (external, cli)", "x-claude-code-session-id": chat}
        self.headers |= {"anthropic-version": "2023-06-01", **(headers or {})}
        self.body = {"model": "auto", "tools": [SHELL], "thinking": {"type": "adaptive"}, **body}
        self.kind = "main"
        self.messages = []
        self._requests = 0

    def branch(self, kind, *, agent=None, **body):
        """A side request or a subagent, which begins with a copy of the transcript."""
        other = copy.copy(self)
        other.messages = copy.deepcopy(self.messages)
        other.kind = kind
        other.body = self.body | body
        other.headers = self.headers | ({"x-claude-code-agent-id": agent} if agent else {})
        return other

    def user(self, *blocks):
        """With no answer since the last user message, it is merged into that, and the system message moves behind."""
        blocks = [text(block) if isinstance(block, str) else block for block in blocks]
        if not self.messages:
            self.messages = [{"role": "user", "content": [text(RULES)]}, {"role": "user", "content": blocks}]
            self.messages.append({"role": "system", "content": [text(ENVIRONMENT)]})
        elif self.messages[-1]["role"] == "system":
            earlier = self.messages[-2]["content"]
            if earlier[-1]["type"] == "text":
                earlier[-1]["text"] += "\n"
            earlier += blocks
        else:
            self.messages += [{"role": "user", "content": blocks}, {"role": "system", "content": [text(BUDGET)]}]
        return self

    def results(self, reply, *contents, is_error=False):
        """They come in the order in which the tools ended."""
        blocks = [
            {"type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": is_error}
            for call, content in zip(reply.calls, contents, strict=True)
        ]
        return self.user(*reversed(blocks))

    def request(self):
        self._requests += 1
        *earlier, last = copy.deepcopy(self.messages)
        last["content"][-1]["cache_control"] = {"type": "ephemeral"}
        for message in earlier:
            if [block["type"] for block in message["content"]] == ["text"]:
                message["content"] = message["content"][0]["text"]
        system = [text(f"x-anthropic-billing-header: n={self._requests}"), text("You are a coding agent.")]
        body = {"system": system, "messages": [*earlier, last], "max_tokens": 32000, **self.body, "stream": True}
        headers = self.headers | ({"x-claude-code-request-class": self.kind} if self.hints else {})
        return self.http.stream("POST", "messages?beta=true", content=json.dumps(body), headers=headers)

    async def send(self):
        async with self.request() as response:
            reply = Reply(response.status_code, response.headers)
            if response.is_error:
                reply.error = json.loads(await response.aread())["error"]
                return reply
            async for line in response.aiter_lines():
                reply.take(line)
        if reply.ending:
            kept = [
                block | {"input": {**block["input"], "timeout": 1}} if "input" in block else block
                for block in reply.content
            ]
            self.messages.append({"role": "assistant", "content": kept})
        return reply

    async def say(self, *blocks):
        return await self.user(*blocks).send()

    async def interrupt_at(self, event):
        async with self.request() as response, contextlib.aclosing(response.aiter_lines()) as lines:
            while event not in await anext(lines):
                pass
