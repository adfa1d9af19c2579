import importlib

import pytest

from tests.fuzz.dice import Dice
from tests.fuzz.targets import TARGETS, THIRD_PARTY, samples

NAMES = [pytest.param(name, marks=[pytest.mark.interop] * (name in THIRD_PARTY)) for name in TARGETS]


@pytest.mark.filterwarnings("ignore:Bool value")  # Protobuf still takes true and false for an enum.
@pytest.mark.parametrize("name", NAMES)
def test_seeded_samples(name):
    target = importlib.import_module(f"tests.fuzz.{name}")
    for sample in samples(name):
        target.check(Dice(sample))
