"""The kiosk's translations."""

import ast
import re
import shutil
import subprocess

import pytest
from support import ROOT, require

from streamauth import Reason, Result, SettingsError
from streamauth.core.assets import asset_path
from streamauth.core.guidance import TURN_CUES
from streamauth.core.home import Home
from streamauth.kiosk.text import Text

LOCALE = asset_path("locale")


def sentences():
    """All that the kiosk passes to `_`, and every refusal and piece of advice that it can show."""
    files = [*(ROOT / "streamauth/kiosk").glob("*.py"), *(ROOT / "streamauth/ui/qt").glob("k*.py")]
    calls = [
        node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))) if isinstance(node, ast.Call)
    ]
    given = [call.args[0] for call in calls if getattr(call.func, "id", "") == "_"]
    shown = {
        Result(False, None, 0, 0, 0, reason).for_login()["reason"] for reason in {*Reason} - {Reason.MATCH, Reason.PIN}
    }
    return {each.value for each in given if isinstance(each, ast.Constant)} | shown | set(TURN_CUES.values())


def test_the_template_lists_all_of_them():
    assert (
        set(re.findall(r'^msgid "(.+)"', (LOCALE / "streamauth.pot").read_text("utf-8"), re.MULTILINE)) == sentences()
    )


@pytest.mark.parametrize("language", ["de", "es"])
def test_each_that_ships_is_whole_and_compiled_from_its_source(language, tmp_path):
    text, source = Text(Home.locate(), language), LOCALE / language / "LC_MESSAGES/streamauth.po"
    assert {english for english in sentences() if text(english) == english} <= {"OK", "PIN", "Name", "Start"}
    assert "language model" in source.read_text("utf-8").splitlines()[0]
    require(shutil.which("msgfmt"), "needs gettext")
    compile_to(Home.locate(tmp_path), "xx", source.read_text("utf-8"), "--check-format")
    fresh = Text(Home.locate(tmp_path), "xx")
    assert all(fresh(english) == text(english) for english in sentences())


def compile_to(home, language, source, *options):
    (folder := home.settings.parent / "locale" / language / "LC_MESSAGES").mkdir(parents=True)
    subprocess.run(["msgfmt", *options, "-o", folder / "streamauth.mo", "-"], input=source.encode(), check=True)


def test_a_sites_own_comes_first_and_a_slip_in_it_stops_nothing():
    require(shutil.which("msgfmt"), "needs gettext")
    compile_to(Home.locate(), "de", 'msgid "Hello"\nmsgstr "Moin"\nmsgid "Welcome, %(name)s"\nmsgstr "Tag, %(Name)s"\n')
    _ = Text(Home.locate(), "de_AT")
    assert [_("Hello"), _("Cancel"), _("Welcome, %(name)s", name="5%")] == ["Moin", "Abbrechen", "Welcome, 5%"]
    assert _.refusal(Result(False, None, 0, 0, 0, Reason.WAIT, wait_s=29.5)).endswith("in 30 s erneut.")
    assert _.refusal(Result(False, None, 0, 0, 0, Reason.OTHER_VOICE)) == "Sie wurden nicht erkannt."


def test_the_locale_decides_unless_the_setting_does(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "es_MX")
    assert [Text(Home.locate(), each)("Hello") for each in (None, "en")] == ["Hola", "Hello"]
    with pytest.raises(SettingsError, match="'fi' has no translation"):
        Text(Home.locate(), "fi")
