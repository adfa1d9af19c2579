"""Who may do what: a deny rule wins, then an allow rule, --yes or an earlier answer. Otherwise the user is asked."""

import dataclasses
import functools
import json
import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Literal, NoReturn

from cursord.api import paths
from cursord.api.credentials import LOGIN_FILE
from cursord.api.errors import Code, CursordError
from cursord.client import Job
from cursord.config.tools import ACTIONS, PermissionsConfig
from cursord.toolbox import standing_rules
from cursord.toolbox.agent_settings import users_mcp_file
from cursord.toolbox.allowed_commands import uncovered
from cursord.toolbox.asking import Asker, approval_title, was_approved
from cursord.toolbox.command_files import named_files
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.globs import alternatives, fold, glob_regex, is_within, parent_of, split_at_wildcard
from cursord.toolbox.guidance_files import GuidanceFiles
from cursord.toolbox.names import as_on_disk
from cursord.toolbox.protections import Protections, names_of
from cursord.toolbox.requests import Ask, PermissionDecision, PermissionRequest, TextChange
from cursord.toolbox.restrictions import Restriction

Access = Literal["read", "write"]
MAX_DEPTH = 200  # Each folder of a path is judged.
# A command that would plainly trust a project's MCP servers, or add one to the user's own.
_CHOOSES_SERVERS = r"cursord\W{1,9}mcp(?:\W{1,9}trust\b|/)|(?:~|HOME\W{0,2})/(?:mcp/|\.cursor/mcp\.json)"


