"""`cursord setup`, run in this process against one real daemon, which it has to switch on."""

import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
import yaml

from cursord.api.errors import CursordError
from cursord.cli.key import key
from cursord.cli.lifecycle import stop_daemon
from cursord.cli.setup import endpoint
from cursord.cli.setup.command import remove_everywhere, setup
from cursord.cli.setup.jsonc import JsonDocument
from cursord.client import Client
from cursord.config.daemon import HttpConfig
from cursord.sim import simulator_thread
from tests.support.sim import sim_env

FIRST_PORT = 20_000 + os.getpid() % 10_000  # Clear of a real daemon, and of other test processes.
OWN_CONFIG = "# My notes\n[turns]\nretries = 2  # Enough\n"
THEIRS = '{\n  // Mine\n  "theme": "dark",\n  "provider": {\n    "other": {"name": "x"}, // Keep\n  },\n}\n'


@pytest.fixture(scope="module")
def machine():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, simulator_thread() as sim:
        home = Path(folder, "it's home")
        home.mkdir()
        (home / "config.toml").write_text(OWN_CONFIG)
        yield sim, home
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CURSORD_HOME", str(home))
            stop_daemon()


@pytest.fixture
def user(machine, home, monkeypatch):
    """The user's home folder, which is new for each test, unlike cursord's."""
    sim, own = machine
    for name, value in {**sim_env(sim), "CURSORD_HOME": str(own)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(endpoint, "HttpConfig", lambda: HttpConfig(FIRST_PORT))
    return Path.home()


@pytest.fixture
def own(machine):
    return machine[1]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def at_terminal(monkeypatch, typed):
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", keyboard)


def test_opencode_gets_a_provider_and_keeps_the_rest(user, own, capsys):
    path = put(user / ".config/opencode/opencode.jsonc", THEIRS)
    assert setup(["opencode"]) == 0
    shown, url = capsys.readouterr(), Client().get_status()["httpUrl"]

    config = JsonDocument(path.read_text())
    assert config.get("provider", "cursord", "options") == {"baseURL": url, "apiKey": f"{{file:{own}/http.key}}"}
    models = config.get("provider", "cursord", "models")
    assert models["claude-opus-5"]["limit"] == {"context": 300_000, "output": 32_000}
    assert models["claude-opus-5"]["variants"]["high"] == {"reasoningEffort": "high"}
    assert models["claude-opus-5@1m@max"]["limit"]["context"] == 1_000_000
    assert config.get("small_model") is None
    assert "cost" not in config.text and (own / "http.key").read_text() not in config.text + shown.out + shown.err
    assert '+    "cursord": {' in shown.out and f"{url} answers" in shown.err
    assert path.with_name("opencode.jsonc.cursord-1.bak").read_text() == THEIRS
    settings = (own / "config.toml").read_text()
    assert settings.startswith(OWN_CONFIG) and f":{tomllib.loads(settings)['http']['port']}/" in url

    assert setup(["opencode", "--remove"]) == 0
    assert path.read_text() == THEIRS


def test_every_listed_model_can_be_run(user, machine):
    machine[0].catalogue.needs_max_mode.clear()  # A need that the catalogue does not show.
    setup(["pi"])
    for model in json.loads((user / ".pi/agent/models.json").read_text())["providers"]["cursord"]["models"]:
        efforts = [level for level in model.get("thinkingLevelMap", {}).values() if level] or [""]
        request = {"session": model["id"], "text": "hi", "model": model["id"], "modelOptions": {"effort": efforts[0]}}
        with Client().start(request) as turn:
            notices = [event["notice"]["code"] for event in turn if "notice" in event]
        assert turn.ended["status"] == "COMPLETED" and "MODEL_ADJUSTED" not in notices, model["id"]


def test_repeating_refreshes_the_models_and_nothing_else(user, machine, capsys):
    setup(["kilo"])
    path, pid = user / ".config/kilo/kilo.json", Client().get_status()["pid"]
    config = json.loads(path.read_text())
    config["provider"]["cursord"]["options"]["chunkTimeout"] = 5
    config["small_model"] = "other/mine"
    path.write_text(json.dumps(config, indent=4))
    capsys.readouterr()
    setup(["kilo"])
    assert capsys.readouterr().out == "" and list(path.parent.iterdir()) == [path]

    catalogue = machine[0].catalogue.models
    retired = catalogue.pop()
    setup(["kilo"])
    catalogue.append(retired)
    models = config["provider"]["cursord"]["models"]
    config["provider"]["cursord"]["models"] = {k: v for k, v in models.items() if k.split("@")[0] != retired["name"]}
    assert json.loads(path.read_text()) == config and retired["name"] in models
    assert Client().get_status()["pid"] == pid


def test_omp_keeps_the_users_choices_on_the_way_in_and_out(user, capsys):
    theirs = "# Mine\nedit:\n  mode: hashline\ncompaction:\n  supersedeReads: false  # As I like it\n"
    path = put(user / ".omp/agent/config.yml", theirs)
    setup(["oh-my-pi"])
    config = yaml.safe_load(path.read_text())
    assert (config["edit"], config["bash"]) == ({"mode": "hashline"}, {"autoBackground": {"enabled": False}})
    assert "Your edit.mode was kept" in capsys.readouterr().err
    assert sorted(remove_everywhere()) == [str(path), str(path.with_name("models.yml"))]
    assert path.read_text() == theirs and "cursord" not in path.with_name("models.yml").read_text()


@pytest.mark.parametrize(
    ("host", "name", "keys"),
    [
        ("opencode", ".config/opencode/opencode.json", ["small_model"]),
        ("omp", ".omp/agent/config.yml", ["modelRoles", "smol"]),
    ],
)
@pytest.mark.parametrize("written", ["cursord/auto", "cursord/another"], ids=["by setup", "by the user"])
def test_a_default_that_sent_other_chats_to_cursor_is_taken_back(user, own, capsys, host, name, keys, written):
    document = JsonDocument("{}")
    document.set(tuple(keys), written)
    path = put(user / name, document.text)
    put(own / "setup.json", json.dumps({str(path): [[keys, "cursord/auto"]]}))
    setup([host])
    kept = written != "cursord/auto"
    assert (keys[0] in yaml.safe_load(path.read_text())) == kept
    assert ("sends other providers' chats to Cursor" in capsys.readouterr().err) == kept


def test_the_key_command_starts_the_daemon_and_vouches_for_the_port(user, own):
    setup(["pi"])
    provider = json.loads((user / ".pi/agent/models.json").read_text())["providers"]["cursord"]
    stop_daemon()
    environ = {name: value for name, value in os.environ.items() if name != "CURSORD_HOME"}
    put(user / "cursord.py", "raise SystemExit('a project of the same name')")

    def run():
        return subprocess.run(provider["apiKey"][1:], shell=True, env=environ, cwd=user, capture_output=True, text=True)

    with socket.create_server(("127.0.0.1", tomllib.loads((own / "config.toml").read_text())["http"]["port"])):
        refused = run()
    assert refused.returncode and refused.stdout == ""
    assert run().stdout.strip() == (own / "http.key").read_text()
    assert Client().get_status()["httpUrl"] == provider["baseUrl"]
    with pytest.raises(CursordError, match="The daemon serves"):
        key(["--url", "http://127.0.0.1:1/v1"])


def test_any_other_client_gets_the_url_and_the_key(user, own, capsys):
    setup(["other"])
    url, secret = Client().get_status()["httpUrl"], (own / "http.key").read_text()
    printed = capsys.readouterr()
    assert printed.out == f"OPENAI_BASE_URL={url}\nOPENAI_API_KEY={secret}\n"
    assert f"base URL {url.removesuffix('/v1')}\n" in printed.err
    assert list(user.iterdir()) == []


def test_print_changes_nothing(user, own, capsys):
    before = (own / "config.toml").read_text()
    setup(["opencode", "--print"])
    assert json.loads(capsys.readouterr().out)["provider"]["cursord"]["models"]
    assert list(user.iterdir()) == [] and (own / "config.toml").read_text() == before


def test_at_a_terminal_it_asks_first(user, monkeypatch):
    at_terminal(monkeypatch, "n\n")
    with pytest.raises(CursordError, match="Nothing was changed"):
        setup(["opencode"])
    assert list(user.iterdir()) == []


@pytest.mark.parametrize("arguments", [["pi"], ["kilo", "--print"], ["other"]], ids=" ".join)
def test_it_says_whose_permissions_apply(user, capsys, arguments):
    setup(arguments)
    assert "its own permissions apply: .cursorignore and the deny lists" in capsys.readouterr().err


def test_a_broken_file_stops_it_before_anything_is_started(home):
    put(Path.home() / ".pi/agent/models.json", '{"providers": {')
    with pytest.raises(CursordError, match=r"models\.json was left as it is: line 1"):
        setup(["pi"])
    assert not home.exists()


def test_a_slip_of_the_hand_does_not_print_the_key(capsys):
    with pytest.raises(SystemExit):
        setup(["opencod"])
    assert "did you mean opencode?" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "advice"), [("aider", "not supported"), ("claude", "cursord launch claude")])
