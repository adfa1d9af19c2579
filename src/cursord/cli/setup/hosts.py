"""Where each host keeps its settings, and what cursord puts there.

No prices: a host would multiply them by the context's size at every step, and show the sum as a cost.
"""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from cursord.api import paths
from cursord.api.headers import FROM_SESSION_HEADER
from cursord.api.models import EFFORTS
from cursord.api.picker import PickerModel, openai_effort
from cursord.cli.key import KEY_VARIABLE
from cursord.cli.setup.document import Keys

PROVIDER = "cursord"  # Not "cursor", which omp has built in.
PROVIDER_NAME = "Cursor (cursord)"
SPELLINGS = {"oh-my-pi": "omp", "kilocode": "kilo", "mimocode": "mimo", "claude-code": "claude"}
SESSION_VARIABLE = "CURSORD_FROM_SESSION"  # For the header, in hosts that take no settings for one run.
OPENCODE_LEVELS = ("low", "medium", "high")  # It offers these for any reasoning model, unless they are switched off.


@dataclass(frozen=True)
class EndpointInfo:
    url: str
    models: list[PickerModel]
    default_model: str = ""


@dataclass(frozen=True)
class FileSettings:
    """For one file, which may go by any of several names. The first is for a new file."""

    names: tuple[str, ...]
    home: Keys = ()
    """Where our provider is. Removal takes all that is under it."""
    provider: dict[Keys, object] = field(default_factory=dict)
    """Set one by one under `home`, so that what the user added there outlives a refresh."""
    defaults: dict[Keys, object] = field(default_factory=dict)
    """Set only where the user has made no choice."""
    initial: dict[Keys, object] = field(default_factory=dict)
    """Set only where there is no value yet, and from then on the user's."""
    withdrawn: tuple[Keys, ...] = ()
    """Defaults of an earlier release, taken out again. They sent text of other providers' chats to Cursor."""
    default_model: Keys = ()
    """Where the user names a default model, if without one the host may take any provider's."""


@dataclass(frozen=True)
class HostSetup:
    title: str
    folder: Callable[[], Path]
    settings: Callable[[EndpointInfo], list[FileSettings]]
    starts_daemon: bool
    has_own_file: bool = False
    """Its ordinary start does not read our file. So `launch` writes that unasked, and removal deletes it."""
    how_to_use: str = "Restart {title}, and choose one of the {count} models under {provider}."


def _opencode(name: str, offer: EndpointInfo) -> list[FileSettings]:
    key = f"{{env:{KEY_VARIABLE}}}" if os.environ.get(KEY_VARIABLE) else f"{{file:{paths.http_key_file()}}}"
    provider: dict[Keys, object] = {
        ("name",): PROVIDER_NAME,
        ("npm",): "@ai-sdk/openai-compatible",
        ("options", "baseURL"): offer.url,
        ("options", "apiKey"): key,
        ("models",): {model.id: opencode_model(model) for model in offer.models},
    }
    names = (f"{name}.json", f"{name}.jsonc", "config.json")
    home = ("provider", PROVIDER)
    return [FileSettings(names, home, provider, withdrawn=(("small_model",),), default_model=("model",))]


def opencode_model(model: PickerModel) -> dict[str, object]:
    entry: dict[str, object] = {
        "name": model.name,
        "limit": {"context": model.window, "output": model.output},
        "modalities": {"input": model.inputs, "output": ["text"]},
    }
    if model.efforts:
        absent: dict[str, object] = {level: {"disabled": True} for level in OPENCODE_LEVELS}
        variants = absent | {level: {"reasoningEffort": openai_effort(level)} for level in model.efforts}
        entry |= {"reasoning": True, "variants": variants}
    if model.id.startswith("gpt-") and "medium" not in model.efforts:  # Which it asks of these by default.
        # An empty effort leaves the choice to the id.
        entry["options"] = {"reasoningEffort": openai_effort(model.efforts[-1]) if model.efforts else ""}
    return entry


