"""Claude Code, which is connected by `--settings` and by variables, so that none of its own files changes."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from cursord.api.errors import Code, CursordError
from cursord.api.headers import FROM_SESSION_HEADER
from cursord.cli.key import key_for
from cursord.cli.launch import saved_model
from cursord.cli.launch.invocation import Invocation, LaunchRequest, has_option, take_option
from cursord.cli.settings_files import write_whole
from cursord.cli.setup.hosts import PROVIDER_NAME, chosen_folder
from cursord.cli.setup.jsonc import JsonDocument

ENV_FILE = "CLAUDE_ENV_FILE"
KEPT_PREFIX = "CURSORD_KEPT_"
RESUME = "To resume a chat on Cursor: cursord launch claude -- --resume"  # Its own hint names our deleted file.
TIERS = ("FABLE", "OPUS", "SONNET", "HAIKU")
# The user's own credentials, and choices that name another provider or one of its models.
BLANKED = (
    *("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"),
    *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
    *("ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL"),
)
PROTOCOL = {
    "CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1",  # They tell a title or a summary from a turn.
    "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",  # It would repeat a request that has failed for good.
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": "1",  # A session that it moves to the background would lose these settings.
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
    if has_option(request.arguments, "--bg", "--background"):
        message = "A background session of Claude Code would outlive its connection. Use `cursord run --detach`."
        raise CursordError(Code.INVALID_ARGUMENT, message)
    given, arguments = take_option(request.arguments, "--settings")
    variables = _variables(request)
    theirs = {} if given is None else _read(given)
    settings = _merged(_merged(PREFERENCES, theirs), _settings(request) | {"env": variables})
    names = {saved_model.name_in(model.id) for model in (request.model, *request.endpoint.models)}
    with saved_model.guarded(chosen_folder("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json", names) as guard:
        path = guard.folder / "settings.json"
        write_whole(path, json.dumps(settings))
        # Claude Code drops the whole file if one of the user's settings is invalid. The variables then still hold.
        environ = variables | _restored_for_commands(variables, guard.folder / "commands.sh")
        farewell = "" if has_option(arguments, "-p", "--print") else RESUME
        yield Invocation(["--settings", str(path), *arguments], environ, guard.check, farewell)


def _settings(request: LaunchRequest) -> dict[str, Any]:
    models = {model.id: model for model in (request.model, *request.endpoint.models)}.values()
    options = [{"model": model.id, "label": model.name, "description": PROVIDER_NAME} for model in models]
    return {
        "apiKeyHelper": "",
        "modelPicker": {"replaceBuiltInOptions": True, "options": options},
        "permissions": {"disableAutoMode": "disable"},  # In that mode, Anthropic's server judges each call.
    }


def _variables(request: LaunchRequest) -> dict[str, str]:
    models = ["ANTHROPIC_MODEL", *(f"ANTHROPIC_DEFAULT_{tier}_MODEL" for tier in TIERS)]
    windows = ["CLAUDE_CODE_MAX_CONTEXT_TOKENS", "CLAUDE_CODE_AUTO_COMPACT_WINDOW"]
    return {
        "ANTHROPIC_BASE_URL": request.endpoint.url.removesuffix("/v1"),
        "ANTHROPIC_AUTH_TOKEN": key_for(request.endpoint.url),
        "ANTHROPIC_CUSTOM_HEADERS": request.session_header and f"{FROM_SESSION_HEADER}: {request.session_header}",
        # With this it uses no saved login or key, and nor does a `claude` that a hook starts, which inherits our URL.
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
        **dict.fromkeys(BLANKED, ""),
        **dict.fromkeys(models, request.model.id),
        **dict.fromkeys(windows, str(request.model.window)),
        **PROTOCOL,
    }


def _restored_for_commands(names: Iterable[str], script: Path) -> dict[str, str]:
    """Give the model's commands the user's own environment, so that their programs still talk to Anthropic.

    Claude Code runs the script before each command. The values, which may be keys, stay off the disk.
    """
    names = [*names, ENV_FILE]
    kept = {f"{KEPT_PREFIX}{name}": os.environ[name] for name in names if name in os.environ}
    lines = [f"unset {' '.join(names)}"]
    lines += [f'export {copy.removeprefix(KEPT_PREFIX)}="${copy}"; unset {copy}' for copy in kept]
    if os.environ.get(ENV_FILE):
        lines.append(f'. "${ENV_FILE}"')
    write_whole(script, "\n".join(lines) + "\n")
    return kept | {ENV_FILE: str(script)}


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
