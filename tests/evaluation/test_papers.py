"""The two papers' tables."""

import json

from support.manifests import ROWS, manifest


def test_the_reliability_papers_tables(command, folder):
    manifest(folder, [*ROWS[:3], ("b", "probe", "b.mp4"), ROWS[4]], "clean.csv")
    status, out, errors = command("reproduce", folder, "--json")
    (table,) = json.loads(out)
    assert (status, len(table["rows"])) == (0, 24)
    assert {row[1] for row in table["rows"]} == {"100.0%"}
    assert "left out: yale/aligned" in errors


def test_the_mia_papers_tables(shared, command):
    status, out, _ = command("reproduce", shared / "data", "--only", "yale,voices", "--json")
    yale, voices = ({row[0]: row[1:] for row in table["rows"]} for table in json.loads(out))

    def errors(cell):
        return int(cell.split("/")[0])

    assert status == 0
    assert errors(yale["Mutual face, ridge"][0]) <= 12
    everything, lighting, once, _ = yale["Mutual face, ridge, filtered"]
    assert errors(everything) <= 4
    assert errors(lighting) <= 1
    assert "/156" in once
    assert float(voices["Mutual signature, ridge, whitened cosine"][0].rstrip("%")) <= 6.8
