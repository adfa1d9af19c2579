"""Changes as a unified diff in git's form, which `git apply` and `patch -p1` read."""

import base64
import os
import re
import string
import zlib
from collections.abc import Iterator
from pathlib import Path

from cursord.toolbox.diffs import MATCHED_LINES, unified_diff
from cursord.toolbox.undo import merging
from cursord.toolbox.undo.changesets import Contents
from cursord.toolbox.undo.versions import Change, Version, blob_id, is_folder

NO_BLOB = "0" * 40
BINARY_LINE_BYTES = 52
_ESCAPES = {"\t": "\\t", "\n": "\\n", '"': '\\"', "\\": "\\\\"}


def patches(chains: dict[str, list[Change]], contents: Contents, folder: str, *, to_apply: bool) -> Iterator[bytes]:
    """One for each file, with its path relative to `folder`. One `to_apply` also holds the bytes of a binary file."""
    for path, chain in chains.items():
        name = os.path.relpath(path, folder)
        for change in _joined(chain, contents):
            before, after = (None if is_folder(version) else version for version in (change.before, change.after))
            if before and after and before.kind != after.kind:
                yield _patch(name, before, None, contents, to_apply) + _patch(name, None, after, contents, to_apply)
            elif before != after:
                yield _patch(name, before, after, contents, to_apply)


def _joined(chain: list[Change], contents: Contents) -> list[Change]:
    """One change, with what others did between the parts on both of its sides. If that overlaps, the parts."""
    last = chain[-1]
    before = last.before
    try:
        for change in reversed(chain[:-1]):
            before = merging.apply(change.reversed(), before, contents)
    except merging.Overlap:
        return chain
    return [Change(last.path, before, last.after)]


def _patch(name: str, before: Version | None, after: Version | None, contents: Contents, to_apply: bool) -> bytes:
    old_name = _quoted(f"a/{name}")
    new_name = _quoted(f"b/{name}")
    lines = [f"diff --git {old_name} {new_name}\n"]
    if before and after and before.mode != after.mode:
        lines += [f"old mode {_mode(before)}\n", f"new mode {_mode(after)}\n"]
    if after and not before:
        lines.append(f"new file mode {_mode(after)}\n")
        old_name = "/dev/null"
    if before and not after:
        lines.append(f"deleted file mode {_mode(before)}\n")
        new_name = "/dev/null"
    old, new = (contents.read(version.digest) if version else b"" for version in (before, after))
    is_binary = old != new and b"\0" in old + new
    if is_binary and to_apply:
        ids = f"{blob_id(old) if before else NO_BLOB}..{blob_id(new) if after else NO_BLOB}"
        lines += [f"index {ids}\n", "GIT binary patch\n", *_literal(new), *_literal(old)]
    elif is_binary:
        lines.append(f"Binary files {old_name} and {new_name} differ\n")
    elif old != new:
        end = "\t\n" if " " in name else "\n"  # The tab tells `patch` where the name ends.
        lines += [f"--- {old_name}{end}", f"+++ {new_name}{end}", _hunks(old, new, contents.folder)]
    return "".join(lines).encode(errors="surrogateescape")


def _hunks(old: bytes, new: bytes, scratch: Path) -> str:
    """Git finds the changes in a long file too, but costs a process."""
    is_long = old and new and max(old.count(b"\n"), new.count(b"\n")) > MATCHED_LINES
    ran = merging.git_on(scratch, {"old": old, "new": new}, "diff", "--no-index", "--text") if is_long else None
    if ran and b"\n@@" in ran.stdout:
        return _text(ran.stdout[ran.stdout.index(b"\n@@") + 1 :])
    return unified_diff(_text(old), _text(new))


def _literal(data: bytes) -> Iterator[str]:
    """A whole file as git's binary hunk. A letter at the start of each line says how many bytes the line holds."""
    lengths = string.ascii_uppercase + string.ascii_lowercase
    packed = zlib.compress(data)
    yield f"literal {len(data)}\n"
    for start in range(0, len(packed), BINARY_LINE_BYTES):
        piece = packed[start : start + BINARY_LINE_BYTES]
        yield f"{lengths[len(piece) - 1]}{base64.b85encode(piece, pad=True).decode()}\n"
    yield "\n"


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _mode(version: Version) -> str:
    return "120000" if version.kind == "link" else f"{0o100000 | version.mode:o}"


def _quoted(name: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return _ESCAPES.get(found[0]) or "".join(f"\\{byte:03o}" for byte in os.fsencode(found[0]))

    escaped = re.sub(r'[\x00-\x1f\x7f"\\\udc80-\udcff]', escape, name)
    return name if escaped == name else f'"{escaped}"'
