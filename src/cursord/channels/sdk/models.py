"""An account's models, as the SDK lists them."""

from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

import trio

from cursord.account.catalogue import AUTO, Model, Variant, is_auto, without_markup
from cursord.account.models import Models
from cursord.config.account import ModelsConfig


class SdkModels(Models):
    def __init__(
        self, path: Path, items: Callable[[], Awaitable[Any]], config: ModelsConfig, nursery: trio.Nursery
    ) -> None:
        super().__init__(path, config, nursery)
        self._items = items

    async def _fetch(self) -> list[Model]:
        return [read_model(item) for item in await self._items() if isinstance(item.get("id"), str)]


def read_model(item: Mapping[str, Any]) -> Model:
    """From the SDK's ModelListItem, which has no slugs or windows, and does not say whether the model sees images."""
    listed_id = item["id"]
    variants = tuple(map(_variant, item.get("variants") or [{}]))
    return Model(
        name=AUTO if is_auto(listed_id) else listed_id,
        display_name=without_markup(item.get("displayName") or listed_id),
        # The SDK takes only the id that it lists.
        variants=(Variant(slug=listed_id),) if is_auto(listed_id) else variants,
        aliases=tuple(item.get("aliases") or ()),
        images=True,
        images_guessed=True,
        thinking=any(variant.effort not in ("", "off") for variant in variants),
    )


def _variant(entry: Mapping[str, Any]) -> Variant:
    parameters = {parameter.get("id", ""): parameter.get("value", "") for parameter in entry.get("params") or ()}
    needs_max = bool(entry.get("isMaxMode")) or parameters.get("context") == "1m"
    return Variant(parameters, needs_max=needs_max, is_default=bool(entry.get("isDefault")))
