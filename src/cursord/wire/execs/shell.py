"""Commands: one-shot, streamed and in the background."""

import re
from typing import Any

from cursord.api.messages import ShellInfo, ToolResult
from cursord.generated import agent as pb
from cursord.wire.asking import Ask, Failed, RecallShellFolder, Refused, Steps, given, note_output, require, use
from cursord.wire.held_files import USE_READ
from cursord.wire.offer import PROJECT_FOLDER, Offer

DEFAULT_TIMEOUT_MS = 30_000
# For a command that Cursor would hand off after its usual wait, where none can be. Builds often need longer than that.
FOREGROUND_MS = 120_000
MAX_TIMEOUT_MS = 2**31 - 1
NO_CODE = 2**32 - 1  # What Cursor's own client sends for a command that has no exit code: -1, unsigned.

_SETTER = r"(?:cd|pushd|popd|export|unset|source|\.)(?![^\s;&])"
_SETS_STATE = re.compile(rf"(?:^|[;&\n])[ \t]*{_SETTER}")
_ONLY_SETS_STATE = re.compile(rf"(?:\s*+{_SETTER}[^;&|\n]*+(?:&&|[;\n]|\Z))++\s*")
_NAMES_PROJECT_FOLDER = re.compile(rf"(?<![\w~.}})]){re.escape(PROJECT_FOLDER)}\b")


def run(args: pb.ShellArgs, offer: Offer) -> Steps[pb.ShellResult]:
    result = yield from _perform(args, offer)
    shell = result.get("shell", {})
    fields: dict[str, Any] = {
        "command": args.command,
        "working_directory": shell["cwd"],
        "stdout": result.get("text"),
        "stderr": _with_remarks(shell.get("stderr", ""), _doubt(shell), _move(shell)),
        "execution_time": _elapsed(shell),
        "local_execution_time_ms": _elapsed(shell),
    }
    if shell.get("running"):
        handoff: dict[str, Any] = {"shell_id": shell.get("shellId", 0), "pid": shell.get("pid", 0)}
        success = pb.ShellSuccess(**fields, **handoff, background_reason=pb.SHELL_BACKGROUND_REASON_TIMEOUT)
        return pb.ShellResult(success=success)
    if (code := exit_code(shell)) == 0:
        return pb.ShellResult(success=pb.ShellSuccess(**fields))
    return pb.ShellResult(failure=pb.ShellFailure(**fields, **_aborted(shell), exit_code=code or -1))


def stream(args: pb.ShellArgs, offer: Offer) -> Steps[pb.ShellStream]:
    _timing(args, offer)  # A command that no client here can run is refused before the stream starts.
    yield pb.ShellStream(start=pb.ShellStreamStart())
    result: ToolResult
    try:
        result = yield from _perform(args, offer)
    except Failed as failure:  # A stream has no event for an error.
        result = {"shell": {"stderr": str(failure), "exitCode": 1}}
    shell = result.get("shell", {})
    if stdout := result.get("text"):
        yield pb.ShellStream(stdout=pb.ShellStreamStdout(data=stdout))
    if stderr := _with_remarks(shell.get("stderr", ""), _doubt(shell)):
        yield pb.ShellStream(stderr=pb.ShellStreamStderr(data=stderr))
    if shell.get("running"):
        backgrounded = pb.ShellStreamBackgrounded(
            shell_id=shell.get("shellId"),
            pid=shell.get("pid"),
            command=args.command,
            working_directory=shell["cwd"],
            ms_to_wait=max(args.timeout, 0) or None,
            reason=pb.SHELL_BACKGROUND_REASON_TIMEOUT,
        )
        return pb.ShellStream(backgrounded=backgrounded)
    code = exit_code(shell)
    cwd = shell.get("endCwd") or (yield from _folder(offer))
    ending = pb.ShellStreamExit(
        code=NO_CODE if code is None else code, cwd=cwd, local_execution_time_ms=_elapsed(shell), **_aborted(shell)
    )
    return pb.ShellStream(exit=ending)


def spawn(args: pb.BackgroundShellSpawnArgs, offer: Offer) -> Steps[pb.BackgroundShellSpawnResult]:
    launch = pb.ShellArgs(
        command=args.command, working_directory=args.working_directory, description=args.description, is_background=True
    )
    shell = (yield from _perform(launch, offer))["shell"]
    success = pb.BackgroundShellSpawnSuccess(
        shell_id=shell.get("shellId"), pid=shell.get("pid"), command=args.command, working_directory=shell["cwd"]
    )
    return pb.BackgroundShellSpawnResult(success=success)


def write_stdin(args: pb.WriteShellStdinArgs, offer: Offer) -> Steps[pb.WriteShellStdinResult]:
    yield from use(offer, "shell_input", {"shellId": args.shell_id, "text": args.chars})
    return pb.WriteShellStdinResult(success=pb.WriteShellStdinSuccess(shell_id=args.shell_id))


