"""login, logout, models, usage and doctor, as a user meets them."""

import json
import os
import re
import subprocess
import sys

import trio

from cursord.api.exits import Exit
from cursord.sim.catalogue import model, variant
from cursord.sim.steps import Usage
from tests.account.steps import account_status, completes, sign_in
from tests.support.daemon import CURSORD

WITH_THIS_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


async def read_until(stream, pattern):
    seen = ""
    while not (found := re.search(pattern, seen)):
        data = await stream.receive_some()
        assert data, seen
        seen += data.decode()
    return found


async def test_login_without_a_terminal_reads_yes_and_prints_the_url(start, sim, nursery):
    daemon = await start()
    options = {"env": daemon.environ, "stdin": b"yes\n", "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = await nursery.start(
        lambda task_status: trio.run_process([*CURSORD, "login"], task_status=task_status, **options)
    )
    sim.auth.approve((await read_until(process.stdout, r"^(http\S+)\n"))[1], "ada")
    await read_until(process.stderr, r"(?s)account\s+banned.*Signed in as ada@example.com")
    assert await process.wait() == 0


async def test_a_first_run_at_a_terminal_offers_the_ways_in_and_carries_on(start, sim, nursery):
    daemon, key = await start(), sim.auth.api_key()
    ours, theirs = os.openpty()
    arguments = [sys.executable, "-c", WITH_THIS_TERMINAL, *CURSORD, "run", "marco"]
    options = {"env": daemon.environ, "stdin": theirs, "cwd": daemon.home.parent}
    process = await nursery.start(lambda task_status: trio.run_process(arguments, task_status=task_status, **options))
    os.close(theirs)
    async with trio.lowlevel.FdStream(ours) as terminal:
        for question, reply in (
            ("Type yes", "yes"),
            ("CLI or IDE", "y"),
            ("(?s)No live.*rowser", "k"),
            ("not shown", key),
        ):
            await read_until(terminal, question)
            await terminal.send_all(f"{reply}\n".encode())
        assert key not in (await read_until(terminal, "(?s)Signed in.*marco")).string
        assert await process.wait() == 0


async def test_a_key_from_a_script_needs_the_notice_accepted_once(start, sim, command):
    daemon, key = await start(), sim.auth.api_key()
    unaccepted = await command("login", "--api-key", stdin=f"{key}\n")
    assert unaccepted.returncode == Exit.SIGN_IN
    assert sim.requests == []
    assert key not in unaccepted.stderr
    assert "unofficial" in (await command("login", "--api-key", stdin=f"yes\r\n{key}\r\n")).stderr
    for answers in (key, f"yes\n{key}"):
        again = await command("login", "--api-key", "--json", stdin=answers)
        assert json.loads(again.stdout)["source"] == "stored API key"
        assert "unofficial" not in again.stderr
    assert (await command("logout")).stderr == "Signed out.\n"
    assert "source" not in await account_status(daemon)


async def test_login_and_logout_say_when_the_environment_outranks_them(start, sim, command):
    await start(sim.token)
    assert (
        "CURSOR_ACCESS_TOKEN comes first"
        in (await command("login", "--api-key", stdin=f"yes\n{sim.auth.api_key()}")).stderr
    )
    assert "still has CURSOR_ACCESS_TOKEN" in (await command("logout")).stderr


async def test_models_is_one_row_a_model(start, sim, command):
    sim.catalogue.models.append(model("evil\x1b[2J", "\x1b]0;title\x07", variant("evil")))
    await start(sim.token, models={"hidden_models": ["kimi*"]})
    listed = (await command("models")).stdout
    assert "gpt-5.5 low medium high yes 272k 1m yes 5 / 30" in words(listed)
    assert "auto - - 200k? - unknown" in words(listed)
    assert "kimi" not in listed
    assert "\x1b" not in listed + (await command("models", "evil\x1b[2J")).stdout
    assert "kimi-k3 (hidden)" in (await command("models", "--all")).stdout
    assert "claude-opus-5@high@1m@max 1m costs more" in words((await command("models", "opus")).stdout)
    for model_id, name in {"Opus@1m": "claude-opus-5", "kimi-k3": "kimi-k3", "auto": "auto"}.items():
        assert json.loads((await command("models", model_id, "--json")).stdout)["name"] == name
    assert "nearest are: opus" in (await command("models", "opsu")).stderr
    assert json.loads((await command("models", "--json")).stdout)["defaultModel"] == "auto"


