"""The options of the commands that measure error rates."""

from pathlib import Path

from streamauth.cli.options.common import Commands, count, names


def add(command: Commands) -> None:
    evaluate = command("evaluate", "measuring:evaluate", "measure error rates on a manifest of files", json=True)
    calibrate = command("calibrate", "measuring:calibrate", "refit the streams' calibration on a site's own files")
    for each in (evaluate, calibrate):
        each.add_argument(
            "manifest",
            metavar="MANIFEST",
            type=Path,
            nargs="?" if each is calibrate else None,
            help="a CSV file with columns person,role,file",
        )
        each.add_argument("--aligned", action="store_true", help="pictures are already cropped faces")
    calibrate.add_argument("--reset", action="store_true", help="go back to the shipped calibration")
    calibrate.epilog = "With no manifest it scores the enrolled people against each other, and only gets stricter."
    reproduce = command("reproduce", "reproducing:reproduce", "print the two papers' tables", json=True)
    about = "holds any of yale/aligned, voices.csv, talking.csv, clean.csv, harsh.csv and spells.csv"
    reproduce.add_argument("folders", metavar="FOLDER", type=Path, nargs="+", help=about)
    reproduce.add_argument(
        "--only", type=names, metavar="A,B", help="some of yale, voices, talking, clean, harsh, spells, weights"
    )
    for each in (evaluate, calibrate, reproduce):
        each.add_argument("--jobs", metavar="N", type=count, default=1, help="how many cores to use (default: 1)")
    evaluate.add_argument("--scores", metavar="OUT.csv", type=Path, help="write every trial's score and decision")
    evaluate.add_argument("--report", metavar="DIR", type=Path, help="write a page with plots, and all the figures")
