import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cursord.api.errors import CursordError
from cursord.cli.settings_files import edited
from cursord.cli.setup.jsonc import JsonDocument
from cursord.cli.setup.yml import YamlDocument

OURS = ("provider", "cursord")
VALUE = {"url": "http://127.0.0.1/v1", "enabled": True, "models": [{"id": "a: #b"}]}
JSON = [
    "{}",
    '{"a":1}',
    '{ "a": "// not a comment", /* one, */ "provider": { "x": [1, 2,] } }',
    '// Top\n{\n\t"a": 1 // Last, with no comma\n}\n',
    '{\n    "provider": {\n        "x": {"key": "é\\"}"}, // Theirs\n    },\n    "z": null,\n}',
    '{\n  "provider": {\n    // "old": {},\n  }\n}\n',
]
YAML = [
    "",
    "# Only a comment\n",
    "a: 1",
    "---\n# Top\nprovider:  # Mine\n    x:\n        key: é # Theirs\n\n# About z\nz: off\n...\n",
    "provider:\n  x:\n    models:\n    - id: a\n      note: |\n        one\n        # two\nz: 1\n",
    "base: &base {a: 1}\nprovider:\n  x: *base\n  y:\n    <<: *base\n",
    "provider: {x: 1}\n",
    '{\n  "provider": {\n    "x": 1\n  }\n}\n',
]
SAMPLES = [(JsonDocument, text) for text in JSON] + [(YamlDocument, text) for text in YAML]


@pytest.mark.parametrize(("kind", "text"), SAMPLES)
def test_a_setting_comes_and_goes_without_a_trace(kind, text):
    document = kind(text)
    document.set(OURS, {"url": "old"})
    document.set(OURS, VALUE)
    assert kind(document.text).get(*OURS) == VALUE
    characters = iter(document.text)
    assert all(each in characters for each in text)
    document.remove(OURS)
    assert document.text == text or (text, document.text) == ("{}", "{\n}")


@pytest.mark.parametrize("text", ["provider:\n", "provider: {}  # None yet\n", "provider: ~\n  # x: 1\nz: 1\n"])
def test_an_empty_yaml_section_is_filled_and_keeps_its_comments(text):
    document = YamlDocument(text)
    document.set(OURS, VALUE)
    assert yaml.safe_load(document.text)["provider"] == {"cursord": VALUE}
    document.remove(OURS)
    assert document.text.count("#") == text.count("#") and document.get(*OURS) is None


def test_removal_leaves_what_was_added_after_ours():
    document = JsonDocument('{\n  // Mine\n  "cursord": 1, "b": 2 // Also\n}')
    document.remove(("cursord",))
    assert document.text == '{\n  // Mine\n "b": 2 // Also\n}'


TREES = st.recursive(
    st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab/# ", max_size=3), inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=40)
@given(theirs=st.dictionaries(st.sampled_from("abc"), TREES), indent=st.sampled_from([None, 0, 2]))
def test_other_settings_keep_their_meaning(theirs, indent):
    for kind, text, load in [
        (JsonDocument, json.dumps({"provider": theirs}, indent=indent), json.loads),
        (YamlDocument, yaml.safe_dump({"provider": theirs}, default_flow_style=indent is None), yaml.safe_load),
    ]:
        document = kind(text)
        document.set(OURS, VALUE)
        assert load(document.text) == {"provider": theirs | {"cursord": VALUE}}


def add_ours(kind):
    def edit(text):
        document = kind(text)
        document.set(OURS, 1)
        return document.text

    return edit


@pytest.mark.parametrize(
    ("kind", "content", "fault"),
    [
        (JsonDocument, b'{\n"a": 1\n"b": 2}', "line 3, column 1"),
        (JsonDocument, "{\u201ca\u201d: 1}".encode(), "straight double quotes"),
        (JsonDocument, b'{"a": 1', "line 1"),
        (JsonDocument, b"[]", "named settings"),
        (JsonDocument, b'{"provider": []}', "provider should hold"),
        (JsonDocument, b"[" * 100_000, "nested too deeply"),
        (JsonDocument, "{}".encode("utf-16"), "not UTF-8"),
        (YamlDocument, b"a:\n\tb: 1", "line 2"),
        (YamlDocument, b"a: &a\n  x: 1\nprovider: *a\n", "repeated or shared"),
        (YamlDocument, b"provider: &a\n  x: 1\nz: *a\n", "repeated or shared"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_changed_exactly_is_refused(tmp_path, kind, content, fault):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(CursordError, match=f"f was left as it is: .*{fault}"):
        edited(tmp_path / "f", add_ours(kind))


def test_a_file_keeps_its_mark_line_endings_mode_and_link(tmp_path):
    real, link, before = tmp_path / "real", tmp_path / "link", b"\xef\xbb\xbfa: 1\r\n"
    real.write_bytes(before)
    real.chmod(0o640)
    link.symlink_to(real)
    edited(link, add_ours(YamlDocument)).apply()
    assert real.read_bytes() == before + b"provider:\r\n  cursord: 1\r\n"
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    backup = tmp_path / "link.cursord-1.bak"
    assert backup.read_bytes() == before
    assert backup.stat().st_mode & 0o777 == 0o600


def test_a_file_that_changed_meanwhile_is_not_overwritten(tmp_path):
    change = edited(tmp_path / "f", add_ours(JsonDocument))
    (tmp_path / "f").write_text("{}")
    with pytest.raises(CursordError, match="changed while"):
        change.apply()
