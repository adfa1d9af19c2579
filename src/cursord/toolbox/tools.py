"""From a call's name to the tool that performs it."""

import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cursord.api.errors import CursordError
from cursord.api.messages import FetchArguments, InteractionAnswer, Rule, ToolResult
from cursord.client import Job
from cursord.config import load_config
from cursord.toolbox.asking import Asker
from cursord.toolbox.disk import Disk
from cursord.toolbox.failures import ToolError
from cursord.toolbox.files import Files
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.processes import Launch, LocalProcess
from cursord.toolbox.requests import Ask
from cursord.toolbox.scoped_rules import ScopedRules
from cursord.toolbox.search import Search
from cursord.toolbox.shells import Shells
from cursord.toolbox.undo.budget import Budget
from cursord.toolbox.undo.recording import Recorder

if TYPE_CHECKING:
    from cursord.toolbox.servers import Servers


class Tools:
    """Routes each call to its tool, and turns every failure but a faulty config into an error result."""

    def __init__(
        self,
        cwd: str,
        *,
        yes: bool,
        ask: Ask | None,
        inbox: bool,
        output: Callable[[str, Job], None] | None,
        warn: Callable[[str], None] | None,
        disk: Disk | None,
        launch: Launch | None,
        servers: Callable[[], "Servers | None"],
    ) -> None:
        config = load_config()
        self._warn = warn or (lambda _: None)
        self.asker = Asker(self._warn)
        self.permissions = Permissions(cwd, config.permissions, yes=yes, ask=ask, asker=self.asker if inbox else None)
        self._network = config.network
        self._servers = servers
        self._rules = ScopedRules(self.permissions.protections, self._warn)
        disk = disk or Disk()
        self.recorder = Recorder(self.permissions, disk, Budget(config.undo.budget_mib), self._warn)
        self.shells = Shells(self.permissions, launch or LocalProcess, output, self.recorder)
        files = Files(self.permissions, disk, self.recorder)
        search = Search(self.permissions)
        self._builtin: dict[str, Callable[[Any, Job], ToolResult]] = {
            "read": files.read,
            "write": files.write,
            "edit": files.edit,
            "delete": files.delete,
            "grep": search.grep,
            "glob": search.glob,
            "ls": search.ls,
            "shell": self.shells.run,
            "shell_output": self.shells.output,
            "shell_input": self.shells.input,
            "fetch": self._fetch,
        }

    def perform(self, job: Job) -> ToolResult:
        try:
            if job.call.get("builtin") and (tool := self._builtin.get(job.call["name"])):
                return self._with_rules(job, tool(job.call.get("arguments", {}), job))
            if (servers := self._servers()) and (result := self._use_server(servers, job)):
                return result
            raise ToolError(f"This client has no tool named {job.call['name']}.")
        except ToolError as error:
            return {"text": str(error), "isError": True, "cause": error.cause}
        except OSError as error:
            text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
            missing = isinstance(error, FileNotFoundError)
            return {"text": text, "isError": True, "cause": "NOT_FOUND" if missing else "OTHER"}
        except CursordError:
            raise
        except Exception as error:
            return self._unexpected(job, error)

    def _unexpected(self, job: Job, error: Exception) -> ToolResult:
        """The model hears what it can do next, and the user where the fault lies."""
        name = job.call["name"]
        if isinstance(error, ValueError) and "null" in str(error):  # How Python refuses a path or a command.
            return {"text": f"The arguments of {name} hold a NUL character. Leave it out.", "isError": True}
        place = traceback.extract_tb(error.__traceback__)[-1]
        self._warn(
            f"The {name} tool met a bug in cursord, at {Path(place.filename).name}:{place.lineno}. Please report it."
        )
        text = f"The {name} tool could not handle this call. Check whether it took effect, then try another way."
        return {"text": text, "isError": True, "cause": "UNKNOWN"}

    def settle(self, job: Job) -> InteractionAnswer | None:
        arguments = job.call.get("arguments", {})
        try:
            is_judged = self.permissions.to_browse(arguments.get("action", ""), arguments.get("subject", ""), job)
        except ToolError as error:
            return {"text": str(error)}
        return {"approved": True} if is_judged or arguments.get("allowed") else None

    def close(self) -> None:
        self.shells.close()
        self.recorder.close()

    def _use_server(self, servers: "Servers", job: Job) -> ToolResult | None:
        tool = servers.tool_named(job.call["name"])
        was_refused = False
        try:
            return servers.perform(job, self.permissions)
        except ToolError as error:
            was_refused = error.cause == "REFUSED"
            raise
        finally:
            if tool and not tool.get("readOnly") and not was_refused:
                self.recorder.note_unseen(job, f"the MCP tool {tool['server']}/{tool['name']}")

    def begin_turn(self) -> None:
        """The user may have changed the protections and the rules since the last turn."""
        self.permissions.read_protections()
        self._rules = ScopedRules(self.permissions.protections, self._warn)

    def rules_at(self, path: str) -> list[Rule]:
        """The rules that apply once work reaches this file or folder."""
        return self._rules.at(os.path.realpath(self.permissions.absolute(path)))

    def _with_rules(self, job: Job, result: ToolResult) -> ToolResult:
        """The result, with the rules for the file or folder that the call worked on."""
        arguments = job.call.get("arguments", {})
        place = result.get("shell", {}).get("endCwd") or arguments.get("path") or arguments.get("cwd")
        rules = self.rules_at(place) if place else []
        return {**result, "rules": rules} if rules else result

    def _fetch(self, arguments: FetchArguments, job: Job) -> ToolResult:
        from cursord.toolbox.fetch import fetch  # Few turns need httpx2.

        return fetch(arguments.get("url", ""), self._network, self.permissions, job)
