"""Deny rules, in the spelling of cursord, Cursor or Claude Code, as tests on what a tool is about to do.

Where a rule can be read in two ways, both readings bind. Where it cannot be read, its tool asks.
"""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from cursord.toolbox.globs import alternatives, fold, glob_regex, split_at_wildcard

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Test = Callable[[str], bool]

EVERY_ACTION = ("read", "write", "shell", "fetch", "web_search", "mcp")
ACTION_OF_TOOL = {
    "read": "read",
    "grep": "grep",
    "glob": "glob",
    "ls": "ls",
    "write": "write",
    "edit": "write",
    "multiedit": "write",
    "notebookedit": "write",
    "delete": "write",
    "shell": "shell",
    "bash": "shell",
    "fetch": "fetch",
    "webfetch": "fetch",
    "websearch": "web_search",
    "mcp": "mcp",
}
CLAUDE_FILES = ("/.claude/settings.json", "/.claude/settings.local.json")
_ADDRESS = r"(?:domain:\s*)?(?:[a-z*]+://)?(?:\[([\da-f:]+)\]|([\w*?.-]+))(?::[\d*]+)?(?:/.*)?"


class Restriction:
    """What one rule, or one faulty file, says of some actions. It forbids them, or if it `asks`, makes them ask.

    `covers` takes a command, a host, `server/tool`, or a folded full path with a slash after a folder.
    Without it, the restriction covers every use.
    """

    def __init__(
        self, actions: Sequence[str], source: str, rule: str, covers: Test | None = None, *, asks: bool = False
    ) -> None:
        self.actions = actions
        self.source = source
        self.rule = rule
        self.asks = asks
        self.covers: Test = covers or (lambda _: True)

    def __str__(self) -> str:
        return f"{self.rule} in {self.source}"


class Untranslatable(Exception):
    """A rule cannot be understood, and the message says why. `actions` are those that the rule may be about."""

    def __init__(self, why: str, actions: Sequence[str] = EVERY_ACTION) -> None:
        super().__init__(why)
        self.actions = actions


def translate(rule: object, source: str, folders: Sequence[str], *, asks: bool = False) -> Restriction | None:
    """None for a rule that restricts no tool of ours. A relative path counts from each of `folders`."""
    if not isinstance(rule, str) or not (parsed := re.fullmatch(r"\s*([\w*.-]+)\s*(.*?)\s*", rule, re.DOTALL)):
        raise Untranslatable("it names no tool")
    tool = parsed[1].lower()
    rest = parsed[2]
    if tool.startswith("mcp__") and not rest:
        return Restriction(["mcp"], source, rule, _mcp_test(tool), asks=asks)
    if "*" in tool:
        raise Untranslatable("its tool's name has a wildcard")
    if not (action := "mcp" if tool.startswith("mcp__") else ACTION_OF_TOOL.get(tool)):
        return None
    if rest and not re.fullmatch(r"\(.*\)", rest, re.DOTALL):
        raise Untranslatable("its pattern is not in round brackets", [action])
    pattern = re.sub(r"""^(["'])([^"']*)\1$""", r"\2", rest[1:-1].strip())
    if tool == "notebookedit":
        pattern = pattern or "*.ipynb"
    if not pattern.strip("*") and not tool.startswith("mcp__"):
        return Restriction([action], source, rule, asks=asks)
    try:
        if tool.startswith("mcp__") or action == "web_search":
            raise ValueError("it depends on the tool's arguments")
        if action in _TESTS:
            return Restriction([action], source, rule, _TESTS[action](pattern), asks=asks)
        if pattern.startswith("!") and pattern[1:2] != "(":  # An exception, which can only allow.
            return None
        action = "write" if action == "write" else "read"
        covers = _path_test(pattern, folders)
        if source.endswith(CLAUDE_FILES) and re.match(r"/[^/]", pattern) and covers(fold(folders[-1])):
            covers = _path_test(f".{pattern}", folders)  # In a project at /app, `/app/**` means its own app/.
        return Restriction([action], source, rule, covers, asks=asks)
    except (ValueError, re.error) as error:
        raise Untranslatable(str(error), [action]) from None


