"""CPython's module for the proxy pane of System Settings, which here is ~/proxies.json."""

import json
import os


def _settings():
    try:
        with open(os.path.expanduser("~/proxies.json")) as file:
            return json.load(file)
    except FileNotFoundError:
        return {}


def _get_proxies():
    return _settings().get("proxies", {})


def _get_proxy_settings():
    return {"exclude_simple": False, "exceptions": tuple(_settings().get("exceptions", ()))}
