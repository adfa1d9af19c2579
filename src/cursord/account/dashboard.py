"""One account's spending: the plan's figures, the warnings that they call for, and the billed events."""

import contextlib
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import trio

from cursord.account import files
from cursord.account.background import BackgroundTask
from cursord.account.discovery import Call, gather
from cursord.account.plan import Plan, number, period_from_summary, read_grok_bot, read_plan
from cursord.account.tokens import Token
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Notice, UsageReport
from cursord.config.account import AccountConfig
from cursord.transport import Network

SERVICE = "aiserver.v1.DashboardService/"
INFO = "GetPlanInfo"
PERIOD = "GetCurrentPeriodUsage"
HARD_LIMIT = "GetHardLimit"
INFO_SECONDS = 3600  # A plan's name and kind hardly change.
WARNING_PERCENT = 80
REMINDER_SECONDS = 3600  # Often enough to reach each host, and not so often that it is tuned out.
# 2,000 events is more than one person's ten minutes can hold.
EVENTS_PER_PAGE = 50
EVENT_PAGES = 40


class BilledEvent(NamedTuple):
    conversation: str
    at: float
    tokens: tuple[int, ...]
    """Fresh input, output, cache reads and cache writes."""


class Dashboard:
    """Caches one account's usage figures, so that a starting turn can be warned or refused without a request."""

    def __init__(self, path: Path, call: Call, config: AccountConfig, network: Network) -> None:
        self._path = path
        self._call = call
        self._config = config
        self._network = network
        self._refresh = BackgroundTask("usage look-up", network.nursery, self._fetch)
        self._saved = files.load(path, Plan)
        self._fresh_until = 0.0
        self._replies: dict[str, Any] = {}
        self._failures: dict[str, CursordError] = {}
        self._info_until = 0.0
        self._told: dict[tuple[str, str], float] = {}

    @property
    def plan(self) -> Plan | None:
        """The last figures, unless their period is over."""
        saved = self._saved
        return None if saved and saved.resets_at and saved.resets_at < time.time() else saved

    def refresh_in_background(self, *, even_if_fresh: bool = False) -> None:
        if even_if_fresh or time.time() >= self._fresh_until:
            self._refresh.start()

    async def wait_for_figures(self, seconds: float) -> None:
        """If there are no figures at all, wait up to `seconds` for a fetch. A failure is ignored."""
        if self.plan is None:
            with trio.move_on_after(seconds), contextlib.suppress(CursordError):
                await self._refresh.finish()

    def admit(self, model: str) -> list[Notice]:
        """What a turn on `model` should be told. Raises ON_DEMAND_REFUSED."""
        plan = self.plan
        if plan is None and self._config.on_demand == "refuse":
            text = "Cursor gave no usage figures, so this turn could be billed on demand after all."
            return [{"code": "USAGE_UNKNOWN", "text": text}]
        pool = plan.pool_of(model) if plan else None
        if not plan or not pool or plan.pools[pool] < WARNING_PERCENT:
            return []
        used = plan.pools[pool]
        state = f"{used:.0f}% of your {pool} allowance is used{reset_clause(plan)}."
        notices: list[Notice] = [{"code": "USAGE_HIGH" if used < 100 else "USAGE_SPENT", "text": state}]
        if used >= 100 and plan.on_demand.state != "disabled":
            if self._config.on_demand == "refuse":
                self.refresh_in_background(even_if_fresh=True)
                raise CursordError(
                    Code.ON_DEMAND_REFUSED,
                    f"This turn could be billed on demand: {state} Choose a model from another pool, "
                    'or remove `on_demand = "refuse"` from config.toml.',
                )
            if plan.on_demand.state != "unknown":
                text = f"Turns on this model are now billed on demand (${plan.on_demand.spent_dollars:.2f} so far)."
                notices.append({"code": "ON_DEMAND", "text": text})
        now = time.time()
        due = [notice for notice in notices if now >= self._told.get((pool, notice["code"]), 0) + REMINDER_SECONDS]
        self._told.update({(pool, notice["code"]): now for notice in due})
        return due

    async def report(self, token: Token) -> UsageReport:
        """Fresh figures. The website adds one window, and stands in if the period call fails."""
        cookie = "WorkosCursorSessionToken=" + quote(f"{token.subject.rpartition('|')[2]}::{token.value}")
        extras, failures = await gather(
            {"figures": self._refresh.finish, "grok": partial(self._website, "dashboard/get-sand-usage-status", cookie)}
        )
        period = self._replies.get(PERIOD)
        if period is None:
            with contextlib.suppress(CursordError):
                period = period_from_summary(await self._website("usage-summary", cookie))
        plan = read_plan(self._replies.get(INFO, {}), period or {}, self._replies.get(HARD_LIMIT))
        failures.pop("grok", None)
        problems = {error.message: error.to_json() for error in (failures | self._failures).values()}
        windows = plan.windows(read_grok_bot(extras.get("grok", {})))
        return {"plan": plan.name, "windows": windows, "problems": list(problems.values())}

    async def events(self, since: float, until: float) -> list[BilledEvent]:
        """The billed events of every conversation, since Cursor cannot filter them by conversation."""
        query = {"teamId": 0, "startDate": f"{since * 1000:.0f}", "endDate": f"{until * 1000:.0f}"}
        entries: list[Any] = []
        for page in range(1, EVENT_PAGES + 1):
            body = query | {"page": page, "pageSize": EVENTS_PER_PAGE}
            reply = await self._call(f"{SERVICE}GetFilteredUsageEvents", body)
            entries += reply.get("usageEventsDisplay", ())
            if page * EVENTS_PER_PAGE >= number(reply, "totalUsageEventsCount"):
                break
        counts = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
        return [
            BilledEvent(
                entry.get("conversationId", ""),
                number(entry, "timestamp") / 1000,
                tuple(int(number(entry["tokenUsage"], count)) for count in counts),
            )
            for entry in entries
            if entry.get("tokenUsage") is not None
        ]

    async def _fetch(self) -> None:
        now = time.time()
        self._fresh_until = now + self._config.usage_refresh_seconds
        kept = {INFO: self._replies[INFO]} if INFO in self._replies and now < self._info_until else {}
        methods = [method for method in (INFO, PERIOD, HARD_LIMIT) if method not in kept]
        replies, self._failures = await gather({name: partial(self._call, SERVICE + name, {}) for name in methods})
        self._replies = kept | replies
        if INFO in replies:
            self._info_until = now + INFO_SECONDS
        if PERIOD in replies:
            self._saved = read_plan(self._replies.get(INFO, {}), replies[PERIOD], replies.get(HARD_LIMIT))
            await files.save_if_possible(self._path, self._saved)

    async def _website(self, path: str, cookie: str) -> dict[str, Any]:
        headers = {"cookie": cookie, "origin": self._network.website_url}
        method, body = ("POST", dict[str, Any]()) if path.startswith("dashboard/") else ("GET", None)
        reply = await self._network.website(method, f"/api/{path}", headers=headers, json=body)
        return reply.json() if reply.status == 200 else {}


def reset_clause(plan: Plan) -> str:
    return (
        time.strftime("; it resets on %Y-%m-%d at %H:%M %Z", time.localtime(plan.resets_at)) if plan.resets_at else ""
    )
