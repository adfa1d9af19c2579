import base64

import pytest

from cursord.gateway.host import HostResult
from tests.gateway.hosts.requests import CATALOGUES, GPT, host, numbered, perform

WHOLE = {"path": "/w/f", "whole": True}
CAPPED = "Output capped at 50 KB. Showing lines 1-2. Use offset=3 to continue."
REPEATED = "[You have received this identical output 3 times. Re-reading will not change it.]"
ELIDED = "[Showing lines 1-2 and 9-9 of 9; 6 middle lines (99KB) elided. Use :10 to continue. Read artifact://4]"
PAGES = {
    "opencode": [
        numbered(["a", "7: b"], CAPPED) + "\n\n<system-reminder>\n3: rules\n</system-reminder>",
        numbered(["", "</content>"], "End of file - total 4 lines", first=3),
    ],
    "pi": ["a\n7: b\n\n[Showing lines 1-2 of 5 (50.0KB limit). Use offset=3 to continue.]", "\n</content>\n"],
    "omp": [f"a\n7: b\n[…6ln elided…]\nz\n\n{ELIDED}", f"\n</content>\n\n\n{REPEATED}"],
}
MISSING = {
    "opencode": "File not found: /w/f",
    "pi": "ENOENT: no such file, access '/w/f'",
    "omp": "Path '/w/f' not found",
}
WROTE = {
    "opencode": "Wrote file successfully.",
    "pi": "Successfully wrote to f",
    "omp": "Successfully wrote 1 bytes to f",
}


@pytest.mark.parametrize("name", PAGES)
def test_f19_f20_a_whole_read_is_paged_and_bare(name):
    reply, calls = perform(host(name), "read", WHOLE, *PAGES[name])
    assert reply == {"text": "a\n7: b\n\n</content>\n", "file": {"totalLines": 4}}
    assert calls[1].arguments.get("offset") == 3 or calls[1].arguments["path"] == "/w/f:raw:3-6"
    assert not any(call.changes for call in calls)


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("opencode", [numbered(["x"], "Showing lines 3-3 of 900. Use offset=4 to continue.", first=3)]),
        ("omp", ["x\n\n[Showing lines 3-3 of 901. Use :4 to continue]", ""]),
    ],
)
def test_f21_a_cut_read_is_partial_and_has_the_true_length(name, results):
    reply, _ = perform(host(name), "read", {"path": "/w/f"}, PAGES[name][0], *results)
    assert reply == {"text": "a\n7: b\n", "file": {"totalLines": 900, "partial": True}}


def test_a_range_that_was_delivered_in_full_is_not_partial():
    shown = "b\r\nc\r\n\n[7 more lines in file. Use offset=4 to continue.]"
    reply, [call] = perform(host("pi"), "read", {"path": "/w/f", "offset": 2.0, "limit": 2.0}, shown)
    assert reply == {"text": "b\r\nc\r\n", "file": {"totalLines": 10, "partial": False, "noFinalNewline": True}}
    assert repr(call.arguments) == "{'path': '/w/f', 'offset': 2, 'limit': 2}"


def test_a_file_may_end_in_what_looks_like_a_footer():
    text = "a\n\n[Showing lines 1-2000 of 5000. Use offset=2001 to continue.]"
    assert perform(host("pi"), "read", WHOLE, text)[0]["text"] == text


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("opencode", [numbered(["y... (line truncated to 2000 chars)"], "End of file - total 1 lines")]),
        ("opencode", [numbered(["caf\ufffd"], "End of file - total 1 lines")]),
        ("opencode", [numbered(["a"], "End of file - total 2 lines")]),
        ("opencode", ["<file>\n00001| a\n</file>"]),
        ("opencode", [PAGES["opencode"][0], "[Old tool result content cleared]"]),
        ("pi", ["[Line 1 is 68.4KB, exceeds 50.0KB limit. Use bash.]"]),
        ("pi", ["a\r\nb\n"]),
        ("pi", ["EACCES: permission denied, access '/w/f'"]),
        ("pi", ["No result provided"]),
        ("omp", ["a\n[…49524B elided…]\ny\n\n[Showing head and tail bytes of 4 lines; 48.4KB elided. Read more]"]),
        ("omp", ["", "[Cannot read binary file 'f' (200B); not valid UTF-8 text.]"]),
        ("omp", [".\n  - x.py  14B       just now"]),
        ("omp", ["[Superseded by a newer read of this file]"]),
    ],
)
def test_what_is_not_the_exact_file_is_never_given_for_an_edit(name, results):
    reply, _ = perform(host(name), "read", WHOLE, *results)
    assert reply["isError"] and reply["cause"] != "NOT_FOUND"


def test_paging_has_an_end():
    page = "x" * 600_000 + "\n\n[Showing lines {0}-{0} of 9. Use offset={1} to continue.]"
    reply, _ = perform(host("pi"), "read", WHOLE, page.format(1, 2), page.format(2, 3))
    assert "over 1 MiB. Use the host's own edit tool" in reply["text"]


