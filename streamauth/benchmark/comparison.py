"""One run against an earlier one: whether they are alike, what really changed, and what fails a gate."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from streamauth.benchmark.rounds import LEAST_FOR_INTERVAL, Figures, flat
from streamauth.core.errors import SettingsError

Verdict = Literal["better", "worse", "within noise", "no interval", "lost"]
_DESCRIPTIVE = ("conditions", "intervals", "hardware", "versions", "change_percent", "comparison")
_COSTS = re.compile(r"cpu ms|(screen )?latency ms|drops|stage ms|seconds to|login ms|start sec|enrolment: sec|peak mem")
"""The figures of which less is better."""
_UNGATED = re.compile(r"stage ms|.*: worst")
"""Time may move between stages, and one frame says nothing."""
_NEEDING_AN_ACCEPT = ("seconds to decision", "login ms")


class _Baseline(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    cpu_ms_per_second: float
    intervals: dict[str, tuple[int | float, int | float]] = {}
    conditions: dict[str, Any] = {}


def read_figures(path: Path) -> Figures:
    try:
        figures = json.loads(path.read_bytes())
        return figures | _Baseline.model_validate(figures).model_dump()
    except ValueError as error:
        raise SettingsError(f"{path} is not the output of 'streamauth bench --json'.") from error


def shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)


def _differing(now: Figures, old: Figures) -> list[str]:
    """What only one of them has, such as a setting that is new in this version, is no difference."""
    before = dict(flat(old))
    return [f"{k} was {shown(before[k])} and is {shown(v)}" for k, v in flat(now) if before.get(k, v) != v]


def unlike(conditions: Figures, old: Figures) -> list[str]:
    """Why a run under these conditions cannot fairly be compared with `old`."""
    if not old["conditions"]:
        return ["it does not record its inputs, models or settings"]
    return _differing(conditions, old["conditions"])


def check_can_gate(rounds: int, old: Figures, allows_unlike: bool) -> None:
    needs = f"--tolerance needs intervals, which take --repeat {LEAST_FOR_INTERVAL} or more."
    if rounds < LEAST_FOR_INTERVAL:
        raise SettingsError(needs)
    if not old["intervals"] and not allows_unlike:
        raise SettingsError(f"{needs} The earlier run has none. Measure it again, or add --allow-unlike.")


@dataclass(frozen=True)
class Comparison:
    changes: dict[str, float]
    """In percent, of every number that both runs have."""
    verdicts: dict[str, Verdict]
    regressions: list[str]
    """The figures that fail the tolerance, if there is one."""
    unlike: list[str]
    machine: list[str]
    """How the hardware and the versions differ."""


def _verdict(now: tuple[float, float], before: tuple[float, float]) -> Verdict:
    return "worse" if now[0] > before[1] else "better" if now[1] < before[0] else "within noise"


def compare(figures: Figures, old: Figures, tolerance_percent: float | None) -> Comparison:
    now, before = (dict(flat({k: v for k, v in each.items() if k not in _DESCRIPTIVE})) for each in (figures, old))
    changes, verdicts, regressions = {}, dict[str, Verdict](), []
    for name, value in now.items():
        if not isinstance(was := before.get(name), int | float):
            continue
        if value is None and name in _NEEDING_AN_ACCEPT:
            verdicts[name] = "lost"
            regressions += [name] * (tolerance_percent is not None)
        if not isinstance(value, int | float):
            continue
        if was:
            changes[name] = round(100 * (value / was - 1), 1)
        if not _COSTS.match(name):
            continue
        spread = figures["intervals"].get(name)
        verdicts[name] = _verdict(spread, old["intervals"].get(name, (was, was))) if spread else "no interval"
        # Peak memory can be read only once in a process, and hardly varies.
        is_worse = verdicts[name] == "worse" or name == "peak memory mb"
        is_gated = tolerance_percent is not None and not _UNGATED.match(name)
        if is_gated and is_worse and value > was * (1 + (tolerance_percent or 0) / 100):
            regressions.append(name)
    machine = _differing({key: figures[key] for key in ("hardware", "versions", "display")}, old)
    return Comparison(changes, verdicts, regressions, unlike(figures["conditions"], old), machine)
