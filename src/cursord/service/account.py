"""Sign-in, models and usage."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import cast

from cursord.account import prices
from cursord.account.catalogue import public_name
from cursord.api.errors import Code, CursordError
from cursord.api.messages import (
    AccountStatus,
    Empty,
    GetUsageRequest,
    ListModelsRequest,
    LoginRequest,
    ModelList,
    PendingLogin,
    StartLoginRequest,
    UsageReport,
    UsageTotal,
)
from cursord.channels.account import ChannelAccount
from cursord.config.account import PriceConfig
from cursord.journal.usage import Tally, tallies
from cursord.service.base import ServiceBase

DEFAULT_DAYS = 30
MOST_DAYS = 10_000  # Longer than any journal, and short enough to stay a date.


class AccountMethods(ServiceBase):
    """The RPCs for signing in and out, listing models and reporting usage."""

    async def start_login(self, request: StartLoginRequest) -> PendingLogin:
        return await self._account_of(request).start_login(request)

    async def login(self, request: LoginRequest) -> AccountStatus:
        if len(request.keys() & {"loginId", "apiKey", "accessToken", "borrow"}) != 1:
            raise CursordError(Code.INVALID_ARGUMENT, "Login takes one of loginId, apiKey, accessToken and borrow.")
        account = self._account_of(request)
        await account.login(request)
        return account.status()

    async def logout(self, request: Empty) -> AccountStatus:
        for account in {channel.account for channel in self.channels.values()}:
            await account.logout()
        return self.account.status()

    async def list_models(self, request: ListModelsRequest) -> ModelList:
        account = self._account_of(request)
        account.check_credential(request.get("credentialDigest", ""))
        return await account.list_models(
            with_hidden=request.get("hidden", False),
            refresh=request.get("refresh", False),
            only=request.get("model", ""),
        )

    async def get_usage(self, request: GetUsageRequest) -> UsageReport:
        report: UsageReport = {}
        if not request.get("local"):
            try:
                self.account.check_credential(request.get("credentialDigest", ""))
                report = await self.account.plan_usage()
            except CursordError as error:
                report = {"problems": [error.to_json()]}
        first_day = date.today() - timedelta(days=min(request.get("days") or DEFAULT_DAYS, MOST_DAYS) - 1)
        since = datetime.combine(first_day, time.min).timestamp()
        counted = await self.journal.db.read(partial(tallies, since=since, session=request.get("session", "")))
        by = partial(_totals, counted, self.config.models.prices)
        report |= {
            "byDay": sorted(by(lambda tally: tally.day), key=lambda total: total["key"]),
            "byModel": by(lambda tally: public_name(tally.model) + "@fast" * tally.fast),
            "byHost": by(lambda tally: tally.host),
            "bySession": by(lambda tally: tally.session),
            "pricesAsOf": prices.AS_OF,
        }
        return cast(UsageReport, {key: value for key, value in report.items() if value})

    def _account_of(self, request: StartLoginRequest | LoginRequest | ListModelsRequest) -> ChannelAccount:
        channel = request.get("channel") or self.config.turns.channel
        if channel not in self.channels:
            raise CursordError(Code.INVALID_ARGUMENT, f"`channel` must be one of: {', '.join(self.channels)}.")
        return self.channels[channel].account


def _totals(
    counted: Sequence[Tally], rates: Mapping[str, PriceConfig], key: Callable[[Tally], str]
) -> list[UsageTotal]:
    """Group the tallies by `key`. The group that used the most tokens comes first."""
    groups: dict[str, list[Tally]] = {}
    for tally in counted:
        groups.setdefault(key(tally), []).append(tally)
    order = sorted(groups, key=lambda name: -sum(sum(tally.tokens) for tally in groups[name]))
    return [_total(name, groups[name], rates) for name in order]


def _total(key: str, group: Sequence[Tally], rates: Mapping[str, PriceConfig]) -> UsageTotal:
    costs = []
    unpriced = 0
    for tally in group:
        known_runs = tally.runs - tally.unknown_runs
        price = prices.price_of(tally.model, rates, fast=tally.fast)
        if price is None:
            unpriced += known_runs
        elif known_runs:
            costs.append(prices.dollars(price, *tally.tokens))
    fresh, output, cache_read, cache_write = map(sum, zip(*(tally.tokens for tally in group), strict=True))
    figures: UsageTotal = {
        "key": key,
        "runs": sum(tally.runs for tally in group),
        "inputTokens": fresh,
        "outputTokens": output,
        "cacheReadTokens": cache_read,
        "cacheWriteTokens": cache_write,
        "unknownRuns": sum(tally.unknown_runs for tally in group),
        "unpricedRuns": unpriced,
    }
    total = cast(UsageTotal, {name: value for name, value in figures.items() if value})
    if costs:
        total["estimatedDollars"] = sum(costs)
    return total
