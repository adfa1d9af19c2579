"""Commands: one-shot, streamed and in the background."""

from typing import Any

from cursord.api.messages import ShellInfo, ToolResult
from cursord.channels.tools import commands
from cursord.channels.tools.commands import Command
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Effects, Failed, use
from cursord.generated import agent as pb

NO_CODE = 2**32 - 1  # What Cursor's own client sends for a command that has no exit code: -1, unsigned.


def run(args: pb.ShellArgs, context: ToolContext) -> Effects[pb.ShellResult]:
    result = yield from commands.perform(_command(args), context)
    shell = result.get("shell", {})
    fields: dict[str, Any] = {
        "command": args.command,
        "working_directory": shell["cwd"],
        "stdout": result.get("text"),
        "stderr": commands.with_remarks(shell.get("stderr", ""), commands.doubt(shell), commands.move(shell)),
        "execution_time": _elapsed(shell),
        "local_execution_time_ms": _elapsed(shell),
    }
    if shell.get("running"):
        handoff: dict[str, Any] = {"shell_id": shell.get("shellId", 0), "pid": shell.get("pid", 0)}
        success = pb.ShellSuccess(**fields, **handoff, background_reason=pb.SHELL_BACKGROUND_REASON_TIMEOUT)
        return pb.ShellResult(success=success)
    if (code := commands.exit_code(shell)) == 0:
        return pb.ShellResult(success=pb.ShellSuccess(**fields))
    return pb.ShellResult(failure=pb.ShellFailure(**fields, **_aborted(shell), exit_code=code or -1))


def stream(args: pb.ShellArgs, context: ToolContext) -> Effects[pb.ShellStream]:
    # A command that no client here can run is refused before the stream starts.
    commands.timing(_command(args), context)
    yield pb.ShellStream(start=pb.ShellStreamStart())
    result: ToolResult
    try:
        result = yield from commands.perform(_command(args), context)
    except Failed as failure:  # A stream has no event for an error.
        result = {"shell": {"stderr": str(failure), "exitCode": 1}}
    shell = result.get("shell", {})
    if stdout := result.get("text"):
        yield pb.ShellStream(stdout=pb.ShellStreamStdout(data=stdout))
    if stderr := commands.with_remarks(shell.get("stderr", ""), commands.doubt(shell)):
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
    code = commands.exit_code(shell)
    cwd = shell.get("endCwd") or (yield from commands.next_folder(context))
    ending = pb.ShellStreamExit(
        code=NO_CODE if code is None else code, cwd=cwd, local_execution_time_ms=_elapsed(shell), **_aborted(shell)
    )
    return pb.ShellStream(exit=ending)


def spawn(args: pb.BackgroundShellSpawnArgs, context: ToolContext) -> Effects[pb.BackgroundShellSpawnResult]:
    launch = Command(args.command, args.working_directory, args.description, hands_off=True, in_background=True)
    shell = (yield from commands.perform(launch, context))["shell"]
    success = pb.BackgroundShellSpawnSuccess(
        shell_id=shell.get("shellId"), pid=shell.get("pid"), command=args.command, working_directory=shell["cwd"]
    )
    return pb.BackgroundShellSpawnResult(success=success)


def write_stdin(args: pb.WriteShellStdinArgs, context: ToolContext) -> Effects[pb.WriteShellStdinResult]:
    yield from use(context, "shell_input", {"shellId": args.shell_id, "text": args.chars})
    return pb.WriteShellStdinResult(success=pb.WriteShellStdinSuccess(shell_id=args.shell_id))


def pi_bash(args: pb.PiBashExecArgs, context: ToolContext) -> Effects[pb.PiBashExecResult]:
    timeout_ms = int(min(args.timeout * 1000, commands.MAX_TIMEOUT_MS)) if args.timeout > 0 else 0
    result = yield from commands.perform(Command(args.command, timeout_ms=timeout_ms), context)
    if commands.exit_code(result["shell"]) != 0:
        raise Failed(commands.describe(result))
    return pb.PiBashExecResult(success=pb.PiBashExecSuccess(output=commands.describe(result)))


def _command(args: pb.ShellArgs) -> Command:
    asked = args.is_background or args.timeout_behavior == pb.TIMEOUT_BEHAVIOR_BACKGROUND
    return Command(
        args.command,
        args.working_directory,
        args.description,
        timeout_ms=args.timeout,
        hands_off=asked or args.hard_timeout > 0 >= args.timeout,
        hard_timeout_ms=args.hard_timeout,
        in_background=args.is_background,
    )


def _aborted(shell: ShellInfo) -> dict[str, Any]:
    return {"aborted": True, "abort_reason": pb.SHELL_ABORT_REASON_TIMEOUT} if shell.get("timedOut") else {}


def _elapsed(shell: ShellInfo) -> int | None:
    return min(shell["elapsedMs"], commands.MAX_TIMEOUT_MS) if "elapsedMs" in shell else None
