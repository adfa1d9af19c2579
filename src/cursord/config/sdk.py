"""The [sdk] section, and the installation that it names."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from cursord.api import paths, sdk
from cursord.api.errors import Code, CursordError


class SdkInstallation(NamedTuple):
    node: str
    folder: Path


class SdkConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    dir: str = ""
    """A folder whose node_modules holds @cursor/sdk. If it is empty, cursord uses `sdk` in the state folder."""
    node: str = ""
    """The Node, 22.13 or later, that runs the SDK. If it is empty, cursord uses the first `node` on the daemon's
    PATH."""

    def folder(self, environ: Mapping[str, str]) -> Path:
        """A relative one is beside config.toml, so that it is the same from everywhere."""
        return Path(paths.config_file(environ)).parent / os.path.expanduser(self.dir or paths.sdk_dir(environ))

    def locate(self, environ: Mapping[str, str]) -> SdkInstallation:
        """Runs nothing. Raises BAD_CONFIG if either part is missing, or the SDK is not the one that we fence."""
        folder = self.folder(environ)
        if not (version := installed_version(folder)):
            raise CursordError(Code.BAD_CONFIG, f"Cursor's SDK is not installed in {folder}. Run `cursord setup sdk`.")
        if version != sdk.VERSION:
            message = f"Cursor's SDK in {folder} is {version}, but cursord is for {sdk.VERSION}."
            raise CursordError(Code.BAD_CONFIG, f"{message} Run `cursord setup sdk`.")
        if not (node := shutil.which(os.path.expanduser(self.node) or "node", path=environ.get("PATH"))):
            message = f"Cursor's SDK needs Node, and {self.node or 'node'} was not found. Run `cursord setup sdk`."
            raise CursordError(Code.BAD_CONFIG, message)
        return SdkInstallation(node, folder)


def installed_version(folder: Path) -> str:
    """Empty if the folder holds no SDK."""
    try:
        return str(json.loads((folder / "node_modules" / sdk.PACKAGE / "package.json").read_bytes())["version"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""
