"""A session's mode, model, effort and speed, as an editor shows and changes them."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from cursord.acp.editor import Json
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Model, ModelList, ModelOptions, Session, StartTurnRequest
from cursord.api.paths import state_dir

MODES = {
    "agent": "Reads, edits and runs commands",
    "plan": "Makes a plan first, and changes nothing until you approve it",
    "ask": "Answers questions, and changes nothing",
}


class SessionSettings:
    """The options that an editor shows for a session. `choose` raises INVALID_ARGUMENT for one not on offer.

    The daemon remembers what the last turn used. Later choices wait in a file, since editors restart their agents.
    """

    def __init__(self, name: str, catalogue: ModelList) -> None:
        self.session: Session = {}
        self._catalogue = catalogue
        self._file = choices_file(name)
        self.chosen: StartTurnRequest = json.loads(self._file.read_bytes()) if self._file.exists() else {}

    @property
    def mode(self) -> str:
        return self.chosen.get("mode") or self.session.get("mode") or "agent"

    @property
    def fast(self) -> bool:
        return self._model_options().get("fast", False)

    def modes(self) -> Json:
        modes = [{"id": mode, "name": mode.title(), "description": text} for mode, text in MODES.items()]
        return {"currentModeId": self.mode, "availableModes": modes}

    def options(self) -> list[Json]:
        model = self._model()
        models = {one["name"]: one.get("displayName") or one["name"] for one in self._catalogue.get("models", [])}
        options = [
            _select("mode", "mode", self.mode, _titled(MODES)),
            _select(
                "model", "model", model["name"], models | {model["name"]: models.get(model["name"], model["name"])}
            ),
        ]
        if efforts := model.get("efforts"):
            effort = self._model_options().get("effort") or efforts[0]
            options.append(_select("effort", "thought_level", effort, _titled(efforts)))
        if model.get("fast"):
            options.append(_select("fast", "model_config", "on" if self.fast else "off", _titled(["off", "on"])))
        return options

    def choose(self, option: str, value: str) -> None:
        value = self._named(value)["name"] if option == "model" else value
        offered = {one["id"]: [choice["value"] for choice in one["options"]] for one in self.options()}
        if option not in offered:
            problem = f"{self._model()['name']} has no setting {option!r}. It has: {', '.join(offered)}."
            raise CursordError(Code.INVALID_ARGUMENT, problem)
        if value not in offered[option]:
            problem = f"The {option} cannot be {value!r}. Choose one of: {', '.join(offered[option])}."
            raise CursordError(Code.INVALID_ARGUMENT, problem)
        match option:
            case "mode":
                self.chosen["mode"] = value
            case "model":
                self.chosen |= {"model": value, "modelOptions": {}}
            case "effort":
                self.chosen["modelOptions"] = self._with({"effort": value})
            case "fast":
                self.chosen["modelOptions"] = self._with({"fast": value == "on"})
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._file.with_suffix(".new")
        draft.write_text(json.dumps(self.chosen))
        draft.replace(self._file)

    def applied(self, request: StartTurnRequest) -> None:
        """A turn has started with these choices. A choice made since then waits for the next turn."""
        if self.chosen.items() <= request.items():
            self.chosen = {}
            self._file.unlink(missing_ok=True)

    def _with(self, change: ModelOptions) -> ModelOptions:
        """A model need not come in every combination, so the other options move to the nearest that it has."""

        def differences(variant: ModelOptions, options: ModelOptions) -> int:
            return sum((variant.get(key) or None) != (value or None) for key, value in options.items())

        wanted = self._model_options() | change
        variants = [one.get("options", {}) for one in self._model().get("variants", [])]
        nearest = min(
            (one for one in variants if not differences(one, change)),
            key=lambda one: (one.get("max", False) != wanted.get("max", False), differences(one, wanted)),
            default=wanted,
        )
        moved = {key: nearest.get(key, False) for key in wanted if key in nearest or key == "fast"}
        moved.pop("max", None)  # It costs more, and is for the config to allow.
        return cast(ModelOptions, moved)

    def _model(self) -> Model:
        name = self.chosen.get("model") or self.session.get("model") or self._catalogue.get("defaultModel") or "auto"
        return self._named(name)

    def _named(self, name: str) -> Model:
        for model in self._catalogue.get("models", []):
            if name in (model["name"], *model.get("aliases", []), *(one["id"] for one in model.get("variants", []))):
                return model
        return {"name": name}

    def _model_options(self) -> ModelOptions:
        model = self._model()
        defaults = (one.get("options", {}) for one in model.get("variants", []) if one.get("isDefault"))
        usual = next(defaults, ModelOptions())
        same_model = self._named(self.session.get("model", ""))["name"] == model["name"]
        remembered = self.session.get("modelOptions", {}) if same_model else {}
        return {**usual, **remembered, **self.chosen.get("modelOptions", {})}


def choices_file(session: str) -> Path:
    return Path(state_dir(), "acp", hashlib.sha256(session.encode()).hexdigest()[:32] + ".json")


def _select(option: str, category: str, current: str, choices: dict[str, str]) -> Json:
    return {
        "id": option,
        "name": option.title(),
        "category": category,
        "type": "select",
        "currentValue": current,
        "options": [{"value": value, "name": name} for value, name in choices.items()],
    }


def _titled(values: Iterable[str]) -> dict[str, str]:
    return {value: value.title() for value in values}
