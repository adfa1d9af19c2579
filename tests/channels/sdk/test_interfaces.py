"""The real SDK behind each interface: the CLI, a real host on the HTTP endpoint, and a real ACP client."""

import os
import shlex
from pathlib import Path

import pytest
import trio

from cursord.sim import Fault
from tests.interop.test_hosts import OFFLINE
from tests.support import projects
from tests.support.daemon import CURSORD, DaemonProcess
from tests.support.interop import loopback_only, program, program_env
from tests.support.sdk_channel import sdk_config, sdk_env, use

pytestmark = pytest.mark.timeout(300)

EDIT = use("edit", path="notes", oldText="old", newText="new")
COMMAND = "echo once >> tally; echo $((6 * 7))"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "notes").write_bytes(b"one\r\nold\r\nend")
    return tmp_path


@pytest.fixture
def run(sim, home, project, stop_self_started):
    """Runs a program in the project, as a user who has chosen the SDK. The daemon starts by itself."""
    DaemonProcess(home, config=sdk_config())
    environ = program_env(Path(os.environ["HOME"]), CURSORD_HOME=str(home), **OFFLINE, **sdk_env(sim))

    async def run(*command, status=0):
        pipes = {"stdin": b"", "capture_stdout": True, "capture_stderr": True}
        done = await trio.run_process(command, env=environ, cwd=project, check=False, **pipes)
        assert done.returncode == status, (done.stdout + done.stderr).decode()
        return done.stdout.decode()

    return run


def check_work(sim, project, output):
    assert "42" in output.rpartition("Saw:")[2]
    assert (project / "notes").read_bytes() == b"one\r\nnew\r\nend"
    assert (project / "tally").read_text() == "once\n"
    assert {run.headers["x-cursor-client-type"] for run in sim.runs} == {"sdk"}


@loopback_only
async def test_the_cli(sim, run, project):
    (project / "AGENTS.md").write_text("Indent with tabs.")
    sim.script([EDIT, "Now.", Fault("reset"), use("shell", command=COMMAND), "Saw: {result}"])

    output = await run(*CURSORD, "run", "--yes", "Go.")

    check_work(sim, project, output)
    assert "Indent with tabs." in sim.runs[0].prompt.text


@loopback_only
async def test_a_subfolders_rules_and_a_subagent_with_its_own_model(sim, run, project):
    files = {
        "api/AGENTS.md": "API-RULE",
        "api/a": "x",
        ".cursor/agents/critic.md": "---\nmodel: gpt-5.5\n---\nBe harsh.",
    }
    projects.write(project, files)
    review = use("subagent", type="critic", prompt="Judge it.")
    sim.script([use("read", path="api/a"), review, "Saw: {result}"], when={"Judge it.": ["It is poor."]})

    output = await run(*CURSORD, "run", "--model", "composer-2.5", "Go.")

    parent, child = sim.runs
    assert "It is poor." in output
    assert parent.prompt.text.count("API-RULE") == 1
    assert "Be harsh." in child.prompt.text
    assert child.model.model_id == "gpt-5.5"


@loopback_only
async def test_a_long_file_can_be_overwritten_only_once_the_model_has_been_shown_all_of_it(sim, run, project):
    (project / "long").write_text("".join(f"line {number}\n" for number in range(6000)))
    write = use("write", path="long", content="new\n")
    sim.script([use("read", path="long"), write, use("read", path="long", offset=3000), write, "Done."])

    await run(*CURSORD, "run", "--yes", "Go.")

    start, too_early, _, in_time = sim.runs[0].results
    assert "that you have not read" in too_early.text
    assert "the file has 6000 lines" in start.text
    assert not in_time.is_error
    assert (project / "long").read_text() == "new\n"


@loopback_only
async def test_the_clis_permissions_apply(sim, run, project):
    sim.script([EDIT, use("shell", command=COMMAND), "Refused."])

    await run(*CURSORD, "run", "Go.")

    assert [result.is_error for result in sim.runs[0].results] == [True, True]
    assert [path.name for path in project.iterdir()] == ["notes"]
    assert b"old" in (project / "notes").read_bytes()


@loopback_only
async def test_pi_on_the_http_endpoint(sim, run, project):
    edit = use("edit", path="notes", edits=[{"oldText": "old", "newText": "new"}])
    sim.script([edit, use("bash", command=COMMAND), "Saw: {result}"], "Bye.")
    pi = [program("pi"), "-p", "--model", "cursord/claude-opus-5"]
    await run(*CURSORD, "setup", "pi")

    output = await run(*pi, "Go.")
    assert "Bye." in await run(*pi, "-c", "Again.")

    check_work(sim, project, output)
    assert len({run.conversation_id for run in sim.runs}) == 1
    assert sim.runs[0].model.model_id == "claude-opus-5"


@loopback_only
async def test_acpx(sim, run, project):
    sim.script([EDIT, use("shell", command=COMMAND), "Saw: {result}"])

    output = await run(program("acpx"), "--agent", shlex.join([*CURSORD, "acp"]), "--approve-all", "exec", "Go.")

    check_work(sim, project, output)
