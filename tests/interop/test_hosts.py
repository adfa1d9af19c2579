"""The real coding agents, configured by `cursord setup` alone, against the simulator.

Kilo and omp are run too after `tests/interop/install --all`, with INTEROP_ALL_HOSTS=1.
"""

import base64
import contextlib
import http.server
import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import httpx2
import pytest

from cursord.api import paths
from cursord.cli.lifecycle import stop_daemon
from cursord.client import Client
from cursord.sim import (
    Delete,
    Edit,
    Fault,
    GenerateImage,
    Grep,
    Ls,
    Mcp,
    Plan,
    Question,
    Read,
    Shell,
    Subagent,
    Think,
    Todos,
    Usage,
    Write,
)
from tests.interop.offline import ALL_HOSTS, OFFLINE, PATIENCE, write_offline_settings
from tests.support.daemon import CURSORD
from tests.support.interop import loopback_only, package, program, program_env
from tests.support.sim import sim_env

HOSTS = ["opencode", "pi", *(["kilo", "omp"] if ALL_HOSTS else [])]
CLAUDE, GPT = "claude-opus-5", "gpt-5.5"
BIG = "".join(f"line {number} {'x' * (24 + number % 13)}\r\n" for number in range(5000)).encode()
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
pytestmark = pytest.mark.timeout(900)


def command(host, model):
    match host:
        case "opencode":
            return [package("opencode-linux-x64/bin/opencode"), "run", "--pure", "--auto", "-m", model]
        case "kilo":
            return [package("@kilocode/cli-linux-x64/bin/kilo"), "run", "--pure", "--auto", "-m", model]
        case "pi":
            return [program("pi"), "-p", "--tools", "+grep,+ls", "--model", model]
    return [program("bun"), package("@oh-my-pi/pi-coding-agent/dist/cli.js"), "-p", "--model", model]


