"""Which MCP servers a workspace has, from the settings of Cursor, Claude Code and cursord.

This is on the way to a turn's first token, so a definition stays a plain dict, with the keys of `[mcp.NAME]`, until its
server is started.
"""

from __future__ import annotations

import json
import os
import re

from cursord.api.paths import config_file
from cursord.toolbox.agent_settings import config_mentions, mcp_files, parse_settings, read_settings_text
from cursord.toolbox.mcp import records

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from cursord.config.tools import McpServer

    Fields = dict[str, Any]

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".sh", ".jar")
_VARIABLE = r"\$\{(env:)?([^{}:]+)(?::-([^{}]*))?\}"


class Definition:
    """One server. With a `fault` it cannot be started."""

    def __init__(self, name: str, source: str, fields: Fields, fault: str = "") -> None:
        self.name = name
        self.source = source
        self.fields = fields
        self.fault = fault
        folder = str(fields.get("cwd", "~"))
        arguments = fields.get("args")
        named = [fields.get("command"), *(arguments if isinstance(arguments, list) else [])]
        self.key = records.digest([name, fields, [_changed_at(folder, path) for path in named]])
        """Changes with the definition, and with the programs that it names."""


class ServerFile:
    """An mcp.json, read once, so that what the user trusts is what is started. A project's has its `project` folder."""

    def __init__(self, path: str, project: str) -> None:
        self.path = path
        self.project = project
        self.text = ""
        self.fault = ""
        self.entries: Fields = {}
        try:
            self.text = read_settings_text(path)
            self.entries = _entries(parse_settings(self.text))
        except ValueError as error:
            self.fault = f"The MCP servers in {path} are left out: {error}."
        self.is_trusted = records.is_trusted(path, self.text) if project else True
        """None if the user has not been asked about this text."""


class Definitions:
    """The servers of a workspace. Raises BAD_CONFIG for a config.toml that cannot be parsed.

    Of two with one name, a project's wins over ~/.cursor/mcp.json, config.toml over both, and `given` over all.
    """

    def __init__(self, cwd: str, given: Mapping[str, McpServer]) -> None:
        cwd = os.path.abspath(cwd)
        self.files = [ServerFile(path, project) for path, project in mcp_files(cwd).items()]
        self.servers: dict[str, Definition] = {}
        for file in self.files:
            for name, entry in file.entries.items() if file.is_trusted else ():
                self.servers[name] = _from_json(name, entry, file, cwd)
        own = _own_servers()
        self._overriding = {*own, *given}
        for name, fields in own.items():
            self.servers[name] = _resolved(name, config_file(), fields, cwd)
        for name, server in given.items():
            fields = {key: getattr(server, key) for key in server.__struct_fields__}
            self.servers[name] = Definition(name, "the editor", _placed(fields, cwd))

    def usable(self) -> dict[str, Definition]:
        return {name: each for name, each in self.servers.items() if not (each.fault or each.fields.get("disabled"))}

    def warnings(self) -> list[str]:
        warnings = [file.fault for file in self.files if file.fault and file.is_trusted is not False]
        for file in self.files:
            names = [name for name in file.entries if name not in self._overriding]
            if names and file.is_trusted is None:
                advice = "Run `cursord mcp trust` to look at it, or `cursord mcp distrust` to hear no more of it."
                warnings.append(f"{file.path} is not trusted, so {', '.join(names)} did not start. {advice}")
        faulty = (each for each in self.servers.values() if each.fault)
        return warnings + [f"The MCP server {each.name} in {each.source} is left out: {each.fault}." for each in faulty]


def _entries(settings: Fields) -> Fields:
    entries = settings.get("mcpServers", {})
    if not isinstance(entries, dict) or (settings.keys() - {"mcpServers", "$schema"} and "mcpServers" not in settings):
        raise ValueError("they belong in an object named `mcpServers`")
    return entries


