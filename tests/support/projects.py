"""Laying out a project's files."""

import json
import subprocess


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def denying(*rules):
    """A settings file of Cursor's or Claude Code's."""
    return json.dumps({"permissions": {"deny": rules}})


def repository_at(root, files):
    """A git repository with these files in its one commit."""
    write(root, files)
    script = "git init -qb main; git config user.name u; git config user.email u@example.com; "
    script += "git add .; git commit -qm First"
    subprocess.run(["sh", "-ec", script], cwd=root, check=True)
    return root


def servers_file(**servers):
    return {".cursor/mcp.json": json.dumps({"mcpServers": servers})}
