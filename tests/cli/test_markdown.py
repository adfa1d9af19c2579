import io

import pytest
from rich.console import Console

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


def render(text, step):
    console = Console(file=io.StringIO(), width=60)
    stream = MarkdownStream(console)
    longest = 0
    for start in range(0, len(text), step):
        stream.feed(text[start : start + step])
        longest = max(longest, len(stream.pending))
    stream.finish()
    return console.file.getvalue(), longest


def test_the_result_does_not_depend_on_how_the_text_was_split():
    whole, _ = render(SAMPLE, len(SAMPLE))
    assert render(SAMPLE, 1)[0] == render(SAMPLE, 7)[0] == whole
    for expected in ("Use bold and a List<T>", "https://example.test/", "2 two", 'return "**not bold**"'):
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
