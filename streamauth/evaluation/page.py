"""A report's page: some notes, a table and plots."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE = """body{font:16px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;color:#1c2430}
table{border-collapse:collapse}td,th{padding:.25rem 2rem .25rem 0;text-align:left;border-bottom:1px solid #dde2e8;
white-space:pre}img{max-width:100%}"""


def write_page(
    folder: Path,
    title: str,
    notes: Sequence[str],
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    plots: Mapping[str, "Figure"],
) -> None:
    for name, figure in plots.items():
        figure.savefig(folder / f"{name}.png", dpi=110)
    lines = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>',
        f"<h1>{escape(title)}</h1><table><tr>{''.join(f'<th>{escape(cell)}' for cell in header)}",
        *(f"<tr>{''.join(f'<td>{escape(cell)}' for cell in row)}" for row in rows),
        "</table>",
        *(f"<p>{escape(note)}" for note in notes),
        *(f'<p><img src="{name}.png" alt="{name} plot">' for name in plots),
    ]
    (folder / "index.html").write_text("\n".join(lines) + "\n", "utf-8")
