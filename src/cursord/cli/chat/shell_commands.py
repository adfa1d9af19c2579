"""Commands in a chat: the user's own, after `!`, and those that run in the background."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cursord.api.errors import Code, CursordError
from cursord.cli.chat.conversation import Conversation
from cursord.cli.describing import SUMMARY_WIDTH
from cursord.cli.terminal import one_line
from cursord.client import Job

if TYPE_CHECKING:
    from cursord.toolbox.shells import Shell


def is_shell_command(text: str) -> bool:
    return text.startswith("!") and not text.startswith("![")  # That opens a picture in Markdown.


def run(conversation: Conversation, line: str) -> None:
    """Run a command of the user's. The model gets it and its output with the next message."""
    if not line or "\0" in line:
        raise CursordError(Code.INVALID_ARGUMENT, "Put a command after the mark, such as: !git status")
    withheld = conversation.permissions.why_output_withheld(line)
    job = conversation.user_job = Job(conversation.name, {})
    try:
        with conversation.screen.unfolded():
            result = conversation.executor.toolbox.tools.shells.run_for_user(line, job)
    except OSError as error:
        raise CursordError(Code.INVALID_ARGUMENT, f"The command did not start: {error.strerror}.") from error
    finally:
        conversation.user_job = None
    status = result["shell"].get("exitCode")
    outcome = "It was stopped." if job.stopped.is_set() or status is None else f"Exit status {status}."
    if withheld:
        conversation.screen.say([(f"{outcome} The model does not get this: {one_line(withheld)}.", "yellow")])
        return
    output = result["text"].replace("\0", "").removesuffix("\n")
    conversation.attach("a command that the user ran", f"$ {line}\n{output}\n[{outcome}]".encode(errors="replace"))
    conversation.screen.say([(f"{outcome} The model gets this with your next message.", "dim")])


def jobs(conversation: Conversation, _: str) -> None:
    running = conversation.executor.toolbox.running_commands()
    listing = "\n".join(f"{shell.pid:>7}  {_line(shell)}" for shell in running)
    conversation.screen.say([(listing, ""), ("/stop PID ends one.", "dim")] if running else [("No command runs.", "")])


def pids(conversation: Conversation) -> list[str]:
    return [str(shell.pid) for shell in conversation.executor.toolbox.running_commands()]


def stop(conversation: Conversation, pid: str) -> None:
    for shell in conversation.executor.toolbox.running_commands():
        if str(shell.pid) == pid:
            shell.end()
            conversation.tell(f"Stopped `{_line(shell)}`.")
            return
    raise CursordError(Code.INVALID_ARGUMENT, "/stop takes a number that /jobs lists.")


def report_new(conversation: Conversation, known: list[Shell]) -> None:
    for shell in conversation.executor.toolbox.running_commands():
        if shell not in known:
            conversation.screen.say([(f"`{_line(shell)}` runs in the background. /jobs lists such commands.", "dim")])


def report_stopping(conversation: Conversation) -> None:
    for shell in conversation.executor.toolbox.running_commands():
        conversation.screen.say([(f"Stopping `{_line(shell)}`, which was still running.", "yellow")])


def _line(shell: Shell) -> str:
    return one_line(shell.line, SUMMARY_WIDTH)
