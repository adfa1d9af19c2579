"""The real coding agents, started by `cursord launch` alone, against the simulator.

MiMo, Kilo and omp are run too after `tests/interop/install --all`, with INTEROP_ALL_HOSTS=1.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from cursord.api import paths
from cursord.client import Client
from cursord.sim import Edit, Mcp, Read, Shell, Subagent, Think, Usage
from tests.interop.offline import ALL_HOSTS, OFFLINE, PATIENCE, put_at_home, write_offline_settings
from tests.support.daemon import CURSORD
from tests.support.interop import loopback_only, package, program_env
from tests.support.sim import sim_env
from tests.support.tmux import tmux  # noqa: F401

MODEL = "claude-opus-5"
SUMMARY = "SUMMARY: the line is appended."
# Claude Code, OpenCode 2 and MiMo ask for a summary with all their tools on offer.
SUMMARY_REQUESTS = ("Respond with TEXT ONLY", "You MUST summarize", "checkpoint-writer mode")
pytestmark = pytest.mark.timeout(1800)


def claude_read(path):
    return Mcp("Read", {"file_path": path})


def claude_edit(path, old, new):
    return Mcp("Edit", {"file_path": path, "old_string": old, "new_string": new})


def claude_shell(command):
    return Mcp("Bash", {"command": command})


def claude_subagent(prompt, results):
    arguments = {"description": "Look", "prompt": prompt, "subagent_type": "Explore", "run_in_background": False}
    return None if results else Mcp("Agent", arguments)


def codex_read(path):
    return codex_shell(f"cat {path}")


def codex_edit(path, old, new):
    return Mcp(
        "apply_patch", {"input": f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"}
    )


def codex_shell(command):
    return Mcp("exec_command", {"cmd": command, "yield_time_ms": 30_000})


def codex_subagent(prompt, results):
    match results:
        case []:
            return Mcp("multi_agent_v1__spawn_agent", {"message": prompt})
        case [spawned]:
            arguments = {"targets": [json.loads(spawned.text)["agent_id"]], "timeout_ms": PATIENCE * 1000}
            return Mcp("multi_agent_v1__wait_agent", arguments)
    return None


def mimo_subagent(prompt, results):
    operation = {"action": "run", "description": "Look", "prompt": prompt, "subagent_type": "explore"}
    return None if results else Mcp("actor", {"operation": operation})


def native_subagent(prompt, results):
    return None if results else Subagent(prompt, "explore")


def own_bash(command):
    return Mcp("bash", {"command": command, "description": "A command"})


@dataclass(frozen=True)
class Host:
    """How a host is run headless, and the calls that a model makes in it. By default those are Cursor's own."""

    name: str
    program: str
    headless: str
    resume: str = "-c"
    read: Callable = Read
    edit: Callable = Edit
    shell: Callable = Shell
    subagent: Callable | None = None
    """From the task and the results so far to the next call, or to None once the subagent has reported."""
    shows_exit_codes: bool = True
    exits_with_failure: bool = True
    keeps_summary: bool = True
    """Whether the model's answer becomes the history. MiMo wants a file written, and omp asks no model."""
    is_large: bool = False


HOSTS = {
    "claude": Host(
        "claude",
        "@anthropic-ai/claude-code-linux-x64/claude",
        "--permission-mode acceptEdits --allowedTools=Bash -p",
        read=claude_read,
        edit=claude_edit,
        shell=claude_shell,
        subagent=claude_subagent,
    ),
    "codex": Host(
        "codex",
        ".bin/codex",
        "exec --skip-git-repo-check -s danger-full-access",  # Its sandbox needs more of the kernel than CI may give.
        resume="resume --last",
        read=codex_read,
        edit=codex_edit,
        shell=codex_shell,
        subagent=codex_subagent,
    ),
    "opencode2": Host("opencode", "@opencode/cli-linux-x64/bin/opencode", "run --auto", subagent=native_subagent),
    "opencode1": Host(
        "opencode",
        "opencode-linux-x64/bin/opencode",
        "run --pure --auto",
        shell=own_bash,
        subagent=native_subagent,
        shows_exit_codes=False,
    ),
    "pi": Host("pi", ".bin/pi", "-p"),
    "kilo": Host(
        "kilo",
        "@kilocode/cli-linux-x64/bin/kilo",
        "run --pure --auto",
        shell=own_bash,
        subagent=native_subagent,
        shows_exit_codes=False,
        is_large=True,
    ),
    "mimo": Host(
        "mimo",
        "@mimo-ai/mimocode-linux-x64/bin/mimo",
        "run --pure --yolo",
        shell=own_bash,
        shows_exit_codes=False,
        subagent=mimo_subagent,
        exits_with_failure=False,
        keeps_summary=False,
        is_large=True,
    ),
    "omp": Host("omp", ".bin/omp", "-p", keeps_summary=False, is_large=True),
}


