"""What a script or a CI job gets from `cursord run`."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cursord.api.exits import Exit
from cursord.cli.results import FinalAnswer
from cursord.sim import Fault, Pause, Plan, Question, Read, Shell, Subagent, SwitchMode, WebSearch
from tests.support.interop import loopback_only
from tests.support.terminal import PATIENCE
from tests.support.terminal import alone as alone

SCHEMA = {"type": "object", "properties": {"bugs": {"type": "integer"}}, "required": ["bugs"]}


def lines(stdout):
    return [json.loads(line) for line in stdout.splitlines()]


@pytest.fixture
def schema(stage):
    (stage.workspace / "schema.json").write_text(json.dumps(SCHEMA), encoding="utf-8-sig")
    return "--schema", "schema.json"


@pytest.mark.parametrize(
    ("events", "final"),
    [
        (["I will look.", {"toolCall": {}}, "It is ", "fine."], "It is fine."),
        (["I will search.", {"activity": {"hosted": True}}, "Found."], "Found."),
        (["Done.", {"toolCall": {}}, "\n"], "Done."),
        (["Look.", {"toolCall": {}}, "Wro", {"retracted": {"fromSeq": 2}}, "Right."], "Right."),
        ([], ""),
    ],
)
def test_the_final_answer_is_the_last_thing_said(events, final):
    answer = FinalAnswer()
    for seq, event in enumerate(events):
        answer.add({"seq": seq, **({"text": {"text": event}} if isinstance(event, str) else event)})
    assert str(answer) == final


def test_result_prints_the_final_answer_alone_and_a_refusal_can_fail_the_job(stage):
    stage.sim.script(["I will try.", Shell("touch made"), "I could not."])
    done = stage.run("run", "go", "--result", "--fail-on-refusal")
    assert done.stdout == "I could not.\n"
    assert done.returncode == Exit.REFUSED
    assert "1 tool call was refused" in done.stderr


def test_what_is_declined_because_nobody_can_be_asked_is_a_refusal_too(stage):
    steps = [Question("Which?", ["a", "b"]), SwitchMode("plan"), Plan("Paint it."), Subagent("Look it up."), "Done."]
    stage.sim.script(steps, when={"Look it up.": [WebSearch("paint"), "Nothing."]})
    done = stage.run("run", "go", "--json", "--fail-on-refusal")
    assert done.returncode == Exit.REFUSED
    assert lines(done.stdout)[-1]["result"]["refusals"] == [
        f"{what}: nobody can be asked here" for what in ("question", "mode switch", "plan", "web search paint")
    ]


@pytest.mark.slow
def test_a_no_to_the_web_fails_the_command_and_whoever_attaches_later(stage):
    stage.sim.script([WebSearch("paint"), "I could not."])
    terminal = stage.at_terminal("run", "go", "-s", "s", "--fail-on-refusal")
    terminal.expect("[y/N] ")
    terminal.type("n\n")
    assert terminal.finish() == Exit.REFUSED
    assert stage.run("attach", "s", "--fail-on-refusal").returncode == Exit.REFUSED
    stage.run("run", "go", "-s", "unattended")
    assert stage.run("attach", "unattended", "--fail-on-refusal").returncode == Exit.REFUSED


def test_result_prints_no_half_answer(stage):
    stage.sim.script(["Half", Fault("error", "allowance_spent")])
    done = stage.run("run", "go", "--result")
    assert done.stdout == ""
    assert done.returncode == Exit.QUOTA


def test_the_last_line_of_json_is_still_the_end_of_the_turn_and_has_the_result(stage):
    stage.sim.script(["I will try.", Shell("touch made"), "I could not."])
    done = stage.run("run", "go", "--json", "-s", "s")
    last = lines(done.stdout)[-1]
    assert done.returncode == 0 and "error" not in last
    assert last["turnEnded"]["status"] == "COMPLETED"
    usage = last["turnEnded"]["usage"]
    assert last["result"] == {"session": "s", "text": "I could not.", "usage": usage, "refusals": ["Run a command"]}


def test_an_answer_that_breaks_the_schema_is_asked_for_once_more(stage, schema):
    stage.sim.script(["Looking.", Read("schema.json"), '{"bugs": "two"}'], '```json\n{"bugs": 2}\n```')
    done = stage.run("run", "count", *schema, "--fail-on-refusal")
    assert done.stdout == '{"bugs":2}\n'
    assert done.returncode == 0
    assert '"required":["bugs"]' in stage.sim.runs[0].text and "$.bugs" in stage.sim.runs[1].text


def test_an_answer_that_breaks_the_schema_twice_is_a_failure(stage, schema):
    stage.sim.script("No.", "Still no.")
    done = stage.run("run", "count", *schema, "--json")
    *events, last = lines(done.stdout)
    assert done.returncode == Exit.FAILED
    assert last["error"]["code"] == "INVALID_ANSWER" and "value" not in last["result"]
    (first,) = (event["turnEnded"] for event in events if "turnEnded" in event)
    assert last["result"]["usage"]["outputTokens"] > first["usage"]["outputTokens"]


@pytest.mark.parametrize(
    ("arguments", "environ", "code", "named"),
    [
        (["run", "go", "--timeout", "soon"], {}, "INVALID_ARGUMENT", "--timeout"),
        (["run", "go", "--schema", "absent.json"], {}, "INVALID_ARGUMENT", "absent.json"),
        (["run", "go"], {"CURSORD_SOCKET": "absent.sock"}, "DAEMON_UNAVAILABLE", "daemon"),
        (["sessions", "show", "absent"], {}, "NOT_FOUND", "absent"),
    ],
)
def test_a_failure_before_any_turn_is_json(stage, monkeypatch, arguments, environ, code, named):
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    done = stage.run(*arguments, "--json")
    (last,) = lines(done.stdout)
    assert done.returncode and not stage.sim.runs
    assert last["error"]["code"] == code and named in last["error"]["message"]


@pytest.mark.slow
def test_no_sign_in_is_json(alone, monkeypatch):
    monkeypatch.setenv("CURSOR_ACCESS_TOKEN", "")
    done = alone.run("run", "go", "--json")
    assert lines(done.stdout)[-1]["error"]["code"] == "NOT_SIGNED_IN"
    assert done.returncode == Exit.SIGN_IN


def test_a_plan_that_nobody_can_approve_is_the_result(stage):
    stage.sim.script(["Let me plan.", Plan("Paint it."), "The plan is ready."])
    done = stage.run("run", "go", "--mode", "plan", "--result", "--fail-on-refusal")
    assert "Paint it." in done.stdout
    assert done.returncode == 0


def test_a_faulty_config_is_json(stage, home):
    home.mkdir()
    (home / "config.toml").write_text("[permissions]\ndeny = [")
    done = stage.run("run", "go", "--json")
    assert lines(done.stdout)[-1]["error"]["code"] == "BAD_CONFIG"


def test_a_turn_that_times_out_is_json(stage):
    stage.sim.script(["So far", Pause(3600)])
    done = stage.run("run", "go", "--json", "--result", "--timeout", "0.2")
    (last,) = lines(done.stdout)
    assert done.returncode == Exit.TIMEOUT
    assert last["error"] == last["turnEnded"]["error"] and "result" in last


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_json(stage, number):
    stage.sim.script(["So far", Pause(3600)])
    process = stage.spawn("run", "go", "--json")
    while "So far" not in (line := process.stdout.readline()):
        assert line
    process.send_signal(number)
    (last,) = lines(process.communicate(timeout=PATIENCE)[0])
    assert last["error"] == {"code": "ABORTED", "message": f"Stopped by {number.name}.", "retryable": False}
    assert last["result"]["text"] == "So far"


@pytest.mark.slow
def test_a_signal_during_the_wait_for_input_is_json(stage):
    process = stage.spawn("run", "go", "--json", stdin=subprocess.PIPE)
    assert "Waiting for standard input" in process.stderr.readline()
    process.terminate()
    assert json.loads(process.stdout.read())["error"]["code"] == "ABORTED"


@loopback_only
@pytest.mark.parametrize("ok", [True, False])
def test_the_ci_recipe_in_the_docs_passes_only_a_good_verdict(stage, ok):
    (recipe,) = re.findall(
        r"```bash\n(.*?)```", (Path(__file__).parents[2] / "docs/reference/cli.md").read_text(), re.S
    )
    branch = """
        commit() { echo "$1" > a; git add a; git -c user.name=a -c user.email=a@a.test commit -qm "$1"; }
        git init -q; commit old; git update-ref refs/remotes/origin/main HEAD; commit new
    """
    script = f'cursord() {{ "{sys.executable}" -m cursord "$@"; }}{branch}{recipe}'
    stage.sim.script(json.dumps({"ok": ok, "reason": "why"}))
    done = subprocess.run(["bash", "-c", script], cwd=stage.workspace, capture_output=True, text=True)
    assert done.stdout == f"{json.dumps(ok)}\n", done.stderr
    assert (done.returncode == 0) == ok
    assert "+new" in stage.sim.runs[0].text
