"""A file reads the same whichever way it reaches the model, however it was saved."""

import base64

import pytest

from cursord.api.attachments import usable
from cursord.client import Client
from cursord.sim import Mcp, Read

TEXT = "Résumé: 12 €"
ENCODINGS = ["utf-8-sig", "utf-16", "cp1252"]


def attachment(data, kind="text/csv"):
    return {"mimeType": kind, "data": base64.b64encode(data).decode()}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_attachments_instructions_and_results_are_decoded_as_files_are(stage, encoding):
    def export():
        return f"Result {TEXT}".encode(encoding)

    (stage.workspace / "AGENTS.md").write_text(f"Rule {TEXT}", encoding=encoding)
    stage.sim.script([Mcp("export", {}), "Done."], when={"Go.": "Done."})
    stage.run("run", "Go.")
    assert f"Rule {TEXT}" in stage.sim.runs[-1].prompt.text
    Client().ask("Export.", tools=[export]).wait()
    assert stage.sim.runs[-1].prompt.results[0].text == f"Result {TEXT}"
    Client().start({"text": "Go.", "images": [attachment(TEXT.encode(encoding))]}, None).wait()
    assert stage.sim.runs[-1].text.endswith(f":\n{TEXT}")


def test_instructions_whose_encoding_is_a_guess_are_named(stage):
    (stage.workspace / "AGENTS.md").write_text("日本語で答える", encoding="shift_jis")
    assert "AGENTS.md is not UTF-8" in stage.run("run", "Go.").stderr


def test_the_token_is_taken_out_of_an_attachment_in_utf16(stage):
    files = [attachment(f"é {stage.sim.token}".encode("utf-16"))]
    Client().start({"text": "Go.", "images": files}, None).wait()
    assert "\né " in stage.sim.runs[-1].text
    assert stage.sim.token not in stage.sim.runs[-1].text


@pytest.mark.parametrize(
    "kind", ["application/json; charset=utf-8", "application/ld+json", "application/javascript", "application/x-sh"]
)
def test_source_code_and_data_are_text(kind):
    assert usable("", [attachment(b"{}", kind)]).text.endswith(":\n{}")


def test_a_binary_file_that_is_declared_as_text_is_left_out():
    (omission,) = usable("", [attachment(b"PK\3\4\0\0")]).left_out
    assert "which is not text" in omission


def test_a_config_whose_lines_end_in_carriage_returns_keeps_its_deny_rules(stage, home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_bytes(b'# Mine\r[permissions]\rdeny = ["read(*.sql)"]\r')
    (stage.workspace / "a.sql").write_text("private")
    stage.sim.script([Read("a.sql"), "{result}"])
    assert "A rule forbids it" in stage.run("run", "Go.").stdout