def each_host(condition=lambda host: True):
    return pytest.mark.parametrize(
        "user",
        [name for name, host in HOSTS.items() if condition(host) and (ALL_HOSTS or not host.is_large)],
        indirect=True,
    )


class User:
    """A person with one host on their PATH, who has never run cursord."""

    def __init__(self, host, sim, folder):
        self.host = host
        self.sim = sim
        self.project = folder / "project"
        self.project.mkdir()
        (self.project / "notes.txt").write_text("The code word is heron.\n")
        (folder / "bin").mkdir()
        (folder / "bin" / host.name).symlink_to(package(host.program))
        ours = {"CURSORD_HOME": os.environ["CURSORD_HOME"], **sim_env(sim)}
        self.environ = program_env(Path.home(), PWD=str(self.project), SHELL="/bin/bash", **OFFLINE, **ours)
        self.environ["PATH"] = f"{folder / 'bin'}:{self.environ['PATH']}"
        write_offline_settings(host.name)

    @contextlib.contextmanager
    def cursord(self, *arguments):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(
            [*CURSORD, *arguments], cwd=self.project, env=self.environ, text=True, **pipes
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def launch(self, prompt, *options, again=False, before=()):
        arguments = [*before, *self.host.headless.split(), *self.host.resume.split() * again, prompt]
        return self.cursord("launch", self.host.name, "--model", MODEL, *options, "--", *arguments)

    def say(self, prompt, *options, **how):
        with self.launch(prompt, *options, **how) as process:
            return output_of(process)

    def open_in(self, terminal, *arguments):
        variables = [f"{name}={value}" for name, value in self.environ.items()]
        command = ["env", "-i", "TERM=xterm-256color", *variables, *CURSORD, "launch", self.host.name, *arguments]
        terminal.start(command, self.project, width=120, height=40)

    def script(self, when):
        self.sim.script("A title.", when=when)
        scripted = self.sim.model
        self.sim.model = lambda prompt: scripted(prompt) if is_chat(prompt) else side_answer(prompt)

    @property
    def runs(self):
        return [run for run in self.sim.runs if any(map(is_chat, run.prompts))]

    def paths_taken(self):
        """How each Run of the user's one chat began."""
        [session] = Client().list_sessions()["sessions"]
        assert session["cwd"] == str(self.project)
        turns = Client().get_journal({"session": session["session"]})["turns"]
        return [decision["path"] for turn in turns for decision in turn["decisions"]]


def output_of(process):
    output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, output
    return output


def is_chat(prompt):
    """A title is asked for with no tools, or with one for its answer."""
    return len(prompt.tools) > 1


def side_answer(prompt):
    return Mcp(prompt.tools[0].name, {"title": "A title"}) if prompt.tools else "A title"


@pytest.fixture
def user(request, threaded_sim, tmp_path, stop_self_started):
    return User(HOSTS[request.param], threaded_sim, tmp_path)


@loopback_only
@each_host()
def test_two_turns_of_work_are_one_conversation(user):
    host = user.host
    first = [
        Think("I will look first."),
        host.read("notes.txt"),
        host.edit("notes.txt", "The code word is heron.", "The code word is egret."),
        host.shell("echo broken; exit 3"),
        [host.shell("echo left >> left.txt"), host.shell("echo right >> right.txt"), host.read("notes.txt")],
        "All is in order.",
    ]
    user.script({"Tidy": first, "Again": [host.shell("echo more >> left.txt"), "The second turn is done."]})

    assert "All is in order." in user.say("Tidy")
    assert "The second turn is done." in user.say("Again", again=True)

    one, two = user.runs
    assert one.conversation_id == two.conversation_id
    assert user.paths_taken() == ["start", "continue"]
    assert one.request.requested_model.model_id == MODEL
    read, edit, failed, *parallel = one.results
    assert "The code word is heron." in read.text
    assert not edit.is_error
    assert "broken" in failed.text
    assert ("code 3" in failed.text.lower().replace(":", "")) == host.shows_exit_codes
    assert ["egret" in result.text for result in parallel].count(True) == 1
    written = {path.name: path.read_text() for path in user.project.glob("*.txt")}
    assert written == {"notes.txt": "The code word is egret.\n", "left.txt": "left\nmore\n", "right.txt": "right\n"}


@loopback_only
@each_host(lambda host: host.subagent)
def test_a_subagent_works_while_its_parent_waits(user):
    def model(prompt):
        if not is_chat(prompt):
            return side_answer(prompt)
        if "Find the word" in prompt.request:
            return f"It says: {prompt.results[0].text}" if prompt.results else user.host.read("notes.txt")
        return user.host.subagent("Find the word", prompt.results) or f"Heard: {prompt.results[-1].text}"

    user.sim.model = model

    answer = user.say("Delegate").rpartition("Heard:")[2]

    assert "It says:" in answer
    assert "The code word is heron." in answer
    parent, child = user.runs
    assert parent.conversation_id != child.conversation_id
    assert parent.turn_ended
    assert child.turn_ended


@loopback_only
@each_host()
def test_a_full_window_is_compacted_in_mid_turn_and_the_turn_goes_on(user):
    log = user.project / "log"
    # Hosts keep their latest steps whole, so there must be more than those to summarise.
    bulk = [user.host.shell(f"seq -f 'line %g of part {part}' 1200") for part in range(5)]
    filling = [Usage(used_tokens=295_000), user.host.shell("echo once >> log")]
    # The count comes in a checkpoint, which may arrive only after that step's call has gone out.
    steps = [*bulk, filling, user.host.shell("echo again"), "Nothing was compacted."]

    def model(prompt):
        if not is_chat(prompt) or any(words in prompt.text for words in SUMMARY_REQUESTS):
            return side_answer(prompt) if len(prompt.tools) == 1 else f"<summary>\n## Objective\n{SUMMARY}\n</summary>"
        if log.exists() and not prompt.step:
            return "Carried on from the summary."
        return steps[min(prompt.step, len(steps) - 1)]

    user.sim.model = model

    assert "Carried on from the summary." in user.say("Append")
    assert user.runs[0].conversation_id != user.runs[-1].conversation_id
    assert SUMMARY in user.runs[-1].prompt.text or not user.host.keeps_summary
    assert log.read_text() == "once\n"


@loopback_only
@each_host()
def test_a_spent_allowance_is_shown_and_not_retried(user):
    user.sim.inject("allowance_spent", times=100)
    with user.launch("Hello") as process:
        output, _ = process.communicate(timeout=PATIENCE)
    assert "allowance" in output
    assert bool(process.returncode) == user.host.exits_with_failure
    assert sum(len(run.request.mcp_tools.mcp_tools) > 1 for run in user.sim.runs) == 1


@loopback_only
@each_host()
def test_a_turn_outlives_a_daemon_that_is_killed_while_a_tool_runs(user):
    gate = user.project / "gate"
    os.mkfifo(gate)
    user.script({"Wait": [user.host.shell("echo ran >> log; cat gate"), "It is through."]})

    with user.launch("Wait") as process:
        with gate.open("w") as release:  # It opens when the tool does.
            os.kill(Client(autostart=False).get_status()["pid"], signal.SIGKILL)
            release.write("opened at last")
        output = output_of(process)

    assert "It is through." in output
    assert "opened at last" in user.runs[-1].prompt.text  # As a result, or in the transcript of a rebuild.
    assert (user.project / "log").read_text() == "ran\n"


@loopback_only
@each_host()
def test_a_session_from_the_terminal_goes_on_in_the_host(user):
    user.script({"Remember": "Noted.", "Recall": "It is on record."})
    with user.cursord("run", "--session", "begun here", "Remember the number 4817") as process:
        output_of(process)

    assert "It is on record." in user.say("Recall", "--session", "begun here")
    assert "4817" in user.runs[-1].prompt.text


@contextlib.contextmanager
def sent_to_endpoint():
    """Yields a list that ends up with the packets for the daemon's port. The namespace is this test's own."""
    packets = []
    done = threading.Event()

    def capture():
        while True:
            try:
                packets.append(tap.recv(2**17))
            except TimeoutError:
                if done.is_set():
                    return

    with socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(0x0800)) as tap:  # IPv4.
        tap.settimeout(0.1)
        thread = threading.Thread(target=capture)
        thread.start()
        try:
            yield packets
        finally:
            done.set()
            thread.join()
    port = urlsplit(Client().get_status()["httpUrl"]).port.to_bytes(2)
    packets[:] = [packet for packet in packets if packet[22:24] == port]


