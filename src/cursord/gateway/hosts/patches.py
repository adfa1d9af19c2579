"""`apply_patch`, which OpenCode and Kilo give GPT models in the place of `edit`."""

from cursord.gateway.host import HostCalls
from cursord.gateway.hosts.host_tools import Declined
from cursord.gateway.hosts.profile import Profile, check_found, expect


def add(host: Profile, path: str, content: str) -> HostCalls[None]:
    yield from _apply(host, "Add", path, [f"+{line}" for line in content.split("\n")] if content else [])


def update(host: Profile, path: str, old: str, new: str, *, crlf: bool) -> HostCalls[None]:
    """`old` is whole lines. A patch is written out as it stands, so it must carry the file's own line endings."""
    ending = "\r" if crlf else ""
    lines = [
        sign + (line.removesuffix("\r") + ending if ending else line)
        for sign, text in (("-", old), ("+", new))
        if text
        for line in text.removesuffix("\n").split("\n")
    ]
    yield from _apply(host, "Update", path, ["@@", *lines])


def delete(host: Profile, path: str) -> HostCalls[None]:
    yield from _apply(host, "Delete", path, [])


def _apply(host: Profile, action: str, path: str, lines: list[str]) -> HostCalls[None]:
    if path != path.strip() or "\n" in path:
        raise Declined("A patch cannot name that path. Use a shell command instead.", "REFUSED")
    patch = "\n".join(["*** Begin Patch", f"*** {action} File: {path}", *lines, "*** End Patch"])
    result = yield from host.tools.change("apply_patch", patchText=patch)
    check_found(result, "apply_patch verification failed: NotFound")
    expect(result, r"Success\. Updated the following files")
