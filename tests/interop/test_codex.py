"""The real Codex against the Responses dialect: long chats on every channel, and what it makes of each error."""

import json
import signal
import subprocess
import tomllib
from pathlib import Path

import pytest
import tomlkit
import trio

from cursord.sim import Fault, Mcp, Pause, Think
from tests.gateway.client import KEY, http_env
from tests.interop import offline
from tests.interop.test_hosts import PNG
from tests.support.daemon import DaemonProcess
from tests.support.interop import loopback_only, program, program_env
from tests.support.sdk_channel import SERVER, sdk_config, sdk_env

PORT = 7433  # Free, since the test has a network namespace to itself.
PROVIDER = {
    "name": "cursord",
    "base_url": f"http://127.0.0.1:{PORT}/v1",
    "wire_api": "responses",
    "auth": {"command": "echo", "args": [KEY]},
}
SETTINGS = {
    "model": "gpt-5.5",  # Codex knows this name, and would give it other tools than the catalogue's.
    "model_provider": "cursord",
    "model_providers": {"cursord": PROVIDER},
    "sandbox_mode": "danger-full-access",
    "approval_policy": "never",
    "web_search": "disabled",
}
pytestmark = pytest.mark.timeout(900)


class Codex:
    """One chat of the real Codex, with a daemon of its own."""

    def __init__(self, daemon, project, channel):
        self.daemon = daemon
        self.project = project
        self._channel = channel
        self._resume = []
        offline.put_at_home(".codex/config.toml", tomlkit.dumps(SETTINGS | tomllib.loads(offline.CODEX)))

    def tool(self, name, **arguments):
        return Mcp(name, arguments, SERVER) if self._channel == "sdk" else Mcp(name, arguments)

    def start(self, text):
        line = [program("codex"), "exec", "--skip-git-repo-check", "--json", *self._resume, text]
        self._resume = ["resume", "--last"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        return subprocess.Popen(line, cwd=self.project, env=program_env(Path.home()), text=True, **pipes)

    def finish(self, process):
        """What Codex showed of the turn: its messages and its errors."""
        with process:
            try:
                output, _ = process.communicate(timeout=offline.PATIENCE)
            finally:
                process.kill()
        events = [json.loads(line) for line in output.splitlines()]
        items = [event["item"] for event in events if event["type"] == "item.completed"]
        errors = [each["message"] for each in (*items, *events) if each["type"] == "error"]
        return [item["text"] for item in items if item["type"] == "agent_message"], errors

    def say(self, text):
        return self.finish(self.start(text))

    def call(self, method, **request):
        return trio.run(lambda: self.daemon.call(method, **request))

    def paths(self):
        """What the daemon decided for the first chat."""
        session = min(self.call("ListSessions")["sessions"], key=lambda each: each["createdAt"])
        turns = self.call("GetJournal", session=session["session"])["turns"]
        return [decision["path"] for turn in turns for decision in turn["decisions"]]


@pytest.fixture
def channel():
    return "agent"


@pytest.fixture
def codex(threaded_sim, tmp_path, home, channel):
    environ = http_env(threaded_sim) | {"CURSORD_HTTP_PORT": str(PORT)}
    config = {"turns": {"channel": channel, "inference_images": True}}
    threaded_sim.switches.inference_enabled = True
    if channel == "sdk":
        environ |= sdk_env(threaded_sim) | {"CURSOR_ACCESS_TOKEN": None}
        config = sdk_config()
    with DaemonProcess(home, environ, config) as daemon:
        yield Codex(daemon.start_blocking(), tmp_path, channel)


@loopback_only
@pytest.mark.parametrize("channel", ["agent", "inference", "sdk"])
def test_ten_turns_with_tools_are_one_conversation(threaded_sim, codex, channel):
    (codex.project / "dot.png").write_bytes(PNG)
    seen = {}

    def model(prompt):
        number = prompt.request.rpartition("Job ")[2].split()[0]
        seen[number] = prompt
        patch = f"*** Begin Patch\n*** Add File: {number}.txt\n+trailing \n*** End Patch\n"
        steps = [
            [Think("First a look."), "Looking.", codex.tool("exec_command", cmd="echo broken; exit 3")],
            [codex.tool("apply_patch", input=patch), codex.tool("view_image", path=str(codex.project / "dot.png"))],
            codex.tool("exec_command", cmd="sleep 100", yield_time_ms=250),  # A developer message follows its result.
            f"Finished {number}.",
        ]
        return steps[prompt.step]

    threaded_sim.model = model
    for number in range(10):
        (codex.project / "AGENTS.md").write_text(f"Rule {number // 3}.")  # A change adds a user message.
        assert codex.say(f"Job {number}") == (["Looking.", f"Finished {number}."], [])
        assert (codex.project / f"{number}.txt").read_text() == "trailing \n"

    if channel == "inference":  # It has no checkpoints: every turn sends the transcript, which must only grow.
        runs = threaded_sim.inferences
        assert all(seen["9"].text.startswith(prompt.text) for prompt in seen.values())
    else:
        runs = threaded_sim.runs
        assert codex.paths() == ["start", *["continue"] * 9]
    assert len(runs) == 10
    assert len({run.request.conversation_id for run in runs}) == 1
    failed, *_, running = seen["9"].results
    assert "exited with code 3" in failed.text
    assert "<command_sessions>running" in running.text
    assert "Rule 3." in seen["9"].request
    assert seen["9"].images


@loopback_only
def test_a_subagents_report_joins_its_parents_turn(threaded_sim, codex):
    def model(prompt):
        if "Find the word" in prompt.request:
            return "It is heron."
        if not prompt.results:
            return codex.tool("multi_agent_v1__spawn_agent", message="Find the word")
        if len(prompt.results) == 1:
            return codex.tool("multi_agent_v1__wait_agent", targets=[json.loads(prompt.results[0].text)["agent_id"]])
        return "Heard." if "heron" in prompt.text else "Nothing came."

    threaded_sim.model = model
    assert codex.say("Delegate") == (["Heard."], [])
    assert codex.say("Find the word") == (["It is heron."], [])
    assert codex.paths() == ["start", "continue"]
    assert len(threaded_sim.runs) == 3


@loopback_only
def test_an_overflow_makes_codex_compact(threaded_sim, codex):
    threaded_sim.script("Answered.", when={"CHECKPOINT COMPACTION": "THE SUMMARY"})
    codex.say("One")
    threaded_sim.inject("context_too_long")

    _, [error] = codex.say("Two")
    answers, _ = codex.say("Three")

    assert "context window" in error
    assert answers == ["Answered."]
    assert "THE SUMMARY" in threaded_sim.runs[-1].prompt.text


@loopback_only
@pytest.mark.parametrize("before", [[], ["Half"]])
def test_a_final_error_is_shown_once(threaded_sim, codex, before):
    threaded_sim.script([*before, Fault("error", "allowance_spent", times=100)])
    _, [error] = codex.say("Hello")
    assert "allowance" in error
    assert len(threaded_sim.runs) == 1


@loopback_only
def test_an_answer_that_a_killed_daemon_cut_off_is_retried_in_the_same_turn(threaded_sim, codex):
    def model(prompt):
        is_first_run = len(threaded_sim.runs) == 1
        return [Think("Hm."), "Half", Pause(600) if is_first_run else " and whole."]

    threaded_sim.model = model
    process = codex.start("Hello")
    next(line for line in process.stdout if '"reasoning"' in line)
    codex.daemon.kill()
    codex.daemon.start_blocking()

    answers, _ = codex.finish(process)

    assert answers == ["Half and whole."]
    assert [session["turns"] for session in codex.call("ListSessions")["sessions"]] == [1]


@loopback_only
def test_the_chat_goes_on_from_its_checkpoint_after_an_interruption(threaded_sim, codex):
    threaded_sim.script("Answered.", when={"Ramble": [Think("Hm."), "Well", Pause(600)]})
    codex.say("One")
    process = codex.start("Ramble")
    next(line for line in process.stdout if '"reasoning"' in line)
    process.send_signal(signal.SIGINT)
    codex.finish(process)
    threaded_sim.script("Answered.")

    assert codex.say("Three") == (["Answered."], [])
    assert codex.paths() == ["start", "continue", "continue"]
