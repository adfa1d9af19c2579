"""Starting, following, answering and ending turns."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

from cursord.api.messages import (
    AddNoteRequest,
    AttachRequest,
    CancelTurnRequest,
    Claims,
    ClaimStepsRequest,
    ContinueTurnRequest,
    Empty,
    Event,
    InteractionAnswer,
    RetryTurnRequest,
    SessionRef,
    StartTurnRequest,
    SteerRequest,
    ToolResult,
    TurnRef,
)
from cursord.service.base import ServiceBase
from cursord.sessions.mailbox import Stop


class TurnMethods(ServiceBase):
    """The RPCs that drive a turn. Each redacts the daemon's secrets from its request before `sessions` sees it."""

    async def start_turn(self, request: StartTurnRequest) -> TurnRef:
        async with self.sessions.use(request.get("session", "")) as session:
            return await self.sessions.starter.start(session, self.redactor.redact(request))

    def attach(self, request: AttachRequest) -> AbstractAsyncContextManager[AsyncIterator[list[Event]]]:
        return self.sessions.clients.attach(request)

    async def submit_tool_result(self, request: ToolResult) -> Empty:
        await self.sessions.clients.submit(self.redactor.redact(request), to_interaction=False)
        return {}

    async def answer(self, request: InteractionAnswer) -> Empty:
        await self.sessions.clients.submit(self.redactor.redact(request), to_interaction=True)
        return {}

    async def continue_turn(self, request: ContinueTurnRequest) -> TurnRef:
        async with self.sessions.use(request.get("turn", {}).get("session", "")) as session:
            return await self.sessions.continuer.carry_on(session, self.redactor.redact(request))

    async def claim_steps(self, request: ClaimStepsRequest) -> Claims:
        return await self.sessions.clients.claim_steps(request)

    async def steer(self, request: SteerRequest) -> Empty:
        async with self.sessions.use(request.get("session", "")) as session:
            await self.sessions.continuer.steer(session, self.redactor.redact(request))
        return {}

    async def add_note(self, request: AddNoteRequest) -> Empty:
        async with self.sessions.use(request.get("session", "")) as session:
            await self.sessions.continuer.add_note(session, self.redactor.redact(request).get("text", ""))
        return {}

    async def cancel_turn(self, request: CancelTurnRequest) -> Empty:
        async with self.sessions.use(request.get("session", "")) as session:
            session.existing()
            await self.sessions.cancel(session, Stop(output=self.redactor.redact(request).get("output", {})))
        return {}

    async def retry_turn(self, request: RetryTurnRequest) -> TurnRef:
        async with self.sessions.use(request.get("session", "")) as session:
            return await self.sessions.starter.retry(session, self.redactor.redact(request))

    async def compact(self, request: SessionRef) -> TurnRef:
        async with self.sessions.use(request.get("session", "")) as session:
            return await self.sessions.starter.compact(session)