async def test_usage_shows_bars_and_marks_what_is_unknown(start, sim, command):
    sim.script([Usage(counters={"input_tokens": 123_456, "output_tokens": 999_900}), "Done."])
    daemon = await start(sim.token)
    await completes(daemon, model="opus", host="editor")
    await completes(daemon, model="auto", host="editor")
    lines = words((await command("usage")).stdout)
    assert re.fullmatch(r"Cursor Models █{8}░{12} 42% [\d-]+ [\d:]+ \(in 20 d\)", lines[1])
    assert "12% $1.23 of $10.00" in lines[3]
    assert {"claude-opus-5 1 123k 1m 0 0 $25.61", "auto 1 123k 1m 0 0 unknown", "editor 2 247k 2m 0 0 $25.61+"} < set(
        lines
    )


async def test_usage_with_no_credential_still_shows_the_local_counts(start, command):
    await start()
    shown = await command("usage")
    assert shown.returncode == Exit.SIGN_IN
    assert "No turns" in shown.stdout
    assert "cursord login" in shown.stderr
    assert (await command("usage", "--local")).returncode == 0
    assert "no session 'typo'" in (await command("usage", "--local", "--session", "typo")).stderr


async def test_doctor_sends_nothing_and_compares_environments(start, sim, command, monkeypatch):
    monkeypatch.setenv("CURSOR_API_BASE_URL", sim.url)
    daemon = await start()
    await sign_in(daemon, sim)
    await completes(daemon)
    await daemon.settle()
    asked = len(sim.requests)
    healthy = await command("doctor")
    assert healthy.returncode == 0, healthy.stdout
    for expected in ("browser login, sim@example.com; its token expires", "(in 60 d)", "http2", "s t1: start"):
        assert expected in healthy.stdout

    monkeypatch.setenv("HTTPS_PROXY", "http://me:hunter2@127.0.0.1:1")
    monkeypatch.setenv("CURSOR_API_BASE_URL", "http://127.0.0.1:1")
    differing = await command("doctor", "--json")
    (problem,) = (finding for finding in json.loads(differing.stdout)["findings"] if finding["problem"])
    assert "CURSOR_API_BASE_URL differs, HTTPS_PROXY is set only here" in problem["text"]
    assert differing.returncode == 1
    assert "hunter2" not in differing.stdout
    assert len(sim.requests) == asked


async def test_doctor_asks_for_a_restart_only_for_a_setting_that_the_daemon_reads(start, command, home):
    await start()
    config = home / "config.toml"
    before = config.read_text() if config.exists() else ""
    config.write_text(before + '\n# Mine.\n[permissions]\nallow = ["shell(make)"]\n[mcp.a]\ncommand = "a"\n')
    assert "changed since" not in (await command("doctor")).stdout
    config.write_text(before + "\n[daemon]\nidle_exit_seconds = 77\n")
    assert "changed since" in (await command("doctor")).stdout


async def test_doctor_reads_the_files_when_the_daemon_is_down(start, sim, command, home):
    assert "! Credential none. Run `cursord login`." in words((await command("doctor")).stdout)
    assert not home.exists()
    daemon = await start()
    await sign_in(daemon, sim)
    await daemon.stop()
    daemon.configure(turns={"retrys": 1})
    report = (await command("doctor")).stdout
    for expected in ("not running", "browser login; its token expires", "Did you mean `retries`?"):
        assert expected in report
