"""The parts of `cursord chat` that need no terminal: folding, steering, and finding the files that `@` names."""

import asyncio
import itertools
import queue
import threading
from unittest import mock

import pytest

from cursord.api.errors import Code, CursordError
from cursord.cli.chat import live
from cursord.cli.chat.folding import END_CHARACTERS, Fold
from cursord.cli.chat.input_line import exit_between_tasks
from cursord.cli.chat.mentions import FileIndex, mentioned, read_mentioned
from cursord.config.tools import PermissionsConfig
from cursord.toolbox.permissions import Permissions
from tests.support.projects import write


def permissions_in(folder):
    return Permissions(str(folder), PermissionsConfig(), yes=True, ask=None)


def numbered(first, last):
    return "".join(f"{number}\n" for number in range(first, last + 1))


@pytest.mark.parametrize("step", [1, 7, 10_000])
@pytest.mark.parametrize(
    ("text", "head", "left_out", "tail"),
    [
        (numbered(1, 15), numbered(1, 5), 0, numbered(6, 15)),
        (numbered(1, 100), numbered(1, 5), 90, numbered(96, 100)),
        ("a\n" + "b" * 3000 + "\n", "a\n", 1, "b" * END_CHARACTERS + "\n"),
    ],
    ids=["short", "many lines", "a long line"],
)
def test_a_fold_shows_both_ends_and_keeps_it_all(text, head, left_out, tail, step):
    fold = Fold()
    assert "".join(fold.feed(text[start : start + step]) for start in range(0, len(text), step)) == head
    assert fold.finish() == (left_out, tail[:-1])
    assert fold.text == text


def test_only_a_word_that_names_a_file_is_a_mention(tmp_path):
    write(tmp_path, {"a.py": "", "my b.md": "", "c": "", "src/d": ""})
    assert list(mentioned('(@a.py), @"my b.md" me@c @. @/ @property', str(tmp_path))) == ["a.py", "my b.md"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (r"@Shot\ \(1\).png too", "Shot (1).png"),
        ("@'Shot (1).png' too", "Shot (1).png"),
        ("@a.py:12", "a.py"),
        ("@a.py:3-9,", "a.py"),
        ("@a.py#L3-L9", "a.py"),
        ("@a.py's test", "a.py"),
        ("in @src.", "src"),
        ("@src/", "src/"),
    ],
)
def test_a_mention_is_found_as_people_type_drop_or_paste_it(tmp_path, typed, name):
    write(tmp_path, {"a.py": "", "Shot (1).png": "", "src/d": ""})
    assert list(mentioned(typed, str(tmp_path))) == [name]


def test_a_folder_is_attached_as_the_names_of_its_files_without_the_ignored_and_the_denied(tmp_path):
    files = dict.fromkeys(["src/a/deep.py", "src/z.py", "src/hid/x", "src/out.log"], "")
    write(tmp_path, {**files, "src/.gitignore": "*.log", ".cursorignore": "hid/"})
    listing = read_mentioned(str(tmp_path / "src"), permissions_in(tmp_path))
    assert listing.decode().splitlines()[1:] == [".gitignore", "z.py", "a/deep.py"]
    with pytest.raises(ValueError, match="cursorignore"):
        read_mentioned(str(tmp_path / "src/hid"), permissions_in(tmp_path))


def test_the_best_match_comes_first_and_what_is_ignored_or_protected_never(tmp_path):
    names = ["a/b/user.py", "users/x.py", "abuser.py", "u/s/e/r.py", "other.py", "user.key", "out/user", "hid/user"]
    write(tmp_path, {**dict.fromkeys(names, ""), ".gitignore": "out/", ".cursorignore": "hid/"})
    index = FileIndex(lambda: permissions_in(tmp_path))
    assert list(itertools.islice(index.search("User"), 9)) == names[:4]


def test_a_text_too_long_to_attach_is_refused(tmp_path):
    write(tmp_path, {"big": "x" * (2 << 20)})
    with pytest.raises(ValueError, match="over 1 MiB"):
        read_mentioned(str(tmp_path / "big"), permissions_in(tmp_path))


@pytest.mark.parametrize("turn_ends", [False, True])
def test_quick_messages_keep_their_order(monkeypatch, turn_ends):
    arrived = queue.SimpleQueue()
    both_typed = threading.Event()

    def steer(text):
        if text == "one":
            both_typed.wait()
        if turn_ends:
            raise CursordError(Code.NO_TURN, "It is over.")
        arrived.put(text)

    monkeypatch.setattr(live, "ChatScreen", mock.Mock())
    monkeypatch.setattr(live, "Conversation", lambda *_: mock.Mock(steer=steer))
    monkeypatch.setattr(live.slash_commands, "handle_typed", lambda _, text: arrived.put(text))
    chat = live.LiveChat(mock.Mock(), mock.Mock())
    chat.ready()
    chat._turn = mock.Mock()
    chat.submit("one")
    if turn_ends:
        chat._turn = None
    chat.submit("two")
    both_typed.set()

    assert [arrived.get(timeout=30), arrived.get(timeout=30)] == ["one", "two"]


def test_a_signal_ends_the_input_loop_only_between_its_tasks():
    steps = []

    async def signalled():
        exit_between_tasks(143)
        steps.append("went on to its next wait")
        await asyncio.Event().wait()

    with pytest.raises(SystemExit) as ended:
        asyncio.run(signalled())
    assert ended.value.code == 143
    assert steps == ["went on to its next wait"]
