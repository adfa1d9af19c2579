"""`cursord launch` in this process, against one real daemon. What the real hosts make of it is an interop test."""

import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cursord.api import paths
from cursord.api.errors import Code, CursordError
from cursord.cli.launch import process, saved_model
from cursord.cli.launch.command import launch
from cursord.cli.launch.hosts import INVOCATIONS
from cursord.cli.lifecycle import running_status, stop_daemon
from cursord.client import Client
from tests.cli.test_setup import at_terminal, machine, put, user  # noqa: F401

THEIR_SETTINGS = '{\r\n    "model": "opus",\r\n    "theme": "dark"\r\n}'


@pytest.fixture
def host(user, tmp_path, monkeypatch):  # noqa: F811
    """Stands in for running the host: it notes the command, and calls `host.does` with the launcher's tick."""
    for name in INVOCATIONS:
        put(tmp_path / name, "#!/bin/sh\necho 1.0.0\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR"):
        monkeypatch.delenv(name, raising=False)
    seen = SimpleNamespace(does=lambda tick: None, arguments=None, home=user)

    def run(command, environ, tick):
        seen.arguments = command[1:]
        seen.environ = environ
        if command[1:2] == ["--settings"]:
            seen.settings = json.loads(Path(command[2]).read_text())
        seen.does(tick)
        return 7

    monkeypatch.setattr(process, "run", run)
    return seen


def test_claude_code_is_connected_for_one_run_and_no_file_of_its_own_is_touched(host, capsys):
    assert launch(["claude", "--model", "claude-opus-5@1m@high", "--", "-p", "--", "--settings"]) == 7
    variables = host.settings["env"]
    assert variables["ANTHROPIC_BASE_URL"] + "/v1" == Client().get_status()["httpUrl"]
    assert variables["ANTHROPIC_MODEL"] == "claude-opus-5@1m@high"
    assert variables["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] == "1000000"
    assert host.arguments[2:] == ["-p", "--", "--settings"]
    assert not Path(host.arguments[1]).exists()
    assert list(host.home.iterdir()) == []
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("form", ["inline", "file", "joined"])
def test_the_users_own_settings_are_merged_but_cannot_bring_a_key(host, tmp_path, form):
    theirs = {
        "permissions": {"deny": ["Bash"]},
        "env": {"MINE": "1", "ANTHROPIC_API_KEY": "dummy"},
        "apiKeyHelper": "x",
    }
    file = put(tmp_path / "mine.json", "\ufeff" + json.dumps(theirs))
    given = {"inline": ["--settings", json.dumps(theirs)], "file": ["--settings", str(file)]}
    launch(["claude", "--", *given.get(form, [f"--settings={file}"]), "-c"])
    assert host.arguments[2:] == ["-c"]
    assert host.settings["permissions"] == {"deny": ["Bash"], "disableAutoMode": "disable"}
    assert host.settings["env"]["MINE"] == "1"
    assert host.settings["env"]["ANTHROPIC_API_KEY"] == ""
    assert host.settings["apiKeyHelper"] == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["claude", "--model", "claude-opus-55"], "no model named 'claude-opus-55'"),
        (["claude", "--session", "absent"], "no session 'absent'"),
        (["claude", "--", "--settings", "absent.json"], "'absent.json' after --settings cannot be used: No such file"),
        (["claude", "--", "--settings", '{"a": }'], "line 1, column 7"),
        (["claude", "--", "--bg", "Work"], "would outlive its connection"),
        (["codex", "--", "exec", "-p", "work"], "through the profile cursord"),
        (["pi", "--model", "composer-2.5@no-fast"], "composer-2.5, composer-2.5@fast"),
    ],
)
def test_what_cannot_work_is_refused_before_the_host_runs(host, arguments, message):
    with pytest.raises(CursordError, match=message):
        launch(arguments)
    assert host.arguments is None