def test_a_host_with_no_entry_is_refused_and_nothing_is_started(home, capsys, name, advice):
    with pytest.raises(SystemExit):
        setup([name])
    assert advice in capsys.readouterr().err
    assert not home.exists()


def test_codex_gets_a_profile_that_keeps_its_choices_and_goes_whole(user):
    theirs = put(user / ".codex/config.toml", 'model = "gpt-6"\n')
    profile = put(user / ".codex/cursord.config.toml", '# Mine\nmodel = "gpt-5.5@fast"\n\n[tui]\ntheme = "dark"\n')
    setup(["codex"])
    config = tomllib.loads(profile.read_text())
    assert config["model"] == "gpt-5.5@fast"
    assert config["tui"] == {"theme": "dark"}
    assert config["model_providers"][config["model_provider"]]["base_url"] == Client().get_status()["httpUrl"]

    assert remove_everywhere() == [str(profile)]
    assert not profile.exists()
    assert theirs.read_text() == 'model = "gpt-6"\n'


def test_a_profile_with_dotted_keys_keeps_its_meaning(user):
    theirs = 'tools.x = 1\nmodel_providers.a.name = "a"\n[tui]\ny = 2\n[model_providers.b]\nname = "b"'
    profile = put(user / ".codex/cursord.config.toml", theirs)
    setup(["codex"])
    config = tomllib.loads(profile.read_text())
    assert config["tools"] == {"x": 1, "update_plan": {"enabled": True}}
    assert config["model_providers"].keys() == {"a", "b", "cursord"}
    assert config["web_search"] == "disabled"


