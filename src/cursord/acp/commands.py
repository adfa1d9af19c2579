"""The slash commands that an editor offers."""

import contextlib
from datetime import datetime

from cursord.acp.editor import Json
from cursord.api.errors import CursordError
from cursord.api.messages import UsageReport, UsageWindow
from cursord.toolbox.custom_commands import custom_commands, expand

_COMMANDS = {
    "usage": "Show your plan's allowance and this session's tokens",
    "compact": "Have Cursor summarise the conversation",
    "fast": "Switch the faster, dearer tier on or off",
    "retry": "Carry on a turn that failed or was cancelled",
    "diff": "Show what this session, or the turn that you name, has changed in files",
    "undo": "Take back the file changes of the latest turn, or of the one that you name",
    "redo": "Take back the latest undo",
}


def available(cwd: str) -> Json:
    """The update that lists ours, and then the user's own."""
    listed: list[Json] = [{"name": name, "description": text} for name, text in _COMMANDS.items()]
    with contextlib.suppress(CursordError):  # The first prompt reports a faulty config.
        for name, command in custom_commands(cwd).items():
            if name not in _COMMANDS:
                listed.append({"name": name, "description": command.description, "input": {"hint": command.hint}})
    return {"sessionUpdate": "available_commands_update", "availableCommands": listed}


def expanded(text: str, cwd: str) -> str:
    """The message for what the user typed. One of our own commands stays as it is."""
    is_ours = text.lstrip().startswith("/") and text.split()[0][1:] in _COMMANDS
    return text if is_ours else expand(text, cwd)


def usage_markdown(report: UsageReport) -> str:
    lines = [f"Plan: {report['plan']}"] if "plan" in report else []
    lines += map(_window, report.get("windows", []))
    for total in report.get("byModel", []):
        cost = f", about ${total['estimatedDollars']:.2f} at list prices" if "estimatedDollars" in total else ""
        unknown = f" ({total['unknownRuns']} Runs are not counted yet)" if "unknownRuns" in total else ""
        lines.append(
            f"This session, {total.get('key', '')}: {total.get('inputTokens', 0):,.0f} tokens in, "
            f"{total.get('cacheReadTokens', 0):,.0f} cached, {total.get('outputTokens', 0):,.0f} out{cost}{unknown}"
        )
    lines += (f"Not available: {problem.get('message', '')}" for problem in report.get("problems", []))
    return "\n".join(f"- {line}" for line in lines) or "There is no usage to show."


def _window(window: UsageWindow) -> str:
    parts = [f"{window['percentUsed']:.0f}% used"] if "percentUsed" in window else []
    if "spentDollars" in window:
        parts.append(f"${window['spentDollars']:.2f} spent")
    if "limitDollars" in window:
        parts.append(f"limit ${window['limitDollars']:.2f}")
    if "resetsAt" in window:
        parts.append(f"resets {datetime.fromtimestamp(window['resetsAt']):%Y-%m-%d %H:%M}")
    return f"{window.get('name', '')}: {', '.join(parts)}"
