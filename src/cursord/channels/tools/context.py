"""What a turn's client offers the model: a workspace, tools, and a mode that limits them."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field

from cursord.api.messages import ProjectContext
from cursord.api.tool_facts import CHANGING, TOOLS, WORKSPACE_TOOLS
from cursord.channels.setup import Setup
from cursord.channels.tools.catalogue import Catalogue, catalogue_of

# Cursor keeps files of its own here. The folder exists only in the journal.
PROJECT_FOLDER = "/.cursord/project"
TERMINALS_FOLDER = f"{PROJECT_FOLDER}/terminals"


@dataclass(slots=True)
class ToolContext:
    """What the handler of a call may look at. Its mode and its tools can change while a Run is open."""

    cwd: str
    capabilities: frozenset[str]
    catalogue: Catalogue
    mode: str = "agent"
    web_search: str = "ask"
    rules: tuple[str, ...] = ()  # The system prompt and tool guidance, as this conversation first sent them.
    project: ProjectContext = field(default_factory=ProjectContext)
    replacements: Mapping[str, str] = field(default_factory=dict)  # The client's own tools, by the built-in one's name.
    max_read_bytes: int | None = None  # Set if the channel cannot show the model a longer result at once.

    @classmethod
    def of(cls, setup: Setup, mode: str) -> "ToolContext":
        return cls(
            setup.cwd,
            setup.capabilities,
            catalogue_of(setup.tools),
            mode,
            project=setup.project,
            replacements=setup.replacements,
        )

    def change_tools(self, setup: Setup) -> None:
        self.catalogue = catalogue_of(setup.tools)
        self.capabilities = setup.capabilities

    @property
    def read_only(self) -> bool:
        return self.mode != "agent"

    @property
    def may_use_web(self) -> bool:
        return self.web_search == "allow" or (self.web_search == "ask" and self.can("approval"))

    def can(self, name: str) -> bool:
        return not self.capabilities.isdisjoint(TOOLS[name].granted_by if name in TOOLS else (name,))

    def absolute(self, path: str) -> str:
        """`..` is left in place: only the client can tell where it leads after a symlink."""
        return self.cwd or "." if path in ("", ".") else posixpath.join(self.cwd, path)

    def alternatives(self, *preferred: str) -> str:
        """A refusal that points nowhere makes a model try again in a loop."""
        usable = [name for name in WORKSPACE_TOOLS if self.can(name) and not (self.read_only and name in CHANGING)]
        for name in preferred:
            if name in usable:
                return f"Use the {name} tool instead."
            if replacement := self.catalogue.find("", self.replacements.get(name, "")):
                return f"Use the {replacement.alias} tool (namespace {replacement.server}) instead."
        own = [tool for tool in self.catalogue.tools if not (self.read_only and tool.read_only is False)]
        usable += [f"{tool.alias} (namespace {tool.server})" for tool in own]
        return f"Use one of these instead: {', '.join(usable[:40])}." if usable else "Go on without tools."


def in_project_folder(path: str) -> bool:
    return f"{posixpath.normpath(path)}/".startswith(f"{PROJECT_FOLDER}/")


def guidance(cwd: str, capabilities: frozenset[str], catalogue: Catalogue) -> str:
    """What the model is told of its tools. Cursor offers it the built-in ones whatever the client can do."""
    parts = [f"The workspace root is {cwd}."] if cwd else []
    usable = [name for name in WORKSPACE_TOOLS if name in capabilities]
    if not usable:
        parts.append("Your built-in file and command tools do not work here; do not call them.")
    elif not {"read", "write", "edit", "shell", "grep"} <= capabilities:
        parts.append(f"Of your built-in file and command tools, only these work here: {', '.join(usable)}.")
    return "\n".join([*parts, *shell_notes(capabilities), catalogue.guidance()]).strip()


def shell_notes(capabilities: frozenset[str]) -> list[str]:
    """How the client's shell falls short of what a model expects."""
    notes = []
    if "shell" in capabilities and "shell_state" not in capabilities:
        notes.append(
            "The shell keeps no state here, whatever its results say: each command starts afresh in the workspace "
            "root, and no `cd` or `export` carries over. Repeat them in each command that needs them."
        )
    if "shell" in capabilities and "background" not in capabilities:
        notes.append("No command can go to the background: one that outlasts its wait is stopped.")
    return notes
