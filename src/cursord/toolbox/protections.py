"""What the model must be kept from: deny rules, .cursorignore, and the files that by convention hold secrets.

Tools, the project context and attachments all ask here. It is on the way to a turn's first token, so it imports
only what the files that it finds need.
"""

from __future__ import annotations

import os
import re

from cursord.toolbox.agent_settings import IGNORE_FILE, PROJECT_FILES, AgentSettings, read_settings_text
from cursord.toolbox.git import folders_down_to
from cursord.toolbox.globs import fold, parent_of
from cursord.toolbox.ignore_files import IgnoreFile
from cursord.toolbox.restrictions import Restriction

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterable

SETTINGS_FOLDERS = (".claude", ".cursor")
SECRET_FOLDERS = frozenset({".aws", ".azure", ".gnupg", ".kube", ".password-store", ".ssh"})
SECRET_FILES = r"""(?x)
    (?!.*[._-](?:example|sample|template|tmpl|dist|schema|pub|md|d\.ts)$ | (?:.*\.)?(?:example|sample|template)\.env$)
    (?: \.env(?:rc)?(?:[._~-].*)? | .+\.env | \.dev\.vars(?:\..+)? | \.flaskenv
      | id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.(?:py|js|ts|go|rs|c|h)$).*
      | .+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)
      | \.(?:npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|dockercfg|vault-token|s3cfg|my\.cnf) | _netrc
      | \.?(?:credentials|secrets)\.(?:json|ya?ml|toml) | (?:client_secret|service[_-]account).*\.json
    )"""
SECRET_PATHS = ("/.docker/config.json", "/.git/config")  # The second has any token that is in a remote's address.


