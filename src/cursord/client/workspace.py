"""A workspace's tools in a turn of `Client.ask`."""

from typing import Protocol

from cursord.api.messages import InteractionAnswer, StartTurnRequest, ToolResult
from cursord.client.jobs import Job


class Workspace(Protocol):
    """What the client needs of `cursord.toolbox.Toolbox`, which is a layer above it. The methods block."""

    cwd: str

    def offer(self) -> StartTurnRequest: ...
    def perform(self, job: Job) -> ToolResult: ...
    def settle(self, job: Job) -> InteractionAnswer | None: ...


def with_offer(request: StartTurnRequest, workspace: Workspace) -> StartTurnRequest:
    offer = workspace.offer()
    return {
        **request,
        **offer,
        "cwd": workspace.cwd,
        "capabilities": [*offer["capabilities"], "subagent"],
        "tools": [*request.get("tools", []), *offer.get("tools", [])],
    }


def calls_function(job: Job, request: StartTurnRequest) -> bool:
    """Whether the job is for one of the tools that the request had before the workspace's were added."""
    is_named = any(tool["name"] == job.call["name"] for tool in request.get("tools", []))
    return is_named and not job.interaction and not job.call.get("builtin")


def serve(job: Job, workspace: Workspace) -> ToolResult | InteractionAnswer:
    return (workspace.settle(job) or job.unserved()) if job.interaction else workspace.perform(job)
