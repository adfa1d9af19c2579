"""config.toml: one section for each part of cursord, and a default for every key."""

import hashlib
from pathlib import Path

import msgspec

from cursord.api.paths import config_file
from cursord.config.account import AccountConfig, ModelsConfig
from cursord.config.daemon import DaemonConfig, HttpConfig
from cursord.config.network import NetworkConfig
from cursord.config.reading import read_settings
from cursord.config.sdk import SdkConfig
from cursord.config.tools import McpServer, NotifyConfig, PermissionsConfig
from cursord.config.turns import JournalConfig, TurnsConfig
from cursord.config.undo import UndoConfig

__all__ = ["Config", "load_config"]

CLIENT_SECTIONS = ("permissions", "notify", "undo", "mcp")


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The whole of config.toml."""

    account: AccountConfig = msgspec.field(default_factory=AccountConfig)
    models: ModelsConfig = msgspec.field(default_factory=ModelsConfig)
    network: NetworkConfig = msgspec.field(default_factory=NetworkConfig)
    turns: TurnsConfig = msgspec.field(default_factory=TurnsConfig)
    sdk: SdkConfig = msgspec.field(default_factory=SdkConfig)
    journal: JournalConfig = msgspec.field(default_factory=JournalConfig)
    daemon: DaemonConfig = msgspec.field(default_factory=DaemonConfig)
    http: HttpConfig | None = None
    permissions: PermissionsConfig = msgspec.field(default_factory=PermissionsConfig)
    notify: NotifyConfig = msgspec.field(default_factory=NotifyConfig)
    undo: UndoConfig = msgspec.field(default_factory=UndoConfig)
    mcp: dict[str, McpServer] = {}

    def daemon_digest(self) -> str:
        """Of the settings that take a restart to apply. Only clients read the rest."""
        settings = {name: getattr(self, name) for name in self.__struct_fields__ if name not in CLIENT_SECTIONS}
        return hashlib.sha256(msgspec.json.encode(settings, order="sorted")).hexdigest()[:16]


def load_config(path: Path | None = None) -> Config:
    """The user's, by default. A missing file means the defaults. A faulty one raises BAD_CONFIG, naming the fix."""
    return read_settings(path or Path(config_file()), Config)
