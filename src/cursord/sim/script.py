"""Models made from lists of steps, in Python or JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from cursord.sim import steps
from cursord.sim.prompt import Prompt
from cursord.sim.steps import Action, Call, Checkpoint, Say, Step, actions_of

Turn = str | Sequence[Step]
"""Actions in order. A call, a nested list of parallel calls, or a Checkpoint ends a step."""


class Script:
    """A model that finds its place in a fixed script from the prompt alone."""

    def __init__(self, *turns: Turn, when: Mapping[str, Turn] | None = None) -> None:
        self._turns = [_split(turn) for turn in turns]
        self._when = {text: _split(turn) for text, turn in (when or {}).items()}

    def __call__(self, prompt: Prompt) -> Step:
        asked = (prompt.request, prompt.task)
        turn = next((turn for request in asked for text, turn in self._when.items() if text in request), None)
        if turn is None and not self._turns:
            return default_model(prompt)
        turn = turn or self._turns[min(prompt.turn, len(self._turns) - 1)]
        step = turn[min(_steps_told(turn, prompt.recap) + prompt.step, len(turn) - 1)]
        return [_fill(action, prompt) for action in step]


def _split(turn: Turn) -> list[list[Action]]:
    split: list[list[Action]] = [[]]
    for entry in [turn] if isinstance(turn, str) else turn:
        split[-1] += (actions := actions_of(entry))
        if any(isinstance(action, Call | Checkpoint) for action in actions):
            split.append([])
    return split


def _steps_told(turn: list[list[Action]], recap: str) -> int:
    """How many steps a rebuilt transcript shows as done: each call's main argument is in it, in order."""
    done = position = 0
    for number, step in enumerate(turn, 1):
        ends = [_find(trace, recap, position) for action in step if (trace := _trace(action))]
        if -1 in ends:
            break
        if ends:
            done = number
            position = max(ends)
    return done


def _trace(action: Action) -> str:
    """The text by which a transcript shows a call. Calls that the server runs need leave no trace."""
    traced = steps.FileCall | steps.Shell | steps.Mcp | steps.Subagent | steps.Question
    if not isinstance(action, traced) or isinstance(action, steps.GenerateImage):
        return ""
    return str(msgspec.structs.astuple(action)[0])


def _find(trace: str, recap: str, start: int) -> int:
    for form in (trace, json.dumps(trace)[1:-1], json.dumps(trace, ensure_ascii=False)[1:-1]):
        if (index := recap.find(form, start)) >= 0:
            return index + len(form)
    return -1


def _fill(action: Action, prompt: Prompt) -> Action:
    if not isinstance(action, Say) or not isinstance(action.text, str):
        return action
    result = "".join(result.text for result in prompt.results[-1:])
    return Say(action.text.replace("{request}", prompt.request).replace("{result}", result), action.gap)


def default_model(prompt: Prompt) -> Step:
    """Obeys `read PATH`, `run COMMAND`, `write PATH TEXT` and `call TOOL JSON`; echoes anything else."""
    if prompt.results:
        return f"The simulated model got:\n{prompt.results[-1].text}"
    match prompt.request.rpartition("</instructions>\n\n")[2].split(maxsplit=2):
        case ["read", *path] if path:
            return steps.Read(" ".join(path))
        case ["run", *command] if command:
            return steps.Shell(" ".join(command))
        case ["write", path, text]:
            return steps.Write(path, text + "\n")
        case ["call", tool, arguments]:
            try:
                return steps.Mcp(tool, msgspec.json.decode(arguments, type=dict[str, Any]))
            except msgspec.DecodeError:
                return "The simulated model needs a JSON object after the tool's name."
    return Say(["The simulated model ", "heard: ", prompt.request])


_JsonTurn = str | list[str | Action | list[str | Action]]


class ScriptFile(msgspec.Struct, forbid_unknown_fields=True):
    """The JSON that `cursord sim --script` reads."""

    turns: list[_JsonTurn] = []
    when: dict[str, _JsonTurn] = {}
    switches: dict[str, object] = {}
