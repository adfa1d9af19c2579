"""Claude Code, which takes its provider from `--settings`: that beats the user's own settings and environment."""

import contextlib
import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cursord.api.errors import Code, CursordError
from cursord.cli.key import key_for
from cursord.cli.launch import saved_model
from cursord.cli.launch.invocation import Invocation, LaunchRequest, take_option
from cursord.cli.settings_files import write_whole
from cursord.cli.setup.hosts import PROVIDER_NAME, SESSION_HEADER, chosen_folder, key_command
from cursord.cli.setup.jsonc import JsonDocument

TIERS = ("FABLE", "OPUS", "SONNET", "HAIKU")
# The user's own credentials, and choices that name another provider or one of its models.
BLANKED = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
    *("ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL"),
)
PROTOCOL = {
    "CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1",  # They tell a title or a summary from a turn.
    "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",  # It would repeat a request that has failed for good.
    "ENABLE_TOOL_SEARCH": "false",
}
# Those that the user's own `--settings` may change.
PREFERENCES = {
    "showThinkingSummaries": True,
    "env": {
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        "CLAUDE_CODE_ENABLE_TASKS": "0",
    },
}


@contextlib.contextmanager
def invocation(request: LaunchRequest) -> Iterator[Invocation]:
    given, arguments = take_option(request.arguments, "--settings")
    variables = _variables(request)
    theirs = {} if given is None else _read(given)
    settings = _merged(_merged(PREFERENCES, theirs), _settings(request) | {"env": variables})
    names = {saved_model.name_in(model.id) for model in (request.model, *request.endpoint.models)}
    with saved_model.guarded(chosen_folder("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json", names) as guard:
        path = guard.folder / "settings.json"
        write_whole(path, json.dumps(settings))
        # Claude Code drops the whole file if one of the user's settings is invalid. The variables then still hold.
        yield Invocation(["--settings", str(path), *arguments], variables, guard.check)


def _settings(request: LaunchRequest) -> dict[str, Any]:
    models = {model.id: model for model in (request.model, *request.endpoint.models)}.values()
    options = [{"model": model.id, "label": model.name, "description": PROVIDER_NAME} for model in models]
    return {
        "apiKeyHelper": shlex.join(key_command(request.endpoint.url)),
        "modelPicker": {"replaceBuiltInOptions": True, "options": options},
        "permissions": {"disableAutoMode": "disable"},  # In that mode, Anthropic's server judges each call.
    }


def _variables(request: LaunchRequest) -> dict[str, str]:
    # A `claude` that a hook or a command starts inherits the URL, but not the key command. Without these two headers
    # it would send us the user's own login.
    key = key_for(request.endpoint.url)
    headers = [f"Authorization: Bearer {key}", f"x-api-key: {key}"]
    if request.session_header:
        headers.append(f"{SESSION_HEADER}: {request.session_header}")
    models = ["ANTHROPIC_MODEL", *(f"ANTHROPIC_DEFAULT_{tier}_MODEL" for tier in TIERS)]
    windows = ["CLAUDE_CODE_MAX_CONTEXT_TOKENS", "CLAUDE_CODE_AUTO_COMPACT_WINDOW"]
    return {
        "ANTHROPIC_BASE_URL": request.endpoint.url.removesuffix("/v1"),
        "ANTHROPIC_CUSTOM_HEADERS": "\n".join(headers),
        **dict.fromkeys(BLANKED, ""),
        **dict.fromkeys(models, request.model.id),
        **dict.fromkeys(windows, str(request.model.window)),
        **PROTOCOL,
    }


def _read(given: str) -> dict[str, Any]:
    """`--settings` takes JSON or a file's name."""
    is_inline = given.lstrip().startswith("{")
    try:
        text = given if is_inline else Path(given).read_text(encoding="utf-8-sig")
        settings: dict[str, Any] = JsonDocument(text).get()
    except (OSError, ValueError) as error:
        source = "The JSON" if is_inline else repr(given)
        fault = error.strerror if isinstance(error, OSError) else error
        raise CursordError(Code.INVALID_ARGUMENT, f"{source} after --settings cannot be used: {fault}.") from None
    return settings


def _merged(under: Any, over: Any) -> Any:
    if not isinstance(under, dict) or not isinstance(over, dict):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}
