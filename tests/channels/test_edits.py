import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cursord.channels.tools.edits import occurs_once, plain, replacement, restore

texts = st.lists(st.sampled_from(["a", "b", "\n", "\r\n", "a\n", "é"]), max_size=40).map("".join)


@given(texts.filter(bool), texts)
def test_the_replacement_is_unique_and_gives_the_new_text(before, after):
    old, new = replacement(before, after)
    assert old and occurs_once(old, before)
    assert before.replace(old, new) == after


def test_one_changed_line_of_a_large_file_gives_a_small_edit():
    before = "".join(f"line {number}\r\n" for number in range(200_000))
    old, new = replacement(before, before.replace("line 199000\r", "line X\r"))
    assert old == "line 199000\r\n"
    assert new == "line X\r\n"


def test_overlapping_occurrences_are_not_unique():
    assert not occurs_once("a\na\n", "a\na\na\n")


@given(st.sampled_from(["", "\ufeff"]), texts, texts.map(plain))
def test_restoring_changes_only_what_the_model_cannot_see(bom, original, edited):
    assert restore(bom + original, plain(original)) == bom + original
    assert plain(restore(bom + original, edited)) == edited


@given(st.lists(st.sampled_from(["a", "b", "\n", "\r\n", "\r"]), max_size=12).map("".join), st.data())
def test_an_insertion_loses_no_carriage_return(original, data):
    seen = plain(original)
    place = data.draw(st.integers(0, len(seen)))
    assume(not seen[:place].endswith("\r"))
    edited = seen[:place] + "[one\ntwo]" + seen[place:]
    assert plain(restore(original, edited)) == edited


@given(texts.map(plain).filter(lambda text: "\n" in text), texts.map(plain))
def test_a_crlf_file_stays_one(original, edited):
    assert restore(original.replace("\n", "\r\n"), edited) == edited.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("original", "edited", "expected"),
    [
        ("a\r\nb\nc\r\nd\n", "A\nb\nc\nD\n", "A\r\nb\nc\r\nD\n"),
        ("a\n\r\nb\n\nc\r\n", "x\ny\nz\n\nb\n\nC\n", "x\ny\r\nz\n\r\nb\n\nC\r\n"),
        ("a\r\nb\nc\r\n", "c\nb\na\n", "c\r\nb\na\r\n"),
        ("a\r\nb", "a\nb\nc", "a\r\nb\r\nc"),
        ("a\r\r\nb\r\n", "a\r\nB\r\n", "a\r\r\nB\r\n"),
        ("a b\r\r\nc\r\r\n", "A\r\nb\r\nc\r\n", "A\r\r\nb\r\r\nc\r\r\n"),
    ],
)
def test_untouched_lines_keep_their_own_endings(original, edited, expected):
    assert restore(original, edited) == expected
