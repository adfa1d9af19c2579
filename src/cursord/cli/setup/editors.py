"""`cursord setup zed|jetbrains|neovim`: the settings that make an editor start `cursord acp`."""

import json
import os

from cursord.api.paths import chosen_places, own_command
from cursord.cli.terminal import tell

_PLACES = {
    "zed": "Zed's settings.json",
    "jetbrains": "~/.jetbrains/acp.json",
    "neovim": "your Neovim configuration, for the CodeCompanion plugin",
}
EDITORS = tuple(_PLACES)
_PASSED_ON = ("CURSORD_NO_START", "CURSOR_CONFIG_DIR", "CLAUDE_CONFIG_DIR")  # The last two lead to deny rules.
_CODECOMPANION = """\
require("codecompanion").setup({{
  adapters = {{
    acp = {{
      cursord = function()
        local helpers = require("codecompanion.adapters.acp.helpers")
        return {{
          name = "cursord",
          formatted_name = "cursord",
          type = "acp",
          roles = {{ llm = "assistant", user = "user" }},
          commands = {{ default = {{ {command} }} }},
          defaults = {{ mcpServers = {{}}, timeout = 20000 }},
          parameters = {{
            protocolVersion = 1,
            clientCapabilities = {{ fs = {{ readTextFile = false, writeTextFile = false }} }},
            clientInfo = {{ name = "CodeCompanion.nvim", version = "1.0.0" }},
          }},
          handlers = {{
            setup = function() return true end,
            auth = function() return true end,
            form_messages = helpers.form_messages,
            on_exit = function() end,
          }},
        }}
      end,
    }},
  }},
  interactions = {{ chat = {{ adapter = "cursord" }} }},
}})"""


def setup_editor(name: str, *, print_only: bool, remove: bool) -> int:
    """An editor's settings are never changed, only printed."""
    if remove:
        tell(f"Delete the entry named cursord from {_PLACES[name]}.")
        return 0
    if not print_only:
        tell(f"Add this to {_PLACES[name]}:")
    print(configuration(name))
    return 0


def configuration(name: str) -> str:
    command = own_command("acp")
    # An editor that starts from the desktop does not inherit these.
    environment = chosen_places() | {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
    if name == "neovim":
        prefix = ["env", *(f"{key}={value}" for key, value in environment.items())] if environment else []
        return _CODECOMPANION.format(command=json.dumps([*prefix, *command], ensure_ascii=False)[1:-1])
    agent = {"command": command[0], "args": command[1:], "env": environment}
    return json.dumps({"agent_servers": {"cursord": {"type": "custom", **agent} if name == "zed" else agent}}, indent=2)
