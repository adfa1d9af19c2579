"""The terminal of `cursord chat`: output scrolls by above an input line that is always there."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from prompt_toolkit.completion import Completer
from prompt_toolkit.formatted_text import StyleAndTextTuples

from cursord.api.messages import Event, Message, TurnEnded
from cursord.api.text import WholeSequences, safe
from cursord.cli.chat.conversation import ConversationScreen, typed_part
from cursord.cli.chat.folding import Fold
from cursord.cli.chat.input_line import ChatHistory, InputLine, Listener, OpenQuestion
from cursord.cli.chat.markdown import MarkdownStream
from cursord.cli.chat.picker import Picker
from cursord.cli.chat.scrollback import Scrollback
from cursord.cli.chat.wrapping import prose, verbatim, wrap
from cursord.cli.describing import EventDescriber, Line, ending
from cursord.cli.terminal import one_line, styled
from cursord.client import Job
from cursord.client.answers import Answer

PREVIEW_LINES = 6  # Of text that is still arriving, shown above the input line.
RECALLED_WIDTH = 400  # Of an earlier message of the user's, which may hold a whole piped file.
KEPT_FOLDS = 50


class ChatScreen(ConversationScreen):
    """A `Screen` that renders Markdown, folds long output, and keeps an input line below it all."""

    interactive = True

    def __init__(self, cwd: str, history: ChatHistory) -> None:
        super().__init__()
        self._describer = EventDescriber(cwd)
        self._answer = Answer()
        self._answer_pieces = WholeSequences()
        self._input = InputLine(history, self._typing, lambda text: self.say([(text, "dim")]))
        self._input.keys.add("c-o")(lambda _: self.unfold())
        self._scrollback = Scrollback(self._input.app)
        self._markdown = MarkdownStream(self._scrollback.add)
        self._fold: Fold | None = None
        self._is_thinking = False
        self._closed = False
        self._folds_output = True
        self._folded: dict[int, Fold] = {}

    def run(self, listener: Listener, completer: Completer) -> None:
        """Take input until the user leaves."""

        def started() -> None:
            self._scrollback.flush()
            self._input.app.create_background_task(self._scrollback.run())
            listener.ready()

        self._input.run(listener, completer, lambda: self._above_input(listener.status()), started)

    def leave(self) -> None:
        self._input.leave()

    def close(self) -> None:
        """Events and output are not shown from now on. A question stays open, until its job is stopped."""
        self._closed = True
        self._scrollback.flush()

    def refresh(self) -> None:
        self._input.app.invalidate()

    def show(self, event: Event) -> None:
        self._when_free(lambda: self._show(event))

    def recall(self, message: Message) -> None:
        if message.get("role") == "user":
            self._say([("", ""), (f"> {one_line(typed_part(message.get('text', '')), RECALLED_WIDTH)}", "bold")])
        elif message.get("role") == "assistant":
            self._markdown.feed(safe(message.get("text", "")))
            self._markdown.finish()
            self._say(self._describer.call_line(call) for call in message.get("toolCalls", []))

    def pick(self, question: str, choices: Mapping[str, str], query: str) -> str | None:
        with self._asking:
            return self._input.ask(OpenQuestion(question, picker=Picker(choices, query)))

    def unfold(self, number: int = 0) -> None:
        def write() -> None:
            self._finish_fold()
            wanted = number or max(self._folded, default=0)
            if wanted not in self._folded:
                super(ChatScreen, self).unfold(number)
                return
            self._say([(f"Output {wanted}, in full:", "bold")])
            self._scrollback.add(verbatim(self._folded[wanted].text.removesuffix("\n")))

        self._when_free(write)

    @contextmanager
    def unfolded(self) -> Iterator[None]:
        self._folds_output = False
        try:
            yield
        finally:
            self._when_free(self._finish_fold)
            self._folds_output = True

    def _when_free(self, write: Callable[[], None]) -> None:
        if not self._closed:
            super()._when_free(write)

    def _read_answer(self, question: str, job: Job | None, keys: str) -> str | None:
        asked = OpenQuestion(question, keys, is_part_of_turn=job is not None)
        if job:
            job.on_stop(lambda: asked.answers.put(None))
        answer = self._input.ask(asked)
        if answer is not None:
            with self._lock:
                self._say([(question + answer, "dim")])
        return answer

    def _above_input(self, status: str) -> StyleAndTextTuples:
        fold = self._fold
        style, text = ("class:dim", fold.latest) if fold else ("", self._markdown.pending)
        width = self._scrollback.width
        rows = [row for line in text.splitlines()[-PREVIEW_LINES:] for row in wrap(line, width)]
        return [
            (style, "".join(row + "\n" for row in rows[-PREVIEW_LINES:])),
            ("class:dim", f"\n{one_line(status, max(width - 1, 1))}\n"),
        ]

    def _show(self, event: Event) -> None:
        if text := self._answer_pieces.feed(self._answer.add(event)):
            self._finish_fold()
            self._markdown.feed(safe(text))
        elif "thinking" in event:
            self._feed_fold(safe(event["thinking"].get("text", "")), is_thinking=True)
        elif "steered" in event:
            self._say([(f"> {typed_part(event['steered'].get('text', ''))}", "bold")])
        else:
            if "toolResult" in event and not self._is_thinking:
                self._finish_fold()
            self._say(self._describer.lines(event))
        if "turnEnded" in event:
            self._end(event["turnEnded"])
        self.refresh()

    def _end(self, ended: TurnEnded) -> None:
        self._finish_fold()
        self._markdown.finish()
        self._answer = Answer()
        self._answer_pieces = WholeSequences()
        self._say(ending(ended))

    def _say(self, lines: Iterable[Line]) -> None:
        for text, style in lines:
            self._finish_fold()
            self._markdown.finish()
            self._print(safe(text), style, is_prose=not text.startswith(" "))  # Diffs and commands stay whole.

    def _show_output(self, text: str) -> None:
        self._feed_fold(text, is_thinking=False)
        self.refresh()

    def _feed_fold(self, text: str, *, is_thinking: bool) -> None:
        self._markdown.finish()
        if is_thinking != self._is_thinking:
            self._finish_fold()
            self._is_thinking = is_thinking
        self._fold = self._fold or Fold(is_open=not self._folds_output)
        if lines := self._fold.feed(text):
            self._print(lines.removesuffix("\n"), "dim", is_prose=is_thinking)

    def _finish_fold(self) -> None:
        if not (fold := self._fold):
            return
        self._fold = None
        left_out, rest = fold.finish()
        if left_out:
            number = max(self._folded, default=0) + 1
            self._folded[number] = fold
            self._folded.pop(number - KEPT_FOLDS, None)
            count = "1 line is" if left_out == 1 else f"{left_out:,} lines are"
            self._print(f"[{count} folded. Ctrl-O or /output {number} opens it.]", "cyan", is_prose=True)
        if rest:
            self._print(rest, "dim", is_prose=self._is_thinking)

    def _print(self, text: str, style: str, *, is_prose: bool) -> None:
        shown = styled(text, style, sys.stdout)
        self._scrollback.add(prose(shown) if is_prose else verbatim(shown))
