import re

import pytest

from cursord.api.errors import Code, CursordError
from cursord.config import Config, load_config
from tests.account import reference


def load(tmp_path, content):
    path = tmp_path / "config.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(path)


def test_no_file_and_an_empty_one_mean_the_defaults(tmp_path):
    assert load_config(tmp_path / "absent.toml") == load(tmp_path, "") == Config()


def test_a_file_as_notepad_saves_it(tmp_path):
    config = load(tmp_path, '\ufeff# Modèles 模型\r\n[models]\r\nhidden_models = ["é-*"]\r\n[turns]\r\nretries = 5')
    assert (config.models.hidden_models, config.turns.retries) == (("é-*",), 5)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("[turns]\nretrys = 1", "`turns.retrys` is not a setting. Did you mean `retries`?"),
        ("[modles]", "`modles` is not a setting. Did you mean `models`?"),
        ("hidden_models = []", "`hidden_models` is not a setting. Move it under [models]."),
        ("[account]\nallow-max-mode = true", "Did you mean `allow_max_mode`, under [models]?"),
        ("[account]\nzzz = 1", "Remove it, or use one of: local_logins, on_demand"),
        ('[turns]\nretries = "3"', '`turns.retries` cannot be "3". Set it to a whole number from 0.'),
        ("[turns]\nretries = true", "`turns.retries` cannot be true."),
        ("[turns]\npark_seconds = 0", "`turns.park_seconds` cannot be 0. Set it to a number above 0."),
        ('[account]\non_demand = "no"', 'Set it to one of "allow", "refuse".'),
        ('[account]\nlocal_logins = "false"', "Set it to true or false, without quotes."),
        ('[models]\nhidden_models = "gpt-*"', "Set it to a list in square brackets."),
        ("[models]\nhidden_models = [5]", "`models.hidden_models[0]` cannot be 5. Set it to some text in quotes."),
        ("[models.prices.x]\ninput = 1", "`models.prices.x.output` is missing."),
        ("[models.prices.gpt-5.5]\ninput = 1\noutput = 1", 'Put a name that has a dot in quotes: "gpt-5.5".'),
        ('models = "auto"', '`models` cannot be "auto". Set it to a table'),
        ('[network]\nclient_version = "1"', "Set it to text that matches"),
        ('[mcp.a]\ncommand = "x"\n[mcp.b]', "under [mcp.b], give the server either a `command` or a `url`."),
        ("[mcp.a.env]\nTOKEN = 12345", "`mcp.a.env.TOKEN` cannot be what it is now."),
        ('[permissions]\nallow = ["git status"]', '`permissions.allow[0]` cannot be "git status".'),
        ("[models]\ndefault = auto", "not valid TOML: Invalid value (at line 2, column 11)"),
        ('"a\\nb\\u001b" = 1', '`"a\\nb\\u001b"` is not a setting'),
        ("[models]".encode("utf-16"), "Save it again as UTF-8."),
    ],
)
def test_a_fault_names_the_file_the_key_and_the_fix(tmp_path, content, complaint):
    with pytest.raises(CursordError) as caught:
        load(tmp_path, content)
    assert caught.value.code is Code.BAD_CONFIG
    assert caught.value.message.startswith(f"{tmp_path / 'config.toml'}: ")
    assert complaint in caught.value.message


def test_the_reference_lists_every_key_with_its_default():
    assert reference.PAGE.read_text() == reference.page(), "Run `python -m tests.account.reference`."


def examples_in_the_docs():
    for page in sorted(reference.PAGE.parents[1].rglob("*.md")):
        for example in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL):
            yield pytest.param(example, id=page.stem)


@pytest.mark.parametrize("example", list(examples_in_the_docs()))
def test_the_examples_in_the_docs_load(tmp_path, example):
    assert load(tmp_path, example) != Config()
