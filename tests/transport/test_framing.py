import gzip
import struct
import tracemalloc
from itertools import pairwise

import pytest
from h2.exceptions import ProtocolError
from hypothesis import given
from hypothesis import strategies as st

from cursord.api.errors import Code
from cursord.transport.prefilter import FramePrefilter, GoAway
from cursord.wire import framing
from cursord.wire.framing import MAX_MESSAGE_BYTES, Decoder, prefix
from tests.transport.peer import END, frame


def cut(data, points):
    edges = [0, *sorted(point % (len(data) + 1) for point in points), len(data)]
    return [data[start:end] for start, end in pairwise(edges)]


def decode(*pieces):
    decoder, messages = Decoder(), []
    for piece in pieces:
        decoder.feed(piece)
        messages += decoder.take()
    return messages, decoder


def test_vectors():
    heartbeat = bytes.fromhex("3a00")
    assert prefix(heartbeat) + heartbeat == bytes.fromhex("00 00000002 3a00")
    messages, decoder = decode(bytes.fromhex("00 00000002 3a00 02 00000002 7b7d"))
    assert messages == [heartbeat]
    assert decoder.ended is True
    assert decoder.error is None


@given(st.lists(st.tuples(st.binary(max_size=40), st.booleans())), st.booleans(), st.lists(st.integers(0)))
def test_frames_split_and_merge_anywhere(messages, compress_end, points):
    body = b"".join(frame(gzip.compress(message), 1) if packed else frame(message) for message, packed in messages)
    body += frame(gzip.compress(b'{"metadata":{}}'), 3) if compress_end else END
    decoded, decoder = decode(*cut(body, points))
    assert decoded == [message for message, _ in messages]
    assert (decoder.ended, decoder.error) == (True, None)


@given(st.lists(st.tuples(st.integers(0, 4), st.binary(max_size=20))), st.binary(), st.lists(st.integers(0)))
def test_garbage_has_one_outcome_however_it_is_split(frames, tail, points):
    body = b"".join(frame(payload, flags) for flags, payload in frames) + tail
    (whole, first), (pieces, second) = decode(body), decode(*cut(body, points))
    assert whole == pieces
    assert first.ended == second.ended
    assert str(first.error) == str(second.error)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (frame(b"x", 0x80), "corrupt frame"),
        (frame(b"plain text", 1), "not gzip"),
        (frame(gzip.compress(b"x" * 99)[:-4], 1), "truncated gzip"),
        (frame(b"[", 2), "unreadable"),
        (frame(b'{"error":{"details":[{"debug":' + b"[" * 100_000, 2), "unreadable"),
        (struct.pack(">BI", 0, MAX_MESSAGE_BYTES + 1), "limit of 64 MiB"),
    ],
    ids=["flags", "gzip", "truncated", "json", "nesting", "size"],
)
def test_a_bad_frame_ends_the_stream_and_keeps_what_came_before(bad, cause):
    messages, decoder = decode(frame(b"good") + bad + frame(b"lost"))
    assert messages == [b"good"]
    assert decoder.error.code is Code.INTERRUPTED
    assert cause in decoder.error.message


def test_inflation_is_bounded_for_a_frame_and_for_a_read(monkeypatch):
    monkeypatch.setattr(framing, "MAX_MESSAGE_BYTES", 1000)
    assert "over the limit" in decode(frame(gzip.compress(bytes(1001)), 1))[1].error.message
    messages, decoder = decode(frame(gzip.compress(bytes(1000)), 1) * 2)
    assert len(messages) == 1
    assert decoder.ready is True
    assert decoder.take() == [bytes(1000)]


@pytest.mark.parametrize(("size", "count"), [(1, 5000), (100_000, 20)])
def test_a_flood_is_taken_in_parts(size, count):
    decoder, parts = Decoder(), []
    body = frame(bytes(size)) * count
    for piece in cut(body, range(0, len(body), 16_384)):
        decoder.feed(piece)
    while decoder.ready:
        parts.append(decoder.take())
    assert [message for part in parts for message in part] == [bytes(size)] * count
    assert max(map(len, parts)) <= min(framing.PART_MESSAGES, count // 2)


def test_a_large_message_is_not_copied_until_it_is_whole():
    piece, decoder = bytes(16_384), Decoder()
    decoder.feed(struct.pack(">BI", 0, MAX_MESSAGE_BYTES))
    tracemalloc.start()
    for _ in range(MAX_MESSAGE_BYTES // len(piece)):
        assert decoder.take() == []
        decoder.feed(piece)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20
    assert [len(message) for message in decoder.take()] == [MAX_MESSAGE_BYTES]


def h2_frame(kind, flags, stream, payload):
    return struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload


def atoms(frames):
    """Frames with plain DATA taken apart into bytes, so that joining makes no difference."""
    for each in frames:
        if each[3:5] == b"\0\0":
            yield from ((each[5:9], byte) for byte in each[9:])
        else:
            yield each


@given(
    st.lists(st.builds(h2_frame, st.sampled_from([0, 1]), st.sampled_from([0, 1, 8]), st.integers(1, 2), st.binary())),
    st.lists(st.integers(0)),
)
def test_the_prefilter_keeps_content_and_order(frames, points):
    prefilter = FramePrefilter()
    sifted = [each for piece in cut(b"".join(frames), points) for each in prefilter.feed(piece)]
    assert list(atoms(sifted)) == list(atoms(frames))


def test_the_prefilter_joins_data_and_lifts_out_goaway():
    data = h2_frame(0, 0, 1, b"a") + h2_frame(0, 0, 1, b"b") + h2_frame(7, 0, 0, struct.pack(">II", 5, 0) + b"bye")
    assert FramePrefilter().feed(data) == [h2_frame(0, 0, 1, b"ab"), GoAway(5, 0)]
    with pytest.raises(ProtocolError):
        FramePrefilter().feed(b"HTTP/1.1 400 Bad Request")
