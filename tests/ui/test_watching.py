"""Scoring by several rules at once, and the history that comes of it."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from support import A, clip, readings

from streamauth import Authenticator
from streamauth.engine.loop import run
from streamauth.ui.history import KEPT_S, History
from streamauth.ui.spoiling import Spoils
from streamauth.ui.watching import Choices, Watcher


def watch(site, choose, seconds=3):
    """`choose` is given the time, and returns the choices."""
    seen = []
    watcher = Watcher(site, site.engine(), lambda: choose(seen[-1].reading.time_s if seen else 0))
    for watched in run(clip(seconds=seconds), watcher):
        seen.append(watched)
    return seen


@pytest.fixture(scope="module")
def compared(cast):
    return watch(cast, lambda _: Choices("product", compares=True))


def test_each_rule_scores_just_as_it_does_alone(cast, compared):
    for rule, last in (("product", compared[-1].reading), ("fixed", compared[-1].constant)):
        alone = readings(Authenticator(cast.home, fusion=rule), clip(seconds=3))[-1]
        np.testing.assert_allclose(last.scores, alone.scores)


def test_a_rule_that_is_chosen_while_running_takes_over(cast):
    seen = watch(cast, lambda time_s: Choices("fixed" if time_s > 1 else None), seconds=4.8)
    assert (seen[0].rule, seen[-1].rule, seen[-1].constant, seen[-1].reading.person) == (
        "reliability",
        "fixed",
        None,
        A,
    )


def test_a_spoil_reaches_the_engine_and_ends_with_its_control(cast):
    seen = watch(cast, lambda time_s: Choices(spoils=Spoils(frozenset(["cover"] * (2 < time_s < 3)))), seconds=4.8)
    assert [seen[n].reading.scene.picture_trouble is None for n in (55, 85, -1)] == [True, False, True]


def test_the_table_holds_the_readings_and_keeps_a_name_as_text(compared, tmp_path):
    history = History()
    for watched in compared:
        history.add(replace(watched, reading=replace(watched.reading, people=('=Zoë, "A"', "B"))))
    history.write_csv(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    last, reading = rows[-1], compared[-1].reading
    assert (len(rows), last["leader"], last["fusion"]) == (len(compared), '\'=Zoë, "A"', "product")
    expected = {"score": reading.score, "fixed_score": compared[-1].constant.score}
    expected |= {"voice_weight": reading.weights[1, 0], "face_evidence": reading.evidence[0, 0]}
    assert {name: float(last[name]) for name in expected} == pytest.approx(expected, abs=1e-4)


def test_the_history_is_bounded(compared):
    history, last = History(), compared[-1]
    for time_s in range(3 * KEPT_S):
        history.add(replace(last, reading=replace(last.reading, scene=replace(last.scene, time_s=time_s))))
    assert KEPT_S <= len(history.rows) <= KEPT_S + 11
    assert history.at(2.5 * KEPT_S + 0.5).time_s == 2.5 * KEPT_S