def test_mimo_gets_a_provider_until_it_is_removed(user):
    path = put(user / ".config/mimocode/mimocode.jsonc", THEIRS)
    setup(["mimo"])
    assert "claude-opus-5" in JsonDocument(path.read_text()).get("provider", "cursord", "models")
    assert remove_everywhere() == [str(path)]
    assert path.read_text() == THEIRS


def test_a_port_that_would_not_last_is_refused(user, monkeypatch):
    Client().get_status()
    monkeypatch.setenv("CURSORD_HTTP_PORT", "0")
    with pytest.raises(CursordError, match="new port at every start"):
        endpoint.planned()


def test_a_list_of_providers_without_ours_and_a_missing_default_model_are_pointed_out(user, capsys):
    put(user / ".config/opencode/opencode.json", '{"enabled_providers": ["other"]}')
    setup(["opencode"])
    said = capsys.readouterr().err
    assert 'add "cursord" to enabled_providers' in said
    assert 'sets no "model"' in said


def test_an_installed_service_is_told_of_a_new_port(user, own, monkeypatch):
    setup(["other"])
    url, asked = Client().get_status()["httpUrl"], []
    (own / "config.toml").write_text(OWN_CONFIG)
    monkeypatch.setattr(endpoint, "installed_supervisor", lambda: True)
    monkeypatch.setattr(endpoint, "install_service", lambda: asked.append("install"))
    setup(["other"])
    assert asked == ["install"] and endpoint.planned()[0] == url


def test_without_a_sign_in_or_a_terminal_nothing_is_written(machine, home, stop_self_started, monkeypatch):
    monkeypatch.setenv("CURSOR_API_BASE_URL", machine[0].url)
    with pytest.raises(CursordError, match="cursord login"):
        setup(["pi"])
    assert list(Path.home().iterdir()) == [] and not (home / "config.toml").exists()


def test_an_endpoint_that_lacks_a_sign_in_says_so(machine, home, stop_self_started, monkeypatch):
    monkeypatch.setenv("CURSOR_API_BASE_URL", machine[0].url)
    monkeypatch.setattr(endpoint, "HttpConfig", lambda: HttpConfig(FIRST_PORT))
    with pytest.raises(CursordError, match="cursord login"):
        setup(["other"])
