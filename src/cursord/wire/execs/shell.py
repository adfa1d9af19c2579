"""Commands: one-shot, streamed and in the background."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from cursord.api.messages import ShellInfo, ToolResult
from cursord.generated import agent as pb
from cursord.wire.asking import Failed, Refused, Steps, given, require, use
from cursord.wire.offer import TERMINALS_FOLDER, Offer

DEFAULT_TIMEOUT_MS = 30_000
MAX_TIMEOUT_MS = 2**31 - 1
_TERMINAL_FILE = re.compile(re.escape(TERMINALS_FOLDER) + r"/(\d{1,9})\.txt")


def run(args: pb.ShellArgs, offer: Offer) -> Steps[pb.ShellResult]:
    arguments = _arguments(args, offer)
    result = yield from use(offer, "shell", arguments)
    shell = result.get("shell", {})
    echo: dict[str, Any] = {"command": args.command, "working_directory": arguments["cwd"]}
    output: dict[str, Any] = {
        "stdout": result.get("text"),
        "stderr": shell.get("stderr"),
        "exit_code": _exit_code(shell),
    }
    if shell.get("timedOut"):
        aborted = pb.ShellFailure(**echo, **output, aborted=True, abort_reason=pb.SHELL_ABORT_REASON_TIMEOUT)
        return pb.ShellResult(failure=aborted)
    if output["exit_code"]:
        return pb.ShellResult(failure=pb.ShellFailure(**echo, **output))
    success = pb.ShellSuccess(**echo, **output)
    if shell.get("running"):
        success.shell_id, success.pid = shell.get("shellId", 0), shell.get("pid", 0)
        success.background_reason = pb.SHELL_BACKGROUND_REASON_TIMEOUT
    return pb.ShellResult(success=success)


def stream(args: pb.ShellArgs, offer: Offer) -> Steps[pb.ShellStream]:
    arguments = _arguments(args, offer)
    yield pb.ShellStream(start=pb.ShellStreamStart())
    result: ToolResult
    try:
        result = yield from use(offer, "shell", arguments)
    except Failed as failure:  # A stream has no event for an error.
        result = {"shell": {"stderr": str(failure), "exitCode": 1}}
    shell = result.get("shell", {})
    if stdout := result.get("text"):
        yield pb.ShellStream(stdout=pb.ShellStreamStdout(data=stdout))
    if stderr := shell.get("stderr"):
        yield pb.ShellStream(stderr=pb.ShellStreamStderr(data=stderr))
    if shell.get("running"):
        backgrounded = pb.ShellStreamBackgrounded(
            shell_id=shell.get("shellId"),
            pid=shell.get("pid"),
            command=args.command,
            working_directory=arguments["cwd"],
            reason=pb.SHELL_BACKGROUND_REASON_TIMEOUT,
        )
        return pb.ShellStream(backgrounded=backgrounded)
    if shell.get("timedOut"):
        return pb.ShellStream(exit=pb.ShellStreamExit(aborted=True, abort_reason=pb.SHELL_ABORT_REASON_TIMEOUT))
    return pb.ShellStream(exit=pb.ShellStreamExit(code=_exit_code(shell), cwd=arguments["cwd"]))


def spawn(args: pb.BackgroundShellSpawnArgs, offer: Offer) -> Steps[pb.BackgroundShellSpawnResult]:
    launch = pb.ShellArgs(
        command=args.command, working_directory=args.working_directory, description=args.description, is_background=True
    )
    arguments = _arguments(launch, offer)
    shell = (yield from use(offer, "shell", arguments)).get("shell", {})
    success = pb.BackgroundShellSpawnSuccess(
        shell_id=shell.get("shellId"), pid=shell.get("pid"), command=args.command, working_directory=arguments["cwd"]
    )
    return pb.BackgroundShellSpawnResult(success=success)


def write_stdin(args: pb.WriteShellStdinArgs, offer: Offer) -> Steps[pb.WriteShellStdinResult]:
    yield from use(offer, "shell_input", {"shellId": args.shell_id, "text": args.chars})
    return pb.WriteShellStdinResult(success=pb.WriteShellStdinSuccess(shell_id=args.shell_id))


def pi_bash(args: pb.PiBashExecArgs, offer: Offer) -> Steps[pb.PiBashExecResult]:
    timeout_ms = int(min(args.timeout * 1000, MAX_TIMEOUT_MS)) if args.timeout > 0 else 0
    result = yield from use(offer, "shell", _arguments(pb.ShellArgs(command=args.command, timeout=timeout_ms), offer))
    output, ending = describe(result)
    if ending:
        raise Failed(f"{output}\n{ending}")
    return pb.PiBashExecResult(success=pb.PiBashExecSuccess(output=output))


def describe(result: ToolResult) -> tuple[str, str]:
    """A command's output, and a sentence on how it ended unless it succeeded."""
    shell = result.get("shell", {})
    output = result.get("text", "") + shell.get("stderr", "")
    if shell.get("timedOut"):
        return output, "The command timed out."
    if shell.get("running"):
        return output, f"The command is still running, as background shell {shell.get('shellId')}."
    return output, f"The command exited with code {code}." if (code := _exit_code(shell)) else ""


def id_of_terminal_file(path: str) -> int | None:
    match = _TERMINAL_FILE.fullmatch(path)
    return int(match[1]) if match else None


def terminal_file(offer: Offer, shell_id: int) -> Steps[str]:
    """The file in which Cursor expects to find a background shell's output."""
    result = yield from use(offer, "shell_output", {"shellId": shell_id})
    shell = result.get("shell", {})
    started, elapsed = shell.get("startedAt", 0), shell.get("elapsedMs", 0)
    finished = "aborted" if "exitCode" not in shell else "failed" if shell["exitCode"] else "succeeded"
    header = _fenced(
        pid=shell.get("pid", 0),
        cwd=json.dumps(shell.get("cwd", "")),
        command=json.dumps(shell.get("command", "")),
        status="running" if shell.get("running") else finished,
        started_at=_iso_time(started),
        running_for_ms=elapsed,
    )
    text = header + describe(result)[0]
    if shell.get("running"):
        return text
    footer = _fenced(exit_code=_exit_code(shell), elapsed_ms=elapsed, ended_at=_iso_time(started + elapsed / 1000))
    return text.removesuffix("\n") + "\n" + footer


def _arguments(args: pb.ShellArgs, offer: Offer) -> dict[str, Any]:
    require(offer, "shell")
    arguments = given(command=args.command, cwd=offer.absolute(args.working_directory), description=args.description)
    soft, hard = max(args.timeout, 0), max(args.hard_timeout, 0)
    hands_off = args.is_background or args.timeout_behavior == pb.TIMEOUT_BEHAVIOR_BACKGROUND or bool(hard and not soft)
    if hands_off and offer.can("background"):
        return arguments | given(timeoutMs=hard) | {"backgroundAfterMs": 0 if args.is_background else soft}
    if args.is_background:
        raise Refused("Background commands are not available here. Run it in the foreground, with a timeout.")
    return arguments | {"timeoutMs": (hands_off and hard) or soft or DEFAULT_TIMEOUT_MS}


def _exit_code(shell: ShellInfo) -> int:
    """From 0 to 255, as a shell would report it, and never zero for a failure."""
    code = shell.get("exitCode", 0)
    return min(128 - code if code < 0 else code, 255)


def _fenced(**fields: object) -> str:
    return "".join(["---\n", *(f"{name}: {value}\n" for name, value in fields.items()), "---\n"])


def _iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
