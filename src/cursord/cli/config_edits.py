"""Setting keys and adding allow rules in the user's config.toml, and changing nothing else in it."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path

import msgspec
import tomlkit

from cursord.api.paths import config_file
from cursord.cli.settings_files import SettingsChange, edited, explained
from cursord.config import Config
from cursord.toolbox.locks import locked

ADVICE = "Add the rule to `allow` under [permissions] yourself."


def config_change(values: Mapping[str, object]) -> SettingsChange:
    """The change that sets these values, each named "section.key". Raises BAD_CONFIG if that would spoil the file."""

    def edit(text: str) -> str:
        document = tomlkit.parse(text)
        for name, value in values.items():
            section, key = name.split(".")
            document.setdefault(section, tomlkit.table())[key] = value
        after = document.as_string()
        msgspec.convert(tomllib.loads(after), Config)
        return after

    return edited(Path(config_file()), edit)


def save_rule(rule: str) -> Path:
    """Returns the file. Raises BAD_CONFIG, and leaves the file as it is, if the rule cannot be added."""
    path = Path(config_file())
    with explained(path, ADVICE):
        if path.exists() and not os.access(path, os.W_OK):
            raise ValueError("it is read-only")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(path.parent):  # Another chat may be saving a rule too.
            edited(path, lambda text: with_rule(text, rule), ADVICE).apply_without_trace(ADVICE)
    return path


def with_rule(text: str, rule: str) -> str:
    """Raises ValueError unless the result reads as the same settings, plus the rule."""
    wanted = tomllib.loads(text)
    permissions = wanted.setdefault("permissions", {})
    if not isinstance(permissions, dict) or not isinstance(permissions.setdefault("allow", []), list):
        raise ValueError("`permissions.allow` is not a list")
    if rule in permissions["allow"]:
        return text
    permissions["allow"].append(rule)
    document = tomlkit.parse(text)
    document.setdefault("permissions", {}).setdefault("allow", []).append(rule)
    after = tomlkit.dumps(document)
    if tomllib.loads(after) != wanted:
        raise ValueError("its layout is one that cursord cannot add to")
    return after
