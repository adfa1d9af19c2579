"""Making other people's text fit to show, in a terminal or an editor.

`safe` is for text that is read, and `exact` for text that is approved. Both replace what a terminal would obey one
character at a time, so an escape sequence that arrives in two pieces is as harmless as a whole one.
"""

import re

MAX_RESULT_TEXT = 512 << 10  # Bytes that the model gets of one result.
# The patterns are compiled on first use, as most commands need few of them.
_CONTROL_PICTURES = 0x2400  # Unicode has a visible twin for each C0 control, in order, from here.
_CONTROLS = {
    **{code: chr(_CONTROL_PICTURES + code) for code in range(0x20) if chr(code) not in "\t\n"},
    **dict.fromkeys(range(0x7F, 0xA0), "\N{REPLACEMENT CHARACTER}"),
}
_PROSE = {
    **_CONTROLS,
    ord("\r"): "",
    **dict.fromkeys((0x2028, 0x2029), "\n"),
    # Right-to-left text reads well without its embeddings and isolates. An override is seldom there by accident.
    **dict.fromkeys((0x202A, 0x202B, 0x202C, *range(0x2066, 0x206A)), ""),
    **{code: f"<U+{code:04X}>" for code in (0x202D, 0x202E)},
}
# Unicode's default ignorable code points, with the line separators and the annotation marks.
_INVISIBLE = (
    "\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# Some are part of the spelling: the joiners and selectors of emoji and of Persian, and the tags of a region's flag.
_SPELLING = (
    f"(?<=[^\0-\xff{_INVISIBLE}])[\u200c\u200d\ufe0e\ufe0f]{{1,2}}"
    "|(?<=\N{WAVING BLACK FLAG})[\U000e0061-\U000e007a]{5}\U000e007f"
)
# Colours, the moves of a progress bar, the character set that `tput sgr0` chooses, and the two ends of a hyperlink.
_STYLING = r"\x1b(?:\[[0-?]{0,64}[A-GKhlm]|\(B|\]8;[^\a\x1b\n]{0,2048}(?:\a|\x1b\\))"
_UNFINISHED_STYLING = r"(?:\x1b(?:\[[0-?]{0,64}|\(|\]8?|\]8;[^\a\x1b\n]{0,2048}\x1b?)?|\r)\Z"
# More than these can push the rest of a command out of sight.
_BLANK_LINES = 8
_BLANK_CHARACTERS = 200


def safe(text: str) -> str:
    """`text` without its colours, and with nothing that a terminal would obey, tabs and line feeds apart."""
    return unstyled(text).translate(_PROSE)


def exact(text: str) -> str:
    """`text` for the user to approve: nothing is dropped, nothing is invisible, and nothing reorders a line."""
    text = text.translate(_CONTROLS)
    if text.isascii():
        return text
    return re.sub(f"({_SPELLING})|[{_INVISIBLE}]", lambda found: found[1] or f"<U+{ord(found[0]):04X}>", text)


def unpadded(text: str) -> str:
    """`text` with each long stretch of white space replaced by its length."""

    def shortened(found: re.Match[str]) -> str:
        blank = found[0]
        if blank.count("\n") > _BLANK_LINES:
            return "\n<{:,} line breaks>\n".format(blank.count("\n"))
        return f" <{len(blank):,} blank characters> " if len(blank) > _BLANK_CHARACTERS else blank

    return re.sub(rf"\s{{{_BLANK_LINES},}}", shortened, text)


def unstyled(text: str) -> str:
    """`text` without the escape sequences that programs use for colours, progress bars and links."""
    return re.sub(_STYLING, "", text) if "\x1b" in text else text


def command_output(text: str) -> str:
    """What a command printed, made safe. Each redrawing of a progress bar gets a line of its own."""
    return safe(re.sub(r"\r(?![\r\n])", "\n", unstyled(text)))


def fenced(text: str, language: str = "") -> str:
    """`text` as a Markdown code block, with a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, text.removesuffix("\n"), fence])


def well_formed(text: str) -> str:
    """`text` with U+FFFD for each unpaired surrogate, which is how Python holds a byte that was not UTF-8."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def count_lines(text: str) -> int:
    """Only a line feed ends a line, and the last line needs none."""
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def as_utf8(text: str) -> str:
    """A file's name or a program's output, with the bytes that the locale could not decode read as UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def cut_middle(text: str) -> str:
    """`text` within MAX_RESULT_TEXT. It keeps both ends, since a command's outcome comes last."""
    data = text.encode(errors="replace")
    if len(data) <= MAX_RESULT_TEXT:
        return text
    keep = MAX_RESULT_TEXT // 2 - 100
    head = data[:keep].decode(errors="ignore")
    tail = data[-keep:].decode(errors="ignore")
    return f"{head}\n[Output truncated: {len(data) - 2 * keep} of its {len(data)} bytes were left out here.]\n{tail}"


class WholeSequences:
    """Cuts a stream of text again, so that no piece ends inside an escape sequence or a CRLF."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, text: str) -> str:
        text = self._held + text
        unfinished = re.search(_UNFINISHED_STYLING, text) if "\x1b" in text or "\r" in text else None
        cut = unfinished.start() if unfinished else len(text)
        self._held = text[cut:]
        return text[:cut]
