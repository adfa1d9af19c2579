"""Cursor's agent loop: a model, played over one Run."""

import copy
import inspect
import uuid
from typing import Any

import msgspec
import trio
from google.protobuf.json_format import MessageToDict, ParseDict

from cursord.generated import agent as pb
from cursord.sim import steps
from cursord.sim.calls import CallPlayer
from cursord.sim.conversation import Conversation, tokens
from cursord.sim.faults import Fault, member
from cursord.sim.hosttools import discover_tools
from cursord.sim.prompt import Message, Prompt, Tool
from cursord.sim.refusals import REFUSALS, Refused, invalid
from cursord.sim.run import Run, unknown_field
from cursord.sim.state import TurnPosition


async def play(run: Run, model: steps.Model) -> None:
    """Play a whole turn with `model`. A raw script may call this too."""
    await _Turn(run, model).play()


class _Turn:
    """Plays one turn: loads the conversation, asks the model step by step, takes steering and saves checkpoints."""

    def __init__(self, run: Run, model: steps.Model) -> None:
        self._run = run
        self._model = model
        self._switches = run.switches
        self._conversation = Conversation(run)
        self._context = pb.RequestContext()
        self._tools: tuple[Tool, ...] = ()
        self._position = TurnPosition(0, "", "", run.conversation_id)
        self._steers: list[tuple[str, pb.UserMessage]] = []
        self._said: list[str] = []
        self._counters = dict.fromkeys(("input", "output", "cache_read", "cache_write", "reasoning"), 0)
        self._scripted_counters: dict[str, int] | None = None
        self._cached = 0

    async def play(self) -> None:
        run = self._run
        conversation = self._conversation
        await conversation.load()
        conversation.window = run.sim.catalogue.window(run.model)
        self._cached = conversation.size
        await self._open()
        if run.action == "summarize_action":
            await self._summarize(keep_turn=False)
            await conversation.checkpoint()
            await run.end_turn()
            return
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._listen, nursery.cancel_scope)
                await self._run_steps()
                async with run.sending:
                    nursery.cancel_scope.cancel()
            await (self._end_cancelled() if run.cancelled else self._close())
        finally:
            self._position.over |= run.turn_ended or run.cancelled
            run.sim.dashboard.bill(run.conversation_id, run.model.model_id, self._counters)

    async def _open(self) -> None:
        run = self._run
        conversation = self._conversation
        action: Any = member(run.request.action)[1]
        if self._switches.request_context != "never":
            self._context = await run.request_context()
        elif run.action != "summarize_action":
            # Cursor's own client resumes with an empty action, so a server that does not ask must remember.
            if action.HasField("request_context"):
                run.sim.contexts[run.conversation_id] = action.request_context
            self._context = run.sim.contexts.get(run.conversation_id, self._context)
        if run.action == "summarize_action":
            return
        if "rules" in self._switches.withheld:
            self._context = copy.deepcopy(self._context)
            self._context.ClearField("rules")
        if "host_tools" not in self._switches.withheld:
            self._tools = await discover_tools(run, self._context)
        if run.action == "user_message_action":
            conversation.introduce(self._context)
            if self._switches.header_checkpoint:
                await conversation.checkpoint(in_background=True)
            await conversation.open_turn(action)
            if self._switches.attachment_copies and self._context.env.project_folder:
                await self._copy_attachments(action.user_message)
        elif not conversation.messages:
            raise invalid("resume_action came with nothing to resume")
        elif not self._switches.honours_resume:
            raise Refused(REFUSALS["internal"])
        self._position = self._find_position()
        if self._switches.opening_checkpoint:
            await conversation.checkpoint(in_background=True)

    async def _copy_attachments(self, message: pb.UserMessage) -> None:
        """Each copy is a write that belongs to no call, and the turn does not wait for its reply."""
        for image in message.selected_context.selected_images:
            path = f"{self._context.env.project_folder}/assets/{image.uuid}.{image.mime_type.partition('/')[2]}"
            data = image.data or image.blob_id_with_data.data
            write = await self._run.start_exec(write_args={"path": path, "file_bytes": data})
            write.awaited = False

    def _find_position(self) -> TurnPosition:
        run = self._run
        marks = self._run.sim.marks
        chat = run.request.conversation_group_id or run.conversation_id
        message = run.request.action.user_message_action.user_message
        prompt = Prompt(tuple(self._conversation.messages))
        last = marks.get(chat)
        if last:
            moved = not run.request.conversation_state and run.conversation_id != last.conversation_id
            retold = last.task == message.text or (moved and last.task in prompt.text)
            if run.action == "resume_action" or message.message_id == last.message_id or (retold and not last.over):
                return last
        number = last.number + 1 if last else len(self._conversation.state.turns)
        marks[chat] = TurnPosition(number, prompt.request, message.message_id or str(uuid.uuid4()), run.conversation_id)
        return marks[chat]

    async def _run_steps(self) -> None:
        conversation = self._conversation
        if conversation.pending:
            await self._ask_again(conversation.pending)
        while conversation.messages[-1].origin != "answer":
            await self._deliver_steers()
            step = self._model(self._prompt())
            await self._step(steps.actions_of(await step if inspect.isawaitable(step) else step))

    def _prompt(self) -> Prompt:
        run = self._run
        position = self._position
        prompt = Prompt(
            tuple(self._conversation.messages),
            self._tools,
            run.model.model_id,
            self._conversation.state.mode,
            "".join(self._context.env.workspace_paths[:1]),
            turn=position.number,
            task=position.task,
            rebuilt=position.conversation_id != run.conversation_id,
            native_tools="x-cursor-agent-allowed-tools" not in run.headers
            and "native_tools" not in self._switches.withheld,
        )
        run.prompts.append(prompt)
        run.notify()
        size = self._conversation.size
        self._counters["input"] += size
        self._counters["cache_read"] += min(self._cached, size)
        self._cached = size
        return prompt

    async def _ask_again(self, pending: Message) -> None:
        calls: list[steps.Action] = []
        for part in pending.parts("tool-call"):
            call_id = part["toolCallId"] if self._switches.resumed_call_ids == "same" else ""
            calls.append(msgspec.convert(part["args"] | {"do": part["toolName"], "id": call_id}, steps.AnyCall))
        self._said = [part["text"] for part in pending.parts("text")]
        await self._step(calls)

    async def _step(self, actions: list[steps.Action]) -> None:
        run = self._run
        conversation = self._conversation
        players: list[CallPlayer] = []
        count = sum(isinstance(action, steps.Call) for action in actions)
        if self._switches.unknown_fields:
            await run.send(interaction_update=pb.InteractionUpdate.FromString(unknown_field()))
        async with trio.open_nursery() as nursery:
            for action in actions:
                if not isinstance(action, steps.Call):
                    await self._act(action)
                    continue
                if players:
                    await trio.sleep(self._switches.call_gap)
                elif self._switches.call_count == "first":
                    await run.update(tool_requests_listed={"call_count": count})
                call = CallPlayer(run, action, self._context, self._tools, conversation)
                players.append(call)
                self._counters["output"] += tokens(str(call.part))
                nursery.start_soon(call.play)
                await call.asked.wait()
            goes_on = bool(players) or any(isinstance(action, steps.Checkpoint) for action in actions)
            text = "".join(self._said)
            answer = Message.of("assistant", "step" if goes_on else "answer", text, *(call.part for call in players))
            if players and self._switches.call_count == "last":
                await run.update(tool_requests_listed={"call_count": count})
            if players and self._switches.open_call_checkpoints:
                conversation.pending = answer
                await conversation.checkpoint()
        conversation.pending = None
        self._said = []
        conversation.messages += [answer, *(call.result.to_message() for call in players)]
        if text:
            conversation.add_to_turn(assistant_message={"text": text})
        for call in players:
            conversation.add_to_turn(tool_call=call.display)
        if goes_on:
            await self._deliver_steers()
            await conversation.checkpoint(in_background=True)

    async def _act(self, action: steps.Action) -> None:
        run = self._run
        match action:
            case steps.Say() | steps.Think():
                await self._stream(action)
            case steps.Pause(seconds, tokens_every):
                with trio.move_on_after(seconds) as pause:
                    while tokens_every:
                        await trio.sleep(tokens_every)
                        deadline = pause.deadline
                        pause.deadline = float("inf")  # The end of the pause must not cut a frame short.
                        await run.update(token_delta={"tokens": 1})
                        pause.deadline = deadline
                    await trio.sleep_forever()
            case steps.Summarize():
                await self._summarize(keep_turn=True)
            case steps.Usage(used_tokens, counters):
                self._conversation.used_tokens = used_tokens
                self._scripted_counters = counters
            case steps.Update(fields):
                await run.send(interaction_update=ParseDict(fields, pb.InteractionUpdate()))
            case Fault() if action.times:
                action.times -= 1
                await run.fail(action)

    async def _stream(self, action: steps.Say | steps.Think) -> None:
        run = self._run
        for delta in action.deltas:
            if action.gap:
                await trio.sleep(action.gap)
            self._counters["output"] += tokens(delta)
            if isinstance(action, steps.Say):
                await run.say(delta)
                self._said.append(delta)
            else:
                await run.think(delta)
                self._counters["reasoning"] += tokens(delta)
        if isinstance(action, steps.Think):
            await run.update(thinking_completed={"thinking_duration_ms": 1})
            self._conversation.add_to_turn(thinking_message={"text": "".join(action.deltas)})
        await run.update(token_delta={"tokens": sum(map(tokens, action.deltas))})
        await self._conversation.send_delayed()

    async def _summarize(self, *, keep_turn: bool) -> None:
        await self._run.update(summary_started={})
        await self._run.update(summary={"summary": self._conversation.summarize(keep_turn=keep_turn)})
        await self._run.update(summary_completed={})

    async def _close(self) -> None:
        run = self._run
        position = self._switches.last_checkpoint
        for injection, _ in self._steers:
            await self._acknowledge(injection, queued_for_next_turn={})
        if position == "before":
            await self._conversation.checkpoint()
        computed = {f"{name}_tokens": count for name, count in self._counters.items() if self._switches.token_counters}
        await run.end_turn(**(computed if self._scripted_counters is None else self._scripted_counters))
        self._position.over = True
        if position == "after":
            await self._conversation.checkpoint()

    async def _end_cancelled(self) -> None:
        self._position.over = True
        self._conversation.pending = None
        if self._said:
            self._conversation.messages.append(Message.of("assistant", "step", "".join(self._said)))
        await self._conversation.checkpoint(cancelled=True)

    async def _listen(self, turn: trio.CancelScope) -> None:
        """Take steering as it comes, and stop the turn, between two frames, at a cancel."""
        run = self._run
        seen = 0
        while not run.cancelled:
            for action in run.steers[seen:]:
                seen += 1
                await self._take_steer(action)
            await run.changed.until(lambda seen=seen: run.cancelled or len(run.steers) > seen)  # type: ignore[misc]
        async with run.sending:
            turn.cancel()

    async def _take_steer(self, action: pb.ConversationAction) -> None:
        policy = self._switches.steering
        injected = action.inject_context_action
        form = "plain" if action.HasField("user_message_action") else "inject"
        if action.HasField("async_ask_question_completion_action"):
            answer = MessageToDict(action.async_ask_question_completion_action.result)
            self._steers.append(("", pb.UserMessage(text=msgspec.json.encode(answer).decode())))
        elif policy == "ignore" or self._switches.steering_forms not in ("both", form):
            return
        elif form == "plain" and policy == "deliver":
            self._steers.append(("", action.user_message_action.user_message))
        elif policy == "reject" or injected.HasField("system_context"):
            await self._acknowledge(injected.injection_id, rejected={"reason": "not allowed"})
        elif injected.expected_run_id != self._run.request.run_id:
            await self._acknowledge(injected.injection_id, rejected={"reason": "another run"})
        elif policy == "next_turn":
            await self._acknowledge(injected.injection_id, queued_for_next_turn={})
        elif action.HasField("inject_context_action"):
            self._steers.append((injected.injection_id, injected.user_context.user_message))
            await self._acknowledge(injected.injection_id, queued={})

    async def _deliver_steers(self) -> None:
        while self._steers:
            injection, message = self._steers.pop(0)
            await self._conversation.add_user(message, "steer")
            await self._acknowledge(injection, delivered={"step": len(self._run.prompts)})
            if injection or message.message_id:
                await self._run.update(user_message_appended={"user_message": message})

    async def _acknowledge(self, injection: str, **state: Any) -> None:
        if injection:
            await self._run.update(context_injection_state={"injection_id": injection, "state": state})
