"""Keeping the model's plans, outside the repository."""

import hashlib
import re
from pathlib import Path

from cursord.api.messages import PlanArguments
from cursord.api.paths import state_dir


def plan_markdown(plan: PlanArguments) -> str:
    body = plan.get("markdown", "").strip()
    title = f"# {plan['name']}" if plan.get("name") and not body.startswith("# ") else ""
    todos = "\n".join(
        f"- [{'x' if todo.get('status') == 'completed' else ' '}] {todo.get('content', '')}"
        for todo in plan.get("todos", [])
    )
    return "\n\n".join(filter(None, [title, plan.get("overview"), body, todos])) + "\n"


def save_plan(plan: PlanArguments) -> str:
    """Returns a file URL. The name comes from the content, so a plan that is offered again is saved once."""
    data = plan_markdown(plan).encode()
    name = "-".join(re.findall(r"[a-z0-9]+", plan.get("name", "").lower()))[:60] or "plan"
    folder = Path(state_dir(), "plans")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{name}-{hashlib.sha256(data).hexdigest()[:8]}.md"
    if not path.exists():  # The user may have added notes to it.
        path.write_bytes(data)
    return path.as_uri()
