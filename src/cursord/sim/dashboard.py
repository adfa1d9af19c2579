"""Plans, usage windows and usage events."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

import trio

from cursord.sim.auth import Auth
from cursord.sim.http import Request, Response
from cursord.sim.refusals import REFUSALS, Refusal, Refused

Json = dict[str, Any]
DAY = 86400


class Dashboard:
    """Answers the calls about the plan and its usage, and lists each scripted Run as a usage event."""

    def __init__(self, auth: Auth) -> None:
        self._auth = auth
        now = int(auth.now())
        start = str((now - 10 * DAY) * 1000)
        end = str((now + 20 * DAY) * 1000)
        resets = datetime.fromtimestamp(now + 20 * DAY, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        plan = {"remaining": 1160, "limit": 2000, "autoPercentUsed": 42, "apiPercentUsed": 10, "totalPercentUsed": 35}
        self.replies: dict[str, Json] = {
            "GetPlanInfo": {
                "planInfo": {"planName": "Pro", "includedAmountCents": 2000, "price": "$20/mo", "billingCycleEnd": end}
            },
            "GetCurrentPeriodUsage": {
                "billingCycleStart": start,
                "billingCycleEnd": end,
                "planUsage": {"totalSpend": 840, "includedSpend": 840} | plan,
                "spendLimitUsage": {"individualLimit": 1000, "individualUsed": 123, "limitType": "user"},
                "autoBucketModels": ["default", "composer-2.5", "cursor-grok-4.6-high"],
            },
            "GetHardLimit": {"hardLimit": 10},
            "usage-summary": {
                "billingCycleEnd": resets,
                "membershipType": "pro",
                "individualUsage": {
                    "plan": {"enabled": True, "used": 840} | plan,
                    "onDemand": {"enabled": True, "used": 123, "limit": 1000},
                },
            },
            "get-sand-usage-status": {"includedLimitZero": True},
        }
        """Replies by the last part of their path."""
        self.events: list[Json] = []
        self.event_delay = 2.5
        self.bills_runs = True
        self._late: list[tuple[float, Json]] = []

    def add_event(
        self, conversation_id: str, *, model: str = "default", at: float | None = None, **usage: float
    ) -> Json:
        """List a usage event now. `usage` holds the keys of `tokenUsage`; with none, the event lacks it."""
        event: Json = {
            "timestamp": str(int((self._auth.now() if at is None else at) * 1000)),
            "model": model,
            "kind": "USAGE_EVENT_KIND_INCLUDED_IN_PRO",
            "conversationId": conversation_id,
        }
        if usage:
            event["tokenUsage"] = {name: count for name, count in usage.items() if count}
        self.events.append(event)
        return event

    def bill(self, conversation_id: str, model: str, counters: dict[str, int]) -> None:
        if self.bills_runs and counters["output"]:
            self.add_event(
                conversation_id,
                model=model,
                inputTokens=counters["input"] - counters["cache_read"],
                outputTokens=counters["output"],
                cacheReadTokens=counters["cache_read"],
            )
            self._late.append((trio.current_time() + self.event_delay, self.events.pop()))

    def call(self, method: str, body: Json, account: str) -> Json:
        if method in self.replies:
            return self.replies[method]
        if method == "GetMe":
            return {"authId": f"auth0|user_{account}", "email": f"{account}@example.com"}
        if method == "GetFilteredUsageEvents":
            return self._events(body)
        raise Refused(Refusal("not_found", message=f"no method {method}"))

    def _events(self, query: Json) -> Json:
        now = trio.current_time()
        self.events += [event for due, event in self._late if due <= now]
        self._late = [(due, event) for due, event in self._late if due > now]
        start = int(query.get("startDate", 0))
        end = int(query.get("endDate", 1 << 62))
        found = [event for event in self.events if start <= int(event["timestamp"]) <= end]
        found.sort(key=lambda event: -int(event["timestamp"]))
        size = int(query.get("pageSize", 50))
        page = found[(int(query.get("page", 1)) - 1) * size :][:size]
        return ({"totalUsageEventsCount": len(found)} if found else {}) | ({"usageEventsDisplay": page} if page else {})

    def website(self, request: Request) -> Response:
        """The cookie-authenticated calls on cursor.com."""
        cookie = request.headers.get("cookie", "").partition("WorkosCursorSessionToken=")[2]
        user, _, token = unquote(cookie).partition("::")
        if user != f"user_{self._auth.account_of(token.partition(';')[0])}":
            raise Refused(REFUSALS["not_signed_in"])
        if request.method == "POST" and "origin" not in request.headers:
            return Response(403, {"error": "Invalid origin for state-changing request"})
        return Response(200, self.replies[request.path.rpartition("/")[2]])
