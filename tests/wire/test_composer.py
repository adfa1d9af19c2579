import pytest

from cursord.wire.composer import ThinkingSplitter


def split(*deltas):
    splitter, sorted_out = ThinkingSplitter(), {"thinking": "", "text": ""}
    for channel, piece in [*(pair for delta in deltas for pair in splitter.feed(delta)), *splitter.finish()]:
        sorted_out[channel] += piece
    return sorted_out["thinking"], sorted_out["text"]


@pytest.mark.parametrize("bar", ["", "|", "\N{FULLWIDTH VERTICAL LINE}"])
def test_f18_the_answer_is_found_wherever_the_frames_split(bar):
    block = f"Is a < b?</think>\n<{bar}final{bar}>Yes: a <b.<{bar}/final{bar}>"
    for cut in range(len(block)):
        assert split(block[:cut], block[cut:]) == ("Is a < b?", "Yes: a <b.")
    assert split(*block) == ("Is a < b?", "Yes: a <b.")


def test_plain_thinking_is_left_alone_to_its_last_character():
    assert split("if x <", " 3 or y </") == ("if x < 3 or y </", "")


@pytest.mark.parametrize("bar", ["|", "\N{FULLWIDTH VERTICAL LINE}"])
def test_a_final_marker_starts_the_answer_without_a_closing_think_tag(bar):
    block = f"Hmm.<{bar}final{bar}>Yes.<{bar}/final{bar}>"
    for cut in range(len(block)):
        assert split(block[:cut], block[cut:]) == ("Hmm.", "Yes.")