def _codex(offer: EndpointInfo) -> list[FileSettings]:
    """A profile, which Codex lays over config.toml only when asked to. `/model` saves its choice there too."""
    program, *arguments = _key_command(offer.url)
    table = ("model_providers", PROVIDER)
    provider: dict[Keys, object] = {
        ("model_provider",): PROVIDER,
        (*table, "name"): PROVIDER_NAME,
        (*table, "base_url"): offer.url,
        (*table, "wire_api"): "responses",
        # With a key command, Codex also reads the endpoint's model catalogue.
        (*table, "auth", "command"): program,
        (*table, "auth", "args"): arguments,
        (*table, "env_http_headers", FROM_SESSION_HEADER): SESSION_VARIABLE,
    }
    initial: dict[Keys, object] = {
        ("model",): offer.default_model,
        ("web_search",): "disabled",  # That tool runs on OpenAI's servers.
        ("tools", "update_plan", "enabled"): True,
    }
    return [FileSettings((f"{PROVIDER}.config.toml",), provider=provider, initial=initial)]


def _pi(offer: EndpointInfo) -> list[FileSettings]:
    def thinking(model: PickerModel) -> dict[str, object]:
        return {"thinkingLevelMap": {each: openai_effort(each) if each in model.efforts else None for each in EFFORTS}}

    # Without these it names no conversation.
    compat = {"sendSessionAffinityHeaders": True, "promptCacheKeyMode": "enabled"}
    return [FileSettings(("models.json",), ("providers", PROVIDER), _pi_provider(offer, compat, thinking))]


def _omp(offer: EndpointInfo) -> list[FileSettings]:
    def thinking(model: PickerModel) -> dict[str, object]:
        return {"thinking": {"mode": "effort", "efforts": [each for each in model.efforts if each != "off"]}}

    compat = {"supportsPromptCacheKey": True, "promptCacheSessionHeader": "x-session-id"}
    defaults: dict[Keys, object] = {
        ("edit", "mode"): "replace",  # Its default form needs line hashes, which Cursor's edits do not carry.
        ("bash", "autoBackground", "enabled"): False,  # Cursor waits for the exit code.
        ("compaction", "supersedeReads"): False,  # A long file is read in pages, and each is needed.
    }
    names = ("models.yml", "models.yaml", "models.json")
    # If the variable is unset, it sends none.
    header: dict[Keys, object] = {("headers", FROM_SESSION_HEADER): f"!printenv {SESSION_VARIABLE}"}
    return [
        FileSettings(names, ("providers", PROVIDER), _pi_provider(offer, compat, thinking) | header),
        FileSettings(("config.yml", "config.yaml"), defaults=defaults, withdrawn=(("modelRoles", "smol"),)),
    ]


def _pi_provider(
    offer: EndpointInfo, compat: dict[str, object], thinking: Callable[[PickerModel], dict[str, object]]
) -> dict[Keys, object]:
    models = [
        {"id": each.id, "name": each.name, "input": each.inputs, "contextWindow": each.window, "maxTokens": each.output}
        | ({"reasoning": True, **thinking(each)} if set(each.efforts) - {"off"} else {})
        for each in offer.models
    ]
    return {
        ("baseUrl",): offer.url,
        ("api",): "openai-completions",
        ("apiKey",): f"!{shlex.join(_key_command(offer.url))}",
        **{("compat", name): value for name, value in compat.items()},
        ("models",): models,
    }


def _key_command(url: str) -> list[str]:
    """It names this home, whatever environment the host is started in."""
    places = [f"{name}={path}" for name, path in paths.chosen_places().items()]
    return ["env", *places] * bool(places) + paths.own_command("key", "--url", url)


def _xdg_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", name)


def chosen_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _agent_folder(name: str) -> Path:
    return chosen_folder("PI_CODING_AGENT_DIR", f"~/.{name}/agent")


HOSTS = {
    "codex": HostSetup(
        "Codex",
        partial(chosen_folder, "CODEX_HOME", "~/.codex"),
        _codex,
        starts_daemon=True,
        has_own_file=True,
        how_to_use="Run `codex -p {provider}` for its {count} models. Without -p, Codex is as it was.",
    ),
    "opencode": HostSetup(
        "OpenCode", partial(_xdg_folder, "opencode"), partial(_opencode, "opencode"), starts_daemon=False
    ),
    "kilo": HostSetup("Kilo", partial(_xdg_folder, "kilo"), partial(_opencode, "kilo"), starts_daemon=False),
    "mimo": HostSetup(
        "MiMo Code", partial(_xdg_folder, "mimocode"), partial(_opencode, "mimocode"), starts_daemon=False
    ),
    "pi": HostSetup("pi", partial(_agent_folder, "pi"), _pi, starts_daemon=True),
    # omp waits for every process that its key command leaves behind, and then kills them. Only the service helps.
    "omp": HostSetup("oh-my-pi", partial(_agent_folder, "omp"), _omp, starts_daemon=False),
}
