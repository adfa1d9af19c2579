"""Cursor's native tools through the real OpenCode 2 and MiMo, on files that a host's tools tend to damage."""

from dataclasses import replace

import pytest

from cursord.sim import Delete, Edit, Glob, Grep, Ls, Read, Write
from tests.interop.offline import ALL_HOSTS
from tests.interop.test_hosts import BIG, PNG
from tests.interop.test_launched_hosts import user  # noqa: F401
from tests.support.interop import loopback_only

FILES = {
    "big": BIG + b"old\r\n",
    "blank_lines": b"old\n\n\n",
    "byte_order_mark": b"\xef\xbb\xbfold\nb\n",
    "mixed": b"old\r\nb\nc\r\n",
    "trailing_blanks": b"old b  \nc\n",
    "unended": b"a\nold",
    "unended_crlf": b"a\r\nold",
}
pytestmark = pytest.mark.timeout(900)
each_host = pytest.mark.parametrize("user", ["opencode2", *["mimo"] * ALL_HOSTS], indirect=True)


@loopback_only
@each_host
def test_an_edit_changes_its_own_bytes_or_none(user):  # noqa: F811
    for name, data in FILES.items():
        (user.project / name).write_bytes(data)
    user.script({"Tidy": [*(Edit(name, "old", "new") for name in FILES), "Done."]})

    user.say("Tidy")

    refused = {name for name, result in zip(FILES, user.runs[0].results, strict=True) if result.is_error}
    assert refused == ({"mixed", "byte_order_mark"} if user.host.name == "mimo" else {"mixed"})
    for name, data in FILES.items():
        assert (user.project / name).read_bytes() == (data if name in refused else data.replace(b"old", b"new")), name


@loopback_only
@each_host
def test_the_other_tools_and_a_change_of_mode_stay_in_one_conversation(user):  # noqa: F811
    (user.project / "dot.png").write_bytes(PNG)
    looks = [Grep("nowhere", "."), Grep("her.n", "."), Glob("*.txt"), Ls("."), Read("dot.png")]
    user.script({"Look": [*looks, Write("new/a", "fresh \n"), Delete("notes.txt"), "Done."], "Think": "Thought."})

    user.say("Look")
    for agent in ("plan", "build"):
        user.host = replace(user.host, resume=f"-c --agent {agent}")
        assert "Thought." in user.say("Think", again=True)

    results = user.runs[0].results
    nothing, found, named, listed, image, *_ = results
    assert not any(result.is_error for result in results)
    assert nothing.text == ""
    assert "heron" in found.text
    assert "notes.txt" in named.text
    assert "dot.png" in listed.text
    assert image.images
    assert (user.project / "new/a").read_text() == "fresh \n"
    assert not (user.project / "notes.txt").exists()
    assert user.paths_taken() == ["start", "continue", "continue"]
