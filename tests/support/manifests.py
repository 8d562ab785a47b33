"""A small manifest of the cast."""

ROWS = [
    ("a", "enroll", "a.mp4"),
    ("b", "enroll", "b.mp4"),
    ("a", "probe", "./visit.mp4"),
    ("a", "probe", "photo.png"),
    ("c", "probe", "stranger.mp4"),
    ("a+b", "probe", "mixed.mp4"),
]


def manifest(folder, rows, name="trials.csv"):
    (folder / name).write_text("".join(f"{','.join(row)}\n" for row in [("person", "role", "file"), *rows]), "utf-8")
    return folder / name
