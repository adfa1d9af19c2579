"""Who may do what: a deny rule wins, then an allow rule, --yes or an earlier answer. Otherwise the user is asked."""

import json
import os
import re
import threading
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Literal, NoReturn

from cursord.api import paths
from cursord.api.credentials import LOGIN_FILE
from cursord.api.errors import Code, CursordError
from cursord.client import Job
from cursord.config.tools import ACTIONS, PermissionsConfig
from cursord.toolbox import command_rules
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.globs import alternatives, glob_regex, split_at_wildcard
from cursord.toolbox.project import guidance_folders, is_within
from cursord.toolbox.requests import Ask, Change, Request

Access = Literal["read", "write"]


class Permissions:
    """Each `to_` method returns if the action may go ahead, and raises ToolError if not."""

    def __init__(self, cwd: str, rules: PermissionsConfig, *, yes: bool, ask: Ask | None) -> None:
        self.cwd = cwd
        self._root = os.path.realpath(cwd)
        self._allow, self._deny = _by_action(rules.allow), _by_action(rules.deny)
        self._writable = self._path_regex(self._allow["write"])
        # What may not be read may not be changed either.
        self._denied_paths = {
            "read": self._path_regex(self._deny["read"], denying=True),
            "write": self._path_regex(self._deny["read"] + self._deny["write"], denying=True),
        }
        own = paths.config_file(), paths.http_key_file(), os.path.join(paths.state_dir(), LOGIN_FILE)
        self._own_files = {os.path.realpath(path).lower() for path in own}
        self._readable = [self._root, *guidance_folders(cwd)]
        self._yes = yes
        self._ask = ask
        self._asking = threading.Lock()
        self._granted: set[str] = set()
        self._refusals: list[str] = []

    def absolute(self, path: str) -> str:
        if "\0" in path:
            raise ToolError("A path cannot contain a NUL character.")
        return os.path.join(self.cwd, os.path.expanduser(path))

    def shown(self, path: str) -> str:
        """Relative, if it is in the workspace."""
        return os.path.relpath(path, self._root) if is_within(path, self._root) else path

    def to_read(self, path: str, job: Job) -> str:
        """Returns the path with its links resolved, which is what was judged and what must be opened."""
        real = os.path.realpath(self.absolute(path))
        if self._is_ordinary(real, self._readable):
            self.check_rules("read", path, real)
        else:
            self._to_leave("read", path, real, Request(f"Read {real} (not a workspace file)", f"reading {real}"), job)
        return real

    def to_change(self, verb: str, path: str, real: str, subject: str | Change, job: Job) -> None:
        scope = "deleting" if verb == "Delete" else "changing"  # Leave to edit files is not leave to delete them.
        # Git runs what its folder tells it to, so a change there is as good as a command.
        if self._is_ordinary(real, [self._root]) and ".git" not in self.shown(real).lower().split("/"):
            self.check_rules("write", path, real)
            request = Request(f"{verb} {self.shown(real)}", f"{scope} files in the workspace", subject)
            self._decide(request, job, allowed=self._yes or bool(self._writable.fullmatch(real)))
        else:
            request = Request(f"{verb} {real} (not a workspace file)", f"{scope} {real}", subject)
            self._to_leave("write", path, real, request, job)

    def to_run(self, command: str, cwd: str, job: Job, variables: Mapping[str, str | None]) -> None:
        """`variables` could make the words mean another command, so a rule that names words does not cover them."""
        real = os.path.realpath(cwd)
        title = "Run a command" if real == self._root else f"Run a command in {self.shown(real)}"
        title += f", with {', '.join(variables)} changed" if variables else ""
        listed = "" in self._allow["shell"] or (not variables and command_rules.allows(self._allow["shell"], command))
        request = Request(title, "this command", command)
        self._check_command(request, command)
        key = real, command, variables
        self._decide(request, job, allowed=self._yes or (listed and is_within(real, self._root)), key=key)

    def to_type(self, text: str, shell_id: int, command: str, job: Job) -> None:
        """Input to a shell or an interpreter is a command too, and leave to start one does not cover it."""
        request = Request(f"Send input to `{command}`", "input to this command", text)
        self._check_command(request, text)
        self._decide(request, job, allowed=self._yes or "" in self._allow["shell"], key=shell_id)

    def to_fetch(self, url: str, host: str, job: Job) -> None:
        request = Request(f"Fetch from {host}", f"fetching from {host}", url)
        self._by_name("fetch", host.rstrip("."), request, job)

    def to_call(self, server: str, tool: str, arguments: Mapping[str, object], job: Job) -> None:
        shown = json.dumps(arguments, ensure_ascii=False, indent=2)
        request = Request(f"Use {tool} of the MCP server {server}", f"{tool} of {server}", shown)
        self._by_name("mcp", f"{server}/{tool}", request, job)

    def check_rules(self, access: Access, path: str, real: str) -> None:
        """Refuse a file that a deny rule covers, with all, some or none of its links resolved."""
        folder, name = os.path.split(self.absolute(path))
        names = real, os.path.join(os.path.realpath(folder), name), os.path.normpath(self.absolute(path))
        if any(map(self._denied_paths[access].fullmatch, names)):
            self._refuse_by_rule(f"{access.title()} {self.shown(real)}")

    def hides(self, real: str) -> bool:
        """Whether a search must pass over this file."""
        return bool(self._denied_paths["read"].fullmatch(real)) or real.lower() in self._own_files

    def take_refusals(self) -> list[str]:
        refusals, self._refusals = self._refusals, []
        return refusals

    def _is_ordinary(self, real: str, folders: Iterable[str]) -> bool:
        return any(is_within(real, folder) for folder in folders) and real.lower() not in self._own_files

    def _to_leave(self, access: Access, path: str, real: str, request: Request, job: Job) -> None:
        """Beyond the workspace's ordinary files --yes does not count, and only a rule with a full path does."""
        self.check_rules(access, path, real)
        full_paths = [pattern for pattern in self._allow[access] if pattern.startswith(("/", "~"))]
        listed = self._path_regex(full_paths).fullmatch(real) and real.lower() not in self._own_files
        self._decide(request, job, allowed=bool(listed), remedy=f'a rule such as "{access}({real})"')

    def _check_command(self, request: Request, command: str) -> None:
        if any(not pattern or command_rules.denies(pattern, command) for pattern in self._deny["shell"]):
            self._refuse_by_rule(request.title)

    def _by_name(self, action: str, name: str, request: Request, job: Job) -> None:
        def covered(patterns: list[str]) -> bool:
            forms = (name.lower(), name.lower().partition("/")[0])  # A server's name stands for all its tools.
            return any(fnmatchcase(form, pattern.lower() or "*") for pattern in patterns for form in forms)

        if covered(self._deny[action]):
            self._refuse_by_rule(request.title)
        self._decide(request, job, allowed=self._yes or covered(self._allow[action]))

    def _decide(self, request: Request, job: Job, *, allowed: bool, key: object = "", remedy: str = "--yes") -> None:
        grant = f"{request.scope} {key!r}"
        if not allowed and grant not in self._granted:
            if not self._ask:
                self._refuse(request.title, f"Nobody is there to allow it. The user can do so with {remedy}.")
            with self._asking:  # One question at a time, since its answer may settle those that wait.
                if grant not in self._granted and not job.stopped.is_set():
                    decision = self._ask(request, job)
                    if decision.allowed and decision.remember:
                        self._granted.add(grant)
                    if not decision.allowed and not job.stopped.is_set():
                        self._refuse(request.title, f"The user said no. {decision.reason}".strip())
        if job.stopped.is_set():
            raise Withdrawn

    def _refuse_by_rule(self, title: str) -> NoReturn:
        self._refuse(title, "A rule in the user's config forbids it. Do not look for another way to do it.")

    def _refuse(self, title: str, why: str) -> NoReturn:
        self._refusals.append(title)
        raise ToolError(f"Refused: {title}. {why}", "REFUSED")

    def _path_regex(self, patterns: list[str], *, denying: bool = False) -> re.Pattern[str]:
        """Matches the real paths that the patterns cover. A folder's pattern covers what is in it.

        A denied name is denied outside the workspace too, and in any case, since some file systems ignore that.
        """
        choices: list[str] = []
        try:
            for pattern in patterns:
                pattern = pattern.rstrip("/") or pattern or "*"
                if pattern.startswith(("/", "~")) or (denying and "/" in pattern):
                    choices += map(self._resolved_regex, alternatives(pattern))
                elif denying:
                    choices.append(glob_regex(pattern))
                else:  # A repository's link must not widen what is allowed.
                    choices.append(re.escape(os.path.join(self._root, "")) + glob_regex(pattern))
            return re.compile(f"(?s:{'|'.join(choices) or '(?!)'})(?s:/.*)?", re.IGNORECASE if denying else 0)
        except (ValueError, re.error) as error:
            problem = f"{paths.config_file()}: a path under [permissions] is not a valid pattern: {error}. Correct it."
            raise CursordError(Code.BAD_CONFIG, problem) from None

    def _resolved_regex(self, pattern: str) -> str:
        """Matches where the pattern leads, through whatever links come before its first wildcard."""
        start, rest = split_at_wildcard(f"{pattern}/")
        folder = re.escape(os.path.realpath(self.absolute(start)).rstrip("/"))
        return f"{folder}/{glob_regex('./' + rest.rstrip('/'))}" if rest else folder


def _by_action(rules: Iterable[str]) -> dict[str, list[str]]:
    """The patterns of each action. A rule that has none gives an empty one."""
    patterns: dict[str, list[str]] = {action: [] for action in ACTIONS}
    for rule in rules:
        action, _, rest = rule.partition("(")
        patterns[action].append(rest[:-1])
    return patterns
