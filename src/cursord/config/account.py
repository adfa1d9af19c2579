"""The [account] and [models] sections."""

from typing import Annotated, Literal

import msgspec

from cursord.config.turns import Seconds

Dollars = Annotated[float, msgspec.Meta(ge=0)]


class AccountConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    local_logins: bool = True
    """Whether cursord may borrow the login of your own Cursor CLI or IDE, once you consent. With false it never reads
    that login."""
    on_demand: Literal["allow", "refuse"] = "allow"
    """With `refuse`, a turn fails if the latest usage figures say that it would be billed on top of your plan."""
    usage_refresh_seconds: Seconds = 300
    """How old the plan's figures may be before a turn has them refreshed in the background."""


class PriceConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    input: Dollars
    """Dollars per million tokens of fresh input."""
    output: Dollars
    """Dollars per million tokens of output."""
    cache_read: Dollars | None = None
    """Dollars per million tokens read from the cache. If it is not set, they cost as much as fresh input."""
    cache_write: Dollars | None = None
    """Dollars per million tokens written to the cache. If it is not set, they cost as much as fresh input."""


class ModelsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    default: Annotated[str, msgspec.Meta(min_length=1)] = "auto"
    """The model of a session that names none. It may have suffixes, such as "@high"."""
    hidden_models: tuple[str, ...] = ()
    """Patterns, such as "gpt-*", of models to leave out of lists. They can still be chosen by name."""
    allow_max_mode: bool = False
    """Whether Max Mode, which costs more, may be switched on when a model demands it."""
    id_form: Literal["auto", "name", "slug"] = "auto"
    """Which form of a model's id is sent to Cursor. With `auto`, cursord sends the base name, and then the variant's
    slug if Cursor refuses the name."""
    refresh_seconds: Seconds = 3600
    """How old the saved model list may be before its next use has it refreshed in the background."""
    list_seconds: Seconds = 30
    """How long Cursor may take to send the model list."""
    prices: dict[str, PriceConfig] = {}
    """Your own prices for estimates, by model name. Add "@fast" to the name for its fast variant."""
