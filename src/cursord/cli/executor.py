"""The toolbox at a terminal: who is asked for permission, and what is shown of the work."""

from __future__ import annotations

from cursord.api.errors import Code, CursordError
from cursord.api.refusals import interaction_title, refused_by_daemon, says_no
from cursord.api.text import unpadded
from cursord.api.tool_facts import INTERACTIONS
from cursord.cli.describing import diff_lines
from cursord.cli.terminal import one_line, ring_bell
from cursord.toolbox import Toolbox

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import Event, InteractionAnswer, StartTurnRequest
    from cursord.cli.describing import Line
    from cursord.cli.screen import Screen
    from cursord.client.jobs import Job, Reply
    from cursord.toolbox.requests import PermissionDecision, PermissionRequest

DIFF_LINES_SHOWN = 40  # Of a change that needed no approval. A change that needs approval is shown whole.
REFUSALS_NAMED = 3


class ToolExecutor:
    """Performs a turn's jobs in a folder, asks at the screen, and counts refusals. Raises what `Toolbox` raises.

    Whatever it asks is in the inbox too. Where the screen cannot ask, it refuses; with `waits`, it waits for the inbox.
    """

    def __init__(self, cwd: str, screen: Screen, *, yes: bool, tools: bool, waits: bool = False) -> None:
        self.bad_config: CursordError | None = None
        """Why no tool can work. A config with no deny rules is first read when one is called."""
        self.refused: list[str] = []
        """The titles of all that `refusals` has counted."""
        self._screen = screen
        self.yes = yes
        self._tools = tools
        self._can_ask = screen.interactive or waits
        self._shown: set[str] = set()  # The calls whose change was shown for approval.
        self._yes_would_help = False  # --yes does not help against a deny rule, or outside the workspace.
        self._agent_mode_would_help = False
        self._refused_elsewhere: list[str] = []  # The toolbox counts its own.
        self.toolbox = Toolbox(
            cwd,
            yes=yes,
            ask=self._ask if screen.interactive else None,
            inbox=self._can_ask,
            output=lambda text, _: screen.output(text),
            warn=lambda text: screen.say([(one_line(text), "yellow")]),
        )

    def close(self) -> None:
        self.toolbox.close()

    def add_offer(self, request: StartTurnRequest) -> StartTurnRequest:
        """The request, with what this client can do and what it knows of the project."""
        if not self._tools:
            return {**request, "capabilities": ["web_rules"]}  # Cursor's own web tools need none of ours.
        offer = self.toolbox.offer()
        more = ["subagent"]
        if self._can_ask:
            more += sorted(INTERACTIONS)
        elif self.yes:
            # A plan that nobody can approve becomes the answer, which is what --mode plan asks for.
            more += ["approval"] if request.get("mode") in ("plan", "ask") else ["approval", "plan"]
        return {**request, **offer, "capabilities": [*offer["capabilities"], *more]}

    def perform(self, job: Job) -> Reply:
        if not self._tools:
            return self.toolbox.settle(job) or job.unserved()
        if job.interaction:
            return self.toolbox.settle(job) or self._interact(job)
        try:
            result = self.toolbox.perform(job)
        except CursordError as error:
            if error.code is Code.BAD_CONFIG:
                self.bad_config = error
            raise
        if result.get("cause") == "REFUSED" and result.get("text", "").endswith("--yes."):
            self._yes_would_help = True
        if job.call["id"] not in self._shown and not result.get("isError"):
            self._screen.say(_change(job))
        self._shown.discard(job.call["id"])
        return result

    def note(self, event: Event) -> None:
        """Count what the daemon itself refuses, and name the changed files as a turn ends."""
        if refused := refused_by_daemon(event):
            self._refused_elsewhere.append(refused)
            self._agent_mode_would_help |= event["notice"].get("code") == "REFUSED_BY_MODE"
        if "turnEnded" in event and (changed := self.toolbox.end_turn(event["session"], event.get("turnId", ""))):
            self._screen.say([(one_line(changed), "dim")])

    def refusals(self, agent_mode: str = "--mode agent") -> list[Line]:
        """What has been refused since last asked, in one line. `agent_mode` is how the user switches to that mode."""
        if not (titles := [*self._refused_elsewhere, *self.toolbox.take_refusals()]):
            return []
        self.refused += titles
        named = one_line("; ".join(list(dict.fromkeys(titles))[:REFUSALS_NAMED]))
        advice = f" A session keeps its mode; {agent_mode} allows changes." if self._agent_mode_would_help else ""
        advice += " With no terminal to ask at, --yes allows changes." if self._yes_would_help else ""
        self._refused_elsewhere = []
        self._agent_mode_would_help = False
        self._yes_would_help = False
        count = "1 tool call was" if len(titles) == 1 else f"{len(titles)} tool calls were"
        return [(f"{count} refused ({named}).{advice}", "yellow")]

    def _interact(self, job: Job) -> InteractionAnswer:
        answer = self._answer(job)
        if says_no(answer):
            self._refused_elsewhere.append(interaction_title(job.call["name"], job.call.get("arguments", {})))
        return answer

    def _answer(self, job: Job) -> InteractionAnswer:
        from cursord.cli.dialogues import InteractionDialogue

        def dialogue(prompting: Job) -> InteractionAnswer:
            ring_bell()
            return InteractionDialogue(self._screen, prompting).run(yes=self.yes)

        if not self._can_ask or (self.yes and job.call["name"] == "approval"):
            return InteractionDialogue(self._screen, job).run(yes=self.yes)
        return self.toolbox.interact(job, dialogue if self._screen.interactive else None)

    def _ask(self, request: PermissionRequest, job: Job) -> PermissionDecision:
        from cursord.cli.confirming import approve

        self._shown.add(job.call["id"])
        ring_bell()
        lines = [(one_line(request.title), "yellow")]
        if request.is_diff:
            lines += diff_lines(request.detail)
        else:
            lines += [(f"  {line}", "") for line in unpadded(request.detail).split("\n") if request.detail]
        return approve(self._screen, lines, request, job)


def _change(job: Job) -> list[Line]:
    if not job.call.get("builtin") or job.call["name"] not in ("edit", "write"):
        return []
    from cursord.toolbox.diffs import unified_diff

    arguments = job.call["arguments"]
    diff = unified_diff(arguments.get("oldText", ""), arguments.get("newText", arguments.get("content", "")))
    # The two texts are excerpts, so line numbers and remarks on the end of the file would mislead.
    rows = [row for row in diff.removesuffix("\n").split("\n") if row and row[0] not in "@\\"]
    hidden = [(f"  and {len(rows) - DIFF_LINES_SHOWN} more lines", "dim")] if len(rows) > DIFF_LINES_SHOWN else []
    return [*diff_lines("\n".join(rows[:DIFF_LINES_SHOWN])), *hidden] if rows else []
