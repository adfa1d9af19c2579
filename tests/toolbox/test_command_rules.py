import os

import pytest

from cursord.toolbox.allowed_commands import uncovered
from cursord.toolbox.denied_commands import denies
from cursord.toolbox.globs import is_within


def failing_part(patterns, command, root="/nowhere"):
    def may_enter(folder):
        return is_within(os.path.realpath(folder), str(root))

    return uncovered(patterns, command, str(root), may_enter=may_enter, may_name=lambda _: True)


def allows(patterns, command, root="/nowhere"):
    return failing_part(patterns, command, root) is None


@pytest.mark.parametrize(
    "command", ["git status", "git log", "git log -3 'a; $(b)'", "git status && git log | head 2>&1", " git  status\n"]
)
def test_plain_commands_fit_their_rules(command):
    assert allows(["git status", "git log *", "head *"], command)


@pytest.mark.parametrize(
    "tail",
    [
        *("; x", " && x", " || x", " | x", " & x", "\nx", " $(x)", " `x`", ' "$(x)"', " <(x)", " > f", " 2>f", " $X"),
        *("x", " # '\nx\n'", " \\' ; x \\'", " $'\\'' ; x '", " {a,b}", " 'open", "\rx", " 2>&1 > f", " <<E"),
    ],
)
def test_nothing_rides_on_an_allowed_command(tail):
    assert not allows(["git log *"], "git log" + tail)


@pytest.mark.parametrize("command", ["X=1 git status", "git status -s", "git", "./git status", ""])
def test_a_rule_without_a_star_is_exact(command):
    assert not allows(["git status"], command)


@pytest.mark.parametrize(
    "command", ["git push", "git push -f", "a;git push", "sh -c 'git push'", "/bin/git  'push'", "echo $(g\\it push)"]
)
def test_a_denied_command_is_found_anywhere(command):
    assert denies("git push", command)
    assert denies("git push *", command)
    assert not denies("git pull", command)


@pytest.mark.parametrize(
    ("rule", "command", "denied"),
    [
        ("git push", "git -C app --no-pager push", True),
        ("git push --force", "git push origin main --force", True),
        ("rm -rf", "rm -v build -rf", True),
        ("npm publish", "npm --workspace=a publish", True),
        ("curl * | sh", "curl example | sh", True),
        ("git push", "git stash push", False),
        ("git push", "git commit -m push", False),
        ("git push --force", "git push; npm install --force", False),
    ],
)
def test_options_do_not_hide_a_denied_command(rule, command, denied):
    assert denies(rule, command) == denied


def test_a_wildcard_in_an_allowed_path_does_not_climb_out_of_it():
    assert allows(["rm build/*"], "rm build/a")
    assert not allows(["rm build/*"], "rm build/../src/a")
    assert allows(["ls ../*"], "ls ../a")


RULES = ["git status", "git diff *", "pytest *", "find *", "sed *", "python -m pytest *"]


