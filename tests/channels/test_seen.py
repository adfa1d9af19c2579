"""Which changes the model may make, given what it has seen."""

import pytest

from cursord.channels.tools.seen import CHANGED, LONGEST_WRITE, UNREAD, Seen


def function(name, value=1):
    return f"function {name}() {{\n  return {value};\n}}\n\n"


F, G, H, MINE = map(function, ["f", "g", "h", "mine"])
NOTES = "".join(f"note {number}\n" for number in range(100))


def judge(record, before, after, output="", may_be_edit=True):
    return record.objection(before, after, Seen().after_output(output), may_be_edit=may_be_edit)


USERS_CHANGES = {
    "adds a function": F + G + H + MINE,
    "adds a line that is there already": F + G.replace("}", "  return 1;\n}") + H,
    "adds a blank line": F + G + "\n" + H,
    "changes a value": F + function("g", 9) + H,
    "deletes a function": F + H,
    "deletes the end": F + G,
    "deletes a brace": F + G.replace("}", "") + H,
    "moves a function": F + H + G,
    "formats": (F + G + H).replace("  ", "\t"),
}


@pytest.mark.parametrize("current", USERS_CHANGES.values(), ids=USERS_CHANGES)
def test_a_whole_write_may_not_undo_a_change_but_an_edit_beside_it_applies(current):
    record = Seen().after_reading(F + G + H, whole=True)
    assert judge(record, current, function("first") + G + H) == CHANGED
    edited = current.replace(" f(", " first(")
    assert not judge(record, current, edited)
    record = record.after_writing(current, edited)
    assert judge(record, edited, function("start") + G + H) == CHANGED
    assert not judge(record.after_reading(edited, whole=True), edited, F + G + H)


def test_a_line_that_the_user_changed_may_be_replaced_once_any_tool_has_shown_it():
    record = Seen().after_reading("a = 1\nb = 2\n", whole=True)
    before, after = "a = 1\nb = 9\n", "a = 1\nb = 3\n"
    assert judge(record, before, after) == CHANGED
    assert not judge(record, before, after, output="b = 9\r\n")
    assert not judge(record.after_reading("b = 9\n", whole=False), before, after)


def test_an_edit_within_a_line_applies_after_a_tool_has_rewritten_every_line():
    record = Seen().after_reading("a = 1\nb = 2\n", whole=True)
    current = "a: int = 1\nb: int = 2\n"
    assert not judge(record, current, current.replace("2", "3"))
    assert judge(record, current, "a = 1\nb = 3\n") == CHANGED


def test_a_line_that_the_model_removed_and_the_user_put_back_is_the_users():
    record = Seen().after_reading(F + G, whole=True).after_writing(F + G, F)
    assert judge(record, F + G, function("first")) == CHANGED


@pytest.mark.parametrize(
    ("before", "after", "objection"),
    [
        (NOTES, NOTES.replace("note 7\nnote 8\n", "gone\n"), ""),
        (NOTES, NOTES + "more\n", ""),
        ("one\ntwo\nthree\n", "1\n2\nthree\n", ""),
        ("old\n", "new\n", ""),
        (NOTES.replace("\n", " "), NOTES.replace("\n", " ").replace("50", "fifty"), ""),
        ("x" * 2 * LONGEST_WRITE + "\nold\n", "x" * 2 * LONGEST_WRITE + "\nnew\n", ""),
        (NOTES, "note 0\nnew\nnote 99\n", UNREAD),
        (NOTES, "", UNREAD),
        (NOTES.replace("\n", " "), "new", UNREAD),
        ("precious\n", "plans\n", UNREAD),
        ("precious\nnotes\n", "plans\n", UNREAD),
        ("#!/bin/sh\nmake\nmake install\n", "#!/bin/sh\nninja\n", UNREAD),
    ],
    ids=range(12),
)
def test_in_an_unread_file_only_what_looks_like_a_targeted_edit_applies(before, after, objection):
    assert judge(Seen(), before, after) == objection


def test_a_write_that_is_known_to_be_whole_replaces_no_unread_line():
    assert judge(Seen(), "old\n", "new\n", may_be_edit=False) == UNREAD


def test_an_edit_does_not_count_as_reading_the_rest():
    edited = NOTES.replace("note 0", "first")
    assert judge(Seen().after_writing(NOTES, edited), edited, "first\n") == UNREAD
