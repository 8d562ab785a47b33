import csv
import json

import cv2
import pytest
from support import frames, python
from support.manifests import ROWS, manifest

from streamauth import Authenticator
from streamauth.evaluation.manifest import read_manifest


@pytest.fixture
def evaluate(command, folder, tmp_path):
    def run(rows, *options):
        status, out, errors = command(
            "evaluate", manifest(folder, rows), "--scores", tmp_path / "out.csv", "--json", *options
        )
        assert status == 0, errors
        with (tmp_path / "out.csv").open(encoding="utf-8") as file:
            return {(row["file"], row["person"]): row for row in csv.DictReader(file)}, json.loads(out)

    return run


def test_the_scores_are_what_verify_decides(evaluate, folder, home, tmp_path):
    rows, figures = evaluate(ROWS, "--report", tmp_path / "report")
    assert not home.exists()
    assert list(rows["./visit.mp4", "a"]) == ["file", "person", "score", "accepted", "seconds"]
    assert [pair for pair, row in rows.items() if row["accepted"] == "1"] == [("./visit.mp4", "a")]
    assert float(rows["photo.png", "a"]["score"]) > float(rows["photo.png", "b"]["score"])
    assert (len(rows), figures["false_rejects"]["count"], figures["face_only_accepts"]["of"]) == (8, 1, 1)
    alone = Authenticator(tmp_path / "alone")
    alone.enroll("a", folder / "a.mp4")
    assert float(rows["./visit.mp4", "a"]["seconds"]) == pytest.approx(
        alone.verify("a", folder / "visit.mp4").seconds, abs=1e-3
    )
    assert float(rows["mixed.mp4", "a"]["score"]) == pytest.approx(
        alone.verify("a", folder / "mixed.mp4").score, abs=1e-3
    )
    assert (tmp_path / "report/scores.csv").read_text().startswith("file,person,score,accepted,seconds,face,voice")
    assert all(
        cv2.imread(str(tmp_path / f"report/{plot}.png")).std() > 5 for plot in ("det", "histograms", "similarity")
    )


def test_no_row_depends_on_other_probes_on_a_label_or_on_the_jobs(evaluate):
    rows, _ = evaluate(ROWS)
    fewer, _ = evaluate([*ROWS[:2], ("b", "probe", "mixed.mp4")], "--jobs", 2)
    for pair, row in fewer.items():
        assert float(row["score"]) == pytest.approx(float(rows[pair]["score"]), abs=1e-4)
        assert row | {"score": ""} == rows[pair] | {"score": ""}


def test_it_agrees_with_the_reference_report(evaluate, folder, shared, tmp_path):
    _, figures = evaluate([*ROWS, ("b", "probe", "visit.mp4")])
    reference = json.loads(python(shared / "tools/report.py", folder / "trials.csv", tmp_path / "out.csv").stdout)
    assert reference["eer_percent"] == figures["eer_percent"] > 0
    assert reference["false_accepts"] == figures["false_accepts"]["count"] == 1
    assert reference["identified_percent"] == pytest.approx(figures["identified"]["percent"], abs=0.01)
    assert reference["median_seconds_to_accept"] == figures["median_seconds_to_accept"]


@pytest.mark.parametrize("fusion", ["fixed", "coverage", "deviation", "product"])
def test_every_fusion_rule_works(evaluate, fusion):
    rows, figures = evaluate(ROWS[:3], "--fusion", fusion, "--streams", "face,voice")
    assert (rows["./visit.mp4", "a"]["accepted"], list(figures["stream_eer_percent"])) == ("1", ["face", "voice"])


def test_cropped_pictures_and_names_that_look_like_code(evaluate, folder, tmp_path):
    for name in ("a", "b", "visit"):
        cv2.imwrite(str(folder / f"{name}-crop.png"), cv2.resize(frames(name)[0][165:385, 220:420], (92, 101)))
    crops = [("=1+1", "enroll", "a-crop.png"), ("<b>$x^$", "enroll", "b-crop.png"), ("=1+1", "probe", "visit-crop.png")]
    rows, figures = evaluate(crops, "--aligned", "--report", tmp_path / "report")
    assert (figures["identified"]["count"], list(figures["stream_eer_percent"])) == (1, ["face"])
    assert ("visit-crop.png", "'=1+1") in rows


def test_the_manifest_is_never_overwritten(command, folder):
    path = manifest(folder, ROWS)
    assert command("evaluate", path, "--scores", path)[0] == 2
    assert read_manifest(path).probes
