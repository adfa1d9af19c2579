"""What a check works with: a new session, an empty workspace, and facts that cannot be guessed."""

import secrets
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from cursord.api import sdk
from cursord.api.messages import Call, StartTurnRequest, Tool, ToolResult, Usage
from cursord.cli.live.scratch import ScratchDaemon
from cursord.cli.terminal import one_line
from cursord.client import Job
from cursord.toolbox import Toolbox

NOTE = "note.txt"
SHOW_NOTE = f"cat {NOTE}"
# Ample for two or three calls, and a bound on what a confused model spends.
TURN_SECONDS = 180
TURN_STEPS = 12
QUOTED = 80

LabelTools = Mapping[str, Callable[[], str]]


class Failed(Exception):
    """The check's claim proved false."""


class Skipped(Exception):
    """The check cannot be made with this account or model."""


def new_label() -> str:
    """A label that cannot be guessed. It must not look like a credential, which a model may decline to repeat."""
    return f"item-{secrets.randbelow(9 * 10**8) + 10**8}"


def expect(answer: str, *facts: str, otherwise: str) -> None:
    if not all(each in answer.lower() for each in facts):
        raise Failed(f'{otherwise}. The model said: "{one_line(answer, QUOTED)}"')


class Probe:
    """Runs one check's turns in a new session and folder, and lets the model touch only the check's own file."""

    def __init__(self, scratch: ScratchDaemon, model: str) -> None:
        self.scratch = scratch
        self.client = scratch.client
        self.model = model
        self.workspace = Path(tempfile.mkdtemp(prefix="check-", dir=scratch.folder))
        self.session = self.workspace.name
        self.note = self.workspace / NOTE
        self.usage: Usage = {}
        self.commands: Sequence[str] = (SHOW_NOTE,)
        """The only commands that the model may run."""
        self.before_call: Callable[[Call], None] = lambda call: None

    def ask(self, text: str, more: StartTurnRequest | None = None, *, functions: LabelTools | None = None) -> str:
        """The answer to one turn. Raises CursordError unless it completes."""
        own = functions or {}
        tools: list[Tool] = [
            {"name": name, "description": "Returns a label.", "inputSchema": {"type": "object", "properties": {}}}
            for name in own
        ]
        request: StartTurnRequest = {
            "session": self.session,
            "text": text,
            "model": self.model,
            "cwd": str(self.workspace),
            "tools": tools,
            "host": "doctor",
            "channel": sdk.CHANNEL if self.scratch.uses_sdk else "agent",
            "timeoutSeconds": TURN_SECONDS,
            "maxSteps": TURN_STEPS,
        }
        request.update(more or {})
        toolbox = Toolbox(str(self.workspace), yes=True)

        def perform(job: Job) -> ToolResult:
            if not job.call.get("builtin"):
                return {"text": own[job.call["name"]]()}
            if self._is_expected(job):
                self.before_call(job.call)
                return toolbox.perform(job)
            commands = " and ".join(f"`{command}`" for command in self.commands)
            return {"isError": True, "cause": "REFUSED", "text": f"Only {self.note} and {commands} are allowed."}

        with toolbox:
            turn = self.client.start(request, perform)
            answer = turn.wait()
        self.usage = (turn.ended or {}).get("usage", {})
        return answer

    def paths(self) -> list[str]:
        """How each Run of the latest turn began."""
        report = self.client.get_journal({"session": self.session})
        return [decision["path"] for decision in report["turns"][-1].get("decisions", [])]

    def _is_expected(self, job: Job) -> bool:
        """Nobody is asked for permission, so the model gets only the file and the commands of the check."""
        arguments = job.call.get("arguments", {})
        if job.call["name"] == "shell_output":
            return True
        if job.call["name"] == "shell":
            command = arguments.get("command", "").strip().removeprefix(f"cd {self.workspace} && ")
            here = Path(arguments.get("cwd") or self.workspace).resolve().is_relative_to(self.workspace)
            return here and command in self.commands
        return Path(arguments.get("path", "")) == self.note
