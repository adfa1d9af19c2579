"""One model call, as the display updates, execs and queries that Cursor sends for it."""

import json
import posixpath
import uuid
from typing import Any

import msgspec
import trio
from google.protobuf import message_factory
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.struct_pb2 import Value

from cursord.generated import agent as pb
from cursord.sim import shells, steps
from cursord.sim.conversation import Conversation, data_url
from cursord.sim.faults import member
from cursord.sim.prompt import Tool, ToolResult
from cursord.sim.replies import ExecReply, QueryReply
from cursord.sim.run import Run

# A result with no member set reads as an empty success.
ACCEPTED = {"", "success", "approved", "async", "exit", "backgrounded", "complete", "still_running"}


class _Failed(Exception):
    """The call went wrong; the model reads the text."""


class CallPlayer:
    """Plays one of the model's calls against the client. A call that fails still ends with a `result`."""

    def __init__(
        self, run: Run, call: steps.Call, context: pb.RequestContext, tools: tuple[Tool, ...], state: Conversation
    ) -> None:
        suffix = f"\nfc_{uuid.uuid4().hex[:8]}" if run.switches.newline_in_call_ids else ""
        self.id = call.id or f"call_{uuid.uuid4().hex[:12]}{suffix}"
        args = {key: value for key, value in msgspec.to_builtins(call).items() if key != "id"}
        self.part = {"type": "tool-call", "toolCallId": self.id, "toolName": args.pop("do"), "args": args}
        self.asked = trio.Event()
        """Set once the call's first request is out, so that the next call follows it."""
        self.display = pb.ToolCall(tool_call_id=self.id)
        self.result = ToolResult(self.id, self.part["toolName"], "")
        self._run = run
        self._call = call
        self._env = context.env
        self._tools = tools
        self._state = state
        self._images: list[str] = []

    async def play(self) -> None:
        run = self._run
        if run.switches.request_context == "every_call":
            await run.request_context()
        try:
            text = await self._perform()
            failed = False
        except _Failed as failure:
            text = str(failure)
            failed = True
        self.result = ToolResult(self.id, self.result.name, text, failed, tuple(self._images))
        run.results.append(self.result)
        if member(self.display)[0]:
            await run.update(tool_call_completed={"call_id": self.id, "tool_call": self.display})
        self.asked.set()

    async def _perform(self) -> str:
        call = self._call
        match call:
            case steps.Read():
                return await self._read(call)
            case steps.Edit() | steps.Write():
                return await self._edit(call)
            case steps.Delete():
                return await self._delete(call)
            case steps.Ls():
                args = {"path": self._path(call.path), "tool_call_id": self.id}
                return _render(await self._mirror("ls_tool_call", "ls_args", args))
            case steps.Grep():
                args = {"path": self._path(call.path), "tool_call_id": self.id}
                args |= {"pattern": call.pattern, "output_mode": call.output_mode} | (
                    {"glob": call.glob} if call.glob else {}
                )
                return "\n".join(_matches(await self._mirror("grep_tool_call", "grep_args", args)))
            case steps.Glob():
                return await self._glob(call)
            case steps.Shell():
                return await self._shell(call)
            case steps.Wait():
                return await self._wait(call)
            case steps.Mcp():
                return await self._mcp(call)
            case steps.Subagent():
                return await self._subagent(call)
            case steps.GenerateImage():
                return await self._generate_image(call)
            case steps.Todos():
                return await self._todos(call)
            case steps.Hosted():
                ParseDict({call.kind: call.fields}, self.display)
                if call.announced:
                    await self._announce()
                return call.found
            case steps.Exec():
                return _render(_accepted(await self._exec(**self._any(pb.ExecServerMessage, call))))
        return await self._interact()

    # Files

    async def _read(self, call: steps.Read) -> str:
        args = {"path": self._path(call.path), "offset": call.offset, "limit": call.limit}
        shown = await self._start("read_tool_call", args)
        reply = await self._exec(read_args=args | {"tool_call_id": self.id})
        if reply.case not in ACCEPTED:
            shown.result.error.error_message = _error_text(reply)
        found = _accepted(reply).success
        shown.result.success.MergeFrom(pb.ReadToolSuccess(path=found.path, total_lines=found.total_lines))
        if found.data:
            self._images.append(data_url("application/octet-stream", found.data))
        content: str = found.content
        if not found.range_applied:  # The server then takes the content for the whole file.
            offset = call.offset or 0
            content = "\n".join(content.split("\n")[offset - 1 if offset > 0 else offset :][: call.limit or None])
        shown.result.success.content = content
        return content

    async def _edit(self, call: steps.Edit | steps.Write) -> str:
        target = {"path": self._path(call.path), "tool_call_id": self.id}
        shown = await self._start("edit_tool_call", {"path": target["path"]})
        try:
            read = await self._exec(read_args=target)
            creates = isinstance(call, steps.Write) and read.case == "file_not_found"
            text = "" if creates else _accepted(read).success.content
            text = _edited(text, call) if isinstance(call, steps.Edit) else call.text
            _accepted(await self._exec(write_args=target | {"file_text": text}))
        except _Failed as failure:
            shown.result.error.error = str(failure)
            raise
        shown.result.success.path = target["path"]
        return f"Wrote {call.path}."

    async def _delete(self, call: steps.Delete) -> str:
        args = {"path": self._path(call.path), "tool_call_id": self.id}
        result = await self._mirror("delete_tool_call", "delete_args", args)
        sized = result.success.file_size or call.path in self._run.sim.empty_files
        if not sized and self._run.switches.require_delete_size:
            self._run.violate("a delete succeeded with no file_size")
            await trio.sleep_forever()
        return f"Deleted {call.path}."

    async def _glob(self, call: steps.Glob) -> str:
        path = self._path(call.path)
        shown = await self._start("glob_tool_call", {"glob_pattern": call.pattern, "target_directory": path})
        args = {"glob": call.pattern, "path": path, "output_mode": "files_with_matches", "tool_call_id": self.id}
        files = _matches(_accepted(await self._exec(grep_args=args)))
        shown.result.success.MergeFrom(pb.GlobToolSuccess(pattern=call.pattern, files=files, total_files=len(files)))
        return "\n".join(files)

    async def _generate_image(self, call: steps.GenerateImage) -> str:
        path = self._path(call.path) if call.path else f"{self._env.project_folder}/assets/image.png"
        shown = await self._start("generate_image_tool_call", {"description": call.description})
        _accepted(await self._exec(write_args={"path": path, "file_bytes": call.data, "tool_call_id": self.id}))
        shown.result.success.file_path = path
        return f"Saved the image as {path}."

    def _path(self, path: str | None) -> str:
        """Models name files by absolute path."""
        folders = {"{project}": self._env.project_folder, "{terminals}": self._env.terminals_folder}
        head, slash, rest = shells.fill(path or "", self._state.messages).partition("/")
        named = folders.get(head, head) + slash + rest
        return posixpath.join(*self._env.workspace_paths[:1], named).removesuffix("/.").removesuffix("/")

    # Commands and tools

    async def _shell(self, call: steps.Shell) -> str:
        args = shells.arguments(call, self.id, self._state.messages)
        shown = await self._start("shell_tool_call", args)
        reply = await self._exec(shell_stream_args=args)
        events = [member(event) for event in reply.results]
        output = "".join(getattr(event, "data", "") for _, event in events)
        for name, event in events:
            if name in ("rejected", "permission_denied"):
                getattr(shown.result, name).CopyFrom(event)
                raise _Failed(f"{name}: {_render(event)}")
            if isinstance(event, pb.ShellStreamBackgrounded):
                return f"{output}\n{shells.handed_off(event)}"
            if isinstance(event, pb.ShellStreamExit):
                failed = event.code or event.aborted
                outcome = shown.result.failure if failed else shown.result.success
                outcome.command = args.command
                outcome.exit_code = event.code & 0xFF
                outcome.stdout = output
                if failed:
                    raise _Failed(f"{output}\n" + ("Aborted." if event.aborted else f"Exit code {event.code}."))
                return output
        raise _Failed(_error_text(reply))

    async def _wait(self, call: steps.Wait) -> str:
        shell_id = shells.latest(self._state.messages).get("shell") if call.shell is None else call.shell
        args = {"task_id": str(shell_id or ""), "block_until_ms": round(call.seconds * 1000), "regex": call.pattern}
        await self._start("await_tool_call", args)
        if shell_id is None:
            raise _Failed("No command has gone to the background.")
        if not shell_id:
            self.asked.set()
            await trio.sleep(call.seconds)
            return f"Slept for {call.seconds:g} s."
        poll = {"path": f"{self._env.terminals_folder}/{shell_id}.txt", "tool_call_id": self.id}
        deadline = trio.current_time() + call.seconds
        while True:
            file = _accepted(await self._exec(read_args=poll)).success.content
            if outcome := shells.outcome(file, call.pattern, time_is_up=trio.current_time() >= deadline):
                return outcome
            await trio.sleep(shells.POLL_SECONDS)

    async def _mcp(self, call: steps.Mcp) -> str:
        offered = [tool for tool in self._tools if call.server in ("", tool.server)]
        named = [tool for tool in offered if tool.name == call.tool]
        aliased = [tool for tool in offered if tool.name.endswith(f"_{call.tool}")]
        tool = (named or aliased or [Tool(call.server or "unlisted", call.tool, "", {})])[0]
        args = {
            "name": f"{tool.server}-{tool.name}",
            "tool_name": tool.name,
            "provider_identifier": tool.server,
            "tool_call_id": self.id,
            "args": {key: ParseDict(value, Value()) for key, value in call.args.items()},
        }
        shown = await self._start("mcp_tool_call", args)
        if self._run.switches.approval_probes:
            probe = await self._run.exec(mcp_args=args | {"smart_mode_approval_only": True})
            if probe.case == "success":
                self._run.violate("an approval probe ran the tool")
            _accepted(probe)
        reply = await self._exec(mcp_args=args)
        if reply.case not in ACCEPTED:
            shown.result.error.error = _error_text(reply)
        success = _accepted(reply).success
        shown.result.success.CopyFrom(success)
        images = [item.image for item in success.content if item.HasField("image")]
        self._images += [data_url(image.mime_type, image.data) for image in images]
        text = "\n".join(item.text.text for item in success.content if item.HasField("text"))
        if success.is_error:
            raise _Failed(text)
        return text

    async def _subagent(self, call: steps.Subagent) -> str:
        shown = await self._start("task_tool_call", {"description": call.prompt[:40], "prompt": call.prompt})
        args = ParseDict(
            call.options, pb.SubagentArgs(tool_call_id=self.id, subagent_type=call.type, prompt=call.prompt)
        )
        success = _accepted(await self._exec(subagent_args=args)).success
        shown.result.success.agent_id = success.agent_id
        return str(success.final_message or f"Subagent {success.agent_id} gave no message.")

    async def _todos(self, call: steps.Todos) -> str:
        todos = [
            ParseDict({"id": str(number), "content": text, "status": f"TODO_STATUS_{status.upper()}"}, pb.TodoItem())
            for number, (text, status) in enumerate(call.items.items(), 1)
        ]
        shown = await self._start("update_todos_tool_call", {"todos": todos})
        shown.result.success.MergeFrom(pb.UpdateTodosSuccess(todos=todos, total_count=len(todos)))
        self._state.set_todos(todos)
        return "Updated the todo list."

    # Queries

    async def _interact(self) -> str:
        call = self._call
        call_id = {"tool_call_id": self.id}
        args: dict[str, Any]
        match call:
            case steps.Question():
                options = [{"id": f"o{number}", "label": label} for number, label in enumerate(call.options, 1)]
                question = {"id": "q1", "prompt": call.prompt, "options": options, "allow_multiple": call.multiple}
                args = {"questions": [question], "run_async": call.run_async}
                shown = await self._start("ask_question_tool_call", args)
                result = (await self._query(ask_question_interaction_query={"args": args} | call_id)).result
                shown.result.CopyFrom(result)
                return _render(result)
            case steps.Plan():
                args = {"plan": call.plan, "name": call.name}
                shown = await self._start("create_plan_tool_call", args)
                result = (await self._query(create_plan_request_query={"args": args} | call_id)).result
                shown.result.CopyFrom(result)
                return _render(result)
            case steps.SwitchMode():
                args = {"target_mode_id": call.mode} | call_id
                shown = await self._start("switch_mode_tool_call", args)
                await self._query(switch_mode_request_query={"args": args})
                shown.result.success.to_mode_id = call.mode
                return f"Switched to {call.mode} mode."
            case steps.WebSearch():
                args = {"search_term": call.term} | call_id
                shown = await self._start("web_search_tool_call", args)
                await self._query(web_search_request_query={"args": args})
                shown.result.success.references.add(title=call.term, chunk=call.found)
                return call.found
            case steps.WebFetch():
                args = {"url": call.url} | call_id
                shown = await self._start("web_fetch_tool_call", args)
                await self._query(web_fetch_request_query={"args": args})
                shown.result.success.content = call.found
                return call.found
        assert isinstance(call, steps.Query)
        return _render(await self._query(**self._any(pb.InteractionQuery, call)))

    # Requests

    def _any(self, envelope: Any, call: steps.Exec | steps.Query) -> dict[str, Any]:
        if isinstance(call.kind, int):
            return {"unknown": call.kind}
        kind = envelope.DESCRIPTOR.fields_by_name[call.kind].message_type
        if kind is None:
            return {call.kind: b""}
        named = {"tool_call_id": self.id} if "tool_call_id" in kind.fields_by_name else {}
        return {call.kind: ParseDict(named | call.args, message_factory.GetMessageClass(kind)())}

    async def _start(self, kind: str, args: Any) -> Any:
        """Show the call, and return its display for the result to be filled in."""
        fields: dict[str, Any] = {kind: {"args": args}}
        self.display.MergeFrom(pb.ToolCall(**fields))
        await self._run.update(partial_tool_call={"call_id": self.id, "tool_call": {kind: {}}})
        await self._announce()
        return getattr(self.display, kind)

    async def _announce(self) -> None:
        await self._run.update(tool_call_started={"call_id": self.id, "tool_call": self.display})

    async def _mirror(self, display: str, kind: str, args: Any) -> Any:
        """Play a call whose display has the same arguments and result as its exec."""
        shown = await self._start(display, args)
        reply = await self._exec(**{kind: args})
        if reply.messages:
            shown.result.CopyFrom(reply.result)
        return _accepted(reply)

    async def _exec(self, **fields: Any) -> ExecReply:
        for args in fields.values():
            if isinstance(args, pb.ShellArgs):  # Cursor's own client refuses a command that comes without these.
                args.MergeFrom(pb.ShellArgs(parsing_result=b"", skip_approval=True))
        pending = await self._run.start_exec(**fields)
        if self._run.switches.repeat_execs:
            await self._run.repeat(pending)
        self.asked.set()
        await self._run.wait(pending)
        return pending

    async def _query(self, **fields: Any) -> Any:
        pending = await self._run.start_query(**fields)
        self.asked.set()
        await self._run.wait(pending)
        return _accepted(pending)


def _edited(text: str, call: steps.Edit) -> str:
    """A model ends its lines with LF, whatever it has read."""
    old = call.old.replace("\r\n", "\n")
    new = call.new.replace("\r\n", "\n")
    if text.count(old) != 1:
        raise _Failed(f"The text to replace occurs {text.count(old)} times in {call.path}.")
    return text.replace(old, new)


def _accepted(reply: ExecReply | QueryReply) -> Any:
    if reply.case not in ACCEPTED:
        raise _Failed(_error_text(reply))
    return reply.result


def _error_text(reply: ExecReply | QueryReply) -> str:
    return reply.thrown if isinstance(reply, ExecReply) and reply.thrown is not None else _render(reply.result)


def _render(result: Any) -> str:
    return json.dumps(MessageToDict(result, preserving_proto_field_name=True), ensure_ascii=False)


def _matches(result: pb.GrepResult) -> list[str]:
    lines: list[str] = []
    for found in result.success.workspace_results.values():
        lines += found.files.files
        lines += [f"{count.file}:{count.count}" for count in found.count.counts]
        lines += [f"{file.file}:{m.line_number}:{m.content}" for file in found.content.matches for m in file.matches]
    return lines
