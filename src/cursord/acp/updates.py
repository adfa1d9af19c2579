"""From the daemon's events and transcripts to an editor's session updates, with no I/O."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cursord.acp.editor import Json
from cursord.api import retrying
from cursord.api.messages import Call, ContextUsage, Event, Message, Todo, ToolResult
from cursord.api.refusals import says_no
from cursord.api.text import command_output, exact, fenced
from cursord.client.answers import Answer
from cursord.toolbox.diffs import changed_lines

SHOWN_CHARACTERS = 20_000  # Of a tool's output. The model gets all of it.
WHOLE_DIFF_CHARACTERS = 1 << 20  # A larger file is shown by the stretch that changes.
TITLE_CHARACTERS = 200
_KINDS = {
    **dict.fromkeys(("read", "ls", "read_resource", "shell_output"), "read"),
    **dict.fromkeys(("write", "edit"), "edit"),
    **dict.fromkeys(("grep", "glob", "sem_search"), "search"),
    **dict.fromkeys(("shell", "shell_input"), "execute"),
    **dict.fromkeys(("fetch", "web_fetch", "web_search", "approval"), "fetch"),
    **dict.fromkeys(("plan", "mode_switch"), "switch_mode"),
    "delete": "delete",
    "subagent": "think",
}
_SUBJECTS = ("pattern", "path", "url", "uri", "prompt", "query", "title", "name", "mode", "subject")


class UpdateBuilder:
    """Turns one session's events into ACP updates. It tracks open calls, to announce and close each only once."""

    def __init__(self, cwd: str, *, notices: bool) -> None:
        self.has_own_content: set[str] = set()
        """Calls that show a diff, a terminal or a plan, which their result must not replace."""
        self._cwd = cwd
        self._notices = notices
        self._answer = Answer()
        self._open: set[str] = set()

    def begin(self) -> None:
        """A new turn starts."""
        self._answer = Answer()

    def updates(self, event: Event, session: str) -> Iterator[Json]:
        if call := event.get("toolCall") or event.get("interaction"):
            yield from self._call(call, builtin=call.get("builtin", False) or "interaction" in event)
        elif result := event.get("toolResult"):
            yield from self._result(result)
        elif answer := event.get("answer"):
            yield from self._result({"callId": answer["callId"], "isError": says_no(answer)})
        elif (settled := event.get("itemAnswered", {})).get("approved") and settled["callId"] in self._open:
            yield call_update(settled["callId"], status="in_progress")
        elif "notice" in event:
            yield self.notice(event["notice"].get("text", ""))
        if event["session"] == session:
            if text := self._answer.add(event):
                yield chunk("agent_message", text)
            yield from self._progress(event)

    def history(self, messages: Iterable[Message]) -> Iterator[Json]:
        for message in messages:
            if message.get("role") == "tool":
                failed = message.get("isError", False)
                yield from self._result(
                    {"callId": message.get("callId", ""), "text": message.get("text", ""), "isError": failed}
                )
                continue
            speaker = "user_message" if message.get("role") == "user" else "agent_message"
            if message.get("text"):
                yield chunk(speaker, message["text"])
            for image in message.get("images", []):
                yield {"sessionUpdate": f"{speaker}_chunk", "content": {"type": "image", **image}}
            for call in message.get("toolCalls", []):
                yield from self._call({"id": "", "name": "tool", **call}, builtin=call.get("builtin", False))

    def abandon(self) -> Iterator[Json]:
        """Close the calls that will get no result, or the editor would show them as running for ever."""
        while self._open:
            yield call_update(self._open.pop(), status="failed")

    def notice(self, text: str, severity: str = "warning") -> Json:
        """Show a notice as a notice or as thinking, never as answer text, where it would pass for the model's words."""
        if self._notices:
            return {"sessionUpdate": "notice", "severity": severity, "title": text}
        return chunk("agent_thought", f"\n\n[cursord] {text}\n\n")

    def _progress(self, event: Event) -> Iterator[Json]:
        if thought := event.get("thinking", {}).get("text"):
            yield chunk("agent_thought", thought)
        elif "todos" in event:
            yield plan(event["todos"].get("items", []))
        elif (activity := event.get("activity", {})).get("hosted") and activity.get("name") != "todo":
            name = activity.get("name", "")
            call_id = activity.get("id", "")
            yield from self._call(
                {"id": call_id, "name": name, "arguments": activity.get("arguments", {})}, builtin=True
            )
            if activity.get("done"):
                yield from self._result({"callId": call_id})
        elif "steered" in event:
            yield chunk("user_message", event["steered"].get("text", ""))
        elif "retrying" in event:
            yield self.notice(retrying.describe(event["retrying"]))
        elif "summary" in event:
            yield self.notice("Cursor summarised the conversation so far.")

    def _call(self, call: Call, *, builtin: bool) -> Iterator[Json]:
        name = call["name"]
        arguments = call.get("arguments", {})
        if call["id"] in self._open or (builtin and arguments.get("whole")):  # That read is half of an edit.
            return
        self._open.add(call["id"])
        update = {"sessionUpdate": "tool_call", **call_card(call, builtin=builtin), "status": "in_progress"}
        update["title"] = exact(self._title(name, arguments) if builtin else name)
        if update["kind"] == "edit" and "path" in arguments and "data" not in arguments:
            self.has_own_content.add(call["id"])
            after = arguments.get("newText", arguments.get("content", ""))
            update["content"] = [diff(arguments["path"], arguments.get("oldText"), after)]
        yield update

    def _result(self, result: ToolResult) -> Iterator[Json]:
        call_id = result["callId"]
        shell = result.get("shell", {})
        if call_id not in self._open:
            return
        self._open.remove(call_id)
        failed = result.get("isError") or shell.get("timedOut") or shell.get("exitCode")
        update = call_update(call_id, status="failed" if failed else "completed")
        if (text := _output(result)) and (result.get("isError") or call_id not in self.has_own_content):
            update["content"] = [output(text)]
        self.has_own_content.discard(call_id)
        yield update

    def _title(self, name: str, arguments: Mapping[str, Any]) -> str:
        subject = next((arguments[key] for key in _SUBJECTS if isinstance(arguments.get(key), str)), "")
        title = f"{name.replace('_', ' ').capitalize()} {subject.removeprefix(os.path.join(self._cwd, ''))}"
        if name == "shell":  # Never cut: some editors show nothing else of a command that awaits approval.
            return str(arguments.get("command", "")) or "Shell"
        return " ".join(title[:TITLE_CHARACTERS].split())