class Desk:
    """A user's home and project, with one host set up."""

    def __init__(self, host, sim, project):
        self.host, self.sim, self.project = host, sim, project
        home = Path(os.environ["HOME"])
        self.environ = program_env(home, PWD=str(project), **OFFLINE, **sim_env(sim))
        write_offline_settings(host)
        self.cursord("setup", host)

    def cursord(self, *arguments):
        environ = os.environ | sim_env(self.sim)
        return subprocess.check_output([*CURSORD, *arguments], env=environ, stdin=subprocess.DEVNULL, text=True)

    def start(self, *arguments, model=CLAUDE):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        line = [*command(self.host, f"cursord/{model}"), *arguments]
        return subprocess.Popen(line, cwd=self.project, env=self.environ, text=True, **pipes)

    def finish(self, process):
        with process:
            try:
                answer, log = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        assert process.returncode == 0, log
        return answer

    def say(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    @property
    def runs(self):
        """Those of conversations. A title or a summary is asked for with no tools."""
        return [run for run in self.sim.runs if any(prompt.tools for prompt in run.prompts)]

    def paths_taken(self):
        [session] = Client().list_sessions({"host": self.host})["sessions"]
        assert session["cwd"] == str(self.project)
        turns = Client().get_journal({"session": session["session"]})["turns"]
        return [decision["path"] for turn in turns for decision in turn["decisions"]]


@pytest.fixture
def desk(threaded_sim, tmp_path, stop_self_started):
    (tmp_path / "notes.txt").write_text("The code word is heron.\n")
    (tmp_path / "big.txt").write_bytes(BIG)
    return lambda host: Desk(host, threaded_sim, tmp_path)


def script(sim, when):
    sim.script("A title or a summary.", when=when)
    scripted = sim.model
    sim.model = lambda prompt: scripted(prompt) if prompt.tools else "A title or a summary."


def own_shell(command):
    return Mcp("bash", {"command": command, "description": "A command"})


def model_of(run):
    return run.request.requested_model.model_id


def parameters(run):
    return {each.id: each.value for each in run.request.requested_model.parameters}


def two_turns(desk, model):
    assert len(BIG) > 200_000
    hides_exit_codes = desk.host in ("opencode", "kilo")
    shell = own_shell if hides_exit_codes else Shell
    first = [
        Think("I will look first."),
        Read("notes.txt"),
        Edit("big.txt", "line 4990 ", "LINE 4990 "),
        Shell("echo broken; exit 3"),
        [shell("echo left >> left.txt"), shell("echo right >> right.txt"), Read("big.txt", offset=4991, limit=1)],
        "All is in order.",
    ]
    script(desk.sim, {"Tidy": first, "Again": [Write("new/a.txt", "fresh\n"), "The second turn is done."]})

    assert "All is in order." in desk.say("Tidy", model=model)
    assert "The second turn is done." in desk.say("-c", "Again", model=model)

    one, two = desk.runs
    assert one.conversation_id == two.conversation_id
    assert desk.paths_taken() == ["start", "continue"]
    assert two.text.startswith("Again") and one.prompt.workspace == str(desk.project)
    read, edit, failed, *parallel = one.results
    assert read.text == "The code word is heron.\n" and not edit.is_error
    assert failed.is_error and ("Use the bash tool" if hides_exit_codes else "broken\n") in failed.text
    assert ("x-cursor-agent-exclude-tools" in one.headers) == hides_exit_codes
    assert len(parallel) == 3 and any(result.text.startswith("LINE 4990 ") for result in parallel)
    assert (desk.project / "big.txt").read_bytes() == BIG.replace(b"line 4990 ", b"LINE 4990 ")
    written = [(desk.project / name).read_text() for name in ("left.txt", "right.txt", "new/a.txt")]
    assert written == ["left\n", "right\n", "fresh\n"]


@loopback_only
@pytest.mark.parametrize("host", HOSTS)
def test_two_turns_of_work(desk, host):
    two_turns(desk(host), CLAUDE)


@loopback_only
@pytest.mark.parametrize("host", [host for host in HOSTS if host in ("opencode", "kilo")])
def test_two_turns_with_apply_patch(desk, host):
    desk = desk(host)
    two_turns(desk, GPT)
    offered = {tool.name for tool in desk.runs[0].prompt.tools}
    assert "apply_patch" in offered and "edit" not in offered


@loopback_only
@pytest.mark.parametrize("host", HOSTS)
def test_an_edit_changes_no_other_lines_ending(desk, host):
    desk = desk(host)
    files = {"mixed": b"a1\r\nb1\nc1\nd1\r\n", "once": b"a1\r\nb1\nc1\r\n", "unended": b"a1\r\nb1\r\nc1\r\nd1"}
    for name, data in files.items():
        (desk.project / name).write_bytes(data)
    script(desk.sim, {"Tidy": [*(Edit(name, "a1", "A1") for name in files), "Done."]})

    desk.say("Tidy")

    assert ["mixed, and" in result.text for result in desk.runs[0].results] == [True, True, False]
    files["unended"] = files["unended"].replace(b"a1", b"A1")
    assert {name: (desk.project / name).read_bytes() for name in files} == files


@loopback_only
@pytest.mark.parametrize("host", HOSTS)
def test_the_other_tools_with_a_chosen_effort_and_window(desk, host):
    desk = desk(host)
    (desk.project / "dot.png").write_bytes(PNG)
    steps = [Todos({"Look": "in_progress"}), Grep("her.n", "."), Ls("."), Read("dot.png"), Delete("notes.txt")]
    script(desk.sim, {"Look": [*steps, GenerateImage("A dot", PNG), Todos({"Look": "completed"}), "Nothing is left."]})

    assert "Nothing is left." in desk.say("Look", model=f"{CLAUDE}@1m@max")
    desk.say("--thinking" if host in ("pi", "omp") else "--variant", "low", "Hello", model=GPT)

    run, other = desk.runs
    _, found, listed, image, *_ = run.results
    assert not any(result.is_error for result in run.results)
    assert "heron" in found.text and "big.txt" in listed.text and image.images
    assert not (desk.project / "notes.txt").exists()
    assert [path.read_bytes() for path in (desk.project / "assets").iterdir()] == [PNG]
    assert parameters(run)["context"] == "1m"
    assert parameters(other)["reasoning"] == "low"


class LocalModel(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["content-length"])).decode())
        chunk = {"choices": [{"index": 0, "delta": {"content": "Said locally."}, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())


@pytest.fixture
def local_model():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), LocalModel) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@loopback_only
def test_opencode_sends_nothing_of_another_providers_chat_to_cursor(desk, local_model, tmp_path):
    options = {"baseURL": f"http://127.0.0.1:{local_model.server_port}/v1"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"llama": {}}}
    folder = Path.home() / ".config/opencode"
    folder.mkdir(parents=True)
    (folder / "opencode.json").write_text(json.dumps({"provider": {"local": provider}}))
    desk = desk("opencode")

    for choice in (["-m", "local/llama"], []):
        line = [package("opencode-linux-x64/bin/opencode"), "run", "--pure", *choice, "My secret"]
        local_model.requests.clear()
        subprocess.run(line, cwd=tmp_path, env=desk.environ, stdin=subprocess.DEVNULL, timeout=PATIENCE, check=True)
        assert len(desk.sim.runs) == 0, choice
        assert sum("My secret" in request for request in local_model.requests) == 2  # The title, and the answer.


@loopback_only
def test_opencode_runs_a_gpt_entry_that_lacks_its_default_effort(desk):
    desk = desk("opencode")
    script(desk.sim, {"Hello": "Quickly."})
    assert "Quickly." in desk.say("Hello", model=f"{GPT}@fast")


@loopback_only
def test_opencode_runs_a_subagent(desk):
    desk = desk("opencode")
    child = [Read("notes.txt"), "It says: {result}"]
    script(desk.sim, {"Delegate": [Subagent("Find the word", "explore"), "Heard: {result}"], "Find the word": child})

    assert "It says: The code word is heron." in desk.say("Delegate")

    parent, child = desk.runs
    assert parent.conversation_id != child.conversation_id and parent.turn_ended and child.turn_ended


