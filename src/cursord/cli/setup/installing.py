"""Putting cursord's settings into a host's files, and taking exactly those out again."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from cursord.api import paths
from cursord.cli.settings_files import SettingsChange, edited, explained, read_settings, write_whole
from cursord.cli.setup.document import Document, Keys
from cursord.cli.setup.hosts import PROVIDER, EndpointInfo, FileSettings, HostSetup
from cursord.cli.setup.jsonc import JsonDocument
from cursord.cli.setup.toml import TomlDocument
from cursord.cli.setup.yml import YamlDocument

# By file, the defaults that we filled in. The file itself cannot tell them from the user's own choices.
Added = dict[str, list[tuple[Keys, Any]]]
NOTHING = EndpointInfo("", [])


@dataclass(frozen=True)
class Plan:
    """The changes to a host's files, worked out so that they can be shown before `apply` makes them."""

    changes: list[SettingsChange]
    added: Added
    warnings: list[str]
    """Of the user's own choices that are kept, and stand in the way."""

    def apply(self) -> None:
        for change in self.changes:
            change.apply()
        if self.added != _added():
            with explained(record_file()):
                write_whole(record_file(), msgspec.json.encode(self.added).decode())


def record_file() -> Path:
    return Path(paths.state_dir(), "setup.json")


def installation(host: HostSetup, offer: EndpointInfo) -> Plan:
    plan = Plan([], _added(), [])
    for settings in host.settings(offer):
        _install(host.folder(), settings, plan)
    return plan


def removal(host: HostSetup) -> Plan:
    plan = Plan([], _added(), [])
    for settings in host.settings(NOTHING):
        for path in _existing(host.folder(), settings):
            if host.has_own_file:
                plan.changes.append(replace(edited(path, lambda _: ""), deletes=True))
            else:
                _remove(path, settings, plan)
    return plan


def check_readable(host: HostSetup) -> None:
    installation(host, NOTHING)


def printed(host: HostSetup, offer: EndpointInfo) -> dict[Path, str]:
    """Each file as it would be with nothing else in it."""
    files = {}
    for settings in host.settings(offer):
        path = next(iter(_existing(host.folder(), settings)), host.folder() / settings.names[0])
        document = _document(path, "")
        for keys, value in (settings.initial | _provider(settings) | settings.defaults).items():
            document.set(keys, value)
        files[path] = document.text
    return files


def _install(folder: Path, settings: FileSettings, plan: Plan) -> None:
    found = {path: _load(path) for path in _existing(folder, settings)}
    with_provider = [path for path, document in found.items() if settings.home and document.get(*settings.home)]
    path = [*with_provider, *found, folder / settings.names[0]][0]
    wanted = _provider(settings)
    earlier = dict(plan.added.pop(str(path), []))
    for keys, value in settings.defaults.items():
        chosen = [choice for document in found.values() if (choice := document.get(*keys)) is not None]
        if chosen in ([], [earlier.get(keys)]):
            wanted[keys] = value
            plan.added.setdefault(str(path), []).append((keys, value))
        elif value not in chosen:
            plan.warnings.append(f"Your {'.'.join(keys)} was kept. Cursor's tools work best with {json.dumps(value)}.")
    taken_back = [keys for keys in settings.withdrawn if path in found and found[path].get(*keys) == earlier.get(keys)]
    if settings.default_model and not any(document.get(*settings.default_model) for document in found.values()):
        name = ".".join(settings.default_model)
        plan.warnings.append(f'{path} sets no "{name}". Until you choose one, new chats may go to Cursor.')
    for source, document in found.items():
        for keys in settings.withdrawn:
            if _names_our_model(document.get(*keys)) and not (source == path and keys in taken_back):
                plan.warnings.append(f"Your {'.'.join(keys)} was kept. It sends other providers' chats to Cursor too.")
        allowed = document.get("enabled_providers")
        if isinstance(allowed, list) and PROVIDER not in allowed:
            plan.warnings.append(f'The models stay hidden until you add "{PROVIDER}" to enabled_providers in {source}.')

    def edit(text: str) -> str:
        document = _document(path, text)
        missing = {keys: value for keys, value in settings.initial.items() if document.get(*keys) is None}
        for keys, value in (missing | wanted).items():
            document.set(keys, value)
        for keys in taken_back:
            document.remove(keys)
        return document.text

    plan.changes.append(edited(path, edit))


def _remove(path: Path, settings: FileSettings, plan: Plan) -> None:
    earlier = dict(plan.added.pop(str(path), []))

    def edit(text: str) -> str:
        if not earlier and PROVIDER not in text:
            return text
        document = _document(path, text)
        for keys in (*settings.defaults, *settings.withdrawn):
            if (value := document.get(*keys)) == earlier.get(keys) or _names_our_model(value):
                document.remove(keys)
        if settings.home:
            document.remove(settings.home)
        return document.text

    plan.changes.append(edited(path, edit))


def _provider(settings: FileSettings) -> dict[Keys, object]:
    return {settings.home + keys: value for keys, value in settings.provider.items()}


def _names_our_model(value: object) -> bool:
    return isinstance(value, str) and value.startswith(f"{PROVIDER}/")


def _existing(folder: Path, settings: FileSettings) -> list[Path]:
    with explained(folder):
        return [folder / name for name in settings.names if (folder / name).exists()]


def _document(path: Path, text: str) -> Document | TomlDocument:
    if path.suffix == ".toml":
        return TomlDocument(text)
    return YamlDocument(text) if path.suffix in (".yml", ".yaml") else JsonDocument(text)


def _load(path: Path) -> Document | TomlDocument:
    with explained(path):
        return _document(path, read_settings(path))


def _added() -> Added:
    with explained(record_file()):
        return msgspec.json.decode(read_settings(record_file()) or "{}", type=Added)
