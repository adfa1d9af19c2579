"""`python -m tests.fuzz TARGET [CORPUS or FINDING] [-max_total_time=60 ...]` runs a target under atheris."""

import importlib
import sys
import tempfile
from pathlib import Path

from tests.fuzz.targets import TARGETS, samples

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")

import atheris

program, name, *options = sys.argv
with atheris.instrument_imports(include=["cursord"]):
    target = importlib.import_module(f"tests.fuzz.{name}")

from tests.fuzz.dice import Dice  # noqa: E402

if all(option.startswith("-") for option in options):
    options.append(corpus := tempfile.mkdtemp(prefix=f"cursord-fuzz-{name}-"))
    for number, sample in enumerate(samples(name)):
        Path(corpus, str(number)).write_bytes(sample)
# No input is long enough to take seconds, or a gigabyte, honestly.
defaults = ["-timeout=10", "-rss_limit_mb=1024", "-print_final_stats=1", f"-artifact_prefix={tempfile.gettempdir()}/"]
atheris.Setup([program, *defaults, *options], lambda data: target.check(Dice(data)))
atheris.Fuzz()
