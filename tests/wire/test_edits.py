from hypothesis import given
from hypothesis import strategies as st

from cursord.wire.edits import occurs_once, replacement

texts = st.lists(st.sampled_from(["a", "b", "\n", "\r\n", "a\n", "é"]), max_size=40).map("".join)


@given(texts.filter(bool), texts)
def test_the_replacement_is_unique_and_gives_the_new_text(before, after):
    old, new = replacement(before, after)
    assert old and occurs_once(old, before)
    assert before.replace(old, new) == after


def test_one_changed_line_of_a_large_file_gives_a_small_edit():
    before = "".join(f"line {number}\r\n" for number in range(200_000))
    old, new = replacement(before, before.replace("line 199000\r", "line X\r"))
    assert (old, new) == ("line 199000\r\n", "line X\r\n")


def test_overlapping_occurrences_are_not_unique():
    assert not occurs_once("a\na\n", "a\na\na\n")
