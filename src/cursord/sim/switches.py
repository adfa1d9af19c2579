"""Every point on which the simulator can behave in more than one way."""

from typing import Literal

import msgspec


class Switches(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """What a client must do defaults to the strictest reading; awkward server habits are opt-in."""

    # What a client must do. False is the lenient side.
    require_headers: bool = True
    require_stream_close: bool = True
    require_delete_size: bool = True
    require_uncompressed: bool = True
    require_checkpoint_intact: bool = True
    require_mcp_state: bool = True
    require_one_machine: bool = True
    refuse_model_details: bool = True
    model_id_form: Literal["name", "slug", "any"] = "name"
    refuse_schema_unions: Literal["fable", "always", "never"] = "fable"
    max_tools: int = 330
    max_tool_bytes: int = 128 * 1024

    # How the prompt is built.
    seeding_drops_rules: bool = True
    rules_fixed_at_first_turn: bool = True
    prepended_messages_kept: int = 5
    withheld: frozenset[Literal["rules", "host_tools", "native_tools", "images"]] = frozenset()

    # How a turn goes.
    request_context: Literal["once", "never", "every_call"] = "once"
    call_count: Literal["first", "last", "never"] = "last"
    call_gap: float = 0
    newline_in_call_ids: bool = False
    resumed_call_ids: Literal["same", "new"] = "same"
    repeat_execs: bool = False
    approval_probes: bool = False
    attachment_copies: bool = True
    header_checkpoint: bool = True
    opening_checkpoint: bool = False
    late_checkpoints: bool = False
    open_call_checkpoints: bool = True
    blobs_after_checkpoint: bool = False
    dataless_blob_writes: bool = False
    last_checkpoint: Literal["before", "after", "never"] = "after"
    steering: Literal["deliver", "next_turn", "reject", "ignore"] = "deliver"
    steering_forms: Literal["both", "inject", "plain"] = "both"
    honours_resume: bool = True
    token_counters: bool = True
    unknown_fields: bool = False
    heartbeat_interval: float = 10

    # The inference channel.
    inference_enabled: bool = False
    call_parts: Literal["both", "fragments", "whole", "unstreamed"] = "both"
    closing_text: Literal["empty", "marker", "whole"] = "empty"

    # The transport.
    hold_headers: Literal["run", "both", "never"] = "run"
    split_frames: int = 0
    merge_frames: bool = False
    gzip_frames: bool = False
    window: int = 1 << 20
    read_delay: float = 0
    stream_limit: int = 100
    answer_pings: bool = True
    region_bound: Literal["no", "error", "close"] = "no"
    error_form: Literal["both", "debug", "value"] = "both"
    framed_unary_replies: bool = False

    def set(self, **changes: object) -> None:
        """Change switches by name, refusing a misspelt name or value."""
        checked = msgspec.convert(changes, Switches)
        for name in changes:
            setattr(self, name, getattr(checked, name))


AWKWARD: dict[str, object] = {
    "request_context": "every_call",
    "call_count": "first",
    "newline_in_call_ids": True,
    "repeat_execs": True,
    "approval_probes": True,
    "blobs_after_checkpoint": True,
    "dataless_blob_writes": True,
    "unknown_fields": True,
    "split_frames": 61,
    "merge_frames": True,
    "gzip_frames": True,
    "window": 512,
    "error_form": "value",
    "framed_unary_replies": True,
}
"""Legal but awkward habits that a correct client survives all at once."""
