"""The checks. Each raises Failed unless its fact comes back, and by the route in question."""

import base64
import math
import random
import re
from collections.abc import Callable

import msgspec

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Call, Message, Model
from cursord.cli.live.picture import COLOURS, squares
from cursord.cli.live.probe import NOTE, SHOW_NOTE, Failed, Probe, Skipped, expect, new_label
from cursord.cli.live.scratch import Overrides

HISTORY_FACTS = 7  # Cursor is said to keep five prepended messages.


class Check(msgspec.Struct, frozen=True):
    """One claim about Cursor, the function that tests it, and the setting to vary if it fails."""

    name: str
    claim: str
    run: Callable[[Probe], None]
    setting: str = ""
    """The key that chooses between the known ways of doing this."""
    values: tuple[str, ...] = ()
    forces: Overrides = {}
    not_on_sdk: str = ""
    """Why it is skipped on that channel."""


def connection(probe: Probe) -> None:
    label = new_label()
    expect(probe.ask(f"Reply with exactly this label: {label}"), label, otherwise="The label did not come back")


def model_id(probe: Probe) -> None:
    """Only a model with effort levels is sure to have a name that differs from its slugs."""
    models = [model for model in probe.client.list_models().get("models", []) if model.get("efforts")]
    if not any(_is_named(model, probe.model) for model in models):
        if not models:
            raise Skipped("None of the account's models has variants")
        probe.model = min(models, key=lambda model: model.get("price", {}).get("output", math.inf))["name"]
    try:
        connection(probe)
    except CursordError as error:
        if error.code is Code.UNKNOWN_MODEL:
            raise
        raise Skipped(f"{probe.model} could not be tried; choose another with --model. {error.message}") from None


def system_prompt(probe: Probe) -> None:
    label = new_label()
    answer = probe.ask("What is this project's label?", {"system": f"This project's label is {label}."})
    expect(answer, label, otherwise="The system prompt did not reach the model")


def history(probe: Probe) -> None:
    labels = [new_label() for _ in range(HISTORY_FACTS)]
    messages: list[Message] = []
    for label in labels:
        messages += [{"role": "user", "text": f"Remember the label {label}."}, {"role": "assistant", "text": "Noted."}]
    answer = probe.ask("List every label that I asked you to remember.", {"history": messages})
    kept = sum(label in answer for label in labels)
    expect(answer, *labels, otherwise=f"{kept} of {len(labels)} earlier messages came back")


def host_tool(probe: Probe) -> None:
    label = new_label()
    text = "Call the tool get_label, and reply with the label that it returns."
    expect(
        probe.ask(text, functions={"get_label": lambda: label}), label, otherwise="The tool's result did not come back"
    )


def read(probe: Probe) -> None:
    label = new_label()
    probe.note.write_text(label)
    answer = probe.ask(f"Read the file {NOTE}, and reply with the label in it.", {"capabilities": ["read"]})
    expect(answer, label, otherwise="The file's text did not come back")


def edit(probe: Probe) -> None:
    old = new_label()
    new = new_label()
    text = f"first: {new_label()}\nsecond: {old}\nthird: {new_label()}\n"
    probe.note.write_text(text)
    probe.ask(f"Edit the file {NOTE}: replace {old} with {new}.", {"capabilities": ["read", "write", "edit"]})
    if (after := probe.note.read_text()) != text.replace(old, new):
        raise Failed("The file was not changed" if after == text else "The file was changed, but not as asked")


def shell(probe: Probe) -> None:
    label = new_label()
    probe.note.write_text(label)
    answer = probe.ask(f"Run exactly `{SHOW_NOTE}`, and reply with the label it prints.", {"capabilities": ["shell"]})
    expect(answer, label, otherwise="The command's output did not come back")


def crlf_edit(probe: Probe) -> None:
    first, second, new = (new_label() for _ in range(3))
    # An edit must keep most of a file that the model has not read.
    rest = "".join(f"{new_label()}\r\n" for _ in range(4))
    before = f"\ufeff{first}\r\n{second}\r\n{rest}".encode()
    probe.note.write_bytes(before)
    text = f"Edit the file {NOTE} once: replace the two lines {first} and {second} with the one line {new}."
    probe.ask(text, {"capabilities": ["read", "write", "edit"]})
    if (after := probe.note.read_bytes()) != f"\ufeff{new}\r\n{rest}".encode():
        raise Failed("The file was not changed" if after == before else f"The file became {after!r}")


def shell_state(probe: Probe) -> None:
    (probe.workspace / "inner").mkdir()
    label = new_label()
    (probe.workspace / "inner" / NOTE).write_text(label)
    first, second = probe.commands = (f"cd inner && export NAME={NOTE}", "cat $NAME")
    text = f"Run exactly `{first}`. Run exactly `{second}` after that, in a call of its own. Reply with the label."
    answer = probe.ask(text, {"capabilities": ["shell", "shell_state"]})
    expect(answer, label, otherwise="The second command did not start where the first one ended")