@pytest.mark.parametrize(
    "command",
    [
        "cd {root} && git status",
        "cd '{root}/sub'; git status",
        "cd sub && pytest && cd .. && git status",
        "pytest -q 2>&1 | tail -3",
        "pytest 2>/dev/null | grep -i -A 2 'a|b' | sort -u | head -n 20 | wc -l",
        'pytest -k "a\\.b$" >/dev/null 2>&1 && echo "it passes" || true',
        "# See what changed\ngit --no-pager diff --stat \\\n  src | cat\n",
        "CI=1 timeout 60 pytest;",
        'pytest -q; echo "exit code: $?"; echo EXIT=$?',
        "pytest -q |& tail -n 3",
        "pytest tests/a.py::test_b[utf-8]",
        "git -C {root} status && git -C sub diff --stat",
        "git status &&\n  git diff --output-indicator-new=+",
    ],
)
def test_what_models_add_to_an_allowed_command_is_allowed_too(work, command):
    (work / "sub").mkdir()
    assert failing_part(RULES, command.format(root=work), work) is None


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("git status && make", "make"),
        ("cd .. && git status", "cd .."),
        ("cd out && git status", "cd out"),
        ("cd && git status", "cd"),
        ("cd - && git status", "cd -"),
        ("false && cd sub; cd ..; git status", "false"),
        ("git status || cd sub; cd ..; git status", "cd .."),
        ("cd sub | cd .. && git status", "cd .."),
        ("git status | tail -3 .env", "tail -3 .env"),
        ("git status | grep -r key", "grep -r key"),
        ("git status | grep *", "grep *"),
        ("git status | sort -o a", "sort -o a"),
        ("git status; echo *", "echo *"),
        ("git diff 2>|head", "git diff 2>"),
        ("git diff > out; git status", "git diff > out"),
        ("git diff &>/dev/null rm a", "git diff rm a"),
        ("git diff >/dev/null.txt", "git diff >/dev/null.txt"),
        ("git diff a#;make", "git diff a#"),
        ("git diff --output=a", "git diff --output=a"),
        ("git diff '--outp' a", "git diff '--outp' a"),
        ("git diff *", "git diff *"),
        ("find . -delete", "find . -delete"),
        ("sed -ni p a", "sed -ni p a"),
        ("python -m pytest --basetemp=src", "python -m pytest --basetemp=src"),
        ("PATH=. pytest", "PATH=. pytest"),
        ("'timeout 5' pytest", "'timeout 5' pytest"),
        ("echo alone", "echo alone"),
        ("git diff a$?", "git diff a$?"),
        ('git status; echo "$?$(make)"', 'echo "$?$(make)"'),
        ("git status |& make", "make"),
        ("git diff -[-]output=a", "git diff -[-]output=a"),
        ("git diff .en[^x]", "git diff .en[^x]"),
        ("git -C .. status", "git -C .. status"),
        ("git -C out/.. status", "git -C out/.. status"),
        ("git -C sub -C ../.. status", "git -C sub -C ../.. status"),
        ("git -C o* status", "git -C o* status"),
        ("git -C sub diff --output=a", "git -C sub diff --output=a"),
    ],
)
def test_the_part_that_no_rule_allows_is_named(work, command, part):
    (work / "sub").mkdir()
    (work / "--output=a").touch()
    (work / "out").symlink_to("..")
    assert failing_part(RULES, command, work) == part


def test_a_rule_can_spell_out_an_option_that_a_wildcard_does_not_cover():
    assert allows(["sed -i *"], "sed -i s/a/b/ file")


@pytest.mark.parametrize(
    ("rule", "command", "denied"),
    [
        *(("rm -rf *", f"{start} a", True) for start in ("rm -fr", "rm -r -f", "rm -Rfv", "RM -rf", "/bin/Rm -rf")),
        ("rm -rf *", "rm a --recursive --force", True),
        ("rm -rf *", "rm -r a", False),
        ("rm -rf /", "rm -rf a b /", True),
        ("rm -rf /", "rm -rf /tmp/a", False),
        ("rm -rf ~", "rm -fr ~/", True),
        ("git push --force", "git push -uf origin", True),
        ("git push -f", "git push --force-with-lease=main", True),
        ("rm", "git commit -m 'rm a' && grep -r rm .", False),
        ("rm", "git commit -m a && xargs rm", True),
        ("rm", 'git commit -m "$(rm a)"', True),
        ("*token*", "grep my_token .", True),
        ("git branch -D", "git branch -d old", False),
        ("git * main", "git push origin main", True),
        ("find -delete", "find . -maxdepth 1 -ls", False),
        ("caf\xe9 *", "cafe\u0301 x", True),
        ("* > /dev/sd*", "cat a >/dev/sda", True),
        ("* > /dev/sd*", "cat a", False),
        (":(){ :|:& };:", "ls", False),
    ],
)
def test_a_denied_command_is_found_however_it_is_spelled(rule, command, denied):
    assert denies(rule, command) == denied
