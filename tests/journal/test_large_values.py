"""Values that are read and written in place come back as they went in."""

import pytest

from cursord.config.turns import JournalConfig
from cursord.journal import large_values, open_journal
from cursord.journal.changes import Changes
from cursord.journal.rows import EventRow


@pytest.fixture
async def journal(tmp_path):
    async with open_journal(tmp_path, JournalConfig()) as opened:
        yield opened


@pytest.mark.parametrize("beyond", [-1, 0])
async def test_events_on_either_side_of_the_threshold_are_read_in_order(journal, beyond):
    size = min(large_values.LARGE_EVENT_BYTES, 8 << 20) + beyond - len('{"text":"é"}'.encode())
    texts = ["before", "é" + "x" * size, "after"]
    events = [EventRow(seq, 1, "text", {"text": text}) for seq, text in enumerate(texts, 1)]
    changes = Changes(7)
    for event in events:
        changes.add_event(event)
    await journal.commit(changes)
    assert await journal.fold_events(7, 0, ["text"], list) == events
    assert await journal.event_page(7, 0, 3) == events[:2]


async def test_whole_reads_come_back_and_replace_earlier_ones(journal):
    texts = {"empty": "", "odd": "a\0b\r\n\N{GRINNING FACE}"}
    await journal.blobs.put_whole_reads(1, {"odd": "an earlier and longer text"})
    await journal.blobs.put_whole_reads(1, texts)
    assert {call: await journal.blobs.whole_read(call) for call in texts} == texts
    assert await journal.blobs.whole_read("unknown") is None


async def test_a_whole_read_that_was_stored_as_text_comes_back(journal):
    await journal.blobs.db.write(lambda db: db.execute("INSERT INTO whole_reads VALUES ('old', 1, 'Grüße')").rowcount)
    assert await journal.blobs.whole_read("old") == "Grüße"
