"""What keeps the real coding agents from waiting for a network that is not there."""

import os
from pathlib import Path

ALL_HOSTS = bool(os.environ.get("INTEROP_ALL_HOSTS"))
PATIENCE = 180  # Seconds for one run of a host. Kilo takes 20 to start.
SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE", "SESSION_INGEST", "PRESENCE")
OFFLINE = {
    **{f"{host}_DISABLE_{feature}": "1" for host in ("OPENCODE", "KILO", "MIMOCODE") for feature in SWITCHED_OFF},
    **dict.fromkeys(("KILO_NO_DAEMON", "PI_OFFLINE", "OMP_SKIP_SETUP", "PI_AUTH_NO_BORROW", "PI_NO_EMBEDDINGS"), "1"),
    **dict.fromkeys(("npm_config_offline", "AWS_EC2_METADATA_DISABLED", "OTEL_SDK_DISABLED"), "true"),
    "KILO_TELEMETRY_LEVEL": "off",
    "MIMOCODE_ENABLE_ANALYSIS": "false",
    "PI_TELEMETRY": "0",
}
OMP = """\
startup: {checkUpdate: false}
marketplace: {autoUpdate: "off"}
dev: {autoqa: false}
disabledProviders: [ollama, llama.cpp, lm-studio]
"""
CODEX = """\
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
"""
SETTINGS = {"omp": (".omp/agent/config.yml", OMP), "codex": (".codex/config.toml", CODEX)}


def write_offline_settings(host):
    if host in SETTINGS:
        put_at_home(*SETTINGS[host])


def put_at_home(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
