"""What the server does in a Run. The prompt names a play, and what the server measures comes back as the answer."""

import asyncio
import functools
import hashlib
import itertools
import json
import re
import statistics
import time
from collections import defaultdict
from pathlib import Path

from cursord.generated import agent as pb
from tests.benchmark.frames import message, repeated_frames, update

WORD = "word "
MARKDOWN = (
    "## A heading\n\nSome **bold** prose with `code` and a [link](docs/cli.md), long enough to be wrapped at the edge "
    "of a terminal of the usual width.\n\n- one item\n- another\n\n```python\ndef add(a, b):\n    return a + b\n```\n\n"
)
PROSE = "Grüße: the quick brown fox jumps over the lazy dog, and `x[0]` <b>too</b>.\n"
CUE = re.compile(r"<<(\w+) (\{.*?\})>>")

_numbers = itertools.count(1)
_states = defaultdict(pb.ConversationStateStructure)
_cues = {}


def cue(name, **arguments):
    """The prompt that asks for a play. With context=False, the server does not first ask for the request context."""
    return f"<<{name} {json.dumps(arguments)}>>"


async def play(stream):
    request = await stream.receive("run_request")
    if found := CUE.findall(request.action.user_message_action.user_message.text):
        _cues[request.conversation_id] = found[-1]
    name, arguments = _cues[request.conversation_id]
    run, arguments = Run(stream, request), json.loads(arguments)
    if arguments.pop("context", True):
        run.context = (await run.execute(request_context_args={})).request_context_result.success.request_context
    await getattr(run, name)(**arguments)
    await run.checkpoint()
    await stream.send(update(turn_ended={"input_tokens": 900, "output_tokens": 20}))


