"""A change to a settings file: worked out, shown, and then made with a backup."""

import contextlib
import difflib
import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from cursord.api.errors import Code, CursordError
from cursord.api.text import safe
from cursord.cli.terminal import styled, tell

BOM = "\ufeff"
LARGEST_FILE = 4 * 2**20  # Far above any settings file.
SETUP_ADVICE = "Correct that and try again, or copy the settings from `cursord setup HOST --print`."
COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class SettingsChange:
    """A file's text before and after. `apply` raises BAD_CONFIG if the file has changed or cannot be written."""

    path: Path
    before: str
    after: str
    deletes: bool = False

    def __bool__(self) -> bool:
        return self.deletes or self.before != self.after

    def show(self, stream: TextIO) -> None:
        name = str(self.path)
        for line in difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), name, name, lineterm=""):
            print(styled(safe(line), COLOURS.get(line[0], ""), stream), file=stream)
        stream.flush()

    def apply(self) -> None:
        if not self:
            return
        with explained(self.path):
            self._check_unchanged()
            note = f" The old one is {_back_up(self.path)}." if self.before else ""
            if self.deletes:
                self.path.unlink()
            else:
                write_whole(self.path, self.after)
        tell(f"{'Removed' if self.deletes else 'Wrote'} {self.path}.{note}")

    def apply_without_trace(self, advice: str) -> None:
        """With no backup and no message."""
        if self:
            with explained(self.path, advice):
                self._check_unchanged()
                write_whole(self.path, self.after)

    def _check_unchanged(self) -> None:
        if _read(self.path) != self.before:
            raise ValueError("it changed while cursord was working on it")


def edited(path: Path, edit: Callable[[str], str], advice: str = SETUP_ADVICE) -> SettingsChange:
    """`edit` gets the text with no byte order mark and with line feeds; the file keeps its own."""
    with explained(path, advice):
        before = _read(path)
        crlf = 0 < before.count("\r\n") == before.count("\n")
        text = before.removeprefix(BOM)
        after = edit(text.replace("\r\n", "\n")).replace("\n", "\r\n") if crlf else edit(text)
        return SettingsChange(path, before, BOM * before.startswith(BOM) + after)


def read_settings(path: Path) -> str:
    return _read(path).removeprefix(BOM)


def write_whole(path: Path, text: str) -> None:
    target = path.resolve()  # A link into a folder of dotfiles stays a link.
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".cursord-") as folder:
        draft = Path(folder, target.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextlib.contextmanager
def explained(path: Path, advice: str = SETUP_ADVICE) -> Iterator[None]:
    try:
        yield
        return
    except UnicodeDecodeError:
        fault = "it is not UTF-8 text"
    except ValueError as error:
        fault = str(error)
    except OSError as error:
        fault = (error.strerror or "it cannot be used").lower()
    raise CursordError(Code.BAD_CONFIG, f"{path} was left as it is: {fault}. {advice}")


def _read(path: Path) -> str:
    if not path.exists():
        return ""
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"it is over {LARGEST_FILE // 2**20} MiB")
    return path.read_bytes().decode()


def backups_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.cursord-[0-9]*.bak"))


def _back_up(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.cursord-{number}.bak") for number in itertools.count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    backup.touch(mode=0o600)  # The file may hold other providers' keys.
    return shutil.copyfile(path, backup)
