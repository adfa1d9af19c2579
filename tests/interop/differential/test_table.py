"""The judge of the differential test can fail. These need no third-party program."""

from tests.interop.differential.table import TABLE, Difference, differences, judge, read_rows

ROW = "| `read-*: read.size`, `order` | `[1]`, `2*` | `none` | A reason |"
SIZE = Difference("read-plain: read.size", "[1]", "none")
ORDER = Difference("any: order", "23", "none")


def test_the_smallest_parts_that_differ_are_found():
    sdk = {"a": {"same": 1, "deep": [{"x": b"\r\n", "y": 1}], "member": {"error": {}}}, "only": {"z": ""}}
    cursord = {"a": {"same": 1, "deep": [{"x": b"\n", "y": 1}], "member": {"success": {}}}}
    assert list(differences(sdk, cursord)) == [
        ("a: deep.0.x", r"\r\n", r"\n"),
        ("a: member", "{error: {}}", "{success: {}}"),
        ("only: z", '""', "none"),
    ]


def test_a_row_explains_only_its_own_places_and_values():
    others = [SIZE._replace(where="edit: read.size"), SIZE._replace(sdk="1"), SIZE._replace(cursord="0")]
    assert judge([SIZE, ORDER, *others], read_rows(ROW)) == (others, [])


def test_each_pattern_of_a_row_must_still_occur():
    assert judge([SIZE], read_rows(ROW)) == ([], ["`order` in the row: A reason", "`2*` in the row: A reason"])


def test_every_row_of_the_table_is_whole():
    rows = read_rows(TABLE.read_text())
    assert rows
    assert [row for row in rows if not all(row)] == []
