"""A plan's allowances, read from the dashboard's replies. No I/O.

The replies leave out what is zero, give times in milliseconds and money in cents, and may quote any number.
"""

import contextlib
import re
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

import msgspec

from cursord.api.messages import UsageWindow

Reply = Mapping[str, Any]

CURSOR_MODELS = "Cursor Models"
OTHER_MODELS = "Other Models"
ON_DEMAND = "On-demand"
GROK_BOT = "Grok Bot"
TOTAL = "Total"
NO_LIMIT_DOLLARS = 2**31 - 1
ALWAYS_CURSOR_MODELS = re.compile(r"auto|default|composer.*|grok-4\.[567]")
VARIANT_WORDS = re.compile(r"^cursor-|(-(none|minimal|low|medium|extra-high|xhigh|high|max|fast|thinking))*(@.*)?$")


class OnDemand(msgspec.Struct, frozen=True):
    """Spending beyond the plan's allowance, and its limit."""

    state: Literal["fixed", "unlimited", "disabled", "unknown"]
    spent_dollars: float = 0
    limit_dollars: float = 0


class Plan(msgspec.Struct, frozen=True):
    """A plan's figures for the current billing period. It is cached on the disk as JSON."""

    name: str
    pools: dict[str, float]
    """Percent used, as Cursor gives it, which is not spend over limit. An enterprise plan has none."""
    resets_at: float | None
    on_demand: OnDemand
    cursor_models: tuple[str, ...]

    def pool_of(self, model: str) -> str | None:
        stem = _stem(model)
        is_cursors = ALWAYS_CURSOR_MODELS.fullmatch(stem) or stem in map(_stem, self.cursor_models)
        # A merged plan has one pool.
        return next(
            (pool for pool in (CURSOR_MODELS if is_cursors else OTHER_MODELS, TOTAL) if pool in self.pools), None
        )

    def windows(self, grok_bot: UsageWindow | None = None) -> list[UsageWindow]:
        windows: list[UsageWindow] = [{"name": name, "percentUsed": used} for name, used in self.pools.items()]
        if not windows:
            return []
        state, spent, limit = msgspec.structs.astuple(self.on_demand)
        extras: list[UsageWindow] = []
        if state == "fixed":
            used = min(max(100 * spent / limit, 0), 100)
            extras.append({"name": ON_DEMAND, "percentUsed": used, "spentDollars": spent, "limitDollars": limit})
        elif state == "unlimited":
            extras.append({"name": ON_DEMAND, "spentDollars": spent})
        if self.resets_at:
            for window in (*windows, *extras):
                window["resetsAt"] = self.resets_at
        if grok_bot and CURSOR_MODELS in self.pools:
            extras.insert(1 if state == "fixed" else 0, grok_bot)
        return [*windows[:-1], *extras, windows[-1]]


def read_plan(info: Reply, period: Reply, hard_limit: Reply | None) -> Plan:
    """From GetPlanInfo, GetCurrentPeriodUsage and GetHardLimit, which is None if that call failed."""
    details = info.get("planInfo", {})
    resets_at = period.get("billingCycleEnd") or details.get("billingCycleEnd")
    keys = {CURSOR_MODELS: "autoPercentUsed", OTHER_MODELS: "apiPercentUsed", TOTAL: "totalPercentUsed"}
    if info.get("isMerged"):
        keys = {TOTAL: keys[TOTAL]}
        resets_at = details.get("includedUsageResetsAt") or resets_at
    usage = period.get("planUsage")
    return Plan(
        name=details.get("planName", ""),
        pools={} if usage is None else {name: number(usage, key) for name, key in keys.items()},
        resets_at=_moment(resets_at),
        on_demand=_on_demand(period.get("spendLimitUsage", {}), hard_limit),
        cursor_models=tuple(period.get("autoBucketModels", ())),
    )


def period_from_summary(summary: Reply) -> Reply:
    """The website's usage summary, in the shape of GetCurrentPeriodUsage."""
    usage = summary.get("individualUsage", {})
    period = {"billingCycleEnd": summary.get("billingCycleEnd"), "planUsage": usage.get("plan", usage.get("overall"))}
    if (on_demand := usage.get("onDemand", {})).get("enabled"):
        period["spendLimitUsage"] = {"individualUsed": on_demand.get("used")}
        if on_demand.get("limit") is not None:
            period["spendLimitUsage"]["individualLimit"] = on_demand["limit"]
    return period


def read_grok_bot(status: Reply) -> UsageWindow | None:
    """A weekly allowance that no Run can spend. A trial of it has no reset."""
    window: UsageWindow = {"name": GROK_BOT, "percentUsed": number(status, "usagePercent")}
    if not status.get("includedLimitZero", not status.get("hasNonZeroIncludedLimit")):
        if resets_at := _moment(status.get("nextResetTimestampUtc")):
            window["resetsAt"] = resets_at
        return window
    return window if (_moment(status.get("sandTrialExpiresAt")) or 0) > time.time() else None


def number(reply: Reply, key: str) -> float:
    return float(reply.get(key) or 0)


def _on_demand(limits: Reply, hard_limit: Reply | None) -> OnDemand:
    spent = number(limits, "individualUsed") / 100
    has_own = "individualLimit" in limits
    is_team = limits.get("limitType") == "team"
    if has_own and (is_team or hard_limit is None):
        own = number(limits, "individualLimit") / 100
        return OnDemand("fixed", spent, own) if own > 0 else OnDemand("disabled")
    dollars = number(hard_limit or {}, "hardLimit")  # The one amount that is not in cents.
    if hard_limit is not None and (hard_limit.get("noUsageBasedAllowed") or dollars <= 0):
        return OnDemand("disabled")
    if is_team and (pooled := number(limits, "pooledLimit")) > 0:
        return OnDemand("fixed", number(limits, "pooledUsed") / 100, pooled / 100)
    if hard_limit is None:
        return OnDemand("unknown")
    return OnDemand("unlimited", spent) if is_team or dollars >= NO_LIMIT_DOLLARS else OnDemand("fixed", spent, dollars)


def _stem(model: str) -> str:
    return VARIANT_WORDS.sub("", model.lower())


def _moment(value: object) -> float | None:
    """Unix seconds, from the dashboard's milliseconds or the website's ISO 8601."""
    with contextlib.suppress(ValueError):
        return float(str(value)) / 1000
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(str(value)).timestamp()
    return None
