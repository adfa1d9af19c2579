"""One step of the model, as the parts of an invocation's reply."""

import inspect
import json
import uuid
from itertools import chain, zip_longest
from typing import Any

import trio

from cursord.sim import steps
from cursord.sim.conversation import tokens
from cursord.sim.faults import Fault
from cursord.sim.inference.calls import ToolCall, tool_call
from cursord.sim.inference.run import InferenceRun
from cursord.sim.inference.transcript import ASSISTANT
from cursord.sim.prompt import Prompt

END_MARKER = ("<|e", "os|>")


async def play_inference(run: InferenceRun, model: steps.Model) -> None:
    """Answer each of the stream's invocations with one step of `model`."""

    async def answer(prompt: Prompt) -> None:
        step = model(prompt)
        await _Answer(run, prompt).play(steps.actions_of(await step if inspect.isawaitable(step) else step))

    await run.answer_invocations(answer)


class _Answer:
    """Sends the actions of one step, and then the summary and the token counts that close a reply."""

    def __init__(self, run: InferenceRun, prompt: Prompt) -> None:
        self._run = run
        self._switches = run.switches
        self._prompt = prompt
        self._said = ""
        self._calls: list[ToolCall] = []
        self._reasoning: list[dict[str, Any]] = []

    async def play(self, actions: list[steps.Action]) -> None:
        run = self._run
        await run.respond(invocation_id={"invocation_id": run.invocation_id})
        await run.respond(provider_metadata={})
        for action in actions:
            await self._act(action)
        if self._switches.call_parts != "unstreamed":
            parts = [self._parts(call, number) for number, call in enumerate(self._calls)]
            for part in filter(None, chain.from_iterable(zip_longest(*parts))):
                await run.respond(tool_call_part=part)
        await self._close()

    async def _act(self, action: steps.Action) -> None:
        match action:
            case steps.Say():
                await self._say(action)
            case steps.Think():
                await self._think(action)
            case steps.Pause(seconds):
                await trio.sleep(seconds)
            case steps.Call():
                self._calls.append(tool_call(action, self._prompt.tools))
            case Fault() if action.times:
                action.times -= 1
                await self._run.fail(action)

    async def _stream(self, arm: str, action: steps.Say | steps.Think) -> str:
        for delta in action.deltas:
            if action.gap:
                await trio.sleep(action.gap)
            await self._run.respond(**{arm: {"text": delta}})
        return "".join(action.deltas)

    async def _say(self, action: steps.Say) -> None:
        text = await self._stream("text_part", action)
        self._said += text
        closing = {"empty": "", "marker": "".join(END_MARKER), "whole": text}[self._switches.closing_text]
        if closing != text:
            await self._stream("text_part", steps.Say(list(END_MARKER)))
        await self._run.respond(text_part={"text": closing, "is_final": True})

    async def _think(self, action: steps.Think) -> None:
        text = await self._stream("thinking_part", action)
        signature = self._run.sign()
        streamed = {} if self._switches.call_parts == "unstreamed" else {"signature": signature}
        await self._run.respond(thinking_part={"is_final": True, **streamed})
        self._reasoning += [
            {"text": text, "signature": signature},
            {"is_redacted": True, "redacted_data": self._run.sign()},
        ]

    def _parts(self, call: ToolCall, number: int) -> list[dict[str, Any]]:
        text = json.dumps(call.args) if call.args else ""
        style = self._switches.call_parts
        third = len(text) // 3
        pieces = [text[:third], text[third : 2 * third], text[2 * third :]]
        if style == "whole" or (style == "both" and number % 2):
            pieces.append(text)
        parts: list[dict[str, Any]] = [{"tool_call_id": call.id, "args": piece} for piece in pieces]
        parts[0]["tool_name"] = call.name
        parts[-1]["is_complete"] = True
        return parts

    async def _close(self) -> None:
        run = self._run
        calls = [
            {"tool_call_id": c.id, "tool_name": c.name, "args": c.args, "raw_tool_call_args": json.dumps(c.args)}
            for c in self._calls
        ]
        copy = {"role": ASSISTANT, "content": self._said, "tool_calls": calls, "reasoning_parts": self._reasoning}
        run.reply_ids.append(f"reply_{uuid.uuid4().hex[:12]}")
        await run.respond(response_info={"id": run.reply_ids[-1], "model": self._prompt.model, "messages": [copy]})
        size = tokens(self._prompt.text)
        output = tokens(self._said + "".join(str(call.args) for call in self._calls))
        cached = size // 2
        counts = {"input_tokens": size - cached, "cache_read_tokens": cached, "output_tokens": output}
        await run.respond(extended_usage=counts | {"max_tokens": run.window})
        await run.respond(usage={"prompt_tokens": size, "completion_tokens": output})
