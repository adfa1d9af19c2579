"""The [turns] and [journal] sections."""

from typing import Annotated, Literal

import msgspec

Seconds = Annotated[float, msgspec.Meta(gt=0)]
SecondsOrZero = Annotated[float, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class TurnsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    timeout_seconds: SecondsOrZero = 0
    """The time limit for a turn, with its retries and subagents. 0 means no limit."""
    max_steps: Count = 0
    """How many tool-using steps the model may take in a turn, with its subagents. 0 means no limit."""
    web_search: Literal["ask", "allow", "deny"] = "ask"
    """Whether Cursor may search and fetch on its own servers. With `ask`, a host that cannot ask you declines."""
    retries: Count = 3
    """How many more attempts follow when a Run breaks after reaching the model. The count starts again whenever the
    turn advances."""
    backoff_seconds: SecondsOrZero = 0.5
    """The longest wait before the first retry. It doubles with each attempt."""
    max_backoff_seconds: Seconds = 8
    """The longest wait before any retry."""
    outage_seconds: Seconds = 600
    """How long a turn that has reached Cursor waits out failures that spend no allowance. It does not wait if `retries`
    is 0."""
    offline_seconds: Seconds = 86_400
    """How long a turn that has reached Cursor waits for the network to come back."""
    heartbeat_seconds: Seconds = 5
    """The interval between cursord's heartbeats on an open Run."""
    silence_seconds: Seconds = 90
    """A Run counts as broken if Cursor sends nothing for this long."""
    progress_seconds: Seconds = 300
    """A Run counts as broken if Cursor sends only heartbeats for this long. Time spent in tools does not count."""
    park_seconds: Seconds = 1800
    """A Run that waits this long for a client is closed. A later result still continues the turn."""
    batch_quiet_seconds: Seconds = 1.5
    """If Cursor does not say how many calls a step has, the step counts as complete after a pause of this length."""
    subagent_depth: Count = 2
    """How deep subagents may nest."""
    max_active: Count = 4096
    """How many turns may run or wait for a client at once."""
    idle_sessions: Count = 256
    """How many idle sessions are kept in memory. The others are read back from the journal when they are used."""
    idle_sessions_mib: Count = 32
    """How much memory the idle sessions may take."""
    channel: Literal["sdk", "agent", "inference"] = "agent"
    """The channel of a new session. `sdk` needs `cursord setup sdk`. `inference` is experimental, and needs an
    entitlement."""
    inference_images: bool = False
    """Whether to send images on the inference channel, where they are not known to work."""
    inference_ready_seconds: Seconds = 65
    """How long the inference channel may take to be ready."""
    inference_first_seconds: Seconds = 30
    """How long the inference channel may be silent before a reply begins."""
    inference_gap_seconds: Seconds = 120
    """How long the inference channel may be silent within a reply."""
    system_prompt: Literal["rule", "user_text"] = "rule"
    """How a system prompt reaches the model: as a global rule, or ahead of the first message."""
    history: Literal["prepended", "user_text"] = "prepended"
    """How a rebuild carries history: as prepended messages, or ahead of the user's text."""
    steering: Literal["inject", "plain"] = "inject"
    """Which of Cursor's two forms adds a message to a running turn."""


class JournalConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    budget_mib: Count = 2048
    """The disk space for checkpoints and blobs. Past it, the least recently used conversations are dropped, and each is
    rebuilt when it is next used."""
    conversation_mib: Count = 100
    """A conversation whose blobs grow past this size is rebuilt from its transcript."""
    expire_days: Seconds = 30
    """How long a session is kept unused, if only an HTTP host has ever used it."""
