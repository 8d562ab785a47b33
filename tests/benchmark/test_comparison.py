"""Intervals, and the comparison of two runs, on made-up figures."""

import json

import numpy as np
import pytest

from streamauth import Authenticator
from streamauth.benchmark.conditions import conditions, machine
from streamauth.benchmark.rounds import interval, intervals, medians
from streamauth.cli import benchmarking
from streamauth.core.cast import clip_path

USUAL = (20, 21, 22, 23, 24)


@pytest.fixture
def bench(command, monkeypatch, tmp_path):
    """Runs the command as if its rounds cost these milliseconds. `bench.old` is an earlier run, at `USUAL`."""

    def run(costs, *arguments, login_ms=900.0, **more):
        def measure(site, plan, _):
            run.has_measured = True
            rounds = [{"cpu_ms_per_second": c, "drops": 0, "login_ms": login_ms} | more for c in costs]
            facts = {"intervals": intervals(rounds), "source": plan.source, "display": "none", "rounds": len(rounds)}
            return medians(rounds) | facts | {"conditions": conditions(site, plan)} | machine(site, plan), {}

        run.has_measured = False
        monkeypatch.setattr(benchmarking, "measure", measure)
        return command("bench", "--no-window", *arguments)

    run.old = tmp_path / "old.json"
    run.old.write_text(run(USUAL, "--json")[1])
    return run


@pytest.mark.parametrize("count", [5, 8, 20])
def test_an_interval_holds_the_median_nine_times_in_ten(count):
    bounds = np.array([interval(values) for values in np.random.default_rng(0).lognormal(0, 1, (2000, count))])
    assert 0.9 < np.mean((bounds[:, 0] < 1) & (bounds[:, 1] > 1)) < 0.98


def test_rounds_give_their_median_but_the_worst_of_all():
    rounds = [{"ms": {"p50": n, "worst": 10 * n}, "cold": 7 if n == 1 else None} for n in (1, 2, 9)]
    assert medians(rounds) == {"ms": {"p50": 2, "worst": 90}, "cold": 7}
    assert intervals(rounds) == {"ms: p50": (1, 9)}


@pytest.mark.parametrize(
    ("costs", "verdict", "status"),
    [
        ((30, 31, 32, 33, 34), "worse", 1),
        ((23, 40, 41, 42, 43), "within noise", 0),
        ((25, 25, 25, 25, 25), "worse", 0),
        ((10, 11, 12, 13, 14), "better", 0),
    ],
)
def test_a_gate_fails_only_on_a_real_difference_past_the_tolerance(bench, costs, verdict, status):
    found, out, errors = bench(costs, "--compare", bench.old, "--tolerance", "20%", "--json")
    assert (found, json.loads(out)["comparison"]["verdicts"]["cpu ms per second"]) == (status, verdict)
    assert ("cpu ms per second" in errors) == bool(status)
    assert bench(costs, "--compare", bench.old)[0] == 0


@pytest.mark.parametrize("change", [{"login_ms": None}, {"drops": 3}])
def test_a_login_that_is_now_refused_and_new_drops_fail_a_gate(bench, change):
    status, out, _ = bench(USUAL, "--compare", bench.old, "--tolerance", 500, **change)
    assert (status, out.count("FAILS")) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((clip_path("a"),), "inputs was"),
        (("--fusion", "fixed"), "fusion was reliability and is fixed"),
        (("--streams", "face,mouth,voice"), "streams was"),
        (("--people", 50), "people was"),
    ],
)
def test_unlike_runs_are_refused_before_measuring_unless_asked(bench, arguments, words):
    status, _, errors = bench(USUAL, *arguments, "--compare", bench.old)
    assert (status, bench.has_measured, words in errors) == (2, False, True)
    status, out, _ = bench(USUAL, *arguments, "--compare", bench.old, "--allow-unlike")
    assert (status, words in out) == (0, True)


def test_other_hardware_is_a_fair_comparison_and_is_shown(bench):
    old = json.loads(bench.old.read_text())
    old["hardware"]["processor"] = "Another"
    bench.old.write_text(json.dumps(old), "utf-16")  # As PowerShell redirects it.
    status, out, _ = bench(USUAL, "--compare", bench.old, "--tolerance", 0, "--no-cold-start")
    assert (status, "processor was Another" in out) == (0, True)


def test_a_file_without_conditions_or_intervals_compares_when_asked(bench):
    bench.old.write_text('{"cpu_ms_per_second": 10.0, "screen_latency_ms": null, "hardware": {"cores": 999}}')
    assert "--allow-unlike" in bench(USUAL, "--compare", bench.old)[2]
    status, out, _ = bench(USUAL, "--compare", bench.old, "--allow-unlike", "--tolerance", 10, "--json")
    assert (status, json.loads(out)["change_percent"]) == (1, {"cpu ms per second": 120})


def test_mistakes_are_named_before_measuring(bench, tmp_path):
    (tmp_path / "list.json").write_text("[1]")
    for arguments, words in (
        (("--tolerance", 5), "--compare"),
        (("--compare", bench.old, "--tolerance", "nan"), "not a percentage"),
        (("--compare", bench.old, "--tolerance", 5, "--repeat", 2), "--repeat 3"),
        (("--compare", tmp_path / "list.json"), "not the output"),
        (("--compare", tmp_path / "gone.json"), "No such file"),
    ):
        status, _, errors = bench(USUAL, *arguments)
        assert (status, bench.has_measured, words in errors) == (2, False, True)


def test_the_record_holds_no_password():
    site = Authenticator(store="postgresql://user:hunter2@127.0.0.1/people")
    assert "hunter2" not in json.dumps(conditions(site, benchmarking.Plan()))