@loopback_only
def test_opencode_compacts_in_mid_turn_and_carries_on(desk):
    desk = desk("opencode")

    def model(prompt):
        if not prompt.tools:
            return "SUMMARY: the line is appended." if "<conversation>" in prompt.text else "A title"
        if "SUMMARY: the line is appended." in prompt.text:
            return "Carried on from the summary."
        return (
            "Nothing was compacted." if prompt.results else [Usage(used_tokens=295_000), own_shell("echo once >> log")]
        )

    desk.sim.model = model

    assert "Carried on from the summary." in desk.say("Append")

    before, after = desk.runs
    assert before.conversation_id != after.conversation_id
    assert (desk.project / "log").read_text() == "once\n"
    assert [model_of(run) for run in desk.sim.runs] == [CLAUDE] * 4  # With the title and the summary.


@loopback_only
def test_opencode_outlives_a_daemon_that_is_killed_while_its_tool_runs(desk):
    desk = desk("opencode")
    gate = desk.project / "gate"
    os.mkfifo(gate)
    script(desk.sim, {"Wait": [own_shell("echo ran >> log.txt; cat gate"), "It is through."]})

    host = desk.start("Wait")
    with gate.open("w") as release:  # It opens when the tool does.
        os.kill(Client().get_status()["pid"], signal.SIGKILL)
        desk.sim.call(desk.sim.until, lambda: desk.runs[0].ending)
        desk.cursord("key")  # In the place of the service.
        release.write("opened at last")

    assert "It is through." in desk.finish(host)
    assert "opened at last" in desk.runs[-1].prompt.text  # As a result, or in the transcript of a rebuild.
    assert (desk.project / "log.txt").read_text() == "ran\n"


@loopback_only
def test_pi_starts_the_daemon_by_its_key_command(desk):
    desk = desk("pi")
    script(desk.sim, {"Hello": "Back again."})
    assert stop_daemon()
    assert "Back again." in desk.say("Hello")


@loopback_only
@pytest.mark.parametrize("host", HOSTS)
def test_a_final_error_is_shown_and_not_retried(desk, host):
    desk = desk(host)
    desk.sim.inject("allowance_spent", times=100)
    with desk.start("Hello") as process:
        log = "".join(process.communicate(timeout=PATIENCE))
    assert process.returncode and "allowance" in log
    offered_tools = [run for run in desk.sim.runs if run.request.mcp_tools.mcp_tools]  # A title is offered none.
    assert len(offered_tools) == 1


@loopback_only
def test_opencode_asks_a_question_and_has_a_plan_approved(desk):
    desk = desk("opencode")
    steps = [
        Question("Which?", ["This", "That"]),
        Write("early", "x"),
        Plan("# The plan"),
        Write("late", "x"),
        "Built.",
    ]
    script(desk.sim, {"Design": steps})
    serve = [package("opencode-linux-x64/bin/opencode"), "serve", "--pure", "--port", "4096"]
    environ = desk.environ | {"OPENCODE_EXPERIMENTAL_PLAN_MODE": "1"}
    message = {
        "agent": "plan",
        "model": {"providerID": "cursord", "modelID": CLAUDE},
        "parts": [{"type": "text", "text": "Design"}],
    }

    with contextlib.ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(serve, cwd=desk.project, env=environ, stdout=subprocess.PIPE))
        stack.callback(server.kill)
        next(line for line in server.stdout if b"listening" in line)
        api = stack.enter_context(httpx2.Client(base_url="http://127.0.0.1:4096", timeout=PATIENCE))
        session = api.post("/session", json={}).json()["id"]
        lines, answers = stack.enter_context(api.stream("GET", "/event")).iter_lines(), ["That", "Yes"]
        api.post(f"/session/{session}/prompt_async", json=message)
        for event in (json.loads(line[5:]) for line in lines if line.startswith("data:")):
            if event["type"] == "question.asked":
                api.post(f"/question/{event['properties']['id']}/reply", json={"answers": [[answers.pop(0)]]})
            elif event["type"] == "session.idle":
                break

    [run] = desk.runs
    answer, early, approval, late = run.results
    assert "o2" in answer.text or "That" in answer.text
    assert early.is_error is True
    assert approval.is_error is False
    assert late.is_error is False
    assert run.turn_ended is True
    assert not (desk.project / "early").exists() and (desk.project / "late").exists()
    assert [path.read_text() for path in Path.home().glob(".local/share/opencode/plans/*.md")] == ["# The plan"]


@loopback_only
@pytest.mark.parametrize("host", HOSTS)
def test_a_host_sits_out_an_outage_once_and_reports_it(desk, threaded_sim, host):
    config = Path(paths.config_file())
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[turns]\noutage_seconds = 20\n")
    user = desk(host)

    def model(prompt):
        if not prompt.tools:
            return "A title."
        threaded_sim.inject("unavailable", times=10_000)
        return ["Half", Fault("reset")]

    threaded_sim.model = model
    with user.start("Go on.") as process:
        try:
            output = "".join(process.communicate(timeout=PATIENCE))
        finally:
            process.kill()
    assert "Cursor has been failing for" in output
    assert user.paths_taken().count("fail") == 1
    assert [session["turns"] for session in Client().list_sessions({"host": host})["sessions"]] == [1]
