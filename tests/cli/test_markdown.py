import time

import pytest

from cursord.api.text import unstyled
from cursord.cli.chat.markdown import BLOCK_CHARACTERS, BLOCK_LINES, MarkdownStream

SAMPLE = """## Plan

Use **bold** and a List<T>, see [docs](https://example.test/).

1. one
2. two
   - inner

```python
def f():

    return "**not bold**"
```

| a | b |
|---|---|
| 1 | 2 |

End &#27;[2J"""


def render(text, step=1 << 20, width=60):
    blocks = []
    stream = MarkdownStream(blocks.append)
    longest = 0
    for start in range(0, len(text), step):
        stream.feed(text[start : start + step])
        longest = max(longest, len(stream.pending))
    stream.finish()
    return unstyled("\n".join(block(width) for block in blocks)), longest


def test_the_result_does_not_depend_on_how_the_text_was_split():
    whole, _ = render(SAMPLE, len(SAMPLE))
    assert render(SAMPLE, 1)[0] == render(SAMPLE, 7)[0] == whole
    for expected in ("Use bold and a List<T>", "https://example.test/", "2. two", 'return "**not bold**"'):
        assert expected in whole
    assert "\x1b" not in whole and "```" not in whole


@pytest.mark.parametrize(
    ("opening", "unit"),
    [("", "word "), ("", "word"), ("", "word\n"), ("```\n", "word\n"), ("|a|b|\n|-|-|\n", "|word|1|\n")],
)
def test_what_waits_to_be_rendered_is_bounded_whatever_the_answers_shape(opening, unit):
    count = 40 * BLOCK_LINES if "\n" in unit else 2 * BLOCK_CHARACTERS
    shown, longest = render(opening + unit * count, 50)
    assert "".join(shown.split()).count("word") == count
    assert longest <= (BLOCK_CHARACTERS + 1 if "\n" not in unit else 2 * BLOCK_LINES * len(unit)) * 2


@pytest.mark.parametrize(
    "line",
    [
        "Open __init__.py and _private_ and __main__.",
        "Look at src/*/*.py, **/*.js and tests/**/*.ts",
        "So 2*3*4 is 24, f(*args, **kwargs) and a[0](b c)",
        "AT&T &amp; <b>List<T></b> ~/a ~/b",
    ],
)
def test_names_are_shown_as_typed(line):
    assert render(line)[0] == line


def test_a_long_line_that_is_nearly_a_fence_does_not_hold_up_the_chat():
    started = time.thread_time()
    render("~" * 2000 + "`")
    assert time.thread_time() - started < 1


def test_text_wraps_at_words_and_under_its_bullet_while_code_and_addresses_stay_whole():
    text = "- one **two three** four 日本語 five\nsee https://example.test/a/long/path\n```\nf(one, two, three, four)"
    assert render(text, width=17)[0].split("\n") == [
        " • one two three",
        "   four 日本語",
        "   five",
        "see",
        "https://example.test/a/long/path",
        "  f(one, two, three, four)",
    ]


def test_a_table_fits_the_width():
    text = "| Key | Effect |\n|--|:-:|\n| `a\\|b` | Does a great many things |\n| c |"
    assert render(text, width=20)[0].split("\n") == ["Key  Effect", "a|b  Does a great", "     many things", "c"]
