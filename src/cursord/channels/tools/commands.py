"""Running a command, and putting its outcome into words."""

import re
from typing import NamedTuple

from cursord.api.messages import ShellInfo, ToolResult
from cursord.channels.tools.context import PROJECT_FOLDER, ToolContext
from cursord.channels.tools.held_files import USE_READ
from cursord.channels.tools.requests import (
    Effects,
    Failed,
    RecallShellFolder,
    Refused,
    ToolRequest,
    given,
    note_output,
    require,
)

DEFAULT_TIMEOUT_MS = 30_000
# For a command that cannot go to the background after Cursor's usual wait. Builds often need longer than that.
FOREGROUND_MS = 120_000
MAX_TIMEOUT_MS = 2**31 - 1

_SETTER = r"(?:cd|pushd|popd|export|unset|source|\.)(?![^\s;&])"
_SETS_STATE = re.compile(rf"(?:^|[;&\n])[ \t]*{_SETTER}")
_ONLY_SETS_STATE = re.compile(rf"(?:\s*+{_SETTER}[^;&|\n]*+(?:&&|[;\n]|\Z))++\s*")
_NAMES_PROJECT_FOLDER = re.compile(rf"(?<![\w~.}})]){re.escape(PROJECT_FOLDER)}\b")


class Command(NamedTuple):
    line: str
    cwd: str = ""  # Empty for wherever the last command ended.
    description: str = ""
    timeout_ms: int = 0
    hands_off: bool = False  # At `timeout_ms` it goes to the background, to be stopped at `hard_timeout_ms`.
    hard_timeout_ms: int = 0
    in_background: bool = False  # It goes there at once.


def describe(result: ToolResult) -> str:
    """A command's output and how it ended, for wherever there is only text."""
    shell = result.get("shell", {})
    if result.get("isError"):
        ending = ""
    elif shell.get("running"):
        pid = f" Its pid is {shell['pid']}." if shell.get("pid") else ""
        ending = f"The command is still running, as background shell {shell.get('shellId')}.{pid}"
    elif shell.get("timedOut"):
        ending = "The command timed out."
    else:
        ending = f"The command exited with code {code}." if (code := exit_code(shell)) else doubt(shell)
    return "\n".join(filter(None, [output(result), ending, move(shell)]))


def output(result: ToolResult) -> str:
    return result.get("text", "") + result.get("shell", {}).get("stderr", "")


def exit_code(shell: ShellInfo) -> int | None:
    """From 0 to 255, as a shell would report it, and never zero for a failure. None if the client saw none."""
    if shell.get("timedOut") or "exitCode" not in shell:
        return None
    code = shell["exitCode"]
    return min(128 - code if code < 0 else code, 255)


def perform(command: Command, context: ToolContext) -> Effects[ToolResult]:
    """Have the client run a command. The result's `shell` always has its `cwd`."""
    limits = timing(command, context)
    if _NAMES_PROJECT_FOLDER.search(f"{command.line} {command.cwd}"):
        raise Failed(f"The command was not run: {PROJECT_FOLDER} is on no disk, so no command can see it. {USE_READ}")
    cwd = context.absolute(command.cwd)
    arguments = given(command=command.line, cwd=cwd, description=command.description) | limits
    only_sets_state = bool(_ONLY_SETS_STATE.fullmatch(command.line))
    result: ToolResult = yield ToolRequest(
        "shell",
        arguments,
        changes=True,
        forbidden_if_read_only=True,
        inherits_cwd=not command.cwd,
        sets_state=only_sets_state,
    )
    folder = yield from next_folder(context)
    next_start = f"The next command starts in {folder}."
    if result.get("isError"):
        text = result.get("text") or "The tool failed."
        if result.get("cause") == "REFUSED":
            raise Refused(text)
        raise Failed(f"{text} {next_start}" if result.get("cause") == "NOT_FOUND" else text)
    yield from note_output(f"{command.line}\n{result.get('text', '')}")
    shell: ShellInfo = {"cwd": cwd, **result.get("shell", {})}
    remarks = []
    if shell.get("timedOut") and command.hands_off and not context.can("background"):
        remarks.append(timeout_advice(limits["timeoutMs"]))
    # Cursor tells the model that every `cd` and `export` lasts, so each one that does not has to be pointed out.
    if "endCwd" not in shell and (_SETS_STATE.search(command.line) if context.can("shell_state") else only_sets_state):
        remarks.append(f"The folder and variables that this command sets do not carry over. {next_start}")
    return {**result, "shell": {**shell, "stderr": with_remarks(shell.get("stderr", ""), *remarks)}}


def next_folder(context: ToolContext) -> Effects[str]:
    """Where the next command starts."""
    return (yield RecallShellFolder()) or context.absolute("")


def timing(command: Command, context: ToolContext) -> dict[str, int]:
    require(context, "shell")
    soft = max(command.timeout_ms, 0)
    hard = max(command.hard_timeout_ms, 0)
    if not command.hands_off:
        return {"timeoutMs": min(soft, MAX_TIMEOUT_MS) or DEFAULT_TIMEOUT_MS}
    if context.can("background"):
        return given(timeoutMs=hard) | {"backgroundAfterMs": 0 if command.in_background else soft}
    if command.in_background:
        raise Refused("Background commands are not available here. Run it in the foreground, with a timeout.")
    # A model chooses a short wait for what it does not expect to end, such as a server.
    limit = max(soft, FOREGROUND_MS) if soft >= DEFAULT_TIMEOUT_MS else soft or DEFAULT_TIMEOUT_MS
    return {"timeoutMs": hard if 0 < hard <= max(limit, FOREGROUND_MS) else limit}


def timeout_advice(timeout_ms: int) -> str:
    return (
        f"The command timed out after {timeout_ms / 1000:g} s, as none can go to the background here. "
        "Ask for a longer wait, or start it as `nohup COMMAND >LOG 2>&1 &`."
    )


def doubt(shell: ShellInfo) -> str:
    if shell.get("running") or shell.get("timedOut") or "exitCode" in shell:
        return ""
    return "The exit code is not known. Judge by the output whether the command succeeded."


def move(shell: ShellInfo) -> str:
    moved = shell.get("endCwd") not in (None, shell.get("cwd"))
    return f"The shell is now in {shell['endCwd']}." if moved else ""


def with_remarks(text: str, *remarks: str) -> str:
    return text + "".join(f"\n[{remark}]" for remark in remarks if remark)
