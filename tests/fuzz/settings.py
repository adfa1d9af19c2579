"""The editors of hosts' settings. A file is refused in words, or an independent reader sees our change and no other."""

import json
import re

import yaml

from cursord.cli.setup.jsonc import JsonDocument
from cursord.cli.setup.yml import YamlDocument
from tests.cli.test_setup_documents import OURS, SAMPLES, VALUE
from tests.fuzz.dice import WORDS

SYNTAX = (
    *(",", ":", ": ", "}", "]", "{}", "//", "/*", "*/", "# c", "\n  ", "- ", "&a ", "*a", "? ", "|\n", "---\n", "\t"),
    *("provider", "cursord", '"cursord": 1', "cursord: 1", "<<: ", "null", "!!set ", "!!int ", "2020-13-01", *WORDS),
)
JSONC_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
LAST_COMMAS = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[]}])', re.DOTALL)


def check(dice):
    kind, text = dice.pick(SAMPLES)
    text = dice.damaged(text, SYNTAX)
    try:
        document = kind(text)
        document.set(OURS, VALUE)
        added = document.text
        document.remove(OURS)
    except ValueError as error:
        assert "\n" not in str(error)
        return
    read = READERS[kind]
    assert read(added)[OURS[0]][OURS[1]] == VALUE
    assert _theirs(read(text)) == _theirs(read(added)) == _theirs(read(document.text))
    assert kind(document.text).get(*OURS) is None


def _read_jsonc(text):
    for pattern in (JSONC_EXTRAS, LAST_COMMAS):
        text = pattern.sub(lambda match: match[1] or " ", text)
    return json.loads(text.strip() or "{}")


def _theirs(settings):
    settings = dict(settings or {})
    providers = {name: each for name, each in (settings.pop(OURS[0], None) or {}).items() if name != OURS[1]}
    return repr((settings, providers))


READERS = {JsonDocument: _read_jsonc, YamlDocument: yaml.safe_load}
