"""The slash commands of `cursord chat`. Help, completion and dispatch all come from the one table below."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.messages import GetUsageRequest
from cursord.cli.account import usage_sections
from cursord.cli.chat import changes, resuming, shell_commands
from cursord.cli.chat.conversation import Conversation
from cursord.cli.options import MODES, workspace
from cursord.cli.terminal import one_line
from cursord.toolbox.custom_commands import custom_commands

USAGE_DAYS = 30
SUMMARY_WIDTH = 70
DETACH = "/detach"
KEYS = """
Enter sends, or steers a running turn. Alt-Enter adds a line.
Esc interrupts. Ctrl-O opens folded output. Ctrl-D leaves.
@FILE attaches a file. !COMMAND runs a command, and the model gets its output."""


@dataclass(frozen=True)
class SlashCommand:
    """A command of the chat. `run` gets the text after the name, and raises CursordError if it fails."""

    name: str
    summary: str
    run: Callable[[Conversation, str], None]
    argument: str = ""
    """How /help shows the argument. A command without one refuses any."""
    complete: Callable[[Conversation], Iterable[str]] = lambda _: ()
    """The values that Tab offers for the argument. It is called off the main thread."""
    during_turn: bool = False
    """Run at once, on a thread of its own. Other commands wait for the running turn to end."""


def available(conversation: Conversation) -> dict[str, SlashCommand]:
    """Ours, and then the user's own."""
    commands = {command.name: command for command in BUILT_IN}
    with suppress(CursordError):  # The next turn reports a faulty config.
        for name, own in custom_commands(workspace()).items():
            send = partial(_send_own, f"/{name}")
            summary = one_line(own.description, SUMMARY_WIDTH)
            commands.setdefault(f"/{name}", SlashCommand(f"/{name}", summary, send, one_line(own.hint, 20) or "[TEXT]"))
    return commands


def is_command(text: str) -> bool:
    """Not every message that opens with a slash is one: /etc/hosts is a path."""
    name = re.match(r"/\w[\w:.-]*(?!\S)", text)
    return name is not None and not ("." in name[0] and os.path.lexists(name[0]))


def works_during_turn(text: str) -> bool:
    return any(command.during_turn and command.name == text.split()[0] for command in BUILT_IN)


def handle(conversation: Conversation, text: str) -> None:
    """Carry out a message or a slash command. Raises CursordError if that fails."""
    if not is_command(text):
        conversation.send(text)
        return
    name = text.split()[0]
    argument = text.removeprefix(name).strip()
    command = available(conversation).get(name)
    if not command:
        raise CursordError(Code.INVALID_ARGUMENT, f"{name} is not a command. Try /help.")
    if argument and not command.argument:
        raise CursordError(Code.INVALID_ARGUMENT, f"{name} takes no argument.")
    command.run(conversation, argument)


def handle_typed(conversation: Conversation, text: str) -> None:
    """As `handle`, with `!` and `@`. They are only for what the user types: piped text may be anybody's."""
    known = conversation.executor.toolbox.running_commands()
    conversation.typed = text
    try:
        if shell_commands.is_shell_command(text):
            shell_commands.run(conversation, text[1:].strip())
        else:
            handle(conversation, text)
    finally:
        conversation.typed = ""
    shell_commands.report_new(conversation, known)


def _send_own(name: str, conversation: Conversation, argument: str) -> None:
    conversation.send(f"{name} {argument}")


def _model(conversation: Conversation, name: str) -> None:
    if name:
        conversation.set_model(name)
        conversation.tell(f"The next message goes to {name}.")
    else:
        conversation.tell(f"Models: {', '.join(conversation.model_names())}. `cursord models` says more.")


def _fast(conversation: Conversation, wanted: str) -> None:
    if wanted not in ("", "on", "off"):
        raise CursordError(Code.INVALID_ARGUMENT, "/fast takes on or off.")
    conversation.set_fast(wanted == "on" if wanted else not conversation.fast)
    conversation.tell(f"Fast is {'on' if conversation.fast else 'off'}.")


def _mode(conversation: Conversation, mode: str) -> None:
    if mode not in MODES:
        raise CursordError(Code.INVALID_ARGUMENT, "/mode takes agent, ask or plan.")
    conversation.set_mode(mode)
    conversation.tell(f"Now in {mode} mode.")


def _compact(conversation: Conversation, _: str) -> None:
    conversation.require_session("compact")
    conversation.client.compact({"session": conversation.name})
    conversation.take_over()


def _retry(conversation: Conversation, _: str) -> None:
    conversation.confirm_folder()
    conversation.require_session("retry")
    if conversation.unfinished:
        conversation.take_over()
    else:
        conversation.retry()


def _usage(conversation: Conversation, _: str) -> None:
    asked: GetUsageRequest = {"session": conversation.name, "days": USAGE_DAYS, "credentialDigest": credential_digest()}
    conversation.tell("\n\n".join(usage_sections(conversation.client.get_usage(asked), USAGE_DAYS)))


def _output(conversation: Conversation, number: str) -> None:
    if number and not (number.isdecimal() and len(number) < 10):
        raise CursordError(Code.INVALID_ARGUMENT, "/output takes the number that is shown where output is folded.")
    conversation.screen.unfold(int(number or 0))


def _help(conversation: Conversation, _: str) -> None:
    summaries = {f"{each.name} {each.argument}": each.summary for each in available(conversation).values()}
    width = max(map(len, summaries))
    conversation.tell("\n".join([*(f"{usage:{width}}  {summary}" for usage, summary in summaries.items()), KEYS]))


def _detach(conversation: Conversation, _: str) -> None:
    """During a turn, the chat itself takes the command, and it never gets here."""
    raise CursordError(Code.NO_TURN, f"No turn is running here. Type {DETACH} while one is, or /quit to leave.")


def _quit(conversation: Conversation, _: str) -> None:
    conversation.over = True


BUILT_IN = (
    SlashCommand("/model", "list the models, or use one from now on", _model, "[NAME]", Conversation.model_names),
    SlashCommand("/fast", "switch the faster, dearer tier", _fast, "[on|off]", lambda _: ("on", "off")),
    SlashCommand("/mode", "agent, ask or plan", _mode, "MODE", lambda _: MODES),
    SlashCommand("/clear", "start a new session, with the same model and mode", resuming.clear),
    SlashCommand("/resume", "go to another session", resuming.resume, "[SEARCH]", resuming.names),
    SlashCommand("/compact", "have Cursor summarise the conversation", _compact),
    SlashCommand("/usage", "show the plan's allowance and this session's tokens", _usage, during_turn=True),
    SlashCommand("/retry", "carry on a turn that failed, was cancelled or lost its client", _retry),
    SlashCommand("/diff", "show what the session, or one turn, has changed", changes.diff, "[TURN]", during_turn=True),
    SlashCommand("/undo", "take back the latest turn's file changes, or that turn's", changes.undo, "[TURN]"),
    SlashCommand("/redo", "take back the latest undo", changes.redo),
    SlashCommand("/output", "open folded output", _output, "[NUMBER]", during_turn=True),
    SlashCommand("/jobs", "list the commands that are running", shell_commands.jobs, during_turn=True),
    SlashCommand("/stop", "end one of them", shell_commands.stop, "PID", shell_commands.pids, during_turn=True),
    SlashCommand(DETACH, "leave, and let the running turn go on with no terminal", _detach),
    SlashCommand("/help", "show this", _help, during_turn=True),
    SlashCommand("/quit", "leave", _quit, during_turn=True),
)