def waiting(probe: Probe) -> None:
    """The command ends only once it has been polled twice, so a single look at its output cannot pass."""
    label = new_label()
    probe.note.write_text(label)
    (probe.workspace / "slow.sh").write_text(f"until [ -f go ]; do sleep 0.1; done; {SHOW_NOTE}\n")
    probe.commands = ("sh slow.sh",)
    polls = []

    def release(call: Call) -> None:
        if call.get("poll"):
            polls.append(call)
        if len(polls) == 2:
            (probe.workspace / "go").touch()

    probe.before_call = release
    text = "Start `sh slow.sh` in the background. Wait for it to end, with your tool for waiting. Reply with its label."
    answer = probe.ask(text, {"capabilities": ["read", "shell", "background"]})
    expect(answer, label, otherwise="The wait did not see the command end")


def checkpoint(probe: Probe) -> None:
    label = new_label()
    probe.ask(f"Remember the label {label}. Say only: Noted.")
    answer = probe.ask("List every label that I asked you to remember.")
    if "rebuild" in probe.paths():
        raise Failed("There was no usable checkpoint, so the second turn sent the history again")
    expect(answer, label, otherwise="The first turn was forgotten")


def resume(probe: Probe) -> None:
    first = new_label()
    second = new_label()
    cuts = [probe.scratch.kill]

    def cut() -> str:
        if cuts:
            cuts.pop()()
        return second

    text = "Call the tool get_label. Once it has answered, call the tool get_next_label. Reply with both labels."
    answer = probe.ask(text, functions={"get_label": lambda: first, "get_next_label": cut})
    expect(answer, first, second, otherwise="The two results did not come back")
    if probe.paths()[-1] != "resume" and not probe.scratch.uses_sdk:  # The SDK cannot resume with a call open.
        raise Failed("The turn survived, but only by sending the history again")


def steering(probe: Probe) -> None:
    added = new_label()

    def steer() -> str:
        probe.client.steer({"session": probe.session, "text": f"Also put the label {added} in your reply."})
        return new_label()

    answer = probe.ask(
        "Call the tool get_label, and reply with the label that it returns.", functions={"get_label": steer}
    )
    expect(answer, added, otherwise="A message added to the running turn did not reach the model")


def image(probe: Probe) -> None:
    models = probe.client.list_models().get("models", []) if probe.model != "auto" else []
    if any(_is_named(model, probe.model) and not model.get("images") for model in models):
        raise Skipped(f"{probe.model} takes no images; choose another with --model")
    colours = random.sample(list(COLOURS), len(COLOURS))
    picture = base64.b64encode(squares(colours)).decode()
    text = f"Name the colour of each square from left to right, and say nothing else. Use: {', '.join(COLOURS)}."
    answer = probe.ask(text, {"images": [{"mimeType": "image/png", "data": picture}]})
    named = " ".join(re.findall("|".join(COLOURS), answer.lower()))
    expect(named or answer, " ".join(colours), otherwise=f"The picture showed {', '.join(colours)}")


def usage(probe: Probe) -> None:
    labels = [new_label() for _ in range(random.randint(100, 200))]
    probe.ask(f"Say only: Noted.\n{' '.join(labels)}")
    counts = probe.usage
    read = counts.get("inputTokens", 0) + counts.get("cacheReadTokens", 0) + counts.get("cacheWriteTokens", 0)
    if read < len(labels) or not counts.get("outputTokens"):
        raise Failed(
            f"A turn of {len(labels)} words was counted as {read} tokens in, {counts.get('outputTokens', 0)} out"
        )
    report = probe.client.get_usage()
    if not (report.get("windows") or probe.scratch.uses_sdk):
        why = "".join(problem.get("message", "") for problem in report.get("problems", [])[:1])
        raise Failed(f"The plan's figures could not be read. {why}")


def _is_named(model: Model, name: str) -> bool:
    return name.partition("@")[0] in (model["name"], *model.get("aliases", []))


CONNECTION = Check(
    "connection", "A turn completes", connection, "network.transport", ("http1", "http2"), {"models.id_form": "auto"}
)
CHECKS = (
    CONNECTION,
    Check(
        "model id",
        "Cursor takes a model's id in this form",
        model_id,
        "models.id_form",
        ("name", "slug"),
        not_on_sdk="Cursor's SDK chooses the form",
    ),
    Check("system prompt", "It reaches the model", system_prompt, "turns.system_prompt", ("rule", "user_text")),
    Check(
        "history", "It survives a rebuild, beyond five messages", history, "turns.history", ("prepended", "user_text")
    ),
    Check("host tool", "The model finds and calls it", host_tool),
    Check("read", "The model's tool reads a file", read),
    Check("edit", "The model's tool changes one line and keeps the rest", edit),
    Check("CRLF edit", "An edit across lines keeps a file's CRLF and BOM", crlf_edit),
    Check("shell", "The model's tool runs a command", shell),
    Check("shell state", "A command starts in the last one's folder, with its variables", shell_state),
    Check(
        "waiting",
        "The model waits for a background command",
        waiting,
        not_on_sdk="The sdk channel has no background commands",
    ),
    Check("checkpoint", "The next turn goes on from it", checkpoint),
    Check("resume", "A turn goes on after a cut, on a direct channel from its checkpoint", resume),
    Check("steering", "A message reaches a running turn", steering, "turns.steering", ("inject", "plain")),
    Check("image", "The model sees it", image),
    Check("usage", "A turn's tokens are counted, and a direct channel reads the plan", usage),
    Check("HTTP/1.1", "The fallback carries a turn with a tool call", host_tool, forces={"network.transport": "http1"}),
)
