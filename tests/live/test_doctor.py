"""`cursord doctor --live`, with the simulator on either side of each check."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cursord.cli.live.checks import CHECKS
from cursord.cli.live.probe import Probe
from cursord.cli.live.runner import CheckRunner, Verdict
from cursord.cli.live.scratch import open_scratch
from cursord.client import Client
from cursord.config import Config
from cursord.sim import Edit, Read, Shell, Write
from tests.live.model import obedient
from tests.support.daemon import CURSORD

CHECK = {check.name: check for check in CHECKS}


@pytest.fixture
def sim(threaded_sim, home, monkeypatch):
    threaded_sim.model = obedient
    monkeypatch.setenv("CURSOR_API_BASE_URL", threaded_sim.url)
    monkeypatch.setenv("CURSOR_ACCESS_TOKEN", threaded_sim.token)
    home.mkdir(mode=0o700)
    return threaded_sim


def doctor(*options, answers=""):
    return subprocess.run([*CURSORD, "doctor", "--live", *options], input=answers, capture_output=True, text=True)


def store(home, monkeypatch, **login):
    monkeypatch.delenv("CURSOR_ACCESS_TOKEN")
    (home / "credentials.json").write_text(json.dumps({"login": login}))


def test_it_asks_before_it_sends_anything(sim):
    done = doctor()
    assert "allowance" in done.stderr
    assert done.returncode == 9
    assert done.stdout == ""
    assert sim.requests == []


@pytest.mark.slow
def test_every_check_passes_and_the_users_daemon_notices_nothing(sim, home, stop_self_started):
    before = Client().get_status()["pid"]
    done = doctor("--json", answers="y\n")
    verdicts = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["check"], each["outcome"], each["detail"]) for each in verdicts] == [
        (name, "pass", "") for name in CHECK
    ]
    assert done.returncode == 0
    assert {run.transport for run in sim.runs} == {"Run", "RunSSE"}
    assert "resume_action" in [run.action for run in sim.runs]
    assert (Client().get_status()["pid"], Client().list_sessions().get("sessions", [])) == (before, [])
    assert not Path(sim.runs[0].prompt.workspace).parent.exists()
    assert not (home / "config.toml").exists()


@pytest.mark.slow
def test_every_check_can_fail_and_what_works_instead_is_saved(sim, home):
    (home / "config.toml").write_text("# Mine.\n[turns]\nbackoff_seconds = 0  # No waiting.\n")
    sim.switches.set(
        model_id_form="slug",
        withheld=["rules", "native_tools", "images"],
        prepended_messages_kept=3,
        last_checkpoint="never",
        honours_resume=False,
        steering_forms="plain",
        token_counters=False,
    )
    sim.override("/RunSSE", 403)
    sim.override("/BidiAppend", 403)
    done = doctor("--yes", answers="y\n")
    passed = [line[6:19].strip() for line in done.stdout.splitlines() if line.startswith("pass")]
    assert passed == ["connection", "host tool"]
    assert done.stdout.count("\nfail") == len(CHECKS) - 2
    assert done.returncode == 1
    assert "only by sending the history again" in done.stdout
    assert (home / "config.toml").read_text() == (
        "# Mine.\n[turns]\nbackoff_seconds = 0  # No waiting.\n"
        'system_prompt = "user_text"\nhistory = "user_text"\nsteering = "plain"\n\n[models]\nid_form = "slug"\n'
    )


@pytest.mark.slow
def test_it_stops_if_no_turn_completes(sim, home):
    (home / "config.toml").write_text('[network]\ntransport = "http2"\n')
    sim.model = lambda prompt: "No."
    done = doctor("--yes")
    assert done.returncode == 1
    assert done.stdout.split()[:2] == ["fail", "connection"]
    assert len(sim.runs) == 3


def test_it_stops_when_the_allowance_is_spent(sim):
    sim.inject("allowance_spent")
    assert doctor("--yes").returncode == 4
    assert len(sim.runs) == 1


def test_the_other_transport_is_found(sim):
    sim.override("/Run", 403)
    with open_scratch(Config()) as scratch:
        assert CheckRunner(scratch, "auto").run(CHECK["connection"]).fix == {"network.transport": "http1"}


@pytest.mark.slow
def test_the_remaining_ways_to_fail_or_be_skipped(sim, tmp_path):
    with open_scratch(Config()) as scratch:
        run = CheckRunner(scratch, "auto").run
        sim.inject("provider_rejected")
        assert run(CHECK["system prompt"]) == Verdict("pass")
        sim.override("/GetCurrentPeriodUsage", 403)
        sim.override("/auth/usage", 403)
        sim.override("/usage-summary", 403)
        assert "could not be read" in run(CHECK["usage"]).detail
        sim.switches.set(steering="ignore", withheld=["host_tools"])
        assert run(CHECK["host tool"]).outcome == "fail"
        assert CheckRunner(scratch, "kimi-k3").run(CHECK["image"]).outcome == "skip"
        sim.script([Edit("note.txt", "third", "last"), "Done."])
        assert "not as asked" in run(CHECK["edit"]).detail
        sim.script(
            [Shell("cd inner && export NAME=note.txt"), Shell("cat $NAME", {"working_directory": "."}), "{result}"]
        )
        assert run(CHECK["shell state"]).outcome == "fail"
        sim.script([Shell("sh slow.sh", wait=0.01), Read("/.cursord/project/terminals/1.txt"), "{result}"])
        assert "did not see the command end" in run(CHECK["waiting"]).detail
        sim.script("I forget.")
        assert "forgotten" in run(CHECK["checkpoint"]).detail

        (outside := tmp_path / "private").write_text("mine")
        sim.script([[Shell(f"cat note.txt; rm {outside}"), Read(str(outside)), Write("other.txt", "x")], "Done."])
        probe = Probe(scratch, "auto")
        probe.ask("Go.", {"capabilities": ["read", "write", "edit", "shell"]})
        assert [result.is_error for result in sim.runs[-1].results] == [True] * 3
        assert outside.read_text() == "mine"
        assert list(probe.workspace.iterdir()) == []

        sim.inject("model_not_in_plan")
        assert run(CHECK["model id"]).outcome == "skip"


def test_a_login_is_lent_without_its_refresh_token(sim, home, monkeypatch):
    due_for_renewal = sim.auth.mint(lifetime=60 * 86_400, age=30 * 86_400)
    store(home, monkeypatch, access_token=due_for_renewal, refresh_token=due_for_renewal)
    before, environ = (home / "credentials.json").read_text(), dict(os.environ)
    with open_scratch(Config()) as scratch:
        assert CheckRunner(scratch, "auto").run(CHECK["connection"]).outcome == "pass"
    assert sim.requests_to("/oauth/token") == []
    assert (home / "credentials.json").read_text() == before
    assert dict(os.environ) == environ


def test_an_expired_login_is_renewed_by_the_users_own_daemon(sim, home, monkeypatch, stop_self_started):
    expired = sim.auth.mint(lifetime=-100, age=200)
    store(home, monkeypatch, access_token=expired, refresh_token=sim.auth.mint())
    with open_scratch(Config()):
        lent = os.environ["CURSOR_ACCESS_TOKEN"]
    assert expired != lent == json.loads((home / "credentials.json").read_text())["login"]["access_token"]


def test_a_stored_key_is_lent(sim, home, monkeypatch):
    store(home, monkeypatch, api_key=(key := sim.auth.api_key()))
    with open_scratch(Config()):
        assert os.environ["CURSOR_API_KEY"] == key


@pytest.mark.parametrize("signed_in", [True, False])
@pytest.mark.slow
def test_the_live_tests_run_with_an_account_and_skip_without(sim, monkeypatch, signed_in):
    if not signed_in:
        monkeypatch.delenv("CURSOR_ACCESS_TOKEN")
    tests = str(Path(__file__).with_name("test_account.py"))
    command = [sys.executable, "-m", "pytest", "-qm", "live", "-k", "connection", "-p", "no:cacheprovider", tests]
    done = subprocess.run(command, capture_output=True, text=True)
    assert ("1 passed" if signed_in else "1 skipped") in done.stdout
