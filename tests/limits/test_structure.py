"""A long request is measured in pieces, and it must not matter where they end."""

import json

import pytest

from cursord.api import structure

TRAPS = ["[" * 101, "\\", '"', '\\"', '\\\\"[[', "", ",,,,{"]


@pytest.mark.parametrize("piece_bytes", [1, 2, 3, 7, 1000])
def test_the_limits_are_exact_whatever_the_strings_hold(monkeypatch, piece_bytes):
    def nested(depth):
        return ("[" * (depth - 1) + json.dumps(TRAPS)[:-1] + "]" * depth).encode()

    def behind_traps(depth):
        return json.dumps(TRAPS)[:-1].encode() + b"," + b"[" * (depth - 1) + b"]" * depth

    monkeypatch.setattr(structure, "PIECE_BYTES", piece_bytes)
    for text in (nested, behind_traps):
        assert structure.excess(text(100)) is None
        assert structure.excess(text(101)) == "is nested more than 100 deep"
    monkeypatch.setattr(structure, "MAX_VALUES", 20)
    assert structure.excess(json.dumps(TRAPS * 3).encode()) is None
    assert structure.excess(json.dumps([*TRAPS * 3, 0]).encode()) == structure.TOO_MANY
