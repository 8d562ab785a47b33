"""A login with a real store, at which the test says what the devices and the engine make of each visitor."""

from dataclasses import dataclass, field
from types import SimpleNamespace

from argon2 import PasswordHasher

from streamauth import Authenticator, Login, Reason, Result
from streamauth.core.chunks import Batch
from streamauth.liveness.turns import TurnChallenge
from streamauth.login import diagnosis, look, pins
from streamauth.login.prompt import Prompt
from streamauth.login.refusals import Terms
from streamauth.store.people import Enrolment


@dataclass
class Visit:
    face: str | None = None
    """Whom they match, if that person is among the candidates."""
    reason: Reason | None = None
    """What the challenge objects to."""
    is_tried: bool = True
    scenes: list = field(default_factory=lambda: [scene(0), scene(2)])
    meanwhile: object = None


def scene(time_s, **fields):
    usual = {"picture": None, "landmarks": None, "picture_trouble": None, "sound_trouble": None, "level_db": -60}
    return SimpleNamespace(time_s=time_s, fault="", **usual | fields)


def enrol(site, *names):
    for name in names:
        site.store.people.save(Enrolment(name, 1, 5.0, b"sample", {("face", "1"): b"template"}), None)


def quick_hashes(monkeypatch):
    monkeypatch.setattr(pins, "_HASHER", PasswordHasher(1, 8, 1))


class Door:
    def __init__(self, monkeypatch, *people, **settings):
        self.site, self.visit, self.shown, self.events = Authenticator(**settings), Visit(), [], []
        enrol(self.site, *people)
        quick_hashes(monkeypatch)
        self.site.pipeline = SimpleNamespace(models=(), detector=None, streams=[])
        self.site.word_checker = SimpleNamespace(words=str.split)
        self.site.engine, self.site.empty_engine = self._engine, lambda: self._engine_of({})
        numbers = iter(range(10**6))
        self.login = Login(self.site, lambda: f"phrase {next(numbers)}", lambda: [Batch(0)])
        self.login.warm_up = lambda *_: None
        self.login.events.send = lambda kind, **fields: self.events.append({"event": kind} | fields)
        self.site.challenge = lambda engine, *_: SimpleNamespace(engine=engine, hearings=0, signs=None)
        monkeypatch.setattr(look, "Listener", lambda *given: SimpleNamespace(listen=lambda _: self._listen(*given)))
        monkeypatch.setattr(diagnosis, "likeness", lambda _: diagnosis.Likeness(self.visit.face or ""))

    def _engine(self, name=None):
        record = name and self.site.record(name)
        return self._engine_of(self.site.store.people.ids(name), not (record and record.is_face_only))

    def _engine_of(self, ids, match_voice=True):
        gallery = SimpleNamespace(ids=ids, names=tuple(ids))
        return SimpleNamespace(
            gallery=gallery, frontend=SimpleNamespace(), policy=SimpleNamespace(match_voice=match_voice)
        )

    def _listen(self, challenge, phrase, *_):
        visit, by_turns = self.visit, isinstance(challenge, TurnChallenge)
        names = (challenge._engine if by_turns else challenge.engine).gallery.names
        self.shown.append(phrase or "turns")
        for each in visit.scenes:
            yield Prompt(phrase, 5.0, each)
            if by_turns:
                challenge.check.has_begun = visit.is_tried
            else:
                challenge.hearings = int(visit.is_tried)
        if visit.meanwhile:
            visit.meanwhile()
        if visit.face in names:
            found = Result(True, visit.face, 20, 7, 99, Reason.MATCH, True)
        else:
            found = Result(False, None, -9, 7, 99, Reason.OTHER_FACE if names else Reason.NOBODY, True)
        return found.vetoed(visit.reason or (None if visit.is_tried or not found else Reason.UNSURE))

    def look(self, claim, face=None, terms=None, **visit):
        self.visit = Visit(face, **visit)
        return self.login.look(claim, lambda _: None, terms or Terms())
