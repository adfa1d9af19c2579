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


def plan_file(state: Path, plan: PlanArguments) -> Path:
    """The name comes from the content, so a plan that is offered again is saved once, and can be found to erase."""
    name = "-".join(re.findall(r"[a-z0-9]+", plan.get("name", "").lower()))[:60] or "plan"
    digest = hashlib.sha256(plan_markdown(plan).encode()).hexdigest()
    return state / "plans" / f"{name}-{digest[:8]}.md"


def save_plan(plan: PlanArguments) -> str:
    """Returns a file URL."""
    path = plan_file(Path(state_dir()), plan)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():  # The user may have added notes to it.
        path.write_bytes(plan_markdown(plan).encode())
    return path.as_uri()
