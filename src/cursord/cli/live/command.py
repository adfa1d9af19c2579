"""What the user sees of the live checks: the question before, the verdicts, and the offer after."""

import sys

import msgspec

from cursord.api.exits import Exit
from cursord.cli.config_edits import config_change
from cursord.cli.interrupts import exit_on_signals
from cursord.cli.live.checks import CHECKS, CONNECTION, Check
from cursord.cli.live.runner import CheckRunner, Verdict
from cursord.cli.live.scratch import Overrides, open_scratch
from cursord.cli.terminal import agrees, one_line, print_json, styled, tell
from cursord.config import load_config

STYLES = {"pass": "green", "fail": "red", "skip": "yellow"}


def check_live(model: str, *, yes: bool, as_json: bool) -> int:
    config = load_config()
    model = model or config.models.default
    tell(
        f"This spends a little of your Cursor allowance: about {len(CHECKS) + 1} small turns with the model {model}, "
        "one of them perhaps with another. They run in a temporary folder, apart from your daemon and sessions."
    )
    if not (yes or agrees("Go on?", default=False)):
        tell("Nothing was sent. To go on without being asked, add --yes.")
        return Exit.CANCELLED
    exit_on_signals()  # So that the scratch daemon and its folder go too.
    failed = False
    with open_scratch(config) as scratch:
        runner = CheckRunner(scratch, model)
        for check in CHECKS:
            verdict = runner.run(check)
            (_print_json if as_json else _print_line)(check, verdict)
            failed |= verdict.outcome == "fail"
            if check is CONNECTION and failed and not verdict.fix:
                tell("The other checks need a turn that completes, so they were not run.")
                break
    if runner.fixes and not as_json:
        _offer(runner.fixes)
    return Exit.FAILED if failed else Exit.OK


def _print_json(check: Check, verdict: Verdict) -> None:
    print_json({"check": check.name, **msgspec.structs.asdict(verdict)})


def _print_line(check: Check, verdict: Verdict) -> None:
    width = max(len(each.name) for each in CHECKS)
    outcome = styled(verdict.outcome, STYLES[verdict.outcome], sys.stdout)
    print(f"{outcome}  {check.name:{width}}  {one_line(verdict.detail or check.claim)}", flush=True)
    for name, value in verdict.fix.items():
        section, key = name.split(".")
        print(f'{"":{width + 8}}It works with {key} = "{value}" under [{section}].', flush=True)


def _offer(fixes: Overrides) -> None:
    change = config_change(fixes)
    change.show(sys.stdout)
    if agrees("Save what worked?", default=False):
        change.apply()
        tell("`cursord restart` applies it.")
