"""The edits that take each field fault's fixes out, as table.toml lists them."""

import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Stale(Exception):
    """The source has changed, and a mutation no longer fits it."""


class Mutation(NamedTuple):
    fix: str
    file: str
    old: str
    new: str

    def path(self, root):
        return root / "src/cursord" / self.file

    def mutated_source(self, root):
        path = self.path(root)
        source = path.read_text() if path.exists() else ""
        if (count := source.count(self.old)) != 1:
            raise Stale(f"its old text occurs {count} times in {self.file}")
        mutated = source.replace(self.old, self.new)
        try:
            compile(mutated, path, "exec")
        except SyntaxError as error:
            raise Stale(f"its new text does not compile: {error}") from None
        return mutated


TABLE = {
    row: [Mutation(**entry) for entry in entries]
    for row, entries in tomllib.loads(Path(__file__).with_name("table.toml").read_text()).items()
}
