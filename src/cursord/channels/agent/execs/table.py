"""Every exec that Cursor can send: who answers it, in which field, and how it says no."""

from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.message import Message

from cursord.channels.agent.execs import files, mcp, search, services, shell
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Declined, Effects, InvalidFile, Missing, Refused
from cursord.generated import agent as pb

Handler = Callable[[Any, ToolContext], Message | Effects[Message]]


class Row(NamedTuple):
    result: str
    handler: Handler
    # The members of the result that stand for a refusal, a failure, a missing target and one of the wrong kind. The
    # last two fall back on the failure, and that on the refusal. With none the exec is answered by `throw`.
    refused: str = ""
    failed: str = ""
    missing: str = ""
    invalid: str = ""
    is_call: bool = True  # False for what Cursor asks on its own behalf, not the model's.


def always(reply: Message) -> Handler:
    return lambda args, context: reply


NO_SHELL = always(pb.ForceBackgroundShellResult(status=pb.FORCE_BACKGROUND_SHELL_STATUS_NOT_FOUND))
NO_SUBAGENT = always(pb.ForceBackgroundSubagentResult(status=pb.FORCE_BACKGROUND_SUBAGENT_STATUS_NOT_FOUND))

# fmt: off
EXECS = {
    "read_args":   Row("read_result",   files.read,   "rejected", "error", "file_not_found", "invalid_file"),
    "write_args":  Row("write_result",  files.write,  "rejected", "error"),
    "delete_args": Row("delete_result", files.delete, "rejected", "error", "file_not_found", "not_file"),

    "diagnostics_args":   Row("diagnostics_result", files.diagnostics, "rejected", "error", "file_not_found"),
    "grep_args":          Row("grep_result",        search.grep,       "error"),
    "ls_args":            Row("ls_result",          search.ls,         "rejected", "error"),
    "fetch_args":         Row("fetch_result",       services.fetch,    "error"),
    "mcp_args":           Row("mcp_result",         mcp.call,          "rejected", "error"),
    "subagent_args":      Row("subagent_result",    services.subagent, "error"),

    "shell_args":                  Row("shell_result",                  shell.run,         "rejected", "spawn_error"),
    "mini_swe_agent_bash_args":    Row("mini_swe_agent_bash_result",    shell.run,         "rejected", "spawn_error"),
    "shell_stream_args":           Row("shell_stream",                  shell.stream,      "rejected"),
    "background_shell_spawn_args": Row("background_shell_spawn_result", shell.spawn,       "rejected", "error"),
    "write_shell_stdin_args":      Row("write_shell_stdin_result",      shell.write_stdin, "error"),

    "pi_read_args":  Row("pi_read_result",  files.pi_read,  "error"),
    "pi_write_args": Row("pi_write_result", files.pi_write, "rejected", "error"),
    "pi_edit_args":  Row("pi_edit_result",  files.pi_edit,  "rejected", "error"),
    "pi_bash_args":  Row("pi_bash_result",  shell.pi_bash,  "error"),
    "pi_grep_args":  Row("pi_grep_result",  search.pi_grep, "error"),
    "pi_find_args":  Row("pi_find_result",  search.pi_find, "error"),
    "pi_ls_args":    Row("pi_ls_result",    search.pi_ls,   "error"),

    "list_mcp_resources_exec_args": Row("list_mcp_resources_exec_result", mcp.list_resources, "error"),
    "read_mcp_resource_exec_args":  Row("read_mcp_resource_exec_result",  mcp.read_resource, "error", "", "not_found"),
    "subagent_await_args":          Row("subagent_await_result",          services.await_subagent, "error"),

    # Answered by the daemon. Nothing is on an allow-list, since the client decides when the real call comes.
    "request_context_args": Row("request_context_result", services.request_context, is_call=False),
    "mcp_state_exec_args":  Row("mcp_state_exec_result",  mcp.state,                is_call=False),
    "execute_hook_args":    Row("execute_hook_result",    services.hook,            is_call=False),
    "force_background_shell_args":    Row("force_background_shell_result",    NO_SHELL,    is_call=False),
    "force_background_subagent_args": Row("force_background_subagent_result", NO_SUBAGENT, is_call=False),
    "shell_allowlist_precheck_args":
        Row("shell_allowlist_precheck_result",     always(pb.ShellAllowlistPrecheckResult()),    is_call=False),
    "mcp_allowlist_precheck_args":
        Row("mcp_allowlist_precheck_result",       always(pb.McpAllowlistPrecheckResult()),      is_call=False),
    "web_fetch_allowlist_precheck_args":
        Row("web_fetch_allowlist_precheck_result", always(pb.WebFetchAllowlistPrecheckResult()), is_call=False),

    # Always refused, by `throw`. A redacted read is, because we cannot tell what Cursor would call a secret.
    "redacted_read_args":         Row("", services.unavailable),
    "record_screen_args":         Row("", services.unavailable),
    "computer_use_args":          Row("", services.unavailable),
    "canvas_diagnostics_args":    Row("", services.unavailable),
    "conversation_search_args":   Row("", services.unavailable),
    "smart_mode_classifier_args": Row("", services.unavailable, is_call=False),
    "agent_store_conflict_args":  Row("", services.unavailable, is_call=False),
    "adopt_args":                 Row("", services.unavailable, is_call=False),
    "git_diff_request":           Row("", services.git_diff,    is_call=False),
}
# fmt: on
EDIT_READ = EXECS["read_args"]._replace(handler=files.read_for_edit)
GENERATED_IMAGE = EXECS["write_args"]._replace(handler=files.save_generated_image)
ATTACHMENT_COPY = EXECS["write_args"]._replace(is_call=False)
UNKNOWN = Row("", services.unavailable, is_call=False)

ECHOED = ("path", "command", "working_directory", "url", "uri")


def refusal(row: Row, args: Any, reason: Declined) -> Message | None:
    """The result that says no to this exec, or None if only `throw` can."""
    member = row.refused
    if not isinstance(reason, Refused):
        special: dict[type[Declined], str] = {Missing: row.missing, InvalidFile: row.invalid}
        member = special.get(type(reason)) or row.failed or member
    if not member:
        return None
    result: Message = getattr(pb.ExecClientMessage(), row.result)
    detail = getattr(result, member)
    detail.SetInParent()
    values = {"reason": str(reason), "error": str(reason), **{name: getattr(args, name, "") for name in ECHOED}}
    values["actual_type"] = "directory"  # The only kind of entry that a delete does not take.
    for name in values.keys() & detail.DESCRIPTOR.fields_by_name.keys():
        setattr(detail, name, values[name])
    return result
