"""What a channel is told of a session. Both are stored in the journal, so a new field needs a default."""

import msgspec

from cursord.api.messages import ModelOptions, ProjectContext, Tool

MODES = ("agent", "ask", "plan")


class Setup(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the latest turn's caller brought. It seldom changes, so it is stored apart from the turn."""

    cwd: str = ""
    system: str = ""
    tools: list[Tool] = []
    capabilities: frozenset[str] = frozenset()
    project: ProjectContext = {}
    model_options: dict[str, ModelOptions] = {}
    batches: bool = False
    hide_native_tools: bool = False
    replacements: dict[str, str] = {}
    compacts_history: bool = False
    channel: str = "agent"
    channel_named: bool = False  # By a request, and not by the config's default.
    shell_variables: list[str] = []


class Conversation(msgspec.Struct, frozen=True, omit_defaults=True):
    """One of Cursor's conversations, with what must stay byte-identical for as long as it lasts."""

    id: str
    group_id: str
    account: str
    cwd: str
    rules: tuple[str, str]  # The system prompt and the tool guidance, as it began with them.
    project: ProjectContext = {}
    channel: str = "agent"  # Only this one can read its checkpoints.