def chunk(speaker: str, text: str) -> Json:
    return {"sessionUpdate": f"{speaker}_chunk", "content": {"type": "text", "text": text}}


def call_card(call: Call, *, builtin: bool) -> Json:
    """What an editor is told of a call wherever it shows it."""
    arguments = call.get("arguments", {})
    card: Json = {
        "toolCallId": call["id"],
        "kind": _KINDS.get(call["name"], "other") if builtin else "other",
        "rawInput": {key: value for key, value in arguments.items() if len(str(value)) <= SHOWN_CHARACTERS},
    }
    path = arguments.get("path")
    if builtin and isinstance(path, str):
        line = {"line": int(arguments["offset"])} if call["name"] == "read" and "offset" in arguments else {}
        card["locations"] = [{"path": path, **line}]
    return card


def call_update(call_id: str, **fields: object) -> Json:
    return {"sessionUpdate": "tool_call_update", "toolCallId": call_id, **fields}


def markdown(text: str) -> Json:
    return {"type": "content", "content": {"type": "text", "text": text}}


def verbatim(text: str) -> Json:
    """Editors render Markdown, which could hide part of a command."""
    return markdown(fenced(text.rstrip()))


def output(text: str) -> Json:
    return verbatim(command_output(text if len(text) <= SHOWN_CHARACTERS else f"…{text[-SHOWN_CHARACTERS:]}"))


def diff(path: str, before: str | None, after: str) -> Json:
    if before and len(before) > WHOLE_DIFF_CHARACTERS:
        before, after = map("".join, changed_lines(before, after)[1:])
    return {"type": "diff", "path": path, "oldText": before, "newText": after}


def plan(todos: Iterable[Todo]) -> Json:
    entries = [
        {"content": todo.get("content", ""), "priority": "medium", "status": todo.get("status") or "pending"}
        for todo in todos
        if todo.get("status") != "cancelled"  # ACP has no such state.
    ]
    return {"sessionUpdate": "plan", "entries": entries}


def context_fill(context: ContextUsage) -> Iterator[Json]:
    if context.get("maxTokens"):
        yield {"sessionUpdate": "usage_update", "used": context.get("usedTokens", 0), "size": context["maxTokens"]}


def _output(result: ToolResult) -> str:
    entries = result.get("listing", {}).get("entries", [])
    lines = (":".join(str(entry.get(part)) for part in ("path", "line", "text") if part in entry) for entry in entries)
    return result.get("text", "") + result.get("shell", {}).get("stderr", "") + "\n".join(lines)
