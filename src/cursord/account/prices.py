"""Prices and windows from Cursor's public documentation. No RPC gives prices, so every cost is an estimate."""

from collections.abc import Mapping
from typing import NamedTuple

from cursord.config.account import PriceConfig

AS_OF = "2026-10"  # Of the newest rows. The others are from August.


class PublishedPrice(NamedTuple):
    price: PriceConfig
    window: int | None = None
    max_window: int | None = None
    fast: PriceConfig | None = None


K = 1000
M = 1_000_000
_OPUS = PriceConfig(5, 25, 0.5, 6.25)
_SONNET = PriceConfig(3, 15, 0.3, 3.75)
_GPT_5_2 = PriceConfig(1.75, 14, 0.175)
_GROK = PriceConfig(2, 6, 0.5)
_GROK_FAST = PriceConfig(4, 12, 1)

_PUBLISHED = {
    "claude-fable-5": PublishedPrice(PriceConfig(10, 50, 1, 12.5), 300 * K, M),
    "claude-fable-5-1": PublishedPrice(PriceConfig(10, 50, 0.25, 12.5)),
    "claude-haiku-4-5": PublishedPrice(PriceConfig(1, 5, 0.1, 1.25), 200 * K),
    "claude-haiku-5-5": PublishedPrice(PriceConfig(0.1, 0.5, 0.01, 0.125)),
    "claude-opus-4-5": PublishedPrice(_OPUS, 200 * K),
    "claude-opus-4-6": PublishedPrice(_OPUS, 200 * K, M),
    "claude-opus-4-7": PublishedPrice(_OPUS, 300 * K, M, fast=PriceConfig(30, 150, 3, 37.5)),
    "claude-opus-4-8": PublishedPrice(_OPUS, 300 * K, M),
    "claude-opus-5": PublishedPrice(_OPUS, 300 * K, M),
    "claude-opus-5-5": PublishedPrice(PriceConfig(4, 20, 0.2, 5)),
    "claude-sonnet-4": PublishedPrice(_SONNET, 200 * K, M),
    "claude-sonnet-4-5": PublishedPrice(_SONNET, 200 * K, M),
    "claude-sonnet-4-6": PublishedPrice(_SONNET, 200 * K, M),
    "claude-sonnet-5": PublishedPrice(PriceConfig(2, 10, 0.2, 2.5), 200 * K, M),
    "claude-sonnet-5-5": PublishedPrice(PriceConfig(2, 10, 0.1, 2.5)),
    "composer-2.5": PublishedPrice(PriceConfig(0.5, 2.5, 0.2), 200 * K, fast=PriceConfig(3, 15, 0.5)),
    "gemini-2.5-flash": PublishedPrice(PriceConfig(0.3, 2.5, 0.03), 200 * K, M),
    "gemini-3-flash": PublishedPrice(PriceConfig(0.5, 3, 0.05), 200 * K, M),
    "gemini-3.1-pro": PublishedPrice(PriceConfig(2, 12, 0.2), 200 * K, M),
    "gemini-3.5-flash": PublishedPrice(PriceConfig(1.5, 9, 0.15), 200 * K, M),
    "gemini-3.6-flash": PublishedPrice(PriceConfig(1.5, 7.5, 0.15), 200 * K, M),
    "gemini-3.7-flash": PublishedPrice(PriceConfig(0.75, 3.5, 0.075), 200 * K, M),
    "gemini-3.8-flash": PublishedPrice(PriceConfig(0.75, 3.5, 0.075)),
    "glm-5.2": PublishedPrice(PriceConfig(1.4, 4.4, 0.26), 200 * K),
    "glm-5.3": PublishedPrice(PriceConfig(1.4, 4.4, 0.26)),
    "gpt-5-mini": PublishedPrice(PriceConfig(0.25, 2, 0.025), 272 * K),
    "gpt-5.1": PublishedPrice(PriceConfig(1.25, 10, 0.125), 272 * K),
    "gpt-5.2": PublishedPrice(_GPT_5_2, 272 * K),
    "gpt-5.3-codex": PublishedPrice(_GPT_5_2, 272 * K),
    "gpt-5.4": PublishedPrice(PriceConfig(2.5, 15, 0.25), 272 * K, M, fast=PriceConfig(5, 30, 0.5)),
    "gpt-5.4-mini": PublishedPrice(PriceConfig(0.75, 4.5, 0.075), 272 * K),
    "gpt-5.4-nano": PublishedPrice(PriceConfig(0.2, 1.25, 0.02), 272 * K),
    "gpt-5.5": PublishedPrice(PriceConfig(5, 30, 0.5), 272 * K, M),
    "gpt-5.6-luna": PublishedPrice(PriceConfig(0.2, 1.2, 0.02, 0.25), 272 * K, fast=PriceConfig(0.4, 2.4, 0.04, 0.5)),
    "gpt-5.6-sol": PublishedPrice(PriceConfig(5, 30, 0.5, 6.25), 272 * K, M, fast=PriceConfig(10, 60, 1, 12.5)),
    "gpt-5.6-terra": PublishedPrice(PriceConfig(2, 12, 0.2, 2.5), 272 * K, fast=PriceConfig(4, 24, 0.4, 5)),
    "grok-4.5": PublishedPrice(_GROK, 256 * K, fast=PriceConfig(4, 18, 1)),
    "grok-4.6": PublishedPrice(_GROK, 256 * K, fast=_GROK_FAST),
    "grok-4.7": PublishedPrice(_GROK, fast=_GROK_FAST),
    "kimi-k2.7-code": PublishedPrice(PriceConfig(0.95, 4, 0.19), 262 * K),
    "kimi-k3": PublishedPrice(PriceConfig(3, 15, 0.3), 200 * K, M),
}


def published(model: str) -> PublishedPrice | None:
    """The documentation gives titles, not ids, so a version matches whether its id has a dot or a dash."""
    wanted = model.replace(".", "-")
    return next((row for name, row in _PUBLISHED.items() if name.replace(".", "-") == wanted), None)


def price_of(model: str, overrides: Mapping[str, PriceConfig], *, fast: bool = False) -> PriceConfig | None:
    """A fast variant costs more, so it never takes the model's ordinary price."""
    if own := overrides.get(f"{model}@fast" if fast else model):
        return own
    if (row := published(model)) is None:
        return None
    return row.fast if fast else row.price


def dollars(price: PriceConfig, fresh: float, output: float, cache_read: float, cache_write: float) -> float:
    """Cached tokens with no rate of their own cost what fresh input does."""
    read_rate, write_rate = (price.input if rate is None else rate for rate in (price.cache_read, price.cache_write))
    return (fresh * price.input + output * price.output + cache_read * read_rate + cache_write * write_rate) / M
