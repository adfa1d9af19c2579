"""Starting, following, answering and ending turns."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

from cursord.api.errors import Code, CursordError
from cursord.api.messages import (
    AttachRequest,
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
from cursord.service.base import Base
from cursord.sessions import ownership, starting, transcript, validation


class TurnMethods(Base):
    async def start_turn(self, request: StartTurnRequest) -> TurnRef:
        async with self.sessions.use(request.get("session", "")) as session:
            return await starting.start(self.sessions, session, request)

    def attach(self, request: AttachRequest) -> AbstractAsyncContextManager[AsyncIterator[list[Event]]]:
        return ownership.attach(self.sessions, request)

    async def submit_tool_result(self, request: ToolResult) -> Empty:
        validation.check_images(request.get("images", []))
        await ownership.submit(self.sessions, request, to_interaction=False)
        return {}

    async def answer(self, request: InteractionAnswer) -> Empty:
        await ownership.submit(self.sessions, request, to_interaction=True)
        return {}

    async def continue_turn(self, request: ContinueTurnRequest) -> TurnRef:
        async with self.sessions.use(request.get("turn", {}).get("session", "")) as session:
            return await starting.carry_on(self.sessions, session, request)

    async def steer(self, request: SteerRequest) -> Empty:
        validation.check_message(request.get("text", ""), request.get("images", []))
        async with self.sessions.use(request.get("session", "")) as session, session.writing() as entry:
            _, turn = session.existing()
            if turn.ending and not starting.has_steer(turn, request.get("requestId", "")):
                raise CursordError(Code.NO_TURN, f"{session.name!r} has no turn running. Send this as a new turn.")
            starting.steer(turn, entry, transcript.user_message(request), request.get("requestId", ""))
        return {}

    async def cancel_turn(self, request: SessionRef) -> Empty:
        async with self.sessions.use(request.get("session", "")) as session:
            session.existing()
            await self.sessions.cancel(session)
        return {}

    async def retry_turn(self, request: RetryTurnRequest) -> TurnRef:
        async with self.sessions.use(request.get("session", "")) as session:
            return await starting.retry(self.sessions, session, request)

    async def compact(self, request: SessionRef) -> TurnRef:
        async with self.sessions.use(request.get("session", "")) as session:
            return await starting.compact(self.sessions, session)
