"""The contract of all channels, held to by the real SDK."""

import inspect

import pytest

from tests.channels import test_contract as contract
from tests.channels.test_contract import channels  # noqa: F401
from tests.support.interop import loopback_only

CLAUSES = {name.removeprefix("test_"): test for name, test in vars(contract).items() if name.startswith("test_")}


@loopback_only
@pytest.mark.parametrize("clause", CLAUSES.values(), ids=CLAUSES)
async def test_the_contract(sim, channels, daemon, clause):  # noqa: F811
    fixtures = {"subject": contract.Subject("sdk", channels["sdk"], sim), "daemon": daemon}

    await clause(*(fixtures[name] for name in inspect.signature(clause).parameters))
