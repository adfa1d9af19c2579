"""The daemon's own secrets reach neither Cursor nor the journal, and their placeholder reaches no file."""

import re

import pytest

from cursord.api.credentials import PLACEHOLDER_PATTERN
from cursord.sim import Edit, Grep, Read, Shell, Write
from tests.support.daemon import DaemonProcess
from tests.support.terminal import Stage

HTTP_KEY = "an-http-key-of-some-length"


@pytest.fixture
def stage(threaded_sim, home, tmp_path):
    environ = {
        "CURSOR_API_BASE_URL": threaded_sim.url,
        "CURSOR_API_KEY": threaded_sim.auth.api_key(),
        "CURSORD_HTTP_KEY": HTTP_KEY,
    }
    with DaemonProcess(home, environ) as daemon, Stage(threaded_sim, tmp_path, daemon.start_blocking()) as stage:
        yield stage


def test_a_printed_secret_is_replaced_before_it_is_sent_or_stored(stage, home):
    stage.run("run", "hello")
    secrets = [stage.daemon.environ["CURSOR_API_KEY"], stage.sim.runs[0].headers["authorization"][7:], HTTP_KEY]
    (stage.workspace / "dump.txt").write_text("".join(f"secret={secret}\n" for secret in secrets))
    stage.sim.script([Shell("cat dump.txt; cat dump.txt >&2"), Read("dump.txt"), Grep("secret"), "Done."])
    assert stage.run("run", "--yes", "What is this?", input=secrets[0]).returncode == 0

    run = stage.sim.runs[-1]
    assert [len(set(re.findall(PLACEHOLDER_PATTERN, result.text))) for result in run.results] == [3, 3, 3]
    sent = b"".join(message.SerializeToString() for message in run.received)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert [secret for secret in secrets if secret.encode() in sent + stored] == []


def test_a_placeholder_is_never_written_in_place_of_the_secret(stage):
    path = stage.workspace / "settings.txt"
    path.write_text(before := f"key={HTTP_KEY}\n\n\nport=1\n")

    def model(prompt):
        seen = prompt.results[0].text if prompt.results else ""
        hidden = "".join(re.findall(PLACEHOLDER_PATTERN, seen))
        return [
            Read("settings.txt"),
            Write("copy.txt", f"key={hidden}\n"),
            Write("settings.txt", f"KEY={hidden}\n"),
            Shell(f"echo '{hidden}' > settings.txt"),
            Edit("settings.txt", "port=1", "port=2"),
            "Done.",
        ][prompt.step]

    stage.sim.model = model
    stage.run("run", "--yes", "Go.")
    assert [result.is_error for result in stage.sim.runs[-1].results] == [False, True, True, True, False]
    assert path.read_text() == before.replace("port=1", "port=2")
    assert not (stage.workspace / "copy.txt").exists()
