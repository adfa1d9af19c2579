"""Token counts as hosts read them: the last response's total is how full the window is."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cursord.api.attachments import image_bytes, is_text
from cursord.api.messages import ContextUsage, Image, Usage

BYTES_PER_TOKEN = 4  # Of UTF-8, since a character outside ASCII takes more of a token.
TOKENS_PER_IMAGE = 1600  # About what Anthropic counts for an image of the largest size that it does not shrink.


class Tokens(NamedTuple):
    """The counts that one response reports."""

    prompt: int
    completion: int = 0
    cached: int | None = None  # Part of `prompt`.
    reasoning: int | None = None  # Part of `completion`.
    estimated: bool = False


def estimate(text_bytes: int, attachments: Sequence[Image]) -> int:
    """Cursor has no way to count tokens without running the model."""
    documents = list(filter(is_text, attachments))
    text_bytes += sum(map(image_bytes, documents))
    return math.ceil(text_bytes / BYTES_PER_TOKEN) + (len(attachments) - len(documents)) * TOKENS_PER_IMAGE


def occupancy(context: ContextUsage, billed: Usage, *, guess: int, one_step: bool) -> Tokens:
    """Cursor bills once, at the end of a turn, summed over its steps. Only with one step is that also a size."""
    cached = billed.get("cacheReadTokens")
    output = billed.get("outputTokens", 0)
    read = billed.get("inputTokens", 0) + billed.get("cacheWriteTokens", 0) + (cached or 0)
    used = context.get("usedTokens", 0)
    estimated = False
    if used and not read <= used <= read + output:
        output = min(output, used // 2)
        prompt = used - output
    elif read and (used or one_step):
        prompt = read
    else:
        prompt = guess
        estimated = True
    reasoning = billed.get("reasoningTokens")
    return Tokens(prompt, output, cached and cached * prompt // read, reasoning and min(reasoning, output), estimated)
