"""A list that the user narrows by typing, and chooses from with the arrow keys."""

from collections.abc import Mapping

from prompt_toolkit.formatted_text import StyleAndTextTuples

from cursord.cli.chat.conversation import matching

ROWS = 10


class Picker:
    """The state of one such list. `choices` maps what is returned to what is shown and searched."""

    def __init__(self, choices: Mapping[str, str], query: str) -> None:
        self._choices = choices
        self.query = query
        self._matches = matching(choices, query)
        self._index = 0

    @property
    def chosen(self) -> str | None:
        return self._matches[self._index] if self._matches else None

    def search(self, query: str) -> None:
        if query != self.query:
            self.query = query
            self._matches = matching(self._choices, query)
            self._index = 0

    def move(self, rows: int) -> None:
        self._index = (self._index + rows) % max(len(self._matches), 1)

    def rows(self) -> StyleAndTextTuples:
        first = max(self._index - ROWS + 1, 0)
        shown: StyleAndTextTuples = [
            ("reverse", f"> {self._choices[key]}\n") if key == self.chosen else ("", f"  {self._choices[key]}\n")
            for key in self._matches[first : first + ROWS]
        ]
        count = f"{len(self._matches):,} of {len(self._choices):,}"
        return [*shown, ("class:dim", f"{count}. Up and Down move, Enter chooses, Esc goes back.\n")]
