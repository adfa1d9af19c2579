"""What a client does in a workspace: file and shell tools, permissions, project context and MCP servers."""

from cursord.toolbox.box import Toolbox
from cursord.toolbox.project import project_context

__all__ = ["Toolbox", "project_context"]
