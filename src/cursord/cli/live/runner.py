"""Running the checks, and trying the other way where one fails."""

from typing import Literal

import msgspec

from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit, exit_code
from cursord.cli.live.checks import Check
from cursord.cli.live.probe import Failed, Probe, Skipped
from cursord.cli.live.scratch import Overrides, ScratchDaemon

# `auto` tries both forms, which would hide the one that Cursor refuses.
TRIED_AS = {("models.id_form", "auto"): "name"}


class Verdict(msgspec.Struct, frozen=True):
    """The outcome of one check."""

    outcome: Literal["pass", "fail", "skip"]
    detail: str = ""
    fix: Overrides = {}
    """The setting with which a failed check passed."""


class CheckRunner:
    """Runs each check, and after a failure tries the other values of its setting to find one that works."""

    def __init__(self, scratch: ScratchDaemon, model: str) -> None:
        self.fixes: dict[str, str] = {}
        """The settings that made a check pass. Later checks run with them, so that one fault is reported once."""
        self._scratch = scratch
        self._model = model

    def run(self, check: Check) -> Verdict:
        """Raises CursordError if no other check could do better, as when the allowance is spent."""
        if self._scratch.uses_sdk and check.not_on_sdk:
            return Verdict("skip", check.not_on_sdk)
        # The other settings shape what a direct channel sends.
        if not check.setting or (self._scratch.uses_sdk and not check.setting.startswith("network.")):
            return self._try(check, {})
        chosen = self._scratch.setting(check.setting)
        chosen = TRIED_AS.get((check.setting, chosen), chosen)
        verdict = self._try(check, {check.setting: chosen})
        if verdict.outcome == "fail":  # Try once more, so that a temporary fault does not change a setting.
            verdict = self._try(check, {check.setting: chosen})
        for value in check.values if verdict.outcome == "fail" else ():
            fix = {check.setting: value}
            if value != chosen and self._try(check, fix).outcome == "pass":
                self.fixes |= fix
                return Verdict("fail", verdict.detail, fix)
        return verdict

    def _try(self, check: Check, settings: Overrides) -> Verdict:
        self._scratch.use({**self.fixes, **check.forces, **settings})
        try:
            check.run(Probe(self._scratch, self._model))
        except Failed as failure:
            return Verdict("fail", str(failure))
        except Skipped as reason:
            return Verdict("skip", str(reason))
        except CursordError as error:
            if error.code is Code.INVALID_ARGUMENT or exit_code(error.code) in (Exit.SIGN_IN, Exit.QUOTA, Exit.DAEMON):
                raise
            return Verdict("fail", error.message)
        return Verdict("pass")
