"""A live view of readings or of an enrolment, on standard error. It shows nothing when that is not a terminal."""

from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from streamauth.core.reasons import MISMATCHES
from streamauth.engine.reading import Reading
from streamauth.enrolment.collector import Progress


class TerminalView:
    def __init__(self, caption: str = "") -> None:
        self.caption = caption
        self._latest: Reading | Progress | None = None
        self._live = Live(
            console=Console(stderr=True), get_renderable=self._draw, transient=True, refresh_per_second=10
        )
        self.is_visible = self._live.console.is_terminal

    def __enter__(self) -> Self:
        if self.is_visible:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, latest: Reading | Progress) -> None:
        self._latest = latest

    def _draw(self) -> RenderableType:
        latest, table = self._latest, Table.grid(padding=(0, 2))

        def row(label: str, share: float, note: str = "", colour: str = "cyan") -> None:
            bar = ProgressBar(1, min(max(share, 0), 1), 24, complete_style=colour, finished_style=colour)
            table.add_row(Text(label), bar, Text(note))

        if latest is None:
            return Text(self.caption)
        row("microphone", 1 + latest.scene.level_db / 70, "speech" if latest.scene.is_speaking else "")
        if isinstance(latest, Progress):
            row("face", latest.face, f"{latest.face:.0%}")
            row("voice", latest.voice, f"{latest.voice:.0%}")
            return Group(Text(self.caption), table, Text(latest.explanation, "yellow"))
        colour = "green" if latest.accepted else "red" if latest.reason in MISMATCHES else "yellow"
        if (j := latest.leader) is not None:
            for s, name in enumerate(latest.streams):
                weight, coverage, deviation = latest.weights[s, j], latest.coverage[s, j], latest.deviation[s, j]
                row(name, weight, f"weight {weight:.2f}  coverage {coverage:.2f}  deviation {deviation:.1f}")
            note = f"{latest.score:.1f} of {latest.threshold:.1f} for {latest.people[j]}"
            row("score", latest.score / latest.threshold, note, colour)
        return Group(Text(self.caption), table, Text(latest.explanation, f"bold {colour}"))
