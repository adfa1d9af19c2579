"""Finding and reading the files that guide the model, under the user's protections."""

from __future__ import annotations

import io
import os

from cursord.api.charsets import GUESSED, encoding_of, text_of
from cursord.api.text import as_utf8
from cursord.toolbox.globs import is_within
from cursord.toolbox.protections import names_of

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.toolbox.front_matter import FrontMatter
    from cursord.toolbox.protections import Protections

# The folders in which agents keep their settings, weakest first.
PROJECT_HOMES = (".agents", ".codex", ".claude", ".opencode", ".cursor")
DEPENDENCY_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__"})
ANYWHERE = "/"  # The bounds of the user's own links.
MAX_FILE_BYTES = 64 << 10  # All of it goes into every prompt.
MAX_DEPTH = 4  # Folders below `rules`, `skills` or `commands`.
MAX_FOLDERS = 2000  # Below one of those.
MAX_FILES = 200  # Likewise.
_MARKDOWN = (".md", ".mdc", "/.cursorrules")


class GuidanceFiles:
    """Reads the guidance of a workspace and of its user. What it leaves out or has to guess goes into `problems`.

    Each place comes with its bounds: the folder that its links must stay in.
    """

    def __init__(self, protections: Protections) -> None:
        self.problems: list[str] = []
        self.folders = protections.folders
        self._protections = protections

    def homes(self) -> dict[str, str]:
        """Each folder that may hold skills, subagents and commands, nearest last, with its bounds."""
        homes = dict.fromkeys(user_homes(), ANYWHERE)
        for folder in self.folders:
            for home in homes_in(folder):
                homes.setdefault(home, self.folders[0])
        return homes

    def read(self, path: str, bounds: str) -> str:
        """Empty unless, with links resolved, it is Markdown within bounds: a link must not bring in a key or a .env."""
        if not os.path.lexists(path):
            return ""
        names = names_of(path)
        real = names[-1]
        if self._protections.denial(names):
            return ""
        if not os.path.isfile(real) or not is_within(real, bounds) or not real.endswith(_MARKDOWN):
            self.problems.append(f"{path} is left out: it does not lead to a Markdown file in the project.")
            return ""
        try:
            with open(real, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            self.problems.append(f"{path} is left out: {error.strerror}.")
            return ""
        text = text_of(data[:MAX_FILE_BYTES])
        if "\0" in text or ("\ufffd" in text[:-1] and "\ufffd".encode() not in data):
            self.problems.append(f"{path} is not UTF-8, so some of its characters are lost. Save it as UTF-8.")
        elif encoding_of(io.BytesIO(data[:MAX_FILE_BYTES])) in GUESSED:
            self.problems.append(f"{path} is not UTF-8, so it is taken for Western European text. Save it as UTF-8.")
        if len(data) > MAX_FILE_BYTES:
            return f"{text}\n[The rest is in {as_utf8(path)}.]"
        return text

    def report(self, path: str, header: FrontMatter, outcome: str) -> None:
        if header.faults:
            self.problems.append(f"{path}: {header.faults[0]}. {outcome}.")

    def below(self, home: str, kind: str, ending: str, bounds: str) -> list[str]:
        """The files with that ending, at any depth in a home's folder of that kind. OpenCode drops the plural."""
        files: list[str] = []
        pending = [(os.path.join(home, name), 0) for name in (kind, kind.removesuffix("s"))]
        for count, (folder, depth) in enumerate(pending):
            if count == MAX_FOLDERS:
                self.problems.append(f"Only the first {MAX_FOLDERS} folders in {home}/{kind} are searched.")
                break
            entries = _entries(folder)
            files += (entry.path for entry in entries if entry.path.endswith(ending))
            if depth < MAX_DEPTH and entries and (bounds == ANYWHERE or is_within(os.path.realpath(folder), bounds)):
                pending += [(entry.path, depth + 1) for entry in entries if _is_searched(entry)]
        if len(files) > MAX_FILES:
            self.problems.append(f"Only the first {MAX_FILES} files in {home}/{kind} are used.")
        return files[:MAX_FILES]

    def skill_files(self, home: str, bounds: str) -> list[str]:
        return self.below(home, "skills", "/SKILL.md", bounds)

    def open_folders(self) -> list[str]:
        """Where the skills and rules are that the model is invited to read. They may be outside the workspace."""
        places = [os.path.join(folder, ".cursor/rules") for folder in self.folders]
        places.append(os.path.realpath(os.path.expanduser("~/.cursor/rules")))
        for home, bounds in self.homes().items():
            skills = map(os.path.dirname, self.skill_files(home, bounds))
            # A repository's link must not open up another of its folders, so only the user's own links are followed.
            places += map(os.path.realpath, skills) if bounds == ANYWHERE else skills
        return places


def user_homes() -> list[str]:
    """The user's counterparts of PROJECT_HOMES, and the places that each program's own variable names."""
    home = os.path.expanduser("~")
    xdg = os.environ.get("XDG_CONFIG_HOME")
    codex = [f"{home}/.codex", os.environ.get("CODEX_HOME")]
    claude = [f"{home}/.claude", os.environ.get("CLAUDE_CONFIG_DIR")]
    opencode = [f"{home}/.config/opencode", xdg and f"{xdg}/opencode"]
    places = filter(None, [f"{home}/.agents", *codex, *claude, *opencode, f"{home}/.cursor"])
    return list(filter(os.path.isdir, places))


def homes_in(folder: str) -> list[str]:
    return list(filter(os.path.isdir, (os.path.join(folder, name) for name in PROJECT_HOMES)))


def _is_searched(entry: os.DirEntry[str]) -> bool:
    is_folder = os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()  # A link may go in a circle.
    return is_folder and entry.name not in DEPENDENCY_FOLDERS


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return sorted((entry for entry in found if not entry.name.startswith(".")), key=lambda entry: entry.name)
    except OSError:
        return []
