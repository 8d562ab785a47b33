"""Scores the input as the window's controls ask: spoiled or not, by any rule, and beside constant weights."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace

from streamauth.core.arrays import Array
from streamauth.core.chunks import Batch
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.frontend import Scene
from streamauth.engine.reading import Reading
from streamauth.loading.catalog import chosen_policy
from streamauth.loading.plugins import installed_plugins
from streamauth.scoring.weights import RULES
from streamauth.site.site import Site
from streamauth.ui.spoiling import Spoiler, Spoils

CONSTANT_RULE = "fixed"
ONLY_RANKS = "The paper's system ranks people, and seldom accepts anyone."


def only_rank(streams: Sequence[str]) -> bool:
    """Whether these are the reliability paper's streams, which are too weak to accept by."""
    return bool(streams) and all(name.startswith("paper-") for name in streams)


def rule_names() -> list[str]:
    return [*RULES, *(plugin.name for plugin in installed_plugins() if plugin.kind == "fusion")]


@dataclass(frozen=True)
class Choices:
    """What the controls are set to."""

    rule: str | None = None
    """In place of the `fusion` setting."""
    compares: bool = False
    spoils: Spoils = field(default_factory=Spoils)


@dataclass(frozen=True, slots=True)
class Watched:
    reading: Reading
    rule: str
    constant: Reading | None
    """What constant weights make of the same moments, if they are being compared."""
    spoils: Spoils

    @property
    def scene(self) -> Scene:
        return self.reading.scene

    @property
    def only_ranks(self) -> bool:
        return only_rank(self.reading.streams)


class Watcher:
    def __init__(self, site: Site, engine: Engine, choices: Callable[[], Choices]) -> None:
        """`choices` is asked before each batch. The face is tracked once, by `engine`, whichever rules score it."""
        self._settings, self._choices, self.engine = site.settings, choices, engine
        self._engines, self._spoiler = {site.settings.fusion: engine}, Spoiler()
        self._landmarks: Array | None = None

    def _follow(self, rules: set[str]) -> None:
        """Two scores compare only if they have seen the same, so all start afresh when a rule joins."""
        if rules <= self._engines.keys():
            self._engines = {rule: self._engines[rule] for rule in rules}
            return
        self._engines = {rule: Engine(self.engine.gallery, self._policy(rule)) for rule in rules}

    def _policy(self, rule: str) -> Policy:
        """The first engine's in all else, since a person may have a method of their own."""
        return replace(self.engine.policy, rule=chosen_policy(self._settings.model_copy(update={"fusion": rule})).rule)

    def push(self, batch: Batch) -> Generator[Watched, None, None]:
        choices = self._choices()
        rule = choices.rule or self._settings.fusion
        compares = choices.compares and rule != CONSTANT_RULE
        self._follow({rule, CONSTANT_RULE} if choices.compares else {rule})
        for moment, scene in self.engine.frontend.push(self._spoiler(batch, choices.spoils, self._landmarks)):
            self._landmarks = self._landmarks if scene.landmarks is None else scene.landmarks
            readings = {name: engine.step(moment, scene) for name, engine in self._engines.items()}
            yield Watched(readings[rule], rule, readings[CONSTANT_RULE] if compares else None, choices.spoils)
