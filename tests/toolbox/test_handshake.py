"""Cursor's read-then-write edit, through the simulator, the daemon, the client and the toolbox."""

import itertools

import pytest
import trio
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from cursord.channels.tools.edits import plain
from cursord.client import Client
from cursord.sim import Edit, Exec, Read, Write
from cursord.toolbox import Toolbox

WORDS = ["same", "same", "café", "\ttab ", "", "x" * 5000, "\x0c\x1c", "}"]
ENDINGS = [["\n"], ["\r\n"], ["\n", "\r\n", "\r"]]


@pytest.fixture
async def play(sim, daemon, work):
    """A blocking function that has the model take some steps, and returns the results that it saw."""
    sessions = itertools.count()

    def play(*steps, after=lambda job: None):
        def perform(job):
            result = box.perform(job)
            after(job)
            return result

        def model(prompt):
            seen[:] = prompt.results
            step = steps[len(seen)] if len(seen) < len(steps) else "Done."
            return step(seen[-1]) if callable(step) else step

        box, seen, sim.model = Toolbox(str(work), yes=True), [], model
        request = {"session": f"s{next(sessions)}", "text": "Go.", "cwd": str(work), **box.offer()}
        with Client(autostart=False).start(request, perform) as turn:
            assert turn.wait() == "Done."
        return seen

    return play


@st.composite
def edits(draw):
    encoding, endings = draw(st.sampled_from(["utf-8", "utf-8-sig", "latin-1"])), draw(st.sampled_from(ENDINGS))
    lines = st.tuples(st.sampled_from(WORDS), st.sampled_from(endings)).map("".join)
    stretch = st.lists(lines, max_size=8).map("".join)
    head, kept, tail = draw(stretch), draw(stretch), draw(stretch) + draw(st.sampled_from(WORDS))
    old, new = f"<é{kept}>", f"[{draw(stretch)}{draw(st.sampled_from([kept, '€', 'ï']))}]"
    return encoding, head, old, new.replace("\r", ""), tail


@pytest.mark.slow
async def test_random_files_end_as_intended_or_untouched(play, work):
    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(edits())
    @example(("utf-8", "", "<é>", "[one\ntwo]", "same\r\r\nsame\r\nsame"))
    @example(("utf-8", "", "<ésame\r\r\n>", "[same\n]", "same"))
    def check(edit):
        encoding, head, old, new, tail = edit
        (work / "a").write_bytes((head + old + tail).encode(encoding))
        _, result = play(Read("a"), Edit("a", plain(old), new))
        unmatched = "\r\r\n" in old  # It is read as CRLF, and the service looks for the old text with LF.
        assert result.is_error == (unmatched or (encoding == "latin-1" and "€" in new)), result.text
        saved = (work / "a").read_bytes()
        if result.is_error:
            assert saved == (head + old + tail).encode(encoding)
        else:
            assert saved.startswith(head.encode(encoding))
            assert saved.decode(encoding).endswith(tail.partition("\n")[2])
            assert plain(saved.decode(encoding)) == plain(head) + new + plain(tail)

    await trio.to_thread.run_sync(check)


@pytest.mark.parametrize("size", [pytest.param(200_000, id="f19_f20_200_kb"), pytest.param(50_000_000, id="50_mb")])
@pytest.mark.slow
async def test_one_line_of_a_large_file(play, work, size):
    half = "the same line of a log, with é in it\r\n".encode() * (size // 78)
    (work / "a").write_bytes(half + b"old\r\n" + half + b"end")
    (result,) = await trio.to_thread.run_sync(play, Edit("a", "old", "new"))
    assert not result.is_error, result.text
    intact = (work / "a").read_bytes() == half + b"new\r\n" + half + b"end"
    assert intact


async def test_f21_a_partial_read_says_so_and_cannot_be_written_back(play, work):
    (work / "a").write_text("a line\n" * 100_000)
    read, write = await trio.to_thread.run_sync(play, Read("a"), lambda read: Write("a", read.text))
    assert "100000 lines and 700000 bytes" in read.text
    assert write.is_error
    assert (work / "a").stat().st_size == 700_000


async def test_f22_an_edit_with_no_old_text_is_refused(play, work):
    (work / "a").write_text("one\ntwo\n")
    edit = Exec("pi_edit_args", {"path": "a", "edits": [{"newText": "three"}]})
    (result,) = await trio.to_thread.run_sync(play, edit)
    assert "old text" in result.text
    assert (work / "a").read_text() == "one\ntwo\n"


@pytest.mark.parametrize("before", [None, "one\n" + "two\n" * 9])
async def test_the_users_change_between_the_read_and_the_write_is_kept(play, work, before):
    def save(job):
        if job.call["name"] == "read":
            (work / "a").write_text(f"{before}mine\n")

    if before:
        (work / "a").write_text(before)
    (result,) = await trio.to_thread.run_sync(lambda: play(Write("a", "ONE\n" + "two\n" * 9), after=save))
    assert result.is_error == (before is None)
    assert (work / "a").read_text() == f"{before}mine\n".replace("one\ntwo", "ONE\ntwo")


async def test_the_users_change_since_the_models_own_read_is_kept(play, work):
    def save_then_write(_):
        (work / "a").write_text("one\nmine\n")
        return Write("a", "ONE\n")

    (work / "a").write_text("one\n")
    steps = Read("a"), save_then_write, Read("a"), lambda read: Write("a", read.text.replace("one", "ONE"))
    results = await trio.to_thread.run_sync(play, *steps)
    assert [result.is_error for result in results] == [False, True, False, False]
    assert (work / "a").read_text() == "ONE\nmine\n"
