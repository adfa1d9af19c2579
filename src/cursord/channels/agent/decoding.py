"""From the bytes of Cursor's messages to as few messages as say the same."""

from collections.abc import Iterable, Iterator

from google.protobuf.message import DecodeError

from cursord.generated import agent as pb


def decode_merged(bodies: Iterable[bytes]) -> Iterator[pb.AgentServerMessage | None]:
    """Ends with None at a corrupt message. Adjacent text deltas become one, as handling costs more than decoding."""
    texts: list[str] = []
    for body in bodies:
        try:
            message = pb.AgentServerMessage.FromString(body)
        except DecodeError:
            yield from _as_one_delta(texts)
            yield None
            return
        delta = message.interaction_update.text_delta
        if (text := delta.text) and not delta.is_server_notice:
            texts.append(text)
        else:
            yield from _as_one_delta(texts)
            texts = []
            yield message
    yield from _as_one_delta(texts)


def _as_one_delta(texts: list[str]) -> Iterator[pb.AgentServerMessage]:
    if texts:
        yield pb.AgentServerMessage(interaction_update={"text_delta": {"text": "".join(texts)}})
