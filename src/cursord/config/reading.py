"""Turning a TOML file into typed settings, or into one line that says what to fix."""

import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from cursord.api.errors import Code, CursordError

T = TypeVar("T", bound=msgspec.Struct)


def read_settings(path: Path, kind: type[T]) -> T:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return msgspec.convert(table, kind)
    except FileNotFoundError:
        return kind()
    except OSError as error:
        fault = f"it cannot be read ({error.strerror}). Make it a file that you can read."
    except UnicodeDecodeError:
        fault = "it is not UTF-8 text. Save it again as UTF-8."
    except tomllib.TOMLDecodeError as error:
        fault = f"it is not valid TOML: {error}. Correct that line; text goes in straight quotes."
    except msgspec.ValidationError as error:
        from cursord.config.faults import describe  # Only a faulty file pays for its imports.

        fault = describe(error, table, kind)
    raise CursordError(Code.BAD_CONFIG, f"{path}: {fault}")
