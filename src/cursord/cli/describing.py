"""What a person is told of a turn, apart from its answer: styled lines, with no I/O."""

from __future__ import annotations

from cursord.api import retrying
from cursord.api.errors import Code
from cursord.api.items import verdict
from cursord.api.text import exact, unstyled
from cursord.api.tool_facts import call_title
from cursord.cli.terminal import BULLET, one_line

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from cursord.api.messages import Call, ContextUsage, Event, Retrying, Todo, ToolResult, TurnEnded, Usage

Line = tuple[str, str]  # Text, and a style that `terminal.styled` knows.

SUMMARY_WIDTH = 160  # Two lines of a narrow terminal.
_TODO_MARKS = {"completed": "x", "in_progress": ">", "cancelled": "-"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_CLOSED_UNANSWERED = {"UNKNOWN": "left without a result", "WITHDRAWN": "withdrawn"}  # Their texts are for the model.


class EventDescriber:
    """Turns events into lines for the terminal. It tracks open calls, to show each failure with its call."""

    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._calls: dict[str, str] = {}
        self._hosted: set[str] = set()

    def lines(self, event: Event) -> Iterator[Line]:
        if call := event.get("toolCall"):
            if not _prepares_edit(call) and call["id"] not in self._calls:
                self._calls[call["id"]] = self.title(call["name"], call.get("arguments", {}))
                yield self.call_line(call)
        elif result := event.get("toolResult"):
            if (title := self._calls.pop(result["callId"], None)) and (problem := _problem(result)):
                yield f"  {one_line(title, 40)}: {one_line(unstyled(problem), SUMMARY_WIDTH)}", "red"
        elif activity := event.get("activity"):
            if activity.get("hosted") and activity.get("name") != "todo" and activity.get("id", "") not in self._hosted:
                self._hosted.add(activity.get("id", ""))
                title = self.title(activity.get("name", ""), activity.get("arguments", {}))
                yield f"{BULLET} {title} (at Cursor)", "cyan"
        elif "todos" in event:
            yield from todo_lines(event["todos"].get("items", []))
        elif (retry := event.get("retrying")) and not _is_first_contact(retry):
            yield one_line(retrying.describe(retry), 2 * SUMMARY_WIDTH), "yellow"
        elif "steered" in event:
            yield f"> {event['steered'].get('text', '')}", "bold"
        elif "notice" in event:
            yield one_line(event["notice"].get("text", "")), "yellow"
        elif "modeChanged" in event:
            yield f"Now in {one_line(event['modeChanged'].get('mode', ''))} mode.", "dim"
        elif "ownerChanged" in event:
            yield "Another client now runs this session's tools.", "dim"
        elif "summary" in event:
            yield "Cursor summarised the conversation so far.", "dim"

    def call_line(self, call: Call) -> Line:
        return f"{BULLET} {self.title(call['name'], call.get('arguments', {}))}", "cyan"

    def title(self, name: str, arguments: Mapping[str, Any]) -> str:
        return one_line(call_title(name, arguments, self._cwd)[: 4 * SUMMARY_WIDTH], SUMMARY_WIDTH)


def _prepares_edit(call: Call) -> bool:
    return call.get("builtin", False) and call.get("arguments", {}).get("whole", False)


def _is_first_contact(retry: Retrying) -> bool:
    """A turn that has never reached Cursor gives up within seconds, with an error that says it all."""
    return retry.get("cause", {}).get("code") == Code.OFFLINE and "attempt" in retry


def _problem(result: ToolResult) -> str:
    shell = result.get("shell", {})
    if result.get("isError"):
        return _CLOSED_UNANSWERED.get(result.get("cause", ""), result.get("text", "failed"))
    if shell.get("timedOut"):
        return "timed out"
    return f"exit status {shell['exitCode']}" if shell.get("exitCode") else ""


def inbox_lines(event: Event) -> Iterator[Line]:
    """For a client that only watches. The tools' owner shows its own prompt instead."""
    if item := event.get("itemPosted"):
        yield one_line(f"Waits for you in `cursord inbox`, as {item['id']}: {item['title']}", SUMMARY_WIDTH), "yellow"
    elif answer := event.get("itemAnswered"):
        yield one_line(f"{answer['id']} was {verdict(answer)}.", SUMMARY_WIDTH), "dim"


def ending(ended: TurnEnded) -> Iterator[Line]:
    problem = one_line(ended.get("error", {}).get("message", ""))
    if ended.get("status") == "CANCELLED":
        yield "The turn was cancelled.", "yellow"
    elif ended.get("status") != "COMPLETED":
        yield problem, "red"
    elif problem:
        yield f"The answer is whole, but Cursor then said: {problem}", "yellow"


def todo_lines(todos: Iterable[Todo]) -> Iterator[Line]:
    for todo in todos:
        mark = _TODO_MARKS.get(todo.get("status", ""), " ")
        yield f"  [{mark}] {one_line(todo.get('content', ''), SUMMARY_WIDTH)}", "" if mark in " >" else "dim"


def diff_lines(diff: str) -> Iterator[Line]:
    for line in diff.removesuffix("\n").split("\n"):
        yield "  " + exact(line.removesuffix("\r")), _DIFF_STYLES.get(line[:1], "dim")


def tokens(usage: Usage) -> str:
    counts = {
        "in": usage.get("inputTokens"),
        "cached": usage.get("cacheReadTokens"),
        "written to cache": usage.get("cacheWriteTokens") or None,
        "out": usage.get("outputTokens"),
    }
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count is not None) or "unknown"


def context_fill(context: ContextUsage) -> str:
    used = context.get("usedTokens", 0)
    window = context.get("maxTokens", 0)
    if not used or not window:
        return "context unknown"
    return f"context {'~' if context.get('stale') else ''}{used / window:.0%} of {window // 1000}k"
