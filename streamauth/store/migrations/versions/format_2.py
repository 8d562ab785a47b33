"""A steady clock, two keys at once, keyed hashes to search by, kiosks' reports, and imports that go in by turns.

`streamauth.store.upgrade` then fills in the hashes.
"""

import math
from functools import partial

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, LargeBinary, Text, text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    _steady_clock()
    _parts_apart()
    op.create_table(
        "lookups",
        Column("kind", Text, primary_key=True),
        Column("tag", BigInteger, primary_key=True, autoincrement=False),
        Column("name", Text, primary_key=True, index=True),
    )
    times = (Column(name, Double, nullable=False) for name in ("seen_at", "steady_s"))
    op.create_table("kiosks", Column("name", Text, primary_key=True), *times, Column("trouble", Text, nullable=False))
    for tag in ("person", "kiosk", "outcome", "cause"):
        op.add_column("audit", Column(tag, BigInteger))
    for tag in ("person", "outcome"):
        op.create_index(f"ix_audit_{tag}", "audit", [tag, "id"])


def _parts_apart() -> None:
    owner, sealed = (lambda: Column("person_id", Text, primary_key=True)), partial(Column, "sealed", LargeBinary)
    op.create_table("samples", owner(), sealed(nullable=False))
    op.execute("INSERT INTO samples SELECT id, sample FROM people WHERE sample IS NOT NULL")
    stream, version = Column("stream", Text, primary_key=True), Column("version", Text, nullable=False)
    op.create_table("templates_2", owner(), stream, version, sealed(nullable=False))
    op.execute("INSERT INTO templates_2 SELECT person_id, stream, version, sealed FROM templates")
    op.drop_table("templates")
    op.rename_table("templates_2", "templates")
    op.execute("UPDATE people SET sample = NULL")  # PostgreSQL would keep the values of a dropped column.
    with op.batch_alter_table("people") as people:
        people.drop_column("sample")
    texts = (Column(name, Text, nullable=False) for name in ("name", "job"))
    op.create_table("unclaimed", Column("id", Text, primary_key=True), *texts)


def _steady_clock() -> None:
    # The new name also stops programs of format 1 that are still running, since each of their transactions reads it.
    op.rename_table("key_check", "key_checks")
    op.create_table(
        "clocks",
        Column("boot", Text, primary_key=True),
        Column("turn", Integer, nullable=False),
        Column("uptime_s", Double, nullable=False),
        Column("calendar_s", Double, nullable=False),
        Column("steady_s", Double, nullable=False),
    )
    facts = op.create_table("facts", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
    op.execute("DELETE FROM counters WHERE kind = 'kiosk-pin'")
    with op.batch_alter_table("counters") as counters:
        counters.alter_column("failures", type_=Double, existing_nullable=False)
    op.add_column("audit", Column("steady_s", Double, nullable=False, server_default="0"))
    op.create_index("ix_audit_steady_s", "audit", ["steady_s"])

    # The steady clock starts at the last entry. Today's date, which may be wrong, plays no part.
    connection = op.get_bind()
    last = connection.scalar(text("SELECT at FROM audit ORDER BY id DESC LIMIT 1"))
    connection.execute(text("UPDATE counters SET failed_at = failed_at - :last"), {"last": last or 0.0})
    op.execute("UPDATE counters SET failed_at = 0 WHERE failed_at > 0")
    if last is not None:
        connection.execute(text("UPDATE audit SET steady_s = at - :last WHERE at < :last"), {"last": last})
        # Whichever kiosk comes first, the log is kept for as long as it has been.
        days = math.ceil(-connection.execute(text("SELECT min(steady_s) FROM audit")).scalar_one() / 86400)
        op.bulk_insert(facts, [{"name": "audit days", "value": str(max(days, 90))}])