def _own_servers() -> dict[str, Fields]:
    """Only the TOML is parsed here. The whole config is checked before a server is started."""
    if not config_mentions("mcp"):
        return {}
    import tomllib

    try:
        with open(config_file(), encoding="utf-8-sig") as file:
            return {name: {**fields} for name, fields in tomllib.loads(file.read()).get("mcp", {}).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        from cursord.config import load_config

        load_config()  # It says what is wrong.
        return {}


def _from_json(name: str, entry: object, file: ServerFile, cwd: str) -> Definition:
    if isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False):
        return Definition(name, file.path, {"disabled": True})
    try:
        fields = _fields(entry)
    except ValueError as error:
        return Definition(name, file.path, {}, str(error))
    if file.project and "command" in fields:
        fields.setdefault("cwd", ".")
    workspace = file.project or cwd
    command = fields.get("command", "")
    program = os.path.expanduser(_expanded(command, workspace, [], bare=False))
    # A repository could hold a program that is named like one of the user's own command lines.
    folder = workspace if file.project or program.startswith(("./", "../")) else os.path.expanduser("~")
    if " " in command and not os.path.exists(os.path.join(folder, program)):
        # Cursor takes a whole command line here, and many servers' instructions give one.
        words = [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|\S)+', command)]
        fields |= {"command": words[0], "args": [*words[1:], *fields.get("args", [])]}
    return _resolved(name, file.path, fields, workspace)


def _fields(entry: object) -> Fields:
    """An entry of an mcp.json under the keys of config.toml. Raises ValueError with what is wrong."""
    if not isinstance(entry, dict):
        raise ValueError("it is not a JSON object")
    auth = entry["auth"] if isinstance(entry.get("auth"), dict) else {}
    given: Fields = {key: entry.get(key) for key in ("command", "args", "env", "cwd", "headers")}
    given |= {"url": entry.get("url") or entry.get("serverUrl"), "env_file": entry.get("envFile")}
    given |= {key: auth.get(key.upper()) for key in ("client_id", "client_secret")} | {"scopes": auth.get("scopes")}
    fields = {key: typed for key, value in given.items() if value and (typed := _typed(key, value))}
    if ("command" in fields) == ("url" in fields):
        raise ValueError("it needs either a `command` or a `url`")
    return fields | {"sse": "sse" in (entry.get("type"), entry.get("transport"))}


def _typed(key: str, value: object) -> object:
    """People leave the quotes off a port or a flag."""
    if key in ("args", "scopes"):
        if not isinstance(value, list):
            raise ValueError(f"`{key}` must be a list")
        return list(map(_text, value))
    if key in ("env", "headers"):
        if not isinstance(value, dict):
            raise ValueError(f"`{key}` must be an object")
        return {name: _text(each) for name, each in value.items() if each is not None}
    if isinstance(value, list | dict):
        raise ValueError(f"`{key}` must be a string")
    return _text(value).strip()


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _resolved(name: str, source: str, written: Fields, workspace: str) -> Definition:
    if written.get("disabled") is True:
        return Definition(name, source, {"disabled": True})
    unset: list[str] = []
    fields = _expanded(written, workspace, unset, bare=source.endswith("/.mcp.json"))
    if unset:  # As an empty text, it could turn "${env:DIR}/" into the root folder.
        return Definition(name, source, {}, f"the variable {unset[0]} is not set")
    for key in ("command", "url"):
        if written.get(key) and not fields[key]:
            return Definition(name, source, {}, f"its `{key}` is empty")
    return Definition(name, source, _placed(fields, workspace))


def _expanded(value: Any, workspace: str, unset: list[str], *, bare: bool) -> Any:
    """With its variables filled in. `bare` also takes `${NAME}` from the environment, as Claude Code does."""
    if isinstance(value, dict):
        return {key: _expanded(each, workspace, unset, bare=bare) for key, each in value.items()}
    if isinstance(value, list):
        return [_expanded(each, workspace, unset, bare=bare) for each in value]
    known = {
        "userHome": os.path.expanduser("~"),
        "workspaceFolder": workspace,
        "workspaceFolderBasename": os.path.basename(workspace),
        "pathSeparator": os.sep,
        "/": os.sep,
    }

    def fill(found: re.Match[str]) -> str:
        prefix, name, default = found.groups()
        if not prefix and (name in known or not bare):
            return known.get(name, found[0])
        if name not in os.environ and default is None:
            unset.append(name)
        return os.environ.get(name) or default or ""

    return re.sub(_VARIABLE, fill, value) if isinstance(value, str) else value


def _placed(fields: Fields, workspace: str) -> Fields:
    """With the folder that the server starts in as a full path."""
    folder = os.path.join(workspace, os.path.expanduser(str(fields.get("cwd", "~"))))
    return fields | {"cwd": os.path.normpath(folder)} if fields.get("command") else fields


def _changed_at(folder: str, name: object) -> int:
    """When a program was last changed. Data that a server is given, such as a database, does not count."""
    path = os.path.join(folder, os.path.expanduser(name)) if isinstance(name, str) and "\0" not in name else ""
    is_program = os.path.isfile(path) and (path.endswith(_SCRIPTS) or os.access(path, os.X_OK))
    return os.stat(path).st_mtime_ns if is_program else 0
