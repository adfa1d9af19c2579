"""What Cursor sends with a command, and what it makes of a background command's terminal file."""

import re
from collections.abc import Sequence

from google.protobuf.json_format import ParseDict

from cursord.generated import agent as pb
from cursord.sim import steps
from cursord.sim.prompt import Message

POLL_SECONDS = 0.4
HARD_TIMEOUT_MS = 86_400_000
TIMING = {"timeout", "timeout_behavior", "hard_timeout", "is_background"}
# Our own wording, or that of a transcript after a rebuild.
_HANDED_OFF = re.compile(r"(?:background as|as background) shell (?P<shell>\d+)\.(?: Its pid is (?P<pid>\d+)\.)?")
_TERMINAL_FILE = re.compile(
    r"(?:---\n(?:\w+: .*\n)+---\n)?(?P<output>(?s:.*?))(?:^---\nexit_code: (?P<code>\S+)\n(?:\w+: .*\n)*---\s*)?",
    re.MULTILINE,
)


def arguments(call: steps.Shell, call_id: str, messages: Sequence[Message]) -> pb.ShellArgs:
    args = ParseDict({"command": fill(call.command, messages), "tool_call_id": call_id} | call.options, pb.ShellArgs())
    if not any(field.name in TIMING for field, _ in args.ListFields()):
        args.timeout = round(call.wait * 1000)
        args.timeout_behavior = pb.TIMEOUT_BEHAVIOR_BACKGROUND
        args.hard_timeout = HARD_TIMEOUT_MS
    return args


def handed_off(event: pb.ShellStreamBackgrounded) -> str:
    return f"Running in the background as shell {event.shell_id}." + (f" Its pid is {event.pid}." if event.pid else "")


def latest(messages: Sequence[Message]) -> dict[str, int]:
    """The `shell` and `pid` of the last command that the model has seen go to the background."""
    for message in reversed(messages):
        if found := list(_HANDED_OFF.finditer(message.text)):
            return {name: int(number) for name, number in found[-1].groupdict().items() if number}
    return {}


def fill(text: str, messages: Sequence[Message]) -> str:
    return re.sub(r"(?<!\$)\{(shell|pid)\}", lambda name: str(latest(messages).get(name[1], name[0])), text)


def outcome(file: str, pattern: str, *, time_is_up: bool) -> str:
    """What a wait tells the model, or nothing if it goes on."""
    parts = _TERMINAL_FILE.fullmatch(file)
    assert parts
    if parts["code"]:
        return f"{parts['output']}\nThe command ended with exit code {parts['code']}."
    if pattern and re.search(pattern, parts["output"], re.MULTILINE):
        return f"{parts['output']}\nThe pattern matched, and the command is still running."
    return f"{parts['output']}\nThe time is up, and the command is still running." if time_is_up else ""
