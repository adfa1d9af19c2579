"""A scripted editor, talking to an agent that runs on a thread of this process or as a process of its own."""

import asyncio
import contextlib
import itertools
import json
import socket
import subprocess
from pathlib import Path

import jsonschema
import trio

from cursord.acp.agent import Agent
from cursord.acp.lines import MAX_LINE_BYTES
from tests.support.interop import package

ALL = {"fs": {"readTextFile": True, "writeTextFile": True}, "terminal": True}


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code, self.data = error["code"], error.get("data")


class Editor:
    """`picks` are the kinds or names of the options that the user will choose. With none left they do not answer."""

    def __init__(self, nursery, work, command=None):
        """With a `command`, the agent is that process."""
        self.work = work
        self.picks, self.form, self.buffers = [], None, {}
        self.traffic, self.received, self.lines = [], [], []
        self.session, self.terminals_ready = None, None
        self._nursery = nursery
        self._ids = itertools.count()
        self._changed, self._stopped = trio.Event(), trio.Event()
        self._sending = trio.Lock()
        self._terminals = {}
        ours, theirs = socket.socketpair()
        self._stream = trio.SocketStream(trio.socket.from_stdlib_socket(ours))
        nursery.start_soon(self._run_agent, theirs, command)
        nursery.start_soon(self._read)

    async def call(self, method, **params):
        number = next(self._ids)
        await self._send(id=number, method=method, params=params)
        reply = await self.until(lambda message: message.get("id") == number and "method" not in message)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]

    async def open(self, method="session/new", session=None, servers=()):
        known = {"sessionId": session} if session else {}
        reply = await self.call(method, cwd=str(self.work), mcpServers=list(servers), **known)
        self.session = session or reply["sessionId"]
        return reply

    async def prompt(self, *blocks):
        prompt = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks or ["Go."]]
        return await self.call("session/prompt", sessionId=self.session, prompt=prompt)

    async def choose(self, option, value):
        reply = await self.call("session/set_config_option", sessionId=self.session, configId=option, value=value)
        return current(reply)

    async def notify(self, method, **params):
        await self._send(method=method, params=params)

    async def until(self, wanted):
        """The first message that passes a test, or whose JSON holds a text."""
        test = wanted if callable(wanted) else lambda message: wanted in json.dumps(message)
        while not (found := next(filter(test, self.received), None)):
            await self._changed.wait()
        return found

    async def quit(self):
        await self._stream.aclose()
        await self._stopped.wait()

    def requests(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    def updates(self, kind):
        return [one["update"] for one in self.requests("session/update") if one["update"]["sessionUpdate"] == kind]

    def text(self, speaker="agent_message"):
        return "".join(update["content"].get("text", "") for update in self.updates(f"{speaker}_chunk"))

    def calls(self):
        """Each tool call as it is shown now."""
        calls = {update["toolCallId"]: dict(update) for update in self.updates("tool_call")}
        for update in self.updates("tool_call_update"):
            calls[update["toolCallId"]] |= update
        return list(calls.values())

    async def _run_agent(self, connection, command):
        async def serve():
            reader, writer = await asyncio.open_connection(sock=connection, limit=MAX_LINE_BYTES)
            await Agent(reader, writer).serve()
            writer.close()

        try:
            if command:
                with connection:
                    await trio.run_process(command, stdin=connection, stdout=connection)
            else:
                await trio.to_thread.run_sync(asyncio.run, serve(), abandon_on_cancel=True)
        finally:
            self._stopped.set()

    async def _send(self, **message):
        self.traffic.append(message := {"jsonrpc": "2.0", **message})
        await self.send_line(json.dumps(message).encode())

    async def send_line(self, line):
        async with self._sending:
            with contextlib.suppress(trio.ClosedResourceError):  # A reply that was overtaken by `quit`.
                await self._stream.send_all(line + b"\n")

    async def _read(self):
        pending = b""
        try:
            async for data in self._stream:
                *lines, pending = (pending + data).split(b"\n")
                self.lines += lines
                for message in map(json.loads, lines):
                    if "id" in message and "method" in message:
                        # A pick that a test adds on seeing this request must be left for the next one.
                        await self._nursery.start(self._serve, message)
                    self.received.append(message)
                self._changed.set()
                self._changed = trio.Event()
        except trio.ClosedResourceError:
            pass

    async def _serve(self, request, task_status):
        task_status.started()
        try:
            result = await self._answer(request["method"], request["params"])
        except FileNotFoundError:
            await self._send(id=request["id"], error={"code": -32002, "message": "Resource not found"})
        else:
            await self._send(id=request["id"], result=result)

    async def _answer(self, method, params):
        process, log = self._terminals.get(params.get("terminalId"), (None, None))
        match method:
            case "session/request_permission":
                pick = self.picks.pop(0) if self.picks else await trio.sleep_forever()
                option = next(option for option in params["options"] if pick in (option["kind"], option["name"]))
                return {"outcome": {"outcome": "selected", "optionId": option["optionId"]}}
            case "elicitation/create":
                return {"action": "accept", "content": self.form}
            case "fs/read_text_file":
                return {"content": self.buffers.get(params["path"]) or Path(params["path"]).read_bytes().decode()}
            case "fs/write_text_file":
                self.buffers[params["path"]] = params["content"]
            case "terminal/create":
                if self.terminals_ready is not None:
                    await self.terminals_ready.wait()
                name = f"t{len(self._terminals)}"
                with (log := self.work.parent / name).open("wb") as output:
                    command = [params["command"], *params["args"]]
                    options = {"cwd": params["cwd"], "stdout": output, "stderr": subprocess.STDOUT}
                    self._terminals[name] = await trio.lowlevel.open_process(command, **options), log
                return {"terminalId": name}
            case "terminal/wait_for_exit":
                return {"exitCode": code} if (code := await process.wait()) >= 0 else {"signal": "SIGKILL"}
            case "terminal/output":
                return {"output": log.read_text(), "truncated": False}
            case "terminal/kill":
                process.kill()
        return {}


def current(reply):
    return {option["id"]: option["currentValue"] for option in reply["configOptions"]}


def check_against_schema(sent_by_agent, sent_by_editor):
    """Each message against the definition for its own method: the schema's top level lets anything pass."""
    schema = json.loads(package("@agentclientprotocol/sdk/schema/v1/schema.json").read_text())
    asked = {message["id"]: message["method"] for message in sent_by_editor if "id" in message and "method" in message}
    assert sent_by_agent
    for message in sent_by_agent:
        assert message["jsonrpc"] == "2.0"
        if "error" in message:
            name, body = "Error", message["error"]
        else:
            is_reply = "result" in message
            method, body = (
                (asked[message["id"]], message["result"]) if is_reply else (message["method"], message["params"])
            )
            (name,) = (
                name
                for name, definition in schema["$defs"].items()
                if definition.get("x-method") == method and name.endswith("Response") == is_reply
            )
        jsonschema.Draft202012Validator({"$defs": schema["$defs"], "$ref": f"#/$defs/{name}"}).validate(body)
