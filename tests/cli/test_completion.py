"""Tab completion, in the real shells."""

import os
import sys
from pathlib import Path

import pytest

from cursord.__main__ import COMMANDS, _dispatch
from cursord.cli.completion import _parser_of
from tests.support.interop import loopback_only

SHELLS = {
    "bash": (["bash", "--norc"], 'eval "$(cursord completion bash)"'),
    "zsh": (["zsh", "-f"], 'autoload -U compinit; compinit -u; eval "$(cursord completion zsh)"'),
    "fish": (["fish", "--no-config"], "set fish_autosuggestion_enabled 0; cursord completion fish | source"),
}


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_gives_up_its_parser_and_does_nothing(command, home, capsys):
    assert _parser_of(command, _dispatch).prog == f"cursord {command}"
    assert not home.exists() and not capsys.readouterr().out


@loopback_only
@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_sessions_and_models(stage, tmux, monkeypatch, shell):
    stage.client.ask("hello", session="fix-the-parser").wait()
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    command, set_up = SHELLS[shell]
    tmux.start(command, stage.workspace, width=200)
    tmux.enter(f"{set_up}; echo rea''dy")
    tmux.expect("ready")
    for typed, completed in [
        ("cursord sess", "cursord sessions"),
        ("cursord run --fail", "cursord run --fail-on-refusal"),
        ("cursord run go -s fix", "cursord run go -s fix-the-parser"),
        ("cursord sessions show fix", "cursord sessions show fix-the-parser"),
        ("cursord chat --model claude-op", "cursord chat --model claude-opus-"),
    ]:
        tmux.type(f"{typed}\t")
        tmux.expect(completed)
        tmux.press("C-u")
