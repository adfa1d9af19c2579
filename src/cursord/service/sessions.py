"""Looking at sessions and at the daemon, and keeping sessions in order."""

import contextlib
import functools
from collections import Counter
from collections.abc import AsyncIterator

import msgspec

from cursord.api import messages
from cursord.api.errors import Code, CursordError
from cursord.api.messages import (
    Decision,
    Empty,
    FindSessionRequest,
    ForkSessionRequest,
    GetSessionRequest,
    JournalReport,
    ListSessionsRequest,
    RenameSessionRequest,
    SearchResults,
    SearchSessionsRequest,
    SessionList,
    SessionRef,
    StartTurnRequest,
    Status,
    TurnReport,
)
from cursord.journal import inbox, reports
from cursord.journal.database import Operation
from cursord.journal.rows import TurnRow, turn_id
from cursord.service.base import ServiceBase
from cursord.service.states import state_of
from cursord.sessions import fingerprints, transcript
from cursord.sessions.session import Session
from cursord.sessions.start import repair, starting

RECENT_DECISIONS = 10
SEARCH_RESULTS = 100


class SessionMethods(ServiceBase):
    """The RPCs that list, find, copy and delete sessions, and those that inspect or stop the daemon."""

    async def list_sessions(self, request: ListSessionsRequest) -> SessionList:
        query = functools.partial(
            reports.list_sessions,
            cwd=request.get("cwd", ""),
            host=request.get("host", ""),
            prefix=request.get("prefix", ""),
            limit=request.get("limit", 0),
            children=request.get("children", False),
        )
        return {"sessions": await self._with_states(query)}

    async def search_sessions(self, request: SearchSessionsRequest) -> SearchResults:
        return await self.sessions.index.search(request.get("text", ""), request.get("limit") or SEARCH_RESULTS)

    async def get_session(self, request: GetSessionRequest) -> messages.Session:
        async with self.sessions.use(request.get("session", "")) as session:
            described = await self._describe(session)
            if request.get("transcript"):
                described["messages"] = transcript.messages_of(await session.exchanges())
            return described

    async def find_session(self, request: FindSessionRequest) -> SessionRef:
        if call := request.get("callId"):
            for session in self.sessions.running():
                if session.turn and call in session.turn.calls.open:
                    return {"session": session.name}
            name = await self.journal.db.read(lambda db: reports.session_of_call(db, call))
            return {"session": name} if name else {}
        history, _ = await repair.history(self.redactor.redact(request.get("history", [])))
        host = request.get("host", "")
        key = fingerprints.history_key(history)
        mismatches = {}
        for name in await self.journal.db.read(lambda db: reports.sessions_with_history(db, key, host)):
            async with self.sessions.use(name) as session:
                asked: StartTurnRequest = {"history": history, "ownsHistory": True, "host": host}
                is_candidate = session.turn and session.turn.is_over != request.get("running", False)
                if is_candidate and await starting.history_matches(session, asked):
                    # An answer that was cut short matches any answer, so this session may be another chat's.
                    inexact = any(each.answer is None for each in await session.fingerprints())
                    mismatches[name] = (session.record.setup.system != request.get("system", ""), inexact)
                    if not any(mismatches[name]):
                        break
        return {"session": min(mismatches, key=mismatches.__getitem__)} if mismatches else {}

    async def fork_session(self, request: ForkSessionRequest) -> messages.Session:
        async with self._pair(request.get("session", ""), request.get("name", "")) as (source, target):
            await self.sessions.archive.fork(source, target, request.get("turnId", ""))
            return await self._describe(target)

    async def rename_session(self, request: RenameSessionRequest) -> messages.Session:
        async with self._pair(request.get("session", ""), request.get("name", "")) as (source, target):
            await self.sessions.archive.rename(source, target)
            return await self._describe(target)

    async def delete_session(self, request: SessionRef) -> Empty:
        async with self.sessions.use(request.get("session", "")) as session, session.changing:
            await self.sessions.archive.erase(session)
        await self.sessions.index.erase_deleted()  # First, since it works on a full disk and a vacuum may not.
        await self.journal.vacuum()
        return {}

    async def get_journal(self, request: SessionRef) -> JournalReport:
        async with self.sessions.use(request.get("session", "")) as session:
            key = session.existing()[0].id
        decisions: dict[str, list[Decision]] = {}
        for decision in await self.journal.db.read(lambda db: reports.decisions_of(db, key)):
            decisions.setdefault(decision["turnId"], []).append(decision)
        calls = await self.journal.db.read(lambda db: reports.calls_per_turn(db, key))
        rows = await self.journal.turns(key)
        return {
            "turns": [_report(row, decisions.get(turn_id(row.number), []), calls.get(row.number, 0)) for row in rows]
        }

    async def get_status(self, request: Empty) -> Status:
        sessions = self.sessions
        return {
            **self.daemon.status(),
            "channel": self.config.turns.channel,
            "account": self.account.status(),
            "network": self.account.network_status(),
            "sessions": {
                "inMemory": len(sessions),
                "activeTurns": sessions.active_turns,
                "parkedRuns": sessions.parked_runs,
                "journalBytes": self.journal.size_on_disk(),
                "unsettledRuns": await sessions.ledger.unsettled(),
                "recentDecisions": await self.journal.db.read(
                    lambda db: reports.recent_decisions(db, RECENT_DECISIONS)
                ),
                "unknownFields": dict(sum((each.unknown_fields for each in self.channels.values()), Counter())),
            },
        }

    async def shutdown(self, request: Empty) -> Empty:
        self.daemon.shutdown()
        return {}

    @contextlib.asynccontextmanager
    async def _pair(self, source: str, target: str) -> AsyncIterator[tuple[Session, Session]]:
        if source == target:
            raise CursordError(Code.ALREADY_EXISTS, "The new name is the same as the old. Choose another.")
        async with self.sessions.use(source) as old, self.sessions.use(target) as new:
            # A fixed lock order prevents deadlock.
            first, second = sorted((old, new), key=lambda session: session.name)
            async with first.changing, second.changing:
                yield old, new

    async def _describe(self, session: Session) -> messages.Session:
        row, turn = session.existing()
        (described,) = await self._with_states(lambda db: [reports.describe_session(db, row.id)])
        if context := turn.record.context(session.record):
            described["context"] = context
        if turn.record.state.selection.options:
            described["modelOptions"] = turn.record.state.selection.options
        if session.owner:
            described["hasOwner"] = True
        if turn.calls.open:
            described["openCalls"] = [call.body for call in turn.calls.open.values() if call.body]
        return described

    async def _with_states(self, query: Operation[list[messages.Session]]) -> list[messages.Session]:
        """In one read, since the gateway asks for a session at each step of its turn."""
        sessions, asked = await self.journal.db.read(lambda db: (query(db), inbox.first_titles(db)))
        for each in sessions:
            if "status" not in each:
                name = each["session"]
                each.update(await state_of(name, self.sessions.in_memory(name), asked.get(name, "")))
        return sessions


def _report(row: TurnRow, decisions: list[Decision], calls: int) -> TurnReport:
    report: TurnReport = {
        "turnId": turn_id(row.number),
        "text": row.title,
        "host": row.host,
        "model": row.model,
        "startedAt": row.started_at,
        "decisions": decisions,
        "toolCalls": calls,
    }
    if row.first_token_at is not None:
        report["firstTokenSeconds"] = round(row.first_token_at - row.started_at, 4)
    if row.ending and row.ended_at is not None:
        report["seconds"] = round(row.ended_at - row.started_at, 4)
        report["ended"] = msgspec.json.decode(row.ending)
        usage = report["ended"].get("usage", {})
        total = usage.get("inputTokens", 0) + usage.get("cacheReadTokens", 0) + usage.get("cacheWriteTokens", 0)
        if total and "cacheReadTokens" in usage:
            report["cacheShare"] = usage["cacheReadTokens"] / total
    return report
