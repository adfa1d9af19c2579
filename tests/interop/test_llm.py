"""The `llm` command, which stands for the programs that need JSON back."""

import json
import subprocess

import trio

from tests.gateway.client import KEY, http_env
from tests.support.daemon import DaemonProcess
from tests.support.interop import ROOT, loopback_only, program_env


@loopback_only
def test_llm_gets_json_that_matches_its_schema(threaded_sim, tmp_path):
    rex = {"name": "Rex", "age": 3}
    threaded_sim.model = lambda prompt: json.dumps(rex if "$.age" in prompt.request else rex | {"age": "three"})
    environ = program_env(tmp_path, LLM_USER_PATH=str(tmp_path))

    def llm(*arguments):
        line = [ROOT / "python/bin/llm", *arguments]
        return subprocess.check_output(line, env=environ, stdin=subprocess.DEVNULL, text=True, timeout=100)

    with DaemonProcess(tmp_path / "home", http_env(threaded_sim)) as daemon:
        url = trio.run(daemon.start_blocking().call, "GetStatus")["httpUrl"]
        model = {"model_id": "c", "model_name": "auto", "api_base": url, "api_key_name": "c", "supports_schema": True}
        (tmp_path / "extra-openai-models.yaml").write_text(json.dumps([model]))
        (tmp_path / "keys.json").write_text(json.dumps({"c": KEY}))
        for streaming in ([], ["--no-stream"]):
            assert json.loads(llm("-m", "c", *streaming, "--schema", "name, age int", "Invent a dog")) == rex
        assert llm("-m", "c", "-o", "stop", ",", "Invent a dog") == '{"name": "Rex"\n'
    assert len(threaded_sim.runs) == 5
