"""The simulator, as it comes, accepts Cursor's own client."""

import base64

import pytest

from cursord import sim as s
from tests.interop.differential.players import NOTES
from tests.support.interop import loopback_only
from tests.support.sdk import PNG, run_sdk
from tests.support.sim import server_tls, sim, take_violations  # noqa: F401

HTTP1 = {"local": {"useHttp1ForAgent": True}}


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def ask(tmp_path, workspace):
    """Send each message through the SDK, and return the answers."""

    async def ask(server, *messages, **job):
        turns = [message if isinstance(message, dict) else {"text": message} for message in messages]
        outcomes = await run_sdk(server, tmp_path / "home", workspace, turns=turns, **job)
        return [outcome.get("error") or outcome.get("result") for outcome in outcomes]

    return ask


@loopback_only
@pytest.mark.parametrize(
    ("tls", "configure", "transport"), [(False, None, "Run"), (True, None, "Run"), (True, HTTP1, "RunSSE")]
)
async def test_the_sdk_acts_on_native_execs_and_goes_on_in_a_second_turn(ask, workspace, tls, configure, transport):
    (workspace / "old.txt").write_text("one\n")
    (workspace / "doomed.txt").write_text("x")
    changes = [s.Edit("old.txt", "one", "two"), s.Write("new.txt", "new\n"), s.Delete("doomed.txt")]
    commands = [s.Shell("echo ran > ran.txt"), s.Exec("shell_args", {"command": "echo too > too.txt"})]

    async with s.open_simulator(tls=server_tls() if tls else None) as server:
        server.script([changes, *commands, s.Grep("two"), "Found {result}"], "Bye.")
        first, second = await ask(server, "The code is 7.", "Goodbye.", configure=configure)

    left = {path.name: path.read_text() for path in workspace.iterdir()}
    assert left == {"old.txt": "two\n", "new.txt": "new\n", "ran.txt": "ran\n", "too.txt": "too\n"}
    assert first.endswith("old.txt:1:two")
    assert second == "Bye."
    assert "The code is 7." in server.runs[1].prompt.text
    assert [run.transport for run in server.runs] == [transport] * 2
    assert server.violations == []


@loopback_only
async def test_the_sdk_signs_in_through_the_browser(sim, tmp_path, workspace):  # noqa: F811
    [outcome] = await run_sdk(sim, tmp_path / "home", workspace, login=True)

    assert outcome["email"] == outcome["me"]["userEmail"] == "sim@example.com"
    assert [model["id"] for model in outcome["models"]] == [model["name"] for model in sim.catalogue.models]
    assert {request.method for request in sim.requests_to("/auth/poll")} == {"POST"}


@loopback_only
async def test_an_image_a_partial_variant_a_thrown_exec_and_a_subagent(sim, ask):  # noqa: F811
    task = s.Subagent("Count the files.", options={"model_id": "default"})
    sim.script([s.Exec("pi_read_args", {"path": "a"}), task, "It says {result}"], when={"Count the files.": "None."})
    model = {"id": "opus", "params": [{"id": "effort", "value": "low"}]}
    message = {"text": "Look.", "images": [{"data": PNG, "mimeType": "image/png"}]}

    assert await ask(sim, message, options={"model": model}) == ["It says None."]

    main, child = sim.runs
    assert [base64.b64decode(url.partition(",")[2]) for url in main.prompt.images] == [base64.b64decode(PNG)]
    assert [parameter.id for parameter in main.model.parameters] == ["effort"]
    assert [reply.case for reply in main.execs if reply.kind == "pi_read_args"] == ["throw"]
    assert not child.request.HasField("requested_model")


@loopback_only
async def test_the_sdk_survives_the_awkward_habits(sim, ask, workspace):  # noqa: F811
    sim.switches.set(**s.AWKWARD | {"dataless_blob_writes": False})
    sim.script([s.Write("a.txt", "a\n"), s.Read("a.txt"), "It has {result}"], "Bye.")

    assert await ask(sim, "Write.", "Goodbye.") == ["It has a\n", "Bye."]


@loopback_only
async def test_the_sdk_fails_the_check_that_a_blob_keeps_its_data(sim, ask):  # noqa: F811
    sim.switches.set(dataless_blob_writes=True)

    await ask(sim, "One.", "Two.")

    assert take_violations(sim) == ["a blob read was answered with no data, so that history is blank"]


@loopback_only
async def test_the_sdk_fails_the_check_that_a_probe_runs_nothing(sim, ask):  # noqa: F811
    sim.switches.set(approval_probes=True)
    sim.script([s.Mcp("add", {"a": 2, "b": 3}), "It is {result}."])

    assert await ask(sim, "Add.", options={"mcpServers": {"notes": NOTES}}) == ["It is 5."]

    assert take_violations(sim) == ["an approval probe ran the tool"]