class Permissions:
    """Decides whether a tool may act, and asks the user where no rule settles that.

    Each `to_` method returns if the action may go ahead, and raises ToolError if not.
    """

    def __init__(
        self, cwd: str, rules: PermissionsConfig, *, yes: bool, ask: Ask | None, asker: Asker | None = None
    ) -> None:
        self.cwd = cwd
        self.protections = Protections(cwd)
        self._root = os.path.realpath(cwd)
        self._use_rules(rules.allow)
        login = os.path.join(paths.state_dir(), LOGIN_FILE)
        own = paths.config_file(), paths.http_key_file(), paths.inbox_key_file(), login
        self._own_files = {fold(os.path.realpath(path)) for path in (*own, users_mcp_file())}
        self._mcp_records = fold(os.path.realpath(paths.mcp_dir()))
        self._guidance = GuidanceFiles(self.protections).open_folders()
        self._yes = yes
        self._ask = ask
        self._asker = asker
        self._asking = threading.Lock()
        self._granted: set[str] = set()
        self._refusals: list[str] = []

    def read_protections(self) -> None:
        self.protections = Protections(self.cwd)
        self._guidance = GuidanceFiles(self.protections).open_folders()

    def forget_answers(self) -> None:
        """What was allowed for one session does not hold for the next."""
        self._granted = set()

    def absolute(self, path: str) -> str:
        if "\0" in path or path.count("/") > MAX_DEPTH:
            raise ToolError(f"A path cannot contain a NUL character, or be over {MAX_DEPTH} folders deep.")
        return as_on_disk(os.path.join(self.cwd, os.path.expanduser(path)))

    def shown(self, path: str) -> str:
        """The path as the user sees it: relative if it is in the workspace."""
        return os.path.relpath(path, self._root) if is_within(path, self._root) else path

    def to_read(self, path: str, job: Job) -> str:
        """Returns the path with its links resolved, which is what was judged and what must be opened."""
        real = os.path.realpath(self.absolute(path))
        names = names_of(self.absolute(path))
        restriction = self.protections.on_file("read", names)
        if why := self._why_special("read", real, names):
            # A folder's rule would cover all in it, and one in the workspace could be led elsewhere by a link.
            is_savable = os.path.isfile(real) and not is_within(real, self._root) and fold(real) not in self._own_files
            rule = standing_rules.naming("read", real) if is_savable else ""
            request = PermissionRequest(f"Read {real} ({why})", f"reading {real}", rule=rule)
            self._decide_special("read", real, restriction, request, job)
        else:
            request = PermissionRequest(f"Read {self.shown(real)}", "reading in the workspace")
            self._decide(request, job, restriction, allowed=True)
        return real

    def to_search(self, tool: str, path: str, job: Job) -> str:
        """As `to_read`, for a tool that a rule may also name."""
        request = PermissionRequest(f"Use {tool} in {self.shown(self.absolute(path))}", f"using {tool}")
        self._decide(request, job, self.protections.on(tool, ""), allowed=True)
        return self.to_read(path, job)

    def to_change(self, verb: str, path: str, real: str, subject: str | TextChange, job: Job) -> None:
        scope = "deleting" if verb == "Delete" else "changing"  # Permission to edit files does not cover deleting them.
        names = self._names(path, real)
        restriction = self.protections.on_file("write", names)
        asking = functools.partial(PermissionRequest, subject=subject, basis=_state_of(real))
        if self.protections.is_source(names):
            request = asking(f"{verb} {real} (it says what the model may not do)", f"{scope} {real}")
            self._decide(request, job, restriction, allowed=False, remedy="")
        elif why := self._why_special("write", real, names):
            request = asking(f"{verb} {real} ({why})", f"{scope} {real}")
            self._decide_special("write", real, restriction, request, job)
        else:
            # A full path would follow a link that the repository puts there later.
            rule = "" if verb == "Delete" else standing_rules.naming("write", f"./{self.shown(real)}")
            request = asking(f"{verb} {self.shown(real)}", f"{scope} files in the workspace", rule=rule)
            self._decide(request, job, restriction, allowed=self._yes or bool(self._writable.fullmatch(real)))

    def to_run(self, command: str, cwd: str, job: Job, variables: Mapping[str, str | None]) -> None:
        """`variables` could make the words mean another command, so a rule that names words does not cover them."""
        real = os.path.realpath(cwd)
        title = "Run a command" if real == self._root else f"Run a command in {self.shown(real)}"
        title += f", with {', '.join(variables)} changed" if variables else ""
        allowed = self._yes or ("" in self._allow["shell"] and self._may_enter(real))
        rule = ""
        if not allowed and not variables and self._may_enter(real):
            if (part := self._uncovered(command, cwd)) is None:
                allowed = True
            else:
                title += f" (no rule allows `{part:.100}`)" if self._allow["shell"] else ""
                rule = standing_rules.for_command(command, part, lambda new: self._uncovered(command, cwd, new) is None)
        request = PermissionRequest(title, "this command", command, rule)
        self._decide(request, job, self._on_command(command, real), allowed=allowed, key=(real, command, variables))

    def to_type(self, text: str, shell_id: int, command: str, job: Job) -> None:
        """Input to a shell or an interpreter is a command too, and permission to start one does not cover it."""
        request = PermissionRequest(f"Send input to `{command}`", "input to this command", text)
        allowed = self._yes or "" in self._allow["shell"]
        self._decide(request, job, self._on_command(text, self._root), allowed=allowed, key=shell_id)

    def to_fetch(self, url: str, host: str, job: Job) -> None:
        request = PermissionRequest(f"Fetch from {host}", f"fetching from {host}", url)
        self._by_name("fetch", host.rstrip("."), request, job)

    def to_browse(self, action: str, subject: str, job: Job) -> bool:
        """Cursor's own web tools run at Cursor. Returns False if no rule restricts this use, which is then unjudged."""
        hosts = re.findall(r"(?:^|\s)(?:\w+://)?(?:[^/\s]*@)?\[?((?<=\[)[^]]*|[^/\s:?#]+)", subject)
        names = [("fetch", host) for host in hosts or [""]] if action == "web_fetch" else [(action, "")]
        restrictions = list(filter(None, (self.protections.on(*name) for name in names)))
        request = PermissionRequest(approval_title(action), "this use of the web", subject)
        for restriction in restrictions:
            self._decide(request, job, restriction, allowed=False, key=subject)
        return bool(restrictions)

    def to_call(self, server: str, tool: str, arguments: Mapping[str, object], job: Job) -> None:
        shown = json.dumps(arguments, ensure_ascii=False, indent=2)
        request = PermissionRequest(f"Use {tool} of the MCP server {server}", f"{tool} of {server}", shown)
        self._by_name("mcp", f"{server}/{tool}", request, job)

    def check_rules(self, access: Access, path: str, real: str) -> None:
        """Refuse a file that a deny rule covers, with all, some or none of its links resolved."""
        restriction = self.protections.on_file(access, self._names(path, real))
        self._refuse_if_denied(f"{access.title()} {self.shown(real)}", restriction)

    def search_filter(self, path: str, *, names_only: bool) -> Callable[[str], bool]:
        """A test for what a search of a folder that may be read must pass over. It takes paths relative to that.

        The name of a secret file is shown, or the model would take the file for missing and make a new one.
        """
        folders = names_of(self.absolute(path))

        @functools.lru_cache(1)  # The lines of one file come together.
        def hides(name: str) -> bool:
            if any(self.protections.hides(folder + name, folder) for folder in folders):
                return True
            real = folders[-1] + name
            judged = parent_of(real) if names_only else real
            is_private = self.protections.is_private(judged, folders[-1]) and not self._named["read"].fullmatch(real)
            return is_private or self._is_own(judged)

        return hides

    def why_output_withheld(self, command: str) -> str:
        """Why the model must not see what a command of the user's own prints. Empty if it may."""
        for path, use in named_files(command, self._root):
            if use == "read" and (why := self.why_withheld(path)):
                return f"it prints {self.shown(path)}, and {why}"
        return ""

    def why_withheld(self, path: str, *, typed: bool = True) -> str:
        """Why a file that a message names must not go with it. Empty if it may.

        Only a message that the user has `typed` stands for the permission that the read tool would ask for.
        """
        names = names_of(path)
        if why := self.protections.why_withheld(path):
            return why
        if self._is_private("read", names):
            return "it may hold secrets, so reading it needs permission"
        if not typed and self._why_special("read", os.path.realpath(path), names):
            return "it is not a workspace file, and the message was not typed in the chat"
        leaves = any(is_within(name, self._root) for name in names) and not is_within(names[-1], self._root)
        return f"it is a link to {names[-1]}, outside the workspace" if leaves else ""

    def take_refusals(self) -> list[str]:
        refusals = self._refusals
        self._refusals = []
        return refusals

    def _use_rules(self, allow: tuple[str, ...]) -> None:
        self._rules = allow
        self._allow = _by_action(allow)
        self._writable = self._path_regex(self._allow["write"])
        # Beyond the workspace's ordinary files, a rule counts only if it says where: `write(**)` does not.
        self._named = {
            access: self._path_regex(list(filter(_says_where, self._allow[access]))) for access in ("read", "write")
        }

    def _uncovered(self, command: str, cwd: str, *more_patterns: str) -> str | None:
        patterns = [*self._allow["shell"], *more_patterns]
        return uncovered(patterns, command, cwd, may_enter=self._may_enter, may_name=self._may_name)

    def _names(self, path: str, real: str) -> list[str]:
        return [*names_of(self.absolute(path)), real]

    def _is_own(self, real: str) -> bool:
        """Whether a file holds cursord's secrets or says what it may start. Only the user can open it up."""
        return fold(real) in self._own_files or is_within(fold(real), self._mcp_records)

    def _why_special(self, access: Access, real: str, names: list[str]) -> str:
        """Why a file is not an ordinary one of the workspace. Empty if it is."""
        if self._is_own(real) or any(map(self.protections.is_secret, names)):
            return "it may hold secrets"
        if access == "read" and any(is_within(real, folder) for folder in self._guidance):
            return ""
        # Git runs what its folder tells it to, so a change there is as good as a command.
        is_gits = access == "write" and ".git" in fold(self.shown(real)).split("/")
        is_setting = any(self.protections.is_home_setting(name, self._root) for name in names)
        return "not a workspace file" if is_gits or is_setting or not is_within(real, self._root) else ""

    def _decide_special(
        self, access: Access, real: str, restriction: Restriction | None, request: PermissionRequest, job: Job
    ) -> None:
        """Beyond the workspace's ordinary files --yes does not count, and only a rule that says where does."""
        if self._is_own(real):
            self._decide(request, job, restriction, allowed=False, remedy="")
        else:
            listed = bool(self._named[access].fullmatch(real))
            self._decide(request, job, restriction, allowed=listed, remedy=f'a rule such as "{access}({real})"')

    def _may_enter(self, folder: str) -> bool:
        """Whether rules for commands hold there. A repository can hold a bare one, whose config git would obey."""
        real = os.path.realpath(folder)
        while real != self._root and is_within(real, self._root):
            if os.path.isfile(f"{real}/HEAD"):
                return False
            real = os.path.dirname(real)
        return real == self._root

    def _may_name(self, path: str) -> bool:
        """Whether a rule's wildcard may stand for this argument. It may not for a protected file."""
        if not os.path.isfile(path):
            return True
        names = names_of(path)
        return not (self.protections.on_file("read", names) or self._is_private("read", names))

    def _is_private(self, access: Access, names: list[str]) -> bool:
        """Whether the file with these names may hold secrets, and no rule opens it."""
        if self._is_own(names[-1]):
            return True
        is_private = any(self.protections.is_private(name, self._root) for name in names)
        return is_private and not self._named[access].fullmatch(names[-1])

    def _on_command(self, command: str, cwd: str) -> Restriction | None:
        """Beside what a rule says, a command asks if it would plainly do to a file what the file tools may not."""
        if restriction := self.protections.on("shell", command):
            return restriction
        if re.search(_CHOOSES_SERVERS, command) or paths.mcp_dir() in command or users_mcp_file() in command:
            return Restriction(["shell"], paths.mcp_dir(), "the choice of which MCP servers start", asks=True)
        for path, use in named_files(command, cwd):
            names = names_of(path)
            if source := self.protections.source_among(names):
                return Restriction(["shell"], source, "the protections", asks=True)
            if use == "other":
                continue
            if found := self.protections.on_file(use, names):
                return Restriction(["shell"], found.source, found.rule, asks=True)
            if self._is_private(use, names):
                return Restriction(["shell"], names[-1], "possible secrets", asks=True)
        return None

    def _by_name(self, action: str, name: str, request: PermissionRequest, job: Job) -> None:
        forms = (name.lower(), name.lower().partition("/")[0])  # A server's name stands for all its tools.
        patterns = [pattern.lower() or "*" for pattern in self._allow[action]]
        listed = any(fnmatchcase(form, pattern) for pattern in patterns for form in forms)
        request = dataclasses.replace(request, rule=standing_rules.naming(action, name))
        self._decide(request, job, self.protections.on(action, name), allowed=self._yes or listed)

    def _decide(
        self,
        request: PermissionRequest,
        job: Job,
        restriction: Restriction | None,
        *,
        allowed: bool,
        key: object = "",
        remedy: str = "--yes",
    ) -> None:
        self._refuse_if_denied(request.title, restriction)
        if restriction:
            request = dataclasses.replace(request, title=f"{request.title} (it asks because of {restriction})")
            allowed = False
            remedy = ""
        grant = f"{request.scope} {key!r} {restriction}"
        if not allowed and grant not in self._granted:
            request = dataclasses.replace(request, basis=f"{request.basis} {key!r}")
            if self._ask or self._asker:
                if restriction or not standing_rules.can_be_saved(self.protections.folders[0]):
                    request = dataclasses.replace(request, rule="")
                decision = self._decision(request, grant, job)
                if not decision.allowed and not job.stopped.is_set():
                    self._refuse(request.title, f"The user said no. {decision.reason}".strip())
            elif not was_approved(request, job):
                advice = f"The user can do so with {remedy}." if remedy else "The user must be asked, at a terminal."
                self._refuse(request.title, f"Nobody is there to allow it. {advice}")
        if job.stopped.is_set():
            raise Withdrawn

    def _decision(self, request: PermissionRequest, grant: str, job: Job) -> PermissionDecision:
        """The inbox has every question at once. This client's prompt shows one at a time, as it may settle the rest."""

        def noted(decision: PermissionDecision) -> PermissionDecision:
            if decision.saved:
                self._use_rules((*self._rules, request.rule))
            if decision.allowed and decision.remember:
                self._granted.add(grant)
            return decision

        def confirm(prompting: Job) -> PermissionDecision:
            assert self._ask is not None
            with self._asking:
                if prompting.stopped.is_set():
                    raise Withdrawn
                return PermissionDecision(True) if grant in self._granted else noted(self._ask(request, prompting))

        if self._asker is None:
            return confirm(job)
        return noted(self._asker.permission(request, job, confirm if self._ask else None))

    def _refuse_if_denied(self, title: str, restriction: Restriction | None) -> None:
        if restriction and not restriction.asks:
            self._refuse(title, f"A rule forbids it: {restriction}. Do not look for another way to do it.")

    def _refuse(self, title: str, why: str) -> NoReturn:
        self._refusals.append(title)
        raise ToolError(f"Refused: {title}. {why}", "REFUSED")

    def _path_regex(self, patterns: list[str]) -> re.Pattern[str]:
        """Matches the real paths that allow rules cover. A folder's pattern covers what is in it."""
        choices: list[str] = []
        try:
            for pattern in patterns:
                pattern = pattern.rstrip("/") or pattern or "*"
                if pattern.startswith(("/", "~")):
                    choices += map(self._resolved_regex, alternatives(pattern))
                else:  # A repository's link must not widen what is allowed.
                    choices.append(re.escape(os.path.join(self._root, "")) + glob_regex(pattern))
            return re.compile(f"(?s:{'|'.join(choices) or '(?!)'})(?s:/.*)?")
        except (ValueError, re.error) as error:
            problem = f"{paths.config_file()}: a path under [permissions] is not a valid pattern: {error}. Correct it."
            raise CursordError(Code.BAD_CONFIG, problem) from None

    def _resolved_regex(self, pattern: str) -> str:
        """Matches where the pattern leads, through whatever links come before its first wildcard."""
        start, rest = split_at_wildcard(f"{pattern}/")
        folder = re.escape(os.path.realpath(self.absolute(start)).rstrip("/"))
        return f"{folder}/{glob_regex('./' + rest.rstrip('/'))}" if rest else folder


def _state_of(path: str) -> str:
    """Differs once the file has been changed or replaced."""
    try:
        found = os.lstat(path)
    except OSError:
        return path
    return f"{path} {found.st_ino} {found.st_size} {found.st_ctime_ns}"


def _says_where(pattern: str) -> bool:
    return pattern.startswith("/") or bool(pattern.strip("*./"))


def _by_action(rules: Iterable[str]) -> dict[str, list[str]]:
    """The patterns of each action. A rule that has none gives an empty one."""
    patterns: dict[str, list[str]] = {action: [] for action in ACTIONS}
    for rule in rules:
        action, _, rest = rule.partition("(")
        patterns[action].append(rest[:-1])
    return patterns