def prose(size):
    return PROSE * (size // len(PROSE))


def history(count, asked, answered):
    """A chat of `count` messages, in which no two are the same."""
    roles = itertools.cycle([("user", asked), ("assistant", answered)])
    return [{"role": role, "text": f"{next(_numbers)} {said}"} for role, said in itertools.islice(roles, count)]


def text(words):
    return update(text_delta={"text": words})


@functools.cache
def _source():
    return b"".join(path.read_bytes() for path in sorted(Path(asyncio.__file__).parent.glob("*.py")))


def _source_text(size):
    """Never the same twice."""
    number, source = next(_numbers), _source()
    start = number * 7919 % len(source)
    return (b"%d\n" % number + source[start : start + size] + source * (size // len(source)) + source[:size])[:size]


class Run:
    def __init__(self, stream, request):
        self.context = None
        self._stream = stream
        self._request = request
        self._state = _states[request.conversation_id]
        self._steps = []

    async def execute(self, *before, **fields):
        await self._stream.send(*before, _exec(**fields))
        return await self._stream.receive("exec_client_message")

    async def checkpoint(self):
        """Adds a turn to the conversation, with its two small blobs and those of its steps."""
        asked = pb.UserMessage(text="A question.", message_id=str(next(_numbers))).SerializeToString()
        steps = {"user_message": _id(asked), "steps": self._steps}
        turn = pb.ConversationTurnStructure(agent_conversation_turn=steps).SerializeToString()
        self._state.turns.append((await self._store([asked, turn]))[1])
        self._state.token_details.used_tokens, self._state.token_details.max_tokens = 900, 200_000
        await self._stream.send(message(conversation_checkpoint_update=self._state.SerializeToString()))

    async def _store(self, blobs):
        ids = [_id(blob) for blob in blobs]
        writes = [{"blob_id": key, "blob_data": blob} for key, blob in zip(ids, blobs, strict=True)]
        await self._stream.send(
            *(message(kv_server_message={"id": next(_numbers), "set_blob_args": w}) for w in writes)
        )
        for _ in blobs:
            assert not (await self._stream.receive("kv_client_message")).set_blob_result.HasField("error")
        return ids

    async def _step(self, width, path):
        """Makes the calls together. Returns the times of sending them and of the last result."""
        kind = "read" if path else "mcp"
        opening, closing = [update(tool_requests_listed={"call_count": width})], []
        for _ in range(width):
            call_id = f"call_{next(_numbers)}"
            if path:
                display, args = {"path": path}, {"path": path, "tool_call_id": call_id}
            else:
                tool = next(tool for tool in self.context.tools if tool.tool_name == "note")
                args = {name: getattr(tool, name) for name in ("name", "tool_name", "provider_identifier")}
                display = args = args | {"tool_call_id": call_id, "args": {"text": {"string_value": call_id}}}
            shown = {"call_id": call_id, "tool_call": {f"{kind}_tool_call": {"args": display}}}
            opening += [update(tool_call_started=shown), _exec(**{f"{kind}_args": args})]
            closing.append(update(tool_call_completed=shown))
        began = time.time()
        await self._stream.send(*opening)
        replies = [await self._stream.receive("exec_client_message") for _ in range(width)]
        ended = time.time()
        assert all('"ok"' in str(getattr(reply, f"{kind}_result").success) for reply in replies), replies
        await self._stream.send(*closing)
        return began, ended

    # The plays

    async def say(self, count=20, packed=True):
        if packed:
            await self._stream.send(text(WORD) * count)
        else:
            await self._stream.send_frames(repeated_frames(self._stream.number, text(WORD), count))

    async def markdown(self, size, delta):
        """About `size` bytes, in deltas of `delta` bytes."""
        whole = MARKDOWN * (size // len(MARKDOWN))
        await self._stream.send(*(text(whole[at : at + delta]) for at in range(0, len(whole), delta)), text("Finis.\n"))

    async def count_tools(self):
        await self._stream.send(text(str(len(self.context.tools))))

    async def alternate(self, count):
        """Thinking and text by turns, so that no two deltas merge into one event."""
        await self._stream.send((update(thinking_delta={"text": WORD}) + text(WORD)) * (count // 2))

    async def tick(self, gap, count=10**9):
        """Each delta is the time of its sending."""
        await self.checkpoint()
        for _ in range(count):
            await self._stream.send(text(f"{time.monotonic():.6f} "))
            await asyncio.sleep(gap)

    async def grow(self, count=10, size=20_000):
        """Answers with the number of turns in the checkpoint that came back."""
        returned = pb.ConversationStateStructure.FromString(self._request.conversation_state)
        await self._stream.send(text(str(len(returned.turns))), text(" ") * 19)
        self._steps = await self._store([_source_text(size) for _ in range(count)])
        self._state.root_prompt_messages_json.extend(self._steps)

    async def blob(self, size):
        """Answers with the seconds from the first byte of the write to the last of the read."""
        data = _source_text(size)
        key = _id(data)
        write = message(kv_server_message={"id": 1, "set_blob_args": {"blob_id": key, "blob_data": data}})
        began = time.monotonic()
        await self._stream.send(write)
        await self._stream.receive("kv_client_message")
        await self._stream.send(message(kv_server_message={"id": 2, "get_blob_args": {"blob_id": key}}))
        reply = await self._stream.receive("kv_client_message")
        seconds = time.monotonic() - began
        assert reply.get_blob_result.blob_data == data
        await self._stream.send(text(str(seconds)))

    async def call(self, count=1, path=""):
        """One call a step, of the client's tool or to read a file. Answers with the median seconds to a result."""
        spans = [await self._step(1, path) for _ in range(count)]
        await self._stream.send(text(str(statistics.median(ended - began for began, ended in spans))))

    async def steps(self, count, width, path=""):
        """Steps of `width` parallel calls. Answers with the times at which each step began and ended."""
        await self._stream.send(text(json.dumps([await self._step(width, path) for _ in range(count)])))

    async def grep(self, pattern):
        """Answers with the number of files that match."""
        args = {"pattern": pattern, "output_mode": "files_with_matches", "tool_call_id": f"call_{next(_numbers)}"}
        found = (await self.execute(grep_args=args)).grep_result.success.workspace_results
        await self._stream.send(text(str(sum(len(each.files.files) for each in found.values()))))

    async def shell(self, command):
        """Answers with the exit code."""
        args = {"command": command, "tool_call_id": f"call_{next(_numbers)}"}
        result = (await self.execute(shell_args=args)).shell_result
        assert result.HasField("success"), result
        await self._stream.send(text(str(result.success.exit_code)))

    async def edit(self, path, old, new):
        """As Cursor edits: it reads the whole file, and writes all of it back. Answers with the outcome."""
        target = {"path": path, "tool_call_id": f"call_{next(_numbers)}"}
        shown = {"call_id": target["tool_call_id"], "tool_call": {"edit_tool_call": {"args": {"path": path}}}}
        result = (await self.execute(update(tool_call_started=shown), read_args=target)).read_result
        if result.HasField("success"):
            changed = result.success.content.replace(old, new)
            result = (await self.execute(write_args={**target, "file_text": changed})).write_result
        outcome = "edited" if result.HasField("success") else str(result)
        await self._stream.send(update(tool_call_completed=shown), text(outcome))


def _exec(**fields):
    number = next(_numbers)
    return message(exec_server_message={"id": number, "exec_id": str(number), **fields})


def _id(blob):
    return hashlib.sha256(blob).digest()
