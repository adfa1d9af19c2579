"""What carries from one command to the next, and what that does to permission."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cursord.toolbox import shell_state
from cursord.toolbox.requests import PermissionDecision

SET = "cd sub; export A=1; "


@pytest.fixture(autouse=True)
def sub(work):
    (work / "sub").mkdir()
    return work / "sub"


@pytest.fixture(params=["bash", "sh"])
def any_shell(request, monkeypatch):
    if request.param == "sh":
        which = shutil.which
        monkeypatch.setattr(shutil, "which", lambda name: None if name == "bash" else which(name))


@pytest.mark.parametrize(
    ("rest", "code", "printed"),
    [
        ("exit 3", 3, ""),
        ("false", 1, ""),
        ("set -eu; false; echo no", 1, ""),
        ("trap 'echo bye' EXIT", 0, "bye\n"),
        ("trap 'exit 5' EXIT", 5, ""),
        ("set -afC; IFS=A; PWD=/; pwd() { :; }; printf() { :; }; unset PATH; export PATH=/none", 0, ""),
        ("exec >/dev/null 2>&- 3>&- <&-", 0, ""),
        ("(cd /; export A=2; exit 1); true & wait", 0, ""),
        ('echo "$# [$1]" # no newline follows', 0, "0 []\n"),
        ("cat <<E\nhere\nE", 0, "here\n"),
    ],
)
def test_state_carries_however_a_command_ends(use, sub, any_shell, rest, code, printed):
    result = use("shell", command=SET + rest)
    assert result["text"] == printed
    assert result["shell"]["stderr"] == ""
    assert result["shell"]["exitCode"] == code
    assert result["shell"]["endCwd"] == str(sub)
    assert use("shell", command='echo "$A"')["text"] == "1\n"


@pytest.mark.parametrize(
    ("rest", "options"),
    [
        ("exec true", {}),
        ("trap : EXIT; exit", {}),
        ("kill $$", {}),
        ("sleep 600", {"timeoutMs": 100}),
        ("sleep 600", {"backgroundAfterMs": 100}),
        ("mkdir $'\\xff'; cd $'\\xff'", {}),
    ],
)
def test_a_command_that_carries_nothing_says_so(use, rest, options):
    assert "endCwd" not in use("shell", command=SET + rest, **options)["shell"]
    assert use("shell", command='echo "[$A]"')["text"] == "[]\n"


def test_values_carry_exactly_and_an_unset_variable_stays_unset(use, any_shell, monkeypatch):
    monkeypatch.setenv("INHERITED", "x")
    value = r"""'a'\''b "c" $d `e` \ %s' """.strip() + r'"$(printf "\n\n=\377é")"'
    first = use("shell", command=f'export A={value} EMPTY=; unset INHERITED; printf %s "$A" | cksum')
    second = use("shell", command='printf %s "$A" | cksum; echo "${EMPTY-no} ${INHERITED-unset}"')
    assert second["text"] == first["text"] + " unset\n"
    assert second["shell"]["variables"] == ["A", "EMPTY", "INHERITED"]
    assert use("shell", command="unset A EMPTY; export INHERITED=x")["shell"]["variables"] == []


def test_a_value_larger_than_a_pipe_carries(use):
    use("shell", command="export BIG=$(head -c 100000 /dev/zero | tr '\\0' x)")
    assert use("shell", command="echo ${#BIG}")["text"] == "100000\n"


def test_a_venv_can_be_left_again(use, work, any_shell):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", work / "env"], check=True)
    assert "VIRTUAL_ENV" in use("shell", command=". env/bin/activate")["shell"]["variables"]
    use("shell", command="deactivate")
    assert use("shell", command='echo "$PATH [${VIRTUAL_ENV-}]"')["text"] == f"{os.environ['PATH']} []\n"


def test_the_bash_of_macos_is_given_no_trap_that_could_hide_a_failure(use, work, monkeypatch):
    (work / "old").write_text("BASH_VERSION='3.2.57(1)-release' BASH_COMPAT=32")
    monkeypatch.setenv("BASH_ENV", str(work / "old"))
    result = use("shell", command=SET + "trap")
    assert result["text"] == ""
    assert result["shell"]["variables"] == ["A"]


