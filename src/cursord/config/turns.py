"""The [turns] and [journal] sections."""

from typing import Annotated, Literal

import msgspec

Seconds = Annotated[float, msgspec.Meta(gt=0)]
SecondsOrZero = Annotated[float, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class TurnsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    timeout_seconds: SecondsOrZero = 0
    """Bounds a turn, retries and subagents included. 0 means no bound."""
    max_steps: Count = 0
    """Bounds the model's tool-using steps in a turn, subagents included. 0 means no bound."""
    web_search: Literal["ask", "allow", "deny"] = "ask"
    """Cursor's hosted web search and fetch. With ask, a host that cannot ask declines."""
    retries: Count = 3
    """Further attempts after a Run that reached the model breaks, counted since the turn last advanced."""
    backoff_seconds: SecondsOrZero = 0.5
    """The longest wait before the first retry. It doubles with each attempt."""
    max_backoff_seconds: Seconds = 8
    """Where that doubling stops."""
    outage_seconds: Seconds = 600
    """How long a turn that has begun sits out failures that spend nothing. With `retries` at 0 it does not."""
    offline_seconds: Seconds = 86_400
    """How long a turn that has begun waits for the network to come back."""
    heartbeat_seconds: Seconds = 5
    """The interval of our heartbeats on an open Run."""
    silence_seconds: Seconds = 90
    """A Run that brings no bytes for this long is broken."""
    progress_seconds: Seconds = 300
    """A Run that brings only heartbeats for this long is broken. Time spent in tools does not count."""
    park_seconds: Seconds = 1800
    """A Run that waits this long for a client is closed. A later result still continues the turn."""
    batch_quiet_seconds: Seconds = 1.5
    """The pause that closes a batch of calls when Cursor gives no count."""
    subagent_depth: Count = 2
    """How deep subagents may nest."""
    max_active: Count = 4096
    """Turns that may run or be parked at once."""
    idle_sessions: Count = 256
    """Idle sessions kept in memory. Others are read back from the journal when used."""
    idle_sessions_mib: Count = 32
    """The memory that those may take."""
    channel: Literal["sdk", "agent", "inference"] = "agent"
    """The channel of a new session. sdk needs `cursord setup sdk`, and the experimental inference an entitlement."""
    inference_images: bool = False
    """Sends images on the inference channel, where they are not known to work."""
    inference_ready_seconds: Seconds = 65
    """How long the inference channel may take to be ready."""
    inference_first_seconds: Seconds = 30
    """The silence that it may keep before a reply begins."""
    inference_gap_seconds: Seconds = 120
    """The silence that it may keep within a reply."""
    system_prompt: Literal["rule", "user_text"] = "rule"
    """How a system prompt reaches the model: as a global rule, or ahead of the first message."""
    history: Literal["prepended", "user_text"] = "prepended"
    """How a rebuild carries history: as prepended messages, or ahead of the user's text."""
    steering: Literal["inject", "plain"] = "inject"
    """Which of Cursor's two forms adds a message to a running turn."""


class JournalConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    budget_mib: Count = 2048
    """Disk for checkpoints and blobs. Past it the least recently used conversations go, to be rebuilt on use."""
    conversation_mib: Count = 100
    """A conversation whose blobs pass this is rebuilt from its transcript."""
    expire_days: Seconds = 30
    """How long an unused session that only an HTTP host knows is kept."""
