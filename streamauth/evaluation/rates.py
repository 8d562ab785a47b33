"""Error rates and their confidence intervals."""

from typing import Any

import numpy as np
from scipy.special import betaincinv

from streamauth.core.arrays import Array
from streamauth.evaluation.trials import Trials


def error_curve(genuine: Array, impostor: Array) -> tuple[Array, Array]:
    """The shares of false rejects and of false accepts at each threshold, from the lowest to past the highest."""
    thresholds = np.unique(np.concatenate([genuine, impostor]))
    below = (np.append(np.searchsorted(np.sort(scores), thresholds) / len(scores), 1) for scores in (genuine, impostor))
    return next(below), 1 - next(below)


def equal_error_percent(genuine: Array, impostor: Array) -> float | None:
    if not len(genuine) or not len(impostor):
        return None
    rejects, accepts = error_curve(genuine, impostor)
    return round(100 * float(np.interp(0, rejects - accepts, rejects)), 3)


def counted(outcomes: Array) -> dict[str, Any]:
    """A rate with its counts and its exact (Clopper-Pearson) 95% interval, which takes trials to be independent."""
    count, total = int(outcomes.sum()), outcomes.size
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    percent = round(100 * count / total, 3) if total else None
    return {
        "count": count,
        "of": total,
        "percent": percent,
        "interval": [round(100 * float(x), 3) for x in (low, high)],
    }


def _equal_error_interval(trials: Trials, genuine: Array, impostor: Array) -> list[float] | None:
    """Resamples people rather than trials, since one person's trials are much alike."""
    rng, people = np.random.default_rng(0), len(trials.people)
    rates = []
    for _ in range(200 if trials.scores.size < 200_000 else 30):
        chosen = rng.integers(people, size=people)
        scores = trials.scores[:, chosen]
        rates.append(equal_error_percent(scores[genuine[:, chosen]], scores[impostor[:, chosen]]))
    known = [rate for rate in rates if rate is not None]
    return np.percentile(known, [2.5, 97.5]).round(3).tolist() if known and people > 1 else None


def identified(scores: Array, genuine: Array) -> Array:
    """Per probe of an enrolled person, whether they outscore everyone else."""
    return scores[genuine] > np.where(genuine, -np.inf, scores).max(1)[genuine.any(1)]


def summary(trials: Trials) -> dict[str, Any]:
    face, voice = trials.owned()
    genuine, impostor, accepted = face & voice, ~face & ~voice, trials.accepted
    times_s = trials.seconds[genuine & accepted]
    return {
        "people": len(trials.people),
        "not_enrolled": int(np.isinf(trials.scores).all(0).sum()),
        "genuine_trials": int(genuine.sum()),
        "impostor_trials": int(impostor.sum()),
        "eer_percent": equal_error_percent(trials.scores[genuine], trials.scores[impostor]),
        "eer_interval": _equal_error_interval(trials, genuine, impostor),
        "identified": counted(identified(trials.scores, genuine)),
        "false_rejects": counted(~accepted[genuine]),
        "false_accepts": counted(accepted[impostor]),
        "face_only_accepts": counted(accepted[face & ~voice]),
        "voice_only_accepts": counted(accepted[voice & ~face]),
        "median_seconds_to_accept": round(float(np.median(times_s)), 3) if len(times_s) else None,
        "stream_eer_percent": {
            name: equal_error_percent(scores[genuine], scores[impostor]) for name, scores in trials.streams.items()
        },
    }


def summary_rows(figures: dict[str, Any]) -> list[tuple[str, str, str]]:
    """(measure, value, 95% interval), for a terminal or a page."""

    def span(interval: list[float] | None) -> str:
        return f"{interval[0]:.3g}% to {interval[1]:.3g}%" if interval else ""

    failed = f" ({figures['not_enrolled']} could not be enrolled)" if figures["not_enrolled"] else ""
    rows = [("People", f"{figures['people']}{failed}", "")]
    if figures["eer_percent"] is not None:
        rows.append(("Equal error rate", f"{figures['eer_percent']:.2f}%", span(figures["eer_interval"])))
        rows += [(f"  {name} alone", f"{rate:.2f}%", "") for name, rate in figures["stream_eer_percent"].items()]
    for key, label in (
        ("identified", "Identified"),
        ("false_rejects", "False rejects"),
        ("false_accepts", "False accepts"),
        ("face_only_accepts", "Right face, wrong voice accepted"),
        ("voice_only_accepts", "Right voice, wrong face accepted"),
    ):
        if (rate := figures[key])["of"]:
            rows.append(
                (label, f"{rate['percent']:.2f}% ({rate['count']:,} of {rate['of']:,})", span(rate["interval"]))
            )
    if figures["median_seconds_to_accept"] is not None:
        rows.append(("Median time to accept", f"{figures['median_seconds_to_accept']:.2f} s", ""))
    return rows
