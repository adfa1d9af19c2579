"""What the settings files of cursord, Cursor and Claude Code forbid. Nothing in another program's file can allow."""

from __future__ import annotations

import json
import os
import re

from cursord.api.charsets import text_of
from cursord.api.errors import Code, CursordError
from cursord.api.paths import config_file
from cursord.toolbox.git import folders_down_to
from cursord.toolbox.restrictions import EVERY_ACTION, Restriction, Untranslatable, translate

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Sequence

IGNORE_FILE = ".cursorignore"
PROJECT_FILES = (".cursor/cli.json", ".cursor/hooks.json", ".claude/settings.json", ".claude/settings.local.json")
MANAGED_FILES = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)
MAX_BYTES = 4 << 20
_BLOCKING_HOOK = r"(?i)before|pre(?!compact)|UserPromptSubmit|PermissionRequest|subagentStart"
# A string or a comment that is never closed runs to the end, so that the time stays linear.
_STRING_OR_EXTRA = r'(?s)("(?:[^"\\]|\\.)*+"?)|%s'


class AgentSettings:
    """The restrictions of all the settings files that apply in the last of `folders`, which start at the git root."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.restrictions = _own_restrictions(folders[-1])
        self.unclear: list[Restriction] = []
        """For each file or rule that cannot be read, a restriction that makes its tools ask first."""
        self.hooks: list[str] = []
        """A warning for each file with hooks that are meant to block."""
        self.unused: list[str] = []
        """Other settings that were found and are not honoured."""
        self.files = dict.fromkeys(_user_files(), folders[0])
        """Each file that is looked for, with its project."""
        self.files |= {os.path.join(folder, name): folder for folder in folders for name in PROJECT_FILES}
        for path, project in self.files.items():
            if os.path.lexists(path):
                self._add_file(path, [folders[-1], project])

    def _add_file(self, path: str, folders: list[str]) -> None:
        try:
            settings = parse_settings(read_settings_text(path))
            permissions = _table(settings.get("permissions"), "`permissions`")
        except ValueError as error:
            if path.endswith("hooks.json"):
                self.hooks.append(f"{path} cannot be read ({error}). cursord runs no hooks in any case.")
            else:
                self.unclear.append(Restriction(EVERY_ACTION, path, f"a fault ({error})", asks=True))
            return
        for key in ("deny", "ask"):
            rules = permissions.get(key) or settings.get(key) or []
            for rule in rules if isinstance(rules, list) else [rules]:
                self._add_rule(rule, path, folders, asks=key == "ask")
        if permissions.get("allow"):
            self.unused.append(f"The allow rules in {path}. Only {config_file()} can allow.")
        if settings.get("sandbox"):
            self.unused.append(f"The sandbox settings in {path}. cursord has no sandbox.")
        hooks = settings.get("hooks")
        if isinstance(hooks, dict):
            self._add_hooks([event for event, commands in hooks.items() if commands], path)

    def _add_rule(self, rule: object, path: str, folders: list[str], *, asks: bool) -> None:
        try:
            restriction = translate(rule, path, folders, asks=asks)
        except Untranslatable as error:
            self.unclear.append(Restriction(error.actions, path, f"the unclear rule {rule} ({error})", asks=True))
            return
        if restriction:
            self.restrictions.append(restriction)
        else:
            self.unused.append(f"{rule} in {path}. It restricts no tool of cursord's.")

    def _add_hooks(self, events: list[str], path: str) -> None:
        if blocking := [event for event in events if re.match(_BLOCKING_HOOK, event)]:
            self.hooks.append(
                f"cursord does not run the hooks in {path} ({', '.join(blocking)}), so they block nothing. "
                "Write deny rules for what they guard."
            )
        elif events:
            self.unused.append(f"The hooks in {path}. cursord runs none.")


def read_settings_text(path: str) -> str:
    """The file's text. Raises ValueError with the reason if it cannot be read."""
    if not os.path.isfile(path):
        raise ValueError("it is not a file")
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MiB")
    # A legacy encoding is not guessed here: a misread rule would deny nothing, while U+FFFD makes its tool ask.
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def config_mentions(word: str) -> bool:
    """Check the raw text before parsing the config, since parsing would double a client's start-up."""
    try:
        with open(config_file(), "rb") as file:
            lines = text_of(file.read()).split("\n")
    except OSError:
        return False
    return any(word in line and not line.lstrip().startswith("#") for line in lines)


def users_mcp_file() -> str:
    return os.path.expanduser("~/.cursor/mcp.json")


def mcp_files(cwd: str) -> dict[str, str]:
    """The files of MCP servers that there are, weakest first, each with its project's folder. The user's has none."""
    files = {users_mcp_file(): ""}
    home = os.path.realpath(os.path.expanduser("~"))
    for folder in folders_down_to(os.path.realpath(cwd)):
        names = (".mcp.json",) if folder == home else (".mcp.json", ".cursor/mcp.json")
        files |= {os.path.join(folder, name): folder for name in names}
    return {path: folder for path, folder in files.items() if os.path.lexists(path)}


def _own_restrictions(cwd: str) -> list[Restriction]:
    if not config_mentions("deny"):
        return []

    from cursord.config import load_config

    restrictions = []
    for rule in load_config().permissions.deny:
        try:
            if not (restriction := translate(rule, config_file(), [cwd])):
                raise Untranslatable("a deny rule can have no exception")
        except Untranslatable as error:
            problem = f'{config_file()}: "{rule}" under [permissions] is not valid: {error}. Correct it.'
            raise CursordError(Code.BAD_CONFIG, problem) from None
        restrictions.append(restriction)
    return restrictions


def _user_files() -> list[str]:
    home = os.path.expanduser("~")
    xdg = os.environ.get("XDG_CONFIG_HOME")
    cursor = [f"{home}/.cursor", os.environ.get("CURSOR_CONFIG_DIR"), xdg and f"{xdg}/cursor"]
    claude = [f"{home}/.claude", os.environ.get("CLAUDE_CONFIG_DIR")]
    return [
        *(os.path.join(folder, "cli-config.json") for folder in cursor if folder),
        f"{home}/.cursor/hooks.json",
        *(os.path.join(folder, "settings.json") for folder in claude if folder),
        *MANAGED_FILES,
    ]


def parse_settings(text: str) -> dict[str, object]:
    """Editors let people leave comments and trailing commas in these files. Raises ValueError with the fault."""
    for extra in (r"//[^\n]*|/\*.*?(?:\*/|\Z)", r",(?=\s*[]}])"):
        text = re.sub(_STRING_OR_EXTRA % extra, lambda found: found[1] or "\n" * found[0].count("\n"), text)
    try:
        return _table(json.loads(text if text.strip() else "{}", object_pairs_hook=_members), "it")
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        name = key.strip().lower()
        if name not in ("permissions", "deny", "ask"):
            name = key
        elif name in members:  # The second would silently replace the first.
            raise ValueError(f"it has `{name}` twice")
        members[name] = value
    return members


def _table(value: object, name: str) -> dict[str, object]:
    if not isinstance(value, dict | None):
        raise ValueError(f"{name} is not a JSON object")
    return value or {}