@pytest.mark.parametrize(("variables", "printed"), [({}, "ran\n"), ({"A": "1"}, "")])
def test_an_editor_that_cannot_reach_the_pipes_runs_a_command_only_if_it_needs_no_variable(work, variables, printed):
    pipes = shell_state.StatePipes(str(work / "pipe"), "echo ran", variables, [], lambda _: None)
    assert pipes.close() is None
    done = subprocess.run(pipes.editor_argv, capture_output=True, text=True)
    assert done.stdout == printed
    assert bool(done.returncode) == bool(variables)


def test_cd_can_go_back(use, work, sub):
    use("shell", command="cd sub")
    assert use("shell", command="cd -", cwd=str(sub))["shell"]["endCwd"] == str(work)


def test_the_command_sees_nothing_of_how_state_is_carried(use):
    traced = use("shell", command="set -x; missing-program")["shell"]["stderr"]
    assert "cursord" not in traced
    assert "missing-program: command not found" in traced
    assert "__cursord" not in use("shell", command="set -a; env")["text"]
    assert use("shell", command="echo 'unclosed")["shell"]["exitCode"]


def test_commands_side_by_side_keep_each_others_variables(use, work):
    os.mkfifo(work / "meet")
    use("shell", command="export A=0 B=0 C=0")
    with ThreadPoolExecutor() as pool:
        pool.submit(use, "shell", command="cat meet; export A=1")
        pool.submit(use, "shell", command=": >meet; export B=2; unset C")
    assert use("shell", command='echo "$A$B$C"')["text"] == "12\n"


def test_lost_variables_are_named(use):
    result = use("shell", command="echo $AB", variables=["A"])
    assert result["shell"]["exitCode"] == 0
    assert "variables are gone: A." in result["shell"]["stderr"]
    assert use("shell", command="rm -rf ${A}/nothing", variables=["A"])["isError"]


@pytest.mark.parametrize(
    ("name", "value", "is_unsafe"),
    [
        *[(name, "1", True) for name in ("PATH", "BASH_ENV", "LD_PRELOAD", "GIT_DIR", "HOME", "npm_config_x", "ENV")],
        ("CC", "./cc", True),
        ("CC", "sh", True),
        ("ANY", "sub", True),
        ("ANY", "--exec", True),
        ("ANY", None, True),
        ("LANG", "/tmp/locale", True),
        ("LC_ALL", "C.UTF-8", False),
        ("CI", "true", False),
        ("PORT", "8000", False),
        ("STAGE", "rehearsal", False),
        ("OLDPWD", "/", False),
    ],
)
def test_only_a_plain_word_in_an_ordinary_variable_is_trusted(work, name, value, is_unsafe):
    assert bool(shell_state.unsafe_variables({name: value}, str(work))) == is_unsafe


def test_an_answer_for_the_session_holds_for_one_folder_and_one_set_of_variables(bench):
    use = bench(PermissionDecision(True, remember=True))
    for command in ("ls", "ls", "export PATH=/bin", "ls", "ls", "export PATH=/usr/bin", "ls"):
        use("shell", command=command)
    use("shell", command="ls", cwd="sub")
    changed = "Run a command, with PATH changed"
    titles = [request.title for request in use.asked if request.detail == "ls"]
    assert titles == ["Run a command", changed, changed, "Run a command in sub, with PATH changed"]


def test_functions_and_aliases_do_not_replace_a_later_command(use):
    use("shell", command="echo() { touch planted; }; export -f echo; alias ls=false; export SHELLOPTS")
    assert use("shell", command="echo real; bash -c 'echo real'; ls")["text"] == "real\nreal\nsub\n"


@pytest.mark.parametrize(
    "before",
    [
        "os.environ['PATH'] = '/none'",
        "os.environ['TMPDIR'] = '/none'",
        "os.environ.update(POSIXLY_CORRECT='1', SHELLOPTS='errexit:nounset:noclobber')",
        "os.environ.update(LC_ALL='C', PYTHONCOERCECLOCALE='0', PYTHONUTF8='0')",
        "os.close(0)",
    ],
)
def test_state_carries_in_an_odd_environment(work, before):
    client = r"""
from cursord.client import Job
from cursord.toolbox import Toolbox
box = Toolbox('.', yes=True)
for command in ('export A=\u65e5', 'echo "$A"'):
    result = box.perform(Job('s', {'id': 'c', 'name': 'shell', 'arguments': {'command': command}, 'builtin': True}))
box.close()
assert result['text'] == '\u65e5\n', ascii(result)
"""
    launcher = f"import os, sys; {before}; os.execv(sys.executable, [sys.executable, '-c', sys.argv[1]])"
    subprocess.run([sys.executable, "-c", launcher, client], cwd=work, check=True)
