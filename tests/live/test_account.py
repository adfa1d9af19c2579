"""The checks of `cursord doctor --live`, on the account of whoever runs `pytest -m live`."""

import os
from pathlib import Path
from unittest import mock

import pytest

from cursord.api import paths
from cursord.api.errors import Code, CursordError
from cursord.cli.live.checks import CHECKS
from cursord.cli.live.runner import CheckRunner
from cursord.cli.live.scratch import open_scratch
from cursord.config import load_config

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


@pytest.mark.parametrize(
    "check", CHECKS, ids=lambda check: check.run.__name__ + "_http1" * ("network.transport" in check.forces)
)
def test_on_a_real_account(check, original_environ):
    with mock.patch.dict(os.environ, original_environ, clear=True):
        config = load_config(Path(paths.config_file()))
        try:
            with open_scratch(config) as scratch:
                verdict = CheckRunner(scratch, config.models.default).run(check)
        except CursordError as error:
            if error.code is Code.NOT_SIGNED_IN and "need an account" in error.message:
                pytest.skip(error.message)
            raise
    if verdict.outcome == "skip":
        pytest.skip(verdict.detail)
    assert verdict.outcome == "pass", verdict
