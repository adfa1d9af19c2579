"""The output that scrolls by above the input line."""

import asyncio
import sys
from collections import deque
from contextlib import suppress

from prompt_toolkit.application import Application, in_terminal
from prompt_toolkit.layout.screen import Screen
from prompt_toolkit.renderer import HeightIsUnknownError

from cursord.api.text import unstyled
from cursord.cli.chat.wrapping import Block, columns
from cursord.cli.terminal import has_colour

PRINT_SECONDS = 0.04  # Between writes, each of which draws the input line again.
RESIZE_SECONDS = 0.15  # Dragging a window's edge gives many widths, and only the last matters.
KEPT_BLOCKS = 500  # More than any screen has rows.


class Scrollback:
    """Prints blocks above the application, and prints those on the screen again when its width changes.

    Any thread may call `add`. All else belongs to the application's event loop.
    """

    def __init__(self, app: Application[str]) -> None:
        self._app = app
        self._waiting: deque[Block] = deque()
        self._printed: deque[tuple[Block | None, str]] = deque(maxlen=KEPT_BLOCKS)
        self._has_work = asyncio.Event()
        self._is_woken = False
        self._colour = has_colour(sys.stdout)
        self.width = self._printed_width = self._terminal_width()
        self._drawn: Screen | None = None
        self._stray_rows = 0
        app.before_render += lambda _: self._notice_resize()
        app.after_render += lambda _: self._note_drawn()

    def add(self, block: Block) -> None:
        self._waiting.append(block)
        if not self._is_woken and (loop := self._app.loop):
            self._is_woken = True
            with suppress(RuntimeError):  # The user has just left.
                loop.call_soon_threadsafe(self._has_work.set)

    async def run(self) -> None:
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            self._is_woken = False
            while (width := self.width) != self._printed_width:
                await asyncio.sleep(RESIZE_SECONDS)
                if width == self.width:
                    break
            rows_above = self._rows_above()
            async with in_terminal():
                if self.width != self._printed_width or self._stray_rows:
                    self._print_again(rows_above)
                self.flush()
            await asyncio.sleep(PRINT_SECONDS)

    def flush(self) -> None:
        """Print what waits. The application must not be on the screen."""
        blocks = [self._waiting.popleft() for _ in range(len(self._waiting))]
        printed = [(block, block(self._printed_width)) for block in blocks]
        self._printed += printed
        text = "".join(f"{rows}\n" for _, rows in printed)
        self._app.output.enable_autowrap()
        self._app.output.flush()
        with suppress(OSError):  # The terminal has gone, which the application is about to notice.
            # prompt_toolkit would print a character that the locale lacks as a question mark.
            print(text if self._colour else unstyled(text), end="", flush=True)

    def _terminal_width(self) -> int:
        return self._app.output.get_size().columns

    def _note_drawn(self) -> None:
        self._drawn = self._app.renderer.last_rendered_screen

    def _notice_resize(self) -> None:
        """prompt_toolkit has erased the rows that it drew, but the terminal may have broken them into more."""
        if (width := self._terminal_width()) == self.width:
            return
        self.width = width
        self._has_work.set()
        if drawn := self._drawn:
            cursor = drawn.get_cursor_position(self._app.layout.current_window)
            for y in range(cursor.y):
                last = max((x for x, cell in drawn.data_buffer[y].items() if cell.char != " "), default=0)
                self._stray_rows += last // width
            self._stray_rows += cursor.x // width

    def _rows_above(self) -> int:
        try:
            return self._app.renderer.rows_above_layout
        except HeightIsUnknownError:
            return self._app.output.get_size().rows

    def _print_again(self, rows_above: int) -> None:
        """Only rows on the screen can be erased. A block that is partly on it is printed again whole."""
        room = rows_above - self._stray_rows
        blocks: deque[Block] = deque()
        while self._printed and room > 0:
            block, text = self._printed.pop()
            if block:
                blocks.appendleft(block)
            lines = [columns(line.expandtabs()) for line in text.split("\n")]
            while lines and room > 0:
                room -= max(lines.pop() - 1, 0) // self.width + 1
            if room < 0:
                lines.append(-room * self.width)
            if lines:  # These have scrolled away, and are to be erased if a wider terminal brings them back.
                self._printed.append((None, "\n".join(" " * length for length in lines)))
        self._app.output.cursor_up(rows_above - max(room, 0))
        # From the first column of the top row, tmux would move what is erased into its history.
        self._app.output.write_raw("\x1b[K\x1b[C\x1b[J\r")
        self._printed_width = self.width
        self._stray_rows = 0
        self._waiting.extendleft(reversed(blocks))
