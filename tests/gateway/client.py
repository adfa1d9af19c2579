"""A host, as far as the endpoint can tell: it keeps a transcript and sends all of it with every request."""

import contextlib
import json
from dataclasses import dataclass, field

import httpx2

from tests.support.sim import sim_env

KEY = "key-for-tests"
NOTE = {"type": "function", "function": {"name": "note", "parameters": {"type": "object", "properties": {"text": {}}}}}


def http_env(sim):
    return {**sim_env(sim), "CURSORD_HTTP_PORT": "0", "CURSORD_HTTP_KEY": KEY}


@dataclass
class Answer:
    text: str = ""
    reasoning: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None
    usage: dict | None = None
    error: dict | None = None
    status: int = 200
    comments: int = 0

    @property
    def arguments(self):
        return [json.loads(call["function"]["arguments"]) for call in self.calls]

    def take(self, line):
        self.comments += line.startswith(":")
        if not line.startswith("data: {"):
            return
        chunk = json.loads(line.removeprefix("data: "))
        self.error, self.usage = chunk.get("error"), chunk.get("usage", self.usage)
        for choice in chunk.get("choices", []):
            self.text += choice["delta"].get("content", "")
            self.reasoning += choice["delta"].get("reasoning_content", "")
            self.calls += choice["delta"].get("tool_calls", [])
            self.finish = choice["finish_reason"]


class Endpoint:
    def __init__(self, daemon, http):
        self.daemon, self.http = daemon, http

    async def locate(self):
        """The port is another after each start."""
        self.http.base_url = (await self.daemon.call("GetStatus"))["httpUrl"]
        return self

    def chat(self, session=None, *, system="Be brief.", headers=None, **body):
        headers = {**({"x-session-id": session} if session else {}), **(headers or {})}
        return Chat(self.http, system, headers, {"model": "auto", "tools": [NOTE], **body})

    async def sessions(self):
        return (await self.daemon.call("ListSessions")).get("sessions", [])

    async def paths(self):
        """What the daemon decided for the session that was used last."""
        report = await self.daemon.call("GetJournal", session=(await self.sessions())[0]["session"])
        return [decision["path"] for turn in report["turns"] for decision in turn.get("decisions", [])]


def http_client():
    return httpx2.AsyncClient(headers={"authorization": f"Bearer {KEY}"}, timeout=None, verify=False)


class Chat:
    def __init__(self, http, system, headers, body):
        self.http, self.headers, self.body = http, headers, body
        self.messages = [{"role": "system", "content": system}]

    def user(self, content):
        self.messages.append({"role": "user", "content": content})
        return self

    def results(self, answer, *texts):
        for call, text in zip(answer.calls, texts, strict=False):
            self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
        return self

    def request(self):
        body = {"messages": self.messages, "stream": True, "stream_options": {"include_usage": True}, **self.body}
        return self.http.stream("POST", "chat/completions", content=json.dumps(body), headers=self.headers)

    async def send(self, *, keep=True):
        """Without `keep`, the answer is lost on the host's side."""
        async with self.request() as response:
            answer = Answer(status=response.status_code)
            if response.is_error:
                answer.error = json.loads(await response.aread())["error"]
                return answer
            async for line in response.aiter_lines():
                answer.take(line)
        if keep and answer.finish:
            message = {"content": answer.text, "reasoning_content": answer.reasoning, "tool_calls": answer.calls}
            self.messages.append({"role": "assistant", **message})
        return answer

    async def say(self, content):
        return await self.user(content).send()

    @contextlib.asynccontextmanager
    async def until(self, text):
        """Reads as far as the text, and hangs up at the end of the block."""
        answer = Answer()
        async with self.request() as response, contextlib.aclosing(response.aiter_lines()) as lines:
            while text not in answer.text:
                answer.take(await anext(lines))
            yield lines