@pytest.mark.parametrize("name", CATALOGUES)
def test_an_image_is_passed_on(name):
    images = [{"mimeType": "image/png", "data": "AA=="}]
    reply, [call] = perform(host(name), "read", {"path": "/w/i.png"}, HostResult("Read an image", images))
    assert reply == {"images": images} and "/w/i.png" in call.arguments.values()


@pytest.mark.parametrize("name", PAGES)
def test_a_file_is_created_only_while_it_is_absent(name):
    arguments = {"path": "/w/f", "content": "x", "create": True}
    reply, calls = perform(host(name), "write", arguments, MISSING[name], WROTE[name])
    assert reply == {} and calls[1].arguments["content"] == "x" and calls[1].changes
    assert "exists already" in perform(host(name), "write", arguments, PAGES[name][0])[0]["text"]


@pytest.mark.parametrize("content", [f"a\n({CAPPED})", "y... (line truncated to 2000 chars)\n", *PAGES["pi"][:1]])
def test_f21_a_shortened_read_is_not_written_back(content):
    assert perform(host("opencode"), "write", {"path": "/w/f", "content": content})[0]["cause"] == "REFUSED"


@pytest.mark.parametrize(
    ("name", "success", "arguments"),
    [
        ("opencode", "Edit applied successfully.", {"filePath": "/w/f", "oldString": "a\n", "newString": "b\n"}),
        ("pi", "Successfully replaced 1 block(s)", {"path": "/w/f", "edits": [{"oldText": "a\n", "newText": "b\n"}]}),
        ("omp", "[f]\n1:b", {"i": "edit", "path": "/w/f", "old_string": "a\n", "new_string": "b\n"}),
    ],
)
def test_an_edit_is_targeted_and_succeeds_only_on_the_hosts_word(name, success, arguments):
    agent = host(name, grep=None)
    edit = {"path": "/w/f", "oldText": "\ufeffa\n", "newText": "\ufeffb\n"}
    assert perform(agent, "edit", edit, success) == ({}, [("edit", arguments, True)])
    assert "Could not find" in perform(agent, "edit", edit, "Could not find it")[0]["text"]
    assert perform(agent, "edit", edit, "The user rejected permission to use this")[0]["cause"] == "REFUSED"
    assert perform(agent, "edit", edit, "[Tool execution was interrupted]")[0]["cause"] == "UNKNOWN"


def test_f22_an_edit_without_old_text_reaches_no_host():
    assert perform(host("opencode"), "edit", {"path": "/w/f", "newText": "x"})[0]["cause"] == "REFUSED"


PATCHED = "Success. Updated the following files:\nM f"
TWO_LINES = "Found 2 matches\n/w/f:\n  Line 1: a\r\n\n  Line 2: b\r\n"
EDIT = {"path": "/w/f", "oldText": "a\n\n", "newText": "*** End Patch\n"}


@pytest.mark.parametrize(("searches", "end"), [(["No files found"], "\n"), ([TWO_LINES, "No files found"], "\r\n")])
def test_a_patch_carries_the_files_line_endings(searches, end):
    reply, calls = perform(host("opencode", **GPT), "edit", EDIT, *searches, PATCHED)
    body = f"-a{end}-{end}+*** End Patch{end}"
    assert calls[-1].arguments["patchText"] == f"*** Begin Patch\n*** Update File: /w/f\n@@\n{body}*** End Patch"
    assert reply == {}


@pytest.mark.parametrize("tools", [GPT, {}], ids=["patch", "edit"])
def test_a_file_with_mixed_line_endings_is_not_changed(tools):
    assert "mixed" in perform(host("opencode", **tools), "edit", EDIT, TWO_LINES, TWO_LINES)[0]["text"]


def test_an_edit_goes_ahead_where_searching_is_forbidden():
    results = ("The user has specified a rule", "Edit applied successfully.")
    assert perform(host("opencode"), "edit", EDIT, *results)[0] == {}


def test_a_file_whose_last_line_a_patch_would_drop_is_not_patched():
    page = numbered(["a", ""], "End of file - total 2 lines")
    assert "blank line" in perform(host("opencode", **GPT), "read", {"path": "/w/f", "whole": True}, page)[0]["text"]


def test_a_path_cannot_add_to_a_patch():
    reply, _ = perform(host("opencode", **GPT), "delete", {"path": "/w/f\n*** Delete File: /w/g"})
    assert reply["cause"] == "REFUSED"


def test_a_delete_is_a_quoted_command():
    reply, [call] = perform(host("opencode"), "delete", {"path": "/w/$(x) 'f"}, "(no output)")
    assert reply == {}
    assert call.arguments["command"] == """rm -- '/w/$(x) '"'"'f'"""
    assert perform(host("opencode"), "delete", {"path": "/w/f"}, "rm: No such file")[0]["cause"] == "NOT_FOUND"


def test_an_image_is_saved_as_text_and_decoded():
    data = base64.b64encode(b"\0png").decode()
    reply, (write, shell) = perform(host("pi"), "write", {"path": "/w/i", "data": data}, WROTE["pi"], "(no output)")
    assert reply == {} and write.arguments == {"path": "/w/i.cursord-base64", "content": f"{data}\n"}
    assert shell.arguments["command"] == "base64 -d < /w/i.cursord-base64 > /w/i && rm -- /w/i.cursord-base64"