class Protections:
    """The protections of a workspace, as its files state them now. Raises BAD_CONFIG for a faulty config.toml.

    Paths are full, with a slash after a folder.
    """

    def __init__(self, cwd: str) -> None:
        self.folders = folders_down_to(os.path.realpath(cwd))
        self.settings = AgentSettings(self.folders)
        self.unclear_rules = self.settings.unclear.copy()
        self._rules = self.settings.restrictions + self.settings.unclear
        self._top = os.path.join(self.folders[0], "")
        self._home = fold(os.path.join(os.path.realpath(os.path.expanduser("~")), ""))
        self._private: dict[str, bool] = {}
        self._ignores: dict[str, list[Restriction]] = {}
        self.restrictions = self._rules + self._ignores_in(self.folders[-1])
        """Every restriction but those of a .cursorignore further down, which is read when a path leads there."""

    def on(self, action: str, subject: str) -> Restriction | None:
        """What restricts an action that is not on a file."""
        return _strictest(rule for rule in self.restrictions if action in rule.actions and rule.covers(subject))

    def on_file(self, access: str, paths: Iterable[str]) -> Restriction | None:
        """What restricts a file with these names. What may not be read may not be changed either."""
        return _strictest(rule for path in paths for rule in self._covering(access, path))

    def denial(self, paths: Iterable[str]) -> Restriction | None:
        """What forbids reading a file with these names, even if the user is asked."""
        restriction = self.on_file("read", paths)
        return None if restriction and restriction.asks else restriction

    def why_withheld(self, path: str) -> str:
        """Why a file must not be attached to a message, where nobody is asked. Empty if it may be."""
        names = names_of(path)
        if restriction := self.on_file("read", names):
            if restriction.asks:
                return f"reading it needs permission because of {restriction}"
            return f"{restriction} forbids reading it"
        return "it may hold secrets, so reading it needs permission" if any(map(self.is_secret, names)) else ""

    def hides(self, path: str, folder: str) -> bool:
        """Whether a path must be left out of a search of `folder`, which may itself be read."""
        return any(not rule.asks or not rule.covers(fold(folder)) for rule in self._covering("read", path))

    def is_secret(self, path: str, folder: str = "/") -> bool:
        """Whether the part of the path that is below `folder` names what by convention holds secrets."""
        *folders, name = fold(path.removeprefix(folder)).split("/")
        is_known = fold(path).endswith(SECRET_PATHS) or bool(name and re.fullmatch(SECRET_FILES, name))
        return is_known or not SECRET_FOLDERS.isdisjoint(folders)

    def is_home_setting(self, path: str, folder: str) -> bool:
        """Whether the way from `folder` to the path leads through one of the home folder's own dotfiles."""
        is_setting = fold(path).startswith((f"{self._home}.", f"{self._home}library/"))
        return is_setting and self._home.startswith(fold(os.path.join(folder, "")))

    def is_private(self, path: str, folder: str) -> bool:
        return self.is_secret(path, folder) or self.is_home_setting(path, folder)

    def shows(self, path: str) -> bool:
        """Whether a path may be named to the model unasked. A secret file may, so that it is not taken for missing."""
        folder = parent_of(path)
        if folder not in self._private:
            self._private[folder] = self.is_private(folder, self.folders[-1])
        return not self._private[folder] and not self._covering("read", path)

    def is_source(self, paths: Iterable[str]) -> bool:
        """Whether a file with these names states protections, or would if it were there."""
        endings = tuple(f"/{name}" for name in (IGNORE_FILE, *PROJECT_FILES, *SETTINGS_FOLDERS))
        files = [*self.settings.files, *(restriction.source for restriction in self.restrictions)]
        targets = {fold(os.path.realpath(file)) for file in files}
        return any(fold(path).rstrip("/").endswith(endings) or fold(path) in targets for path in paths)

    def source_among(self, paths: list[str]) -> str | None:
        """The file with restrictions in force that has one of these names, or whose settings folder has."""
        names = set(map(fold, paths))
        for source in {restriction.source for restriction in self.restrictions}:
            is_in_folder = os.path.basename(os.path.dirname(source)) in SETTINGS_FOLDERS
            if fold(os.path.realpath(source)) in names or (is_in_folder and fold(parent_of(source)) in names):
                return source
        return None

    def _covering(self, access: str, path: str) -> list[Restriction]:
        rules = self._rules + self._ignores_in(path.rpartition("/")[0] or "/")
        return [
            rule for rule in rules if ("read" in rule.actions or access in rule.actions) and rule.covers(fold(path))
        ]

    def _ignores_in(self, folder: str) -> list[Restriction]:
        """From the .cursorignore of this folder, and of each above it in the project."""
        if folder not in self._ignores:
            is_top = fold(os.path.join(folder, "")) == fold(self._top)
            if not is_top and not fold(folder).startswith(fold(self._top)):
                return []
            above = [] if is_top else self._ignores_in(os.path.dirname(folder))
            self._ignores[folder] = above + self._read_ignore_file(folder)
        return self._ignores[folder]

    def _read_ignore_file(self, folder: str) -> list[Restriction]:
        path = os.path.join(folder, IGNORE_FILE)
        if not os.path.lexists(path):
            return []
        try:
            lines = [fold(line) for line in read_settings_text(path).split("\n") if not line.lstrip().startswith("#")]
        except ValueError as error:
            return [self._note_unclear(path, f"a fault ({error})")]
        file = IgnoreFile(fold(folder), (reading for line in lines for reading in _readings(line)))
        unclear = [line for line in lines if "\ufffd" in line or "\0" in line or _readings(line)[-1] in file.faulty]
        unclear_rules = [self._note_unclear(path, f"the unclear line {line!r}") for line in unclear[:1]]
        return [Restriction(["read"], path, "the list of paths", file.ignores), *unclear_rules]

    def _note_unclear(self, path: str, fault: str) -> Restriction:
        folder = fold(parent_of(path))
        unclear = Restriction(["read"], path, fault, lambda other: other.startswith(folder), asks=True)
        self.unclear_rules.append(unclear)
        return unclear


def unclear_warning(unclear: Restriction) -> str:
    tools = "Every tool" if len(unclear.actions) > 1 else f"Each {unclear.actions[0]} call"
    return f"{tools} asks first, also with --yes, until you correct {unclear}."


def names_of(path: str) -> list[str]:
    """A full path with none, some and all of its links resolved. The last is where it leads."""
    parts = path.split("/")
    names = [
        os.path.normpath(os.path.join(os.path.realpath("/".join(parts[:count]) or "/"), *parts[count:]))
        for count in range(1, len(parts) + 1)
    ]
    names = list(dict.fromkeys(reversed(names)))[::-1]
    return [os.path.join(name, "") for name in names] if os.path.isdir(path) else names


def _strictest(restrictions: Iterable[Restriction]) -> Restriction | None:
    return min(restrictions, key=lambda restriction: restriction.asks, default=None)


def _readings(line: str) -> list[str]:
    """Git takes indentation, a comment after a pattern, `./` and backslashes literally. People do not mean that."""
    meant = re.sub(r"\s+#.*", "", line).strip()
    meant = re.sub(r"^\./", "/", re.sub(r"\\(?=[\w.]|$)", "/", meant))
    return [line] if meant == line or line.startswith("!") else [line, meant]