def _path_test(pattern: str, folders: Sequence[str]) -> Test:
    if re.search(r"[?*+@!]\(|^\w:[\\/]", pattern) or pattern.count("[") != pattern.count("]"):
        raise ValueError("it is not a glob that cursord knows")
    spelled = re.sub(r"\\(?=[\w.])", "/", os.path.expandvars(pattern))
    readings = [reading for one in alternatives(spelled) for folder in folders for reading in _readings(one, folder)]
    regex = re.compile(f"(?s:{'|'.join(dict.fromkeys(readings))})(?s:/.*)?")
    return lambda path: bool(regex.fullmatch(path))


def _readings(pattern: str, folder: str) -> list[str]:
    """Expressions for the folded paths that the pattern may name. What is in a folder is left to the caller."""
    if re.fullmatch(r"[^/~][^/]*/?", pattern) and pattern.strip("./"):
        pattern = f"**/{pattern}"
    pattern = pattern.rstrip("/").removesuffix("/**")
    if pattern.startswith("**/"):
        # At any depth, also outside the workspace, but never as the name of a folder that holds the workspace.
        names = fold(folder).rstrip("/").split("/")
        ancestors = ("/".join([*names[:count], ""]) for count in range(len(names), 0, -1))
        return [f"(?>{'|'.join(map(re.escape, ancestors))}){glob_regex(fold(pattern))}"]
    # To Cursor one slash starts at the root, and to Claude Code at the project.
    from_project = [pattern[1:]] if re.match(r"/[^/]", pattern) else []
    return [reading for one in (pattern, *from_project) for reading in _anchored(one, folder)]


def _anchored(pattern: str, folder: str) -> list[str]:
    """The pattern as it is spelled, and through whatever links come before its first wildcard."""
    start, rest = split_at_wildcard(re.sub(r"^/+", "/", f"{pattern}/"))
    start = os.path.join(folder, os.path.expanduser(start.replace("\\", "")))
    tail = f"/{glob_regex('./' + fold(rest.rstrip('/')))}" if rest else ""
    return [re.escape(fold(one).rstrip("/")) + tail for one in (os.path.normpath(start), os.path.realpath(start))]


def _shell_test(pattern: str) -> Test:
    # Cursor puts a colon after the program, and Claude Code one before a final star.
    spaced = re.sub(r"^([\w./-]+):", r"\1 ", pattern.removesuffix(":*"))
    if re.match(r"(?:command|description|timeout|run_in_background|dangerouslyDisableSandbox):[^*]", pattern):
        raise ValueError("it depends on a parameter of Claude Code's own tool")

    def covers(command: str) -> bool:
        from cursord.toolbox.denied_commands import denies

        return any(denies(reading, command) for reading in {pattern, spaced})

    return covers


def _fetch_test(pattern: str) -> Test:
    """A rule for part of a site covers all of it."""
    if not (address := re.fullmatch(_ADDRESS, fold(pattern))):
        raise ValueError("it names no host")
    wanted = _ascii_host(address[1] or address[2])
    return lambda host: fnmatchcase(_ascii_host(host), wanted)


def _ascii_host(host: str) -> str:
    labels = fold(host).rstrip(".").split(".")
    return ".".join(label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels)


def _mcp_test(pattern: str) -> Test:
    """Programs join a server's name to its tool's with `/`, `:`, `__` or `-`, and change the punctuation in both."""

    def plain(name: str) -> str:
        return re.sub(r"[\s/:,._-]+", "_", fold(name))

    wanted = plain(pattern.removeprefix("mcp__"))
    return lambda name: any(fnmatchcase(plain(form), wanted) for form in (name, name.rpartition("/")[0]))


_TESTS = {"shell": _shell_test, "fetch": _fetch_test, "mcp": _mcp_test}