def test_a_missing_host_is_named_and_no_daemon_is_started(home, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert launch(["codex"]) == 127
    assert "`codex` is not on your PATH" in capsys.readouterr().err
    assert not home.exists()


def test_without_a_sign_in_nothing_is_written(host, home, stop_self_started, monkeypatch):
    Client().list_models()
    shutil.copytree(paths.cache_dir(), home / "cache")  # As an earlier sign-in leaves it.
    home.chmod(0o700)
    monkeypatch.setenv("CURSORD_HOME", str(home))
    monkeypatch.delenv("CURSOR_ACCESS_TOKEN")
    with pytest.raises(CursordError, match="cursord login") as caught:
        launch(["pi"])
    assert caught.value.code is Code.NOT_SIGNED_IN
    assert list(host.home.iterdir()) == []


def test_with_no_terminal_the_entry_is_made_once_and_stdout_is_left_to_the_host(host, capsys):
    launch(["pi", "--model", "gpt-5.5@high", "--", "-p", "--", "Hello"])
    assert host.arguments == ["-p", "--model", "cursord/gpt-5.5", "--thinking", "high", "--", "Hello"]
    first = capsys.readouterr()
    assert first.out == ""
    assert f"Wrote {host.home}/.pi/agent/models.json" in first.err
    launch(["pi"])
    assert capsys.readouterr().err == ""


def test_at_a_terminal_an_entry_needs_a_yes_and_a_refresh_can_be_declined(host, monkeypatch):
    path = host.home / ".config/kilo/kilo.json"
    at_terminal(monkeypatch, "n\ny\nn\n")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(CursordError, match="Nothing was changed"):
        launch(["kilo"])
    assert not path.exists()

    launch(["kilo"])
    stale = put(path, path.read_text().replace("composer-2.5", "composer-1")).read_text()
    assert launch(["kilo"]) == 7
    assert path.read_text() == stale


def test_the_users_inline_config_and_proxy_exceptions_are_kept(host, monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"theme": "dark"}')
    monkeypatch.setenv("no_proxy", "intranet")
    launch(["opencode", "--model", "gpt-5.5@high"])
    config = json.loads(host.environ["OPENCODE_CONFIG_CONTENT"])
    assert config["theme"] == "dark"
    assert config["model"] == "cursord/gpt-5.5@high"
    assert host.environ["NO_PROXY"] == host.environ["no_proxy"] == "intranet,127.0.0.1"


def test_a_prompt_that_opencode_sends_at_its_start_can_go_to_no_other_provider(host):
    launch(["opencode", "--", "--prompt", "My secret"])
    assert json.loads(host.environ["OPENCODE_CONFIG_CONTENT"])["enabled_providers"] == ["cursord"]


def test_a_model_that_opencodes_main_agent_is_pinned_to_does_not_take_the_chat_elsewhere(host, monkeypatch):
    agents = {"build": {"model": "other/a"}, "plan": {"model": "cursord/auto"}, "reviewer": {"model": "other/b"}}
    put(host.home / ".config/opencode/opencode.json", json.dumps({"agent": agents}))
    put(host.home / "project/opencode.jsonc", '{"default_agent": "mine", "agent": {"mine": {"model": "other/c"}}}')
    put(host.home / "project/src/config.json", "No file of OpenCode's.")
    monkeypatch.chdir(host.home / "project/src")

    launch(["opencode", "--model", "gpt-5.5"])

    config = json.loads(host.environ["OPENCODE_CONFIG_CONTENT"])
    assert config["agent"] == {name: {"model": "cursord/gpt-5.5"} for name in ("build", "mine")}


def test_a_list_of_providers_that_shuts_cursord_out_is_named_at_every_launch(host):
    put(host.home / ".config/opencode/opencode.json", '{"enabled_providers": ["other"]}')
    for _ in range(2):
        with pytest.raises(CursordError, match=r"enabled_providers in \S+/opencode\.json"):
            launch(["opencode"])
    assert host.arguments is None


@pytest.mark.parametrize("model", ["gpt-5.5@low", "gpt-5.5-high"])
def test_an_effort_in_the_id_beats_the_one_that_opencode_asks_of_gpt_models(host, model):
    launch(["opencode", "--model", model])
    config = json.loads(host.environ["OPENCODE_CONFIG_CONTENT"])
    assert config["provider"]["cursord"]["models"][model]["options"] == {"reasoningEffort": ""}


def test_an_effort_in_the_id_beats_the_one_that_codex_has_saved(host):
    launch(["codex", "--model", "gpt-5.5@high@fast", "--", "exec"])
    effort = ["--config", 'model_reasoning_effort="high"']
    assert host.arguments == ["--profile", "cursord", "--model", "gpt-5.5@fast", *effort, "exec"]


def test_a_carried_session_brings_its_model_and_its_name_stays_one_header(host):
    Client().ask("Hello", session="é; launch=1", model="gpt-5.5")
    launch(["claude", "--session", "é; launch=1"])
    header = host.settings["env"]["ANTHROPIC_CUSTOM_HEADERS"]
    assert header.startswith("x-cursord-from-session: %C3%A9%3B%20launch%3D1; launch=")
    assert host.settings["env"]["ANTHROPIC_MODEL"] == "gpt-5.5"


def choose(settings, model):
    """As `/model` does."""
    settings.write_bytes(THEIR_SETTINGS.replace("opus", model).encode())


@pytest.fixture
def settings(host):
    path = put(host.home / ".claude/settings.json", "")
    choose(path, "opus")
    return path


def test_a_saved_model_of_ours_is_taken_back_while_claude_code_still_runs(host, settings):
    def does(tick):
        choose(settings, "gpt-5.5@fast")
        tick()
        assert settings.read_bytes() == THEIR_SETTINGS.encode()
        settings.write_text('{"model": "claude-opus-5[1m]", "theme": "light"}')

    host.does = does
    launch(["claude"])
    assert settings.read_text() == '{"model": "opus", "theme": "light"}'
    assert list(settings.parent.iterdir()) == [settings]


def test_the_users_model_keeps_its_window_although_claude_code_widens_it_for_our_provider(host, settings):
    host.does = lambda tick: choose(settings, "opus[1m]")
    launch(["claude"])
    assert settings.read_bytes() == THEIR_SETTINGS.encode()


def test_the_key_is_removed_if_the_user_had_none(host, settings):
    settings.unlink()
    host.does = lambda tick: settings.write_text('{"effortLevel": "low", "model": "auto"}')
    launch(["claude"])
    assert settings.read_text() == '{"effortLevel": "low"}'


def test_a_model_that_the_user_chose_for_their_own_claude_stays(host, settings):
    choose(settings, "claude-opus-5")  # Anthropic has a model of that name too.
    launch(["claude"])
    assert json.loads(settings.read_text())["model"] == "claude-opus-5"

    def does(tick):
        choose(settings, "sonnet")
        tick()
        choose(settings, "auto")

    host.does = does
    launch(["claude"])
    assert json.loads(settings.read_text())["model"] == "sonnet"


def test_a_second_launch_does_not_take_the_first_ones_model_for_the_users(host, settings):
    def first(tick):
        choose(settings, "auto")
        host.does = lambda tick: choose(settings, "gpt-5.5")
        launch(["claude"])
        assert settings.read_bytes() == THEIR_SETTINGS.encode()
        choose(settings, "composer-2.5")

    host.does = first
    launch(["claude"])
    assert settings.read_bytes() == THEIR_SETTINGS.encode()


def test_the_next_launch_of_any_host_finishes_for_one_that_was_killed(host, settings, tmp_path):
    records = Path(os.environ["CURSORD_HOME"], saved_model.FOLDER)
    host.does = lambda tick: shutil.copytree(records, tmp_path / "left")
    launch(["claude"])
    shutil.copytree(tmp_path / "left", records, dirs_exist_ok=True)
    choose(settings, "auto")

    host.does = lambda tick: None
    launch(["pi"])
    assert settings.read_bytes() == THEIR_SETTINGS.encode()
    assert list(records.iterdir()) == []


def test_settings_that_cannot_be_read_are_left_alone_and_pointed_out(host, settings, capsys):
    with saved_model.guarded(settings, {"auto"}) as guard:
        settings.write_text('{"model": "auto",,')
        guard.check()
        assert capsys.readouterr().err == ""
    assert settings.read_text() == '{"model": "auto",,'
    assert 'Check that "model"' in capsys.readouterr().err


def test_a_daemon_that_was_stopped_on_purpose_stays_stopped(host):
    def does(tick):
        stop_daemon()
        tick()

    host.does = does
    launch(["claude"])
    assert running_status() is None
