"""One response on its way out, in any dialect."""

from collections.abc import Sequence

from cursord.api.errors import CursordError
from cursord.gateway.dialect import Dialect, Encoder, joined
from cursord.gateway.errors import ErrorResponse, response_for
from cursord.gateway.exchange import HttpExchange
from cursord.gateway.request import Delta, Finish


class ResponseWriter:
    """Streams an answer, or gathers it and sends it at the end. The response is over after `finish` or `fail`.

    An error can be written from the start. Anything else needs `expect`, once the request has been read.
    """

    _encoder: Encoder

    def __init__(self, exchange: HttpExchange, dialect: Dialect) -> None:
        self.exchange = exchange
        self.dialect = dialect
        self._streams = False
        self._gathered: list[Delta] = []

    def expect(self, encoder: Encoder, *, streams: bool) -> None:
        self._encoder = encoder
        self._streams = streams

    async def write(self, deltas: Sequence[Delta]) -> None:
        if self._streams:
            await self.exchange.send_events(self._opening() + self._encoder.deltas(list(joined(deltas))))
        else:
            self._gathered += deltas

    async def keep_alive(self, *, as_reasoning: bool) -> None:
        if self._streams:
            await self.exchange.send_events(self._opening() + self._encoder.keep_alive(as_reasoning=as_reasoning))

    async def finish(self, finish: Finish) -> None:
        if self._streams:
            await self.exchange.send_events(self._opening() + self._encoder.ending(finish))
        else:
            await self.exchange.send_json(200, self._encoder.whole(list(joined(self._gathered)), finish))

    async def fail(self, error: CursordError | ErrorResponse) -> None:
        headers = self.exchange.headers
        response = response_for(error, headers) if isinstance(error, CursordError) else error
        if self.exchange.started or (self._streams and self._encoder.fails_in_stream):
            await self.exchange.send_events(self._opening() + self._encoder.error(response))
        else:
            status, body = self.dialect.error(response, headers)
            await self.exchange.send_json(status, body, response.headers)

    def _opening(self) -> bytes:
        return b"" if self.exchange.started else self._encoder.opening()