def pi_bash(args: pb.PiBashExecArgs, offer: Offer) -> Steps[pb.PiBashExecResult]:
    timeout_ms = int(min(args.timeout * 1000, MAX_TIMEOUT_MS)) if args.timeout > 0 else 0
    result = yield from _perform(pb.ShellArgs(command=args.command, timeout=timeout_ms), offer)
    if exit_code(result["shell"]) != 0:
        raise Failed(describe(result))
    return pb.PiBashExecResult(success=pb.PiBashExecSuccess(output=describe(result)))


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
        ending = f"The command exited with code {code}." if (code := exit_code(shell)) else _doubt(shell)
    return "\n".join(filter(None, [output(result), ending, _move(shell)]))


def output(result: ToolResult) -> str:
    return result.get("text", "") + result.get("shell", {}).get("stderr", "")


def exit_code(shell: ShellInfo) -> int | None:
    """From 0 to 255, as a shell would report it, and never zero for a failure. None if the client saw none."""
    if shell.get("timedOut") or "exitCode" not in shell:
        return None
    code = shell["exitCode"]
    return min(128 - code if code < 0 else code, 255)


def _perform(args: pb.ShellArgs, offer: Offer) -> Steps[ToolResult]:
    """Have the client run a command. The result's `shell` always has its `cwd`."""
    timing = _timing(args, offer)
    if _NAMES_PROJECT_FOLDER.search(f"{args.command} {args.working_directory}"):
        raise Failed(f"The command was not run: {PROJECT_FOLDER} is on no disk, so no command can see it. {USE_READ}")
    cwd = offer.absolute(args.working_directory)
    arguments = given(command=args.command, cwd=cwd, description=args.description) | timing
    only_sets_state = bool(_ONLY_SETS_STATE.fullmatch(args.command))
    result: ToolResult = yield Ask(
        "shell", arguments, changes=True, inherits_cwd=not args.working_directory, sets_state=only_sets_state
    )
    folder = yield from _folder(offer)
    next_start = f"The next command starts in {folder}."
    if result.get("isError"):
        text = result.get("text") or "The tool failed."
        if result.get("cause") == "REFUSED":
            raise Refused(text)
        raise Failed(f"{text} {next_start}" if result.get("cause") == "NOT_FOUND" else text)
    yield from note_output(f"{args.command}\n{result.get('text', '')}")
    shell: ShellInfo = {"cwd": cwd, **result.get("shell", {})}
    remarks = []
    if shell.get("timedOut") and _hands_off(args) and not offer.can("background"):
        remarks.append(
            f"The command timed out after {timing['timeoutMs'] / 1000:g} s, as none can go to the background here. "
            "Ask for a longer wait, or start it as `nohup COMMAND >LOG 2>&1 &`."
        )
    # Cursor tells the model that every `cd` and `export` lasts, so each one that does not has to be pointed out.
    if "endCwd" not in shell and (_SETS_STATE.search(args.command) if offer.can("shell_state") else only_sets_state):
        remarks.append(f"The folder and variables that this command sets do not carry over. {next_start}")
    return {**result, "shell": {**shell, "stderr": _with_remarks(shell.get("stderr", ""), *remarks)}}


def _folder(offer: Offer) -> Steps[str]:
    """Where the next command starts."""
    return (yield RecallShellFolder()) or offer.absolute("")


def _timing(args: pb.ShellArgs, offer: Offer) -> dict[str, int]:
    require(offer, "shell")
    soft, hard = max(args.timeout, 0), max(args.hard_timeout, 0)
    if not _hands_off(args):
        return {"timeoutMs": soft or DEFAULT_TIMEOUT_MS}
    if offer.can("background"):
        return given(timeoutMs=hard) | {"backgroundAfterMs": 0 if args.is_background else soft}
    if args.is_background:
        raise Refused("Background commands are not available here. Run it in the foreground, with a timeout.")
    # A model chooses a short wait for what it does not expect to end, such as a server.
    limit = max(soft, FOREGROUND_MS) if soft >= DEFAULT_TIMEOUT_MS else soft or DEFAULT_TIMEOUT_MS
    return {"timeoutMs": hard if 0 < hard <= max(limit, FOREGROUND_MS) else limit}


def _hands_off(args: pb.ShellArgs) -> bool:
    asked = args.is_background or args.timeout_behavior == pb.TIMEOUT_BEHAVIOR_BACKGROUND
    return asked or args.hard_timeout > 0 >= args.timeout


def _aborted(shell: ShellInfo) -> dict[str, Any]:
    return {"aborted": True, "abort_reason": pb.SHELL_ABORT_REASON_TIMEOUT} if shell.get("timedOut") else {}


def _elapsed(shell: ShellInfo) -> int | None:
    return min(shell["elapsedMs"], MAX_TIMEOUT_MS) if "elapsedMs" in shell else None


def _doubt(shell: ShellInfo) -> str:
    if shell.get("running") or shell.get("timedOut") or "exitCode" in shell:
        return ""
    return "The exit code is not known. Judge by the output whether the command succeeded."


def _move(shell: ShellInfo) -> str:
    moved = shell.get("endCwd") not in (None, shell.get("cwd"))
    return f"The shell is now in {shell['endCwd']}." if moved else ""


def _with_remarks(text: str, *remarks: str) -> str:
    return text + "".join(f"\n[{remark}]" for remark in remarks if remark)