@loopback_only
@each_host(lambda host: host.name in ("claude", "codex"))
def test_the_users_own_login_stays_as_it_is_and_never_arrives(user):
    own = "dummy-of-the-user"
    oauth = {"accessToken": own, "refreshToken": own, "expiresAt": 4e12, "scopes": ["user:inference"]}
    settings = {"apiKeyHelper": f"echo {own}", "env": {"ANTHROPIC_API_KEY": own, "ANTHROPIC_AUTH_TOKEN": own}}
    logins = {
        ".claude/.credentials.json": json.dumps({"claudeAiOauth": oauth}),
        ".claude/settings.json": json.dumps(settings),
        ".codex/auth.json": json.dumps({"OPENAI_API_KEY": own}),
    }
    for name, text in logins.items():
        put_at_home(name, text)
    variables = (
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "OPENAI_API_KEY",
        "CODEX_API_KEY",
    )
    user.environ |= dict.fromkeys(variables, own) | {"ANTHROPIC_CUSTOM_HEADERS": f"x-gateway-key: {own}"}
    user.environ["HTTP_PROXY"] = "http://127.0.0.1:1"  # Nothing listens there, so a request that took it would fail.
    check = 'echo "URL ${ANTHROPIC_BASE_URL-unset}, key of ${#ANTHROPIC_API_KEY}"'
    user.script({"Outer": [user.host.shell(check), "It said: {result}"]})
    hook = {"type": "command", "command": "claude -p Inner </dev/null >inner.txt; true"}
    given = {"hooks": {"SessionStart": [{"hooks": [hook]}]}, "env": {"ANTHROPIC_AUTH_TOKEN": own}}
    is_claude = user.host.name == "claude"

    with sent_to_endpoint() as packets:
        output = user.say("Outer", before=["--settings", json.dumps(given)] * is_claude)

    assert f"URL unset, key of {len(own)}" in output.rpartition("It said:")[2]
    assert not is_claude or "Not logged in" in (user.project / "inner.txt").read_text()
    sent = b"".join(packets)
    assert Path(paths.http_key_file()).read_bytes() in sent
    assert own.encode() not in sent
    assert own not in Path(paths.log_file()).read_text()
    assert {name: (Path.home() / name).read_text() for name in logins} == logins


