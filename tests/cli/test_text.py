"""Other people's text, made fit to show."""

import pytest

from cursord.api.text import WholeSequences, command_output, exact, safe, unpadded, well_formed

READABLE = ["שלום, עולם", "نیم\u200cشب", "👨\u200d👩\u200d👧", "❤\ufe0f\u200d🔥", "naïve 日本語"]
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize("text", [*READABLE, SCOTLAND])
def test_real_writing_is_left_as_it_is(text):
    assert safe(text) == text
    assert exact(text) == text


@pytest.mark.parametrize("code", [0xAD, 0x61C, 0x200B, 0x200D, 0x200F, 0x2028, 0x202E, 0x2066, 0x3164, 0xFEFF, 0xE0041])
def test_an_approval_shows_what_is_invisible(code):
    assert exact(f"rm{chr(code)} a") == f"rm<U+{code:04X}> a"


def test_prose_cannot_reorder_a_line():
    assert safe("a\u202ecb\u202c \u2067 שלום \u2069") == "a<U+202E>cb  שלום "


def test_padding_is_counted_and_indentation_is_kept():
    assert unpadded("a" + " " * 500 + "b\n\n" + " " * 16 + "c") == "a <500 blank characters> b\n\n" + " " * 16 + "c"


@pytest.mark.parametrize("size", [1, 2, 3, 7, 1000])
def test_colours_and_progress_bars_are_read_however_the_output_is_cut(size):
    printed = "\x1b[1;32mok\x1b(B\x1b[m\x1b[K\r\n1%\r\x1b[2K9%\n\x1b]8;;http://a\x1b\\link\x1b]8;;\a\x1b]0;x\a\n"
    pieces = WholeSequences()
    shown = "".join(command_output(pieces.feed(printed[i : i + size])) for i in range(0, len(printed), size))
    assert shown == "ok\n1%\n9%\nlink␛]0;x␇\n"


def test_only_unpaired_surrogates_are_replaced():
    assert well_formed("\ufeffcaf\udce9 \ud83d\udc3a") == "\ufeffcaf\ufffd 🐺"
