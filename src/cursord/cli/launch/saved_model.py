"""Taking back a model of ours that Claude Code's `/model` has saved in the user's own settings.

Their ordinary `claude` would ask Anthropic for it. So it is taken back at once, while the host still runs. Each launch
keeps a record in a folder that it holds locked, and a later launch finishes the work of one that was killed.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from cursord.api import paths
from cursord.api.errors import CursordError
from cursord.cli.settings_files import edited, explained, read_settings, write_whole
from cursord.cli.setup.jsonc import JsonDocument
from cursord.cli.terminal import tell
from cursord.toolbox.locks import locked

FOLDER = "claude-launches"
PREFIX = "launch-"
RECORD = "saved-model.json"
KEY = "model"
ADVICE = f'Check that "{KEY}" in Claude Code\'s settings is your own choice.'


class Record(msgspec.Struct):
    settings: str
    ours: set[str]
    """Model names, without suffixes."""
    theirs: Any
    """The user's own latest choice, which may be one of those names too. None if they have made none."""


class Guard:
    """Watches one settings file for one launch. `folder` is private to the launch, and goes when it ends."""

    def __init__(self, folder: Path, settings: Path) -> None:
        self.folder = folder
        self._settings = settings
        self._seen: object = None

    def check(self) -> None:
        # The host has the screen, and may be half-way through a write. A lasting fault is reported at the end.
        with contextlib.suppress(CursordError, OSError):
            status = self._settings.stat()
            version = (status.st_ino, status.st_size, status.st_mtime_ns)
            if version != self._seen:
                with locked(_root()):
                    _take_back(self.folder)
                self._seen = version


@contextlib.contextmanager
def guarded(settings: Path, ours: set[str]) -> Iterator[Guard]:
    _root().mkdir(mode=0o700, parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        stack.callback(take_back_all)
        with locked(_root()):
            _take_back_all()  # Or another launch's model would pass for the user's own.
            folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=_root()))
            stack.enter_context(locked(folder))
            _save(folder, Record(str(settings), ours, _current(settings)))
        yield Guard(folder, settings)


def take_back_all() -> None:
    """For every launch, running or not. The folders of those that have ended are removed."""
    if _root().exists():
        with locked(_root()):
            _take_back_all()


def _take_back_all() -> None:
    for folder in _root().glob(f"{PREFIX}????????"):  # CURSORD_HOME may hold other things.
        with locked(folder, wait=False) as has_ended:
            try:
                _take_back(folder)
            except CursordError as error:
                tell(error.message, "yellow")
            if has_ended:
                shutil.rmtree(folder)


def _take_back(folder: Path) -> None:
    if not (folder / RECORD).exists():  # Its launch was killed before the host started.
        return
    with explained(folder / RECORD, ADVICE):
        record = msgspec.json.decode(read_settings(folder / RECORD), type=Record)

    def edit(text: str) -> str:
        document = JsonDocument(text)
        saved = document.get(KEY)
        if saved == record.theirs:
            return text
        # Under our provider Claude Code turns `opus` into `opus[1m]` unasked, which it does not on every plan.
        is_widened = saved == f"{record.theirs}[1m]"
        if not (is_widened or (isinstance(saved, str) and name_in(saved) in record.ours)):
            record.theirs = saved
            _save(folder, record)
            return text
        if record.theirs is None:
            document.remove((KEY,))
        else:
            document.set((KEY,), record.theirs)
        return document.text

    edited(Path(record.settings), edit, ADVICE).apply_without_trace(ADVICE)


def name_in(model_id: str) -> str:
    return model_id.removesuffix("[1m]").partition("@")[0]


def _current(settings: Path) -> Any:
    with contextlib.suppress(CursordError), explained(settings):  # Claude Code says what is wrong with its own file.
        return JsonDocument(read_settings(settings)).get(KEY)
    return None


def _save(folder: Path, record: Record) -> None:
    write_whole(folder / RECORD, msgspec.json.encode(record).decode())


def _root() -> Path:
    return Path(paths.state_dir(), FOLDER)
