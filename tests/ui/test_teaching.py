"""The window as a lecturer uses it."""

import errno
import os

import cv2
import pytest
from support import A, B, settle

from streamauth import Authenticator
from streamauth.core.cast import clip_path


@pytest.fixture
def played(open_window, site):
    """A window in which the cast's longest clip has ended."""
    window = open_window(site)
    window.start_recordings([clip_path("a")], speed=0)
    settle(lambda: not window.panel.pause.isEnabled())
    return window


def test_a_recording_can_be_scrolled_read_and_saved(played, tmp_path):
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QFileDialog

    plots, weight = played.plots, played.plots.details[-1]
    assert (played.status.verdict.text(), played.caption.text()) == (f"Match: {A}", "The recording has ended.")
    assert [entry.name for entry in plots.score.legend.entries] == [A, B, "fixed", "needed"]
    end_s = plots.end_s
    played.panel.position.triggerAction(played.panel.position.SliderAction.SliderSingleStepSub)
    assert plots.end_s == pytest.approx(end_s - 1, abs=0.1)
    QTest.mouseMove(weight.viewport(), QPoint(weight.width() // 2, 10))
    pointed_s = float(plots.readout.text().split()[0])
    assert pointed_s == pytest.approx(plots.end_s - 7.8, abs=1)
    near = plots.history.between(pointed_s - 0.06, pointed_s + 0.06)
    assert [entry.value for entry in weight.legend.entries] in [[f"{v:.2f}" for v in row.details[-1]] for row in near]
    assert len({entry.stroke.dashes for entry in weight.legend.entries}) == 2

    played.panel.save.menu().actions()[0].trigger()
    dialog = played.findChild(QFileDialog)
    dialog.fileSelected.emit(str(tmp_path / "plots.png"))
    dialog.close()
    assert cv2.imread(str(tmp_path / "plots.png")).shape[:2] == (plots.height(), plots.width())
    played.panel.save_as(tmp_path / "nowhere/readings.csv", is_picture=False)
    assert played.caption.text() == f"Could not save readings.csv: {os.strerror(errno.ENOENT)}."


def test_pausing_holds_a_recording_and_the_controls_act_once_it_goes_on(open_window, site):
    window = open_window(site)
    window.start_recordings([clip_path("a")] * 20)
    settle(lambda: window.plots.end_s > 0.5)
    window.panel.pause.click()
    window.spoil.buttons["cover"].click()
    window.panel.rule.setCurrentText("coverage")
    turns = iter(range(20))
    settle(lambda: next(turns) == 19)
    assert {(row.rule, row.spoils) for row in window.plots.history.rows} == {("reliability", "")}
    window.panel.pause.click()
    settle(lambda: window.status.reason.text() == "No face is in view.")
    assert (window.plots.history.rows[-1].rule, window.preview.warning) == ("coverage", "Spoiled: covered")


def test_the_papers_system_is_shown_as_a_ranking(open_window, site):
    window = open_window(Authenticator(preset="paper"))
    window.start_recordings([clip_path("login")], speed=0)
    settle(lambda: not window.panel.pause.isEnabled())
    first, second = window.status.beside.text().splitlines()
    assert (first.startswith(f"1.  {A}"), second.startswith(f"2.  {B}")) == (True, True)
    assert "seldom accepts" in window.status.reason.text()
    assert [entry.name for entry in window.plots.details[-1].legend.entries] == ["paper-video", "paper-audio"]


def test_it_fits_a_projector_with_the_largest_text_and_grows_on_a_large_screen(open_window, site):
    from PySide6.QtWidgets import QPushButton

    window = open_window(site)
    window.start_live()
    settle(lambda: window.plots.history.rows)
    window.panel.pause.click()
    usual_px = window.caption.font().pixelSize()
    window.resize(1024, 768)
    window.view_menu.light.trigger()
    window.view_menu.resize_text(9)
    settle(lambda: window.plots.width() < 700)
    assert window.grab().toImage().pixelColor(2, 2).lightness() > 200
    assert window.caption.font().pixelSize() >= 1.4 * usual_px
    buttons = [button for button in window.findChildren(QPushButton) if button.isVisible()]
    settle(lambda: all(each.width() >= each.fontMetrics().horizontalAdvance(each.text()) for each in buttons))
    assert min(chart.height() for chart in window.plots.details) >= 30
    window.view_menu.resize_text(-9)
    window.resize(3840, 2160)
    settle(lambda: window.caption.font().pixelSize() > 2.5 * usual_px)
