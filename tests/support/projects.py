"""Laying out a project's files."""

import json


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def denying(*rules):
    """A settings file of Cursor's or Claude Code's."""
    return json.dumps({"permissions": {"deny": rules}})