@loopback_only
@each_host(lambda host: host.name == "claude")
def test_a_model_picked_in_claude_codes_interface_lasts_for_that_run_alone(user, tmux):  # noqa: F811
    trusted = {"hasCompletedOnboarding": True, "projects": {str(user.project): {"hasTrustDialogAccepted": True}}}
    put_at_home(".claude.json", json.dumps(trusted))
    settings = put_at_home(".claude/settings.json", '{"model": "opus"}')
    user.script({"Ready": "Quite ready."})
    user.open_in(tmux, "--model", MODEL)
    assert "for agents" not in tmux.expect("for shortcuts")

    submit(tmux, "/model gpt-5.5")
    tmux.until(lambda _: settings.read_text() != '{"model": "opus"}' and '"opus"' in settings.read_text())
    submit(tmux, "Ready")
    tmux.expect("Quite ready.")
    submit(tmux, "/exit")

    assert "cursord launch claude -- --resume" in tmux.expect("exited with 0")
    assert user.runs[-1].request.requested_model.model_id == "gpt-5.5"
    assert json.loads(settings.read_text()) == {"model": "opus"}


def submit(terminal, text):
    """With the text, Enter would count as part of a paste."""
    terminal.type(text)
    terminal.expect(text)
    terminal.press("Enter")
